// A run's connection to the hub, which outlasts a restart of the hub.
import { CALL_KEYS } from "../base/machine_calls.ts";
import { sleep } from "../base/waiting.ts";
import type { JsonObject, Tool } from "./catalogue.ts";
import { type Outcome, textOutcome } from "./outcome.ts";
import { type CallOptions, Session } from "./session.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 3000;
/** A call that is under way on a machine is worth a longer wait than one that was never sent. */
const PATIENCE_MS = { unsent: 3000, sent: 120_000 };

export class HubLink {
  #reopening?: Promise<void>;

  private constructor(
    private readonly socket: string,
    private session: Session,
    private readonly stop: AbortSignal,
    private readonly onLost: () => void,
  ) {}

  static async open(socket: string, stop: AbortSignal, onLost: () => void): Promise<HubLink> {
    return new HubLink(socket, await Session.open(socket, undefined, stop), stop, onLost);
  }

  get tools(): Tool[] {
    return this.session.tools;
  }

  /** After a drop the call is repeated under its first id, so that the machine follows the job and does not run it again. */
  async call(tool: Tool, args: JsonObject, options: CallOptions): Promise<Outcome> {
    let id = crypto.randomUUID();
    let wasSent = false;
    let deadline = performance.now() + PATIENCE_MS.unsent;
    for (let wait = FIRST_RETRY_MS;; wait = Math.min(wait * 2, LONGEST_RETRY_MS)) {
      if (!this.session.isOpen && !this.stop.aborted) await (this.#reopening ??= this.#reopen());
      const { session } = this;
      if (session.isOpen) {
        // One that only reads can simply be made again.
        if (tool.isReadOnly) id = crypto.randomUUID();
        const meta = { [CALL_KEYS.request]: id, [CALL_KEYS.repeat]: (wasSent && !tool.isReadOnly) || undefined };
        const started = performance.now();
        const outcome = await session.call(tool, args, { ...options, meta });
        if (outcome.denial !== "disconnected" || session.isOpen) return outcome;
        // A hub that drops each connection at once earns no more time.
        if (!wasSent || performance.now() - started > LONGEST_RETRY_MS) {
          [deadline, wait] = [performance.now() + PATIENCE_MS.sent, FIRST_RETRY_MS];
          this.onLost();
        }
        wasSent = true;
      }
      await sleep(wait, this.stop);
      if (this.stop.aborted) {
        return textOutcome("The run was stopped while the hub was away.", wasSent ? "cancelled" : "skipped");
      }
      if (performance.now() > deadline) {
        return textOutcome("The hub does not answer.", wasSent ? "disconnected" : "unavailable");
      }
    }
  }

  close(): Promise<void> {
    return this.session.close();
  }

  async #reopen(): Promise<void> {
    this.session = await Session.open(this.socket, undefined, this.stop).catch(() => this.session);
    this.#reopening = undefined;
  }
}
