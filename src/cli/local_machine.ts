// The monitor's side of the machine-server Worker: the table of all that it may ask of this machine.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { LOCAL_MACHINE } from "../base/machine_calls.ts";
import { isRefusal, type Job, type MachineListing, type Refusal } from "../base/machine_protocol.ts";
import type { RequestTable } from "../base/monitored_worker.ts";
import { Bell, within } from "../base/waiting.ts";
import { PLATFORM } from "../controller/probe.ts";
import type { ControllerSettings } from "../controller/settings.ts";
import { ThisMachine } from "../controller/this_machine.ts";
import type { Confirm } from "../guard/guard.ts";
import type { JobNews } from "../hub/local_messages.ts";

const MAX_JOBS = 16;
/** A delegated agent is given time to stop by itself before it is killed. */
const WIND_UP_MS = 10_000;

const id = z.string().check(z.maxLength(64));
const where = { cwd: z.optional(z.string()), timeout_ms: z.optional(z.number()) };
const Start = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("probe"), id }),
  z.object({ kind: z.literal("run"), id, request: z.object({ argv: z.array(z.string()), ...where }) }),
  z.object({
    kind: z.literal("delegate"),
    id,
    request: z.object({ agent_id: z.string(), prompt: z.string(), session_id: z.optional(z.string()), ...where }),
  }),
]);

type Start = z.infer<typeof Start>;
type Ending = NonNullable<JobNews["ending"]>;

export class LocalMachine implements AsyncDisposable {
  readonly listing: MachineListing;
  readonly #machine: ThisMachine;
  readonly #jobs = new Map<unknown, LocalJob>();
  #tickets = 0;

  readonly requests: RequestTable = {
    start: (payload) => {
      const start = Start.parse(payload);
      this.#jobs.set(++this.#tickets, new LocalJob(start.id, (job) => this.#perform(start, job)));
      return this.#tickets;
    },
    next: async (ticket) => {
      const job = this.#jobs.get(ticket);
      if (!job) throw failure("compartment.notGranted", { name: "next" });
      return await job.next().finally(() => job.isOver && this.#jobs.delete(ticket));
    },
    cancel: (ticket) => this.#jobs.get(ticket)?.cancel(),
  };

  constructor(
    home: string,
    settings: ControllerSettings,
    compartment: Compartment,
    confirm: Confirm,
    private readonly isOffline = false,
  ) {
    this.#machine = new ThisMachine(home, settings, compartment, confirm);
    const { tier, roots } = settings;
    this.listing = { id: LOCAL_MACHINE, name: LOCAL_MACHINE, platform: PLATFORM, tier, roots, online: true };
  }

  /** Ends the jobs that are still under way. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const job of this.#jobs.values()) job.cancel();
    await within(WIND_UP_MS, Promise.allSettled(this.#jobs.values().map(({ ending }) => ending)));
    await this.#machine[Symbol.asyncDispose]();
  }

  async #perform(start: Start, job: Job): Promise<Ending> {
    const refusal = this.#refusal(start);
    if (refusal) {
      const request = { requestId: job.id, argv: journalledArgv(start), cwd: "" };
      await this.#machine.guard.journal.record(request, "refused", `${refusal.reason}: ${refusal.detail}`);
      return refusal;
    }
    if (start.kind === "probe") return await this.#machine.probe(job);
    return await (start.kind === "run"
      ? this.#machine.run(start.request, job)
      : this.#machine.delegate(start.request, job));
  }

  #refusal(start: Start): Refusal | undefined {
    if (this.#jobs.size >= MAX_JOBS) {
      return { reason: "too_many_jobs", detail: t("machines.tooManyJobs", { count: MAX_JOBS }) };
    }
    if (this.isOffline && this.#usesNetwork(start)) return { reason: "offline", detail: t("machines.offline") };
  }

  #usesNetwork(start: Start): boolean {
    if (start.kind !== "run") return start.kind === "delegate";
    const verdict = this.#machine.guard.verdictOn(start.request);
    return !isRefusal(verdict) && verdict.network === true;
  }
}

function journalledArgv(start: Start): string[] {
  if (start.kind === "probe") return ["probe"];
  return start.kind === "run" ? start.request.argv : ["agent", start.request.agent_id];
}

/** A Worker is never called, so it asks for a job's output, and the answer waits until there is some. */
class LocalJob {
  readonly ending: Promise<Ending>;
  isOver = false;
  readonly #cancel = new AbortController();
  readonly #news = new Bell();
  #unread = "";
  #hasEnded = false;

  constructor(id: string, perform: (job: Job) => Promise<Ending>) {
    const onOutput = (text: string): void => {
      this.#unread += text;
      this.#news.ring();
    };
    this.ending = perform({ id, signal: this.#cancel.signal, onOutput });
    this.ending.catch(() => {}).then(() => {
      this.#hasEnded = true;
      this.#news.ring();
    });
  }

  cancel(): void {
    this.#cancel.abort();
  }

  async next(): Promise<JobNews> {
    await this.#news.until(() => this.#unread || this.#hasEnded, Infinity);
    const text = this.#unread;
    this.#unread = "";
    this.isOver = this.#hasEnded;
    return { text, ending: this.isOver ? await this.ending : undefined };
  }
}
