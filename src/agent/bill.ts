import { priceOf, type PriceTable, ratesFor } from "../providers/prices.ts";
import type { Rates } from "../providers/models.ts";
import { NO_TOKENS } from "../providers/usage.ts";
import type { Forgotten, RunEvent } from "./events.ts";
import { type RunSummary, summarize } from "./record.ts";

/** A run's counts and cost so far. Each request is priced alone, because a long prompt can change the rate. */
export class Bill {
  summary?: RunSummary;
  /** Undefined when the model has no known rate. */
  dollars: number | undefined = 0;
  /** A whole reply came with neither tokens nor a cost. */
  isBlind = false;
  #rates?: Rates;

  constructor(private readonly prices: PriceTable) {}

  add(event: RunEvent, at: string): void {
    if (!this.summary && "model" in event) this.#rates = ratesFor(this.prices, event.provider, event.model);
    this.summary = summarize(this.summary, event, at);
    for (const reply of event.kind === "turn" ? [event.reply] : event.kind === "forgotten" ? event.replies : []) {
      const price = this.priceOf(reply);
      this.isBlind ||= !this.summary.isFree && !reply.usage && reply.billed === undefined;
      this.dollars = price === undefined || this.dollars === undefined ? undefined : this.dollars + price;
    }
  }

  /** What the provider says it charged counts for more than our own reckoning. */
  priceOf({ usage, billed }: Forgotten["replies"][number]): number | undefined {
    return this.summary!.isFree ? 0 : billed ?? (this.#rates && priceOf(this.#rates, usage ?? NO_TOKENS));
  }
}
