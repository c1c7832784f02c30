import { asFailure } from "../base/failure.ts";
import { Conversation } from "./conversation.ts";
import type { Ending, EngineEvent, LiveEvent } from "./events.ts";

/** Where a run's events go. */
export interface Outlet {
  /** Resolves once the event is on disk. */
  record(event: EngineEvent): Promise<unknown>;
  show(event: LiveEvent): void;
}

/** What the parts of one run share: its conversation, its events, and whether it has been stopped. */
export class Run {
  readonly conversation = new Conversation();
  readonly #stop = new AbortController();
  /** Aborts when the run is stopped. */
  readonly signal: AbortSignal = this.#stop.signal;
  stoppedAs?: Ending;

  constructor(private readonly outlet: Outlet) {}

  /** Takes effect at once. Await it before making a change: false means that there is no record, so no action. */
  record(event: EngineEvent): Promise<boolean> {
    this.conversation.apply(event);
    return this.outlet.record(event).then(() => true, (error) => {
      this.stop("failed", asFailure(error).message);
      return false;
    });
  }

  show(event: LiveEvent): void {
    this.outlet.show(event);
  }

  notice(text: string): void {
    this.show({ kind: "notice", text });
  }

  /** Cancels whatever is under way. The first reason stands. */
  stop(outcome: "failed" | "interrupted", reason: string): void {
    this.stoppedAs ??= { outcome, reason };
    this.#stop.abort();
  }
}
