// The table of a server's requests. It outlives every connection.
import * as z from "zod/mini";
import { asFailure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { isRefusal, type Job, type Refusal } from "../base/machine_protocol.ts";
import { narrate } from "../base/output.ts";
import { Bell } from "../base/waiting.ts";
import type { Request } from "../guard/journal_store.ts";
import type { Push, ServerEvent } from "./link_messages.ts";
import type { Outbox } from "./outbox.ts";
import { cut, fittedExit, fittedRefusal, jsonBytes } from "./payloads.ts";
import type { ThisMachine } from "./this_machine.ts";
import { type Follower, Work } from "./work.ts";

const MOST_JOBS = 8;
const KEPT = { ms: 10 * 60_000, requests: 1000, bytes: 16 << 20 };
/** A server that lost a delegation asks for it this soon after the link is back. Later, it means a next prompt. */
const REATTACH_MS = 60_000;

const RequestId = z.string().check(z.minLength(1), z.maxLength(256));
const Hint = z.catch(z.optional(z.string().check(z.minLength(1))), undefined);
const Bounds = {
  // A directory of the wrong type is refused, and never swapped for another.
  cwd: z.pipe(z.nullish(z.string()), z.transform((cwd) => cwd || undefined)),
  timeout_ms: z.catch(z.optional(z.number().check(z.positive())), undefined),
};
const Run = z.object({ ...Bounds, argv: z.catch(z.array(z.string()), []) });
const Agent = z.object({
  ...Bounds,
  agent_id: z.catch(z.string(), ""),
  prompt: z.catch(z.string(), ""),
  resume_session_id: Hint,
  session_id: Hint,
  inference_grant: Hint,
  inference_url: Hint,
});

export class Jobs {
  readonly #requests = new Map<string, { work: Work; follower: Follower }>();
  readonly #running = new Set<Work>();
  readonly #ended = new Bell();
  #linkedAt = 0;
  #isStopping = false;

  constructor(private readonly machine: ThisMachine, private readonly outbox: Outbox) {}

  /** Resolves once the event is dealt with or its job has started. The table changes before the first wait. */
  async receive({ event, payload }: ServerEvent): Promise<void> {
    const id = RequestId.safeParse(payload.request_id).data;
    const request = { requestId: id ?? "", argv: [event], cwd: "" };
    if (id === undefined) return await this.#record(request, "refused", "invalid_request: request_id");
    this.#forgetOld();
    const known = this.#requests.get(id);
    if (event === "cancel") {
      known?.work.cancel();
      return await this.#record(request, "cancel", known?.work.isRunning ? known.work.job.id : "not_running");
    }
    if (known) {
      known.work.follow(known.follower);
      return await this.#record(request, "attach", known.work.job.id);
    }
    if (event === "attach") return await this.#answerUnknown(request);
    if (event === "probe") return await this.#probe(request);
    if (event === "run") return await this.#run(request, payload);
    await this.#delegate(request, event === "devin" ? { ...payload, agent_id: "devin" } : payload);
  }

  noteLink(): void {
    this.#linkedAt = performance.now();
  }

  noteDrop(): void {
    for (const { work } of this.#requests.values()) work.noteDrop();
  }

  /** Cancels every job, and waits up to `ms` for their processes to end. */
  async stop(ms: number): Promise<void> {
    this.#isStopping = true;
    for (const work of this.#running) work.cancel();
    await this.#ended.until(() => this.#running.size === 0, ms);
  }

  #probe(request: Request): Promise<void> {
    return this.#start(request, this.#open(request), async (job) => {
      const probe = await this.machine.probe(job).catch(complain);
      return probe ? { event: "probe_result", payload: { probe } } : { event: "probe_refused", payload: {} };
    });
  }

  #run(bare: Request, payload: unknown): Promise<void> {
    const run = Run.safeParse(payload).data;
    const work = this.#open(bare);
    if (!run) return this.#refuse(bare, work, "invalid_request");
    const request = { ...bare, argv: run.argv, cwd: run.cwd ?? "" };
    if (!run.argv[0]?.trim()) return this.#refuse(request, work, "empty_command");
    return this.#start(request, work, async (job) => {
      const ending = await this.machine.run(run, job);
      return isRefusal(ending) ? refused(ending) : { event: "exit", payload: ending };
    });
  }

  #delegate(bare: Request, payload: unknown): Promise<void> {
    const agent = Agent.safeParse(payload).data;
    if (!agent) return this.#refuse(bare, this.#open(bare), "invalid_request");
    const { agent_id: agentId, prompt, resume_session_id: sessionId } = agent;
    const request = { ...bare, argv: ["agent", agentId], cwd: agent.cwd ?? "" };
    const earlier = sessionId && this.#awaitingReattach(sessionId, agentId, prompt);
    if (earlier) {
      earlier.follow(earlier.successor(request.requestId));
      this.#requests.set(request.requestId, { work: earlier, follower: earlier.follower });
      return this.#record(request, "attach", earlier.job.id);
    }
    const work = this.#open(request, { agentId, prompt });
    if (!prompt.trim()) return this.#refuse(request, work, "empty_command");
    return this.#start({ ...request, detail: prompt }, work, async (job) => {
      const ending = await this.machine.delegate(agent, job);
      return isRefusal(ending) ? refused(ending) : { event: "exit", payload: fittedExit(ending) };
    });
  }

  /** A session that is live, or whose result may have been lost in a drop. */
  #awaitingReattach(sessionId: string, agentId: string, prompt: string): Work | undefined {
    const latest = [...this.#requests.values()].findLast(({ work }) =>
      work.sessionId === sessionId && (!agentId || work.delegation?.agentId === agentId)
    )?.work;
    const isAskedAgain = latest?.delegation?.prompt === prompt || performance.now() - this.#linkedAt < REATTACH_MS;
    return latest?.isRunning || (latest?.hasGap && isAskedAgain) ? latest : undefined;
  }

  #open({ requestId }: Request, delegation?: Work["delegation"]): Work {
    const work = new Work(requestId, this.outbox, delegation);
    work.bytes += delegation?.prompt.length ?? 0;
    this.#requests.set(requestId, { work, follower: work.follower });
    return work;
  }

  async #start(request: Request, work: Work, perform: (job: Job) => Promise<Push>): Promise<void> {
    if (this.#isStopping) return await this.#refuse(request, work, "shutting_down");
    if (this.#running.size >= MOST_JOBS) return await this.#refuse(request, work, "too_many_jobs");
    this.#running.add(work);
    perform(work.job).catch((error) => {
      complain(error);
      return refused({ reason: "controller_error", detail: asFailure(error).message });
    }).then((last) => {
      work.end(last);
      this.#running.delete(work);
      this.#ended.ring();
    });
  }

  async #refuse(request: Request, work: Work, reason: OwnReason): Promise<void> {
    work.end(await this.#recordedRefusal(request, reason));
  }

  /** Not remembered, so the server may still ask for a job under that id. */
  async #answerUnknown(request: Request): Promise<void> {
    const { event, payload } = await this.#recordedRefusal(request, "unknown_request");
    const push = { event, payload: { request_id: request.requestId, ...payload } };
    this.outbox.add({ push, bytes: jsonBytes(push) });
  }

  async #recordedRefusal(request: Request, reason: OwnReason): Promise<Push> {
    const detail = t(`jobs.${reason}`, { most: MOST_JOBS });
    await this.#record(request, "refused", `${reason}: ${detail}`);
    return refused({ reason, detail });
  }

  /** Nothing runs because of these entries, so a journal that cannot be written must not stop a cancel. */
  async #record(request: Request, outcome: string, detail: string): Promise<void> {
    await this.machine.guard.journal.record(request, outcome, detail).catch(complain);
  }

  #forgetOld(): void {
    let [requests, bytes] = [0, 0];
    for (const [id, { work, follower }] of [...this.#requests].reverse()) {
      const isFollowing = work.follower === follower;
      if (work.isRunning && isFollowing) continue;
      if (isFollowing) bytes += work.bytes;
      const isStale = performance.now() - (work.endedAt ?? Infinity) > KEPT.ms;
      if (isStale || ++requests > KEPT.requests || bytes > KEPT.bytes) this.#requests.delete(id);
    }
  }
}

type OwnReason = "invalid_request" | "empty_command" | "too_many_jobs" | "shutting_down" | "unknown_request";

function refused(refusal: Refusal): Push {
  return { event: "refused", payload: fittedRefusal(refusal) };
}

function complain(error: unknown): undefined {
  narrate(cut(asFailure(error).message, 2000), "red");
}
