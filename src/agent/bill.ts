import { priceOf } from "../providers/models.ts";
import type { RunEvent } from "./events.ts";
import { type RunSummary, summarize } from "./record.ts";

/** A run's counts and cost so far. Each request is priced alone, because a long prompt can change the rate. */
export class Bill {
  summary?: RunSummary;
  /** Undefined when the model has no known rate. */
  dollars: number | undefined = 0;

  add(event: RunEvent, at: string): void {
    const { provider, model, isFree } = this.summary = summarize(this.summary, event, at);
    if (isFree || event.kind !== "turn" || !event.reply.usage) return;
    const price = priceOf(provider, model, event.reply.usage);
    this.dollars = price === undefined || this.dollars === undefined ? undefined : this.dollars + price;
  }
}
