import type * as z from "zod/mini";
import type {
  AgentExit,
  AgentRequest,
  Job,
  ProbeReport,
  Refusal,
  RunExit,
  RunRequest,
} from "../base/machine_protocol.ts";
import type { Frame } from "../base/phoenix.ts";
import { onAbort, sleep } from "../base/waiting.ts";
import type { Link } from "./link.ts";
import type { Peer } from "./peer.ts";
import { type HubReason, refusal } from "./refusals.ts";
import { AgentExitShape, MAX_OUTPUT, ProbeShape, RefusalShape, RunExitShape, SessionId } from "./shapes.ts";

/** How long a new request waits for a machine that is offline, and one under way for a machine that dropped. */
const ARRIVAL_MS = 5_000;
const RETURN_MS = 120_000;
/** Added to a job's own time limit, for the owner to confirm and for a link to come back. */
const GRACE_MS = 300_000;
/** A controller gives an agent 5 seconds to stop, and then its process 3. */
const CANCEL_MS = 10_000;
const TIME_LIMITS = {
  probe: { usual: 0, most: 0 },
  run: { usual: 30_000, most: 120_000 },
  agent: { usual: 240_000, most: 3_600_000 },
};
/** A live session ignores it. One that has ended is prompted again, and must not do the work twice. */
const RESUMING_PROMPT = "The connection dropped before your answer arrived. Start no new work. Give that answer again.";

export type Ending = ProbeReport | RunExit | AgentExit | Refusal;

export interface Order {
  id: string;
  event: keyof typeof TIME_LIMITS;
  request: Partial<RunRequest & AgentRequest>;
  /** It may have reached the machine already, by way of a hub that has since ended. */
  isRepeat: boolean;
}

/** One request to a machine, followed through drops until it ends. It is never run twice. */
export class Exchange {
  readonly order: Order;
  readonly #peer: Peer;
  readonly #ending = Promise.withResolvers<Ending>();
  readonly #over = new AbortController();
  readonly #followers = new Set<Job>();
  #wasSent: boolean;
  #nextSeq = 0;
  #output = "";
  #wasCut = false;
  #sessionId?: string;

  constructor(peer: Peer, order: Order) {
    this.#peer = peer;
    this.order = order;
    this.#wasSent = order.isRepeat;
    const { usual, most } = TIME_LIMITS[order.event];
    const timeLimit = Math.min(Math.max(order.request.timeout_ms ?? 0, usual), most);
    sleep(timeLimit + GRACE_MS, this.#over.signal).then(() => this.#giveUp("no_answer"));
    this.#pursue().catch(() => this.#giveUp("link_lost"));
  }

  /** Gives `job` all the output from the start. */
  async follow(job: Job): Promise<Ending> {
    if (this.#sessionId) job.onSession?.(this.#sessionId);
    if (this.#output) job.onOutput(this.#output);
    this.#followers.add(job);
    using _cancel = onAbort(job.signal, () => this.#cancel());
    return await this.#ending.promise.finally(() => this.#followers.delete(job));
  }

  receive(event: string, payload: Frame["payload"]): void {
    if (this.#over.signal.aborted || !this.#wasSent) return;
    if (typeof payload.seq === "number") {
      // An earlier frame is a repeat. A later one comes again, in its place, in answer to `attach`.
      if (payload.seq !== this.#nextSeq) return;
      this.#nextSeq++;
    }
    if (event === "chunk") this.#addOutput(payload.text);
    else if (event === "session") this.#noteSession(SessionId.parse(payload.session_id));
    else if (event === "refused") this.#endWith(RefusalShape, payload);
    else if (event === "probe_refused") this.#end(refusal("probe_refused"));
    else if (this.order.event === "probe") this.#endWith(ProbeShape, payload.probe);
    else this.#endWith(this.order.event === "run" ? RunExitShape : AgentExitShape, payload);
  }

  async #pursue(): Promise<void> {
    const [peer, { id, event, request, isRepeat }, over] = [this.#peer, this.order, this.#over.signal];
    if (isRepeat) this.#sessionId = await peer.askStore("sessionOf", peer.id, id);
    while (!over.aborted) {
      await peer.changed.until(() => peer.link || peer.isRevoked, this.#wasSent ? RETURN_MS : ARRIVAL_MS, over);
      const { link } = peer;
      if (over.aborted) return;
      if (!link) {
        return this.#giveUp(peer.isRevoked ? "machine_revoked" : this.#wasSent ? "link_lost" : "machine_offline");
      }
      const message = this.#wasSent ? this.#resumption(link) : { event, request };
      if (!message) return this.#giveUp("link_lost");
      this.#wasSent = true;
      link.push(message.event, { ...message.request, request_id: id });
      await peer.changed.until(() => peer.link !== link, Infinity, over);
      if (!peer.isRevoked && !this.#resumption(link)) this.#giveUp("link_lost");
    }
  }

  /** What takes the request up again on such a link. A Sarah controller ends its runs when it drops. */
  #resumption(link: Link): { event: string; request: object } | undefined {
    const { event, request } = this.order;
    if (event === "probe") return { event, request };
    if (link.canAttach) return { event: "attach", request: {} };
    if (event === "run" || !this.#sessionId) return undefined;
    return { event, request: { ...request, prompt: RESUMING_PROMPT, resume_session_id: this.#sessionId } };
  }

  #addOutput(text: unknown): void {
    if (typeof text !== "string") return;
    const kept = text.slice(0, MAX_OUTPUT - this.#output.length);
    this.#wasCut ||= kept.length < text.length;
    if (!kept) return;
    this.#output += kept;
    for (const job of this.#followers) job.onOutput(kept);
  }

  #noteSession(sessionId: string): void {
    if (this.#sessionId || !sessionId || this.order.event !== "agent") return;
    this.#sessionId = sessionId;
    for (const job of this.#followers) job.onSession?.(sessionId);
    const { link, id, askStore } = this.#peer;
    // Without `attach`, the session is all that the next hub could find this job by.
    if (!link?.canAttach) askStore("keepSession", id, this.order.id, sessionId).catch(() => {});
  }

  #cancel(): void {
    if (this.#over.signal.aborted) return;
    if (!this.#wasSent || this.order.event === "probe") return this.#end(refusal("cancelled"));
    this.#peer.cancel(this.order.id);
    sleep(CANCEL_MS, this.#over.signal).then(() => this.#end(refusal("cancelled")));
  }

  /** Nobody will read the result, so the machine should not go on. */
  #giveUp(reason: HubReason): void {
    if (this.#over.signal.aborted) return;
    if (this.#wasSent) this.#peer.cancel(this.order.id);
    this.#end(refusal(reason));
  }

  #endWith(shape: z.ZodMiniType<Ending>, payload: unknown): void {
    const ending = shape.safeParse(payload).data;
    if (!ending) return this.#giveUp("invalid_answer");
    this.#end(this.#wasCut && "truncated" in ending ? { ...ending, truncated: true } : ending);
  }

  #end(ending: Ending): void {
    this.#ending.resolve(ending);
    this.#over.abort();
  }
}
