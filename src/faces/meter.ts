// A conversation's figures. They are sums of the bills that the record keeps, so no face can differ from it.
import type { Bill } from "../agent/bill.ts";
import { estimatedTokens } from "../agent/compaction.ts";
import { Conversation } from "../agent/conversation.ts";
import type { EventOf, RunEvent } from "../agent/events.ts";
import type { RunSummary } from "../agent/record.ts";
import type { Meter } from "../base/dialogue.ts";
import { addUsage, NO_TOKENS } from "../providers/usage.ts";
import { costPhrase } from "./wording.ts";

export interface Spending extends Pick<RunSummary, "turns" | "usage" | "isFree" | "uncounted"> {
  /** Undefined when a rate is not known. */
  dollars?: number;
}

export const NOTHING_SPENT: Spending = { turns: 0, usage: NO_TOKENS, isFree: true, uncounted: 0, dollars: 0 };

export function addSpending(sum: Spending, run: Spending): Spending {
  // A run that got no reply needs no rate.
  const dollars = run.turns + run.uncounted === 0 ? 0 : run.dollars;
  return {
    turns: sum.turns + run.turns,
    usage: addUsage(sum.usage, run.usage),
    isFree: sum.isFree && run.isFree,
    uncounted: sum.uncounted + (run.isFree ? 0 : run.uncounted),
    dollars: sum.dollars === undefined || dollars === undefined ? undefined : sum.dollars + dollars,
  };
}

export function spendingPhrase(spending: Spending): string {
  return costPhrase(spending.dollars, spending);
}

export class Tally {
  /** What the main agent's next request would hold. */
  readonly conversation: Conversation = new Conversation();
  latestStart?: EventOf<"started">;
  readonly #bills = new Set<Bill>();

  /** `bill` is that of the event's run, and has the event in it. */
  add(event: RunEvent, bill: Bill): void {
    this.#bills.add(bill);
    if ("agent" in event && event.agent !== undefined) return;
    const { measured } = this.conversation;
    this.conversation.apply(event);
    if (event.kind !== "started") return;
    if (this.isOn(event)) this.conversation.measured = measured;
    this.latestStart = event;
  }

  /** Whether the latest run had this model. */
  isOn({ provider, model }: { provider?: string; model?: string }): boolean {
    return this.latestStart !== undefined && this.latestStart.provider === provider && this.latestStart.model === model;
  }

  get meter(): Meter {
    const runs = [...this.#bills].map(({ summary, dollars }) => ({ ...summary!, dollars }));
    const models = [...Map.groupBy(runs, ({ provider, model }) => `${provider} ${model}`).values()].map((ofModel) => {
      const [{ provider, model }, spent] = [ofModel[0]!, ofModel.reduce(addSpending, NOTHING_SPENT)];
      return { provider, model, turns: spent.turns, tokens: spent.usage, cost: spendingPhrase(spent) };
    });
    const measured = this.conversation.measured?.tokens;
    return {
      measured,
      estimated: Math.round(Math.max(0, estimatedTokens(this.conversation)) - (measured ?? 0)),
      window: this.latestStart?.window,
      models,
      cost: spendingPhrase(runs.reduce(addSpending, NOTHING_SPENT)),
    };
  }
}
