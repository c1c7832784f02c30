// One delegation, as its monitor sees it: it holds the process, the journal and the decisions.
import * as z from "zod/mini";
import type { Compartment } from "../../base/compartment.ts";
import { failure, reasonOf } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import type { Job } from "../../base/machine_protocol.ts";
import type { RequestTable } from "../../base/monitored_worker.ts";
import { within } from "../../base/waiting.ts";
import type { Launch } from "../../guard/executor.ts";
import type { Entry } from "../../guard/journal.ts";
import { AgentProcess } from "./agent_process.ts";
import { Ending, PermissionRequest, Session, type Turn, Update } from "./messages.ts";
import type { Permissions } from "./permissions.ts";
import type { Transcript } from "./transcript.ts";

const CANCEL_GRACE_MS = 5_000;

export class Delegation {
  session: Session = { id: "", model: "", effort: "", mode: "" };

  /** `stopped` aborts at a cancel or at the time limit. */
  constructor(
    private readonly job: Job,
    private readonly stopped: AbortSignal,
    private readonly entry: Entry,
    private readonly permissions: Permissions,
    private readonly transcript: Transcript,
  ) {}

  async run(compartment: Compartment, launch: Launch, turn: Turn): Promise<Ending> {
    this.stopped.throwIfAborted();
    await using agent = startAgent(launch, compartment.program("/bin/sh"));
    const worker = compartment.startWorker("acp-client", {});
    const done = worker.run(turn, this.#requests(agent)).then((ending) => Ending.parse(ending))
      .catch((error): Ending => ({ status: "failed", detail: reasonOf(error) }));
    let ending = await within(Infinity, done, this.stopped);
    if (!ending) {
      worker.stop();
      ending = await within(this.session.id ? CANCEL_GRACE_MS : 0, done) ?? { status: "cancelled" };
    }
    worker.end(undefined);
    if (ending.status !== "failed" || agent.ending === undefined) return ending;
    return { ...ending, detail: t("delegation.endedEarly", { how: agent.ending, reason: ending.detail ?? "" }) };
  }

  #requests(agent: AgentProcess): RequestTable {
    return {
      read: () => agent.read(),
      write: (bytes) => agent.write(z.instanceof(Uint8Array).parse(bytes)),
      update: (update) => this.transcript.hear(Update.parse(update)),
      session: (session) => this.#open(Session.parse(session)),
      permission: (request) => this.#decide(PermissionRequest.parse(request)),
    };
  }

  async #open(session: Session): Promise<void> {
    this.session = session;
    await this.entry.note("session", session.id);
    this.job.onSession?.(session.id);
    this.transcript.session(session);
  }

  async #decide(request: PermissionRequest): Promise<string | undefined> {
    const { optionId, refusal } = this.stopped.aborted
      ? { optionId: undefined, refusal: { reason: "cancelled", detail: t("delegation.stopping") } }
      : this.permissions.decide(request);
    const line = this.transcript.permission(request.call, refusal && `${refusal.reason}: ${refusal.detail}`);
    await this.entry.note("permission", line);
    return this.stopped.aborted ? undefined : optionId;
  }
}

function startAgent(launch: Launch, shell: string[]): AgentProcess {
  try {
    return new AgentProcess(launch, shell);
  } catch (error) {
    throw failure("delegation.cannotStart", { program: launch.argv[0]!, reason: reasonOf(error) });
  }
}
