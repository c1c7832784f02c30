import { priceOf, type PriceTable, ratesFor } from "../providers/prices.ts";
import type { Rates } from "../providers/models.ts";
import type { Forgotten, RunEvent } from "./events.ts";
import { paidFor, type RunSummary, summarize } from "./record.ts";

/** A run's counts and cost so far. Each request is priced alone, because a long prompt can change the rate. */
export class Bill {
  summary?: RunSummary;
  #sum: number | undefined = 0;
  /** Some reply's cost cannot be known. */
  isBlind = false;
  #rates?: Rates;

  constructor(private readonly prices: PriceTable) {}

  add(event: RunEvent, at: string): void {
    if (!this.summary && "model" in event) this.#rates = ratesFor(this.prices, event.provider, event.model);
    this.summary = summarize(this.summary, event, at);
    for (const reply of paidFor(event)) {
      const isCounted = reply.usage !== undefined || reply.billed !== undefined;
      const price = this.priceOf(reply);
      this.isBlind ||= price === undefined;
      if (isCounted) this.#sum = price === undefined || this.#sum === undefined ? undefined : this.#sum + price;
    }
  }

  /** Undefined when the model has no known rate. */
  get dollars(): number | undefined {
    return this.#rates || this.summary!.isFree || this.summary!.billed.replies > 0 ? this.#sum : undefined;
  }

  /** What the provider says it charged counts for more than our own reckoning. */
  priceOf({ usage, billed }: Forgotten["replies"][number]): number | undefined {
    return this.summary!.isFree ? 0 : billed ?? (this.#rates && usage && priceOf(this.#rates, usage));
  }
}
