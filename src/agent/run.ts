import { asFailure } from "../base/failure.ts";
import type { KeyFilter } from "../base/key_prints.ts";
import { t } from "../base/language.ts";
import { Turnstile } from "../base/waiting.ts";
import type { PriceTable } from "../providers/prices.ts";
import { Bill } from "./bill.ts";
import { type Conversation, Conversations } from "./conversation.ts";
import type { Ending, EngineEvent, LiveEvent, RunEvent } from "./events.ts";
import { Changes } from "./proof/changes.ts";

/** Where a run's events go. */
export interface Outlet {
  /** Resolves once the event is on disk. */
  record(event: EngineEvent): Promise<unknown>;
  show(event: LiveEvent): void;
}

export interface Ceilings {
  turns: number;
  dollars?: number;
  seconds?: number;
}

/** What a run's agents share: its record, its ceilings, its bill, and whether it has been stopped. */
export class Run {
  readonly conversations = new Conversations();
  readonly changes = new Changes();
  readonly main: Agent = new Agent(this);
  readonly screen = new Turnstile();
  readonly #stop = new AbortController();
  /** Aborts when the run is stopped. */
  readonly signal: AbortSignal = this.#stop.signal;
  readonly #bill: Bill;
  readonly #counts = { turns: 0, requests: 0, agents: 0 };
  stoppedAs?: Ending;

  constructor(
    private readonly outlet: Outlet,
    private readonly ceilings: Ceilings,
    prices: PriceTable,
    /** A file or a page may hold one of the owner's keys, which is not for the record, the screen or the model. */
    readonly keys: KeyFilter,
  ) {
    this.#bill = new Bill(prices);
    const { seconds } = ceilings;
    if (seconds) setTimeout(() => this.stop("failed", t("run.maxTime", { seconds })), seconds * 1000);
  }

  /** Takes in an event that is on record already, such as an earlier run's. */
  recall(event: RunEvent): void {
    this.conversations.apply(event);
    this.changes.apply(event);
  }

  /** Takes effect at once. Await it before making a change: false means that there is no record, so no action. */
  record(given: EngineEvent): Promise<boolean> {
    const event = this.keys.data(given);
    this.recall(event);
    this.#bill.add(event, "");
    return this.outlet.record(event).then(() => true, (error) => {
      this.stop("failed", asFailure(error).message);
      return false;
    });
  }

  /** The number of the next turn, whichever agent takes it. At a ceiling, stops the run and throws. */
  nextTurn(): number {
    const { turns } = this.ceilings;
    if (this.#counts.turns >= turns) this.stop("failed", t("run.maxTurns", { turns }));
    this.signal.throwIfAborted();
    return ++this.#counts.turns;
  }

  /** Called before anything is sent to the model, retries too. At the ceiling, stops the run and throws. */
  keepCostCeiling(): void {
    const { dollars } = this.ceilings;
    if (dollars === undefined) return;
    if (this.#bill.isBlind) this.stop("failed", t("run.costUnknown"));
    if ((this.#bill.dollars ?? 0) >= dollars) this.stop("failed", t("run.maxCost", { dollars }));
    this.signal.throwIfAborted();
  }

  nextRequest(): number {
    return ++this.#counts.requests;
  }

  delegate(task: string): Agent {
    const agent = ++this.#counts.agents;
    this.record({ kind: "delegated", agent, task });
    return new Agent(this, agent);
  }

  show(event: LiveEvent): void {
    this.outlet.show(this.keys.data(event));
  }

  notice(text: string): void {
    this.show({ kind: "notice", text });
  }

  /** Cancels whatever is under way. The first reason stands. */
  stop(outcome: "failed" | "interrupted", reason: string, isHandedOver?: true): void {
    this.stoppedAs ??= { outcome, reason, isHandedOver };
    this.#stop.abort();
  }
}

/** One conversation within a run: the main one, or a sub-agent's. */
export class Agent implements Disposable {
  #screenTurn?: Promise<Disposable>;

  constructor(readonly run: Run, readonly number?: number) {}

  get conversation(): Conversation {
    return this.run.conversations.of(this.number);
  }

  record(event: EngineEvent): Promise<boolean> {
    return this.run.record(this.number === undefined ? event : { ...event, agent: this.number } as EngineEvent);
  }

  /**
   * A sub-agent keeps the screen from its first use until it ends, since another's click between its own would send its
   * typing astray. The main agent only ever works alone.
   */
  async takeScreen(): Promise<void> {
    if (this.number !== undefined) await (this.#screenTurn ??= this.run.screen.enter());
  }

  [Symbol.dispose](): void {
    this.#screenTurn?.then((turn) => turn[Symbol.dispose]());
  }
}
