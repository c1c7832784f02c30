// The reader's answers about the whole trail.
import { Bill } from "../../agent/bill.ts";
import { fromTrailEvent, type RunSummary } from "../../agent/record.ts";
import type { Rates } from "../../providers/models.ts";
import { isLongPrompt, priceOf, ratesFor } from "../../providers/prices.ts";
import { addUsage, NO_TOKENS, type Usage } from "../../providers/usage.ts";
import type { Source } from "./one_run.ts";

export interface ListedRun extends RunSummary {
  id: number;
  /** Null when the model has no known rate. */
  dollars: number | null;
}

export interface ModelCosts
  extends Pick<ListedRun, "provider" | "model" | "isFree" | "turns" | "calls" | "uncounted" | "dollars"> {
  runs: number;
  usage: Usage;
  /** How much of the requests, by length, is about tools. Null when none is on record. */
  toolShare: number | null;
}

/** Newest first. A run's totals give its cost, unless its requests were not all priced alike. */
export async function list({ trail, prices: readPrices }: Source, limit: number): Promise<ListedRun[]> {
  const prices = readPrices();
  const known = new Map<string, Rates | undefined>();
  const runs: ListedRun[] = [];
  for (const { id, summary } of trail?.list(limit) ?? []) {
    const { provider, model, isFree, usage, largestPrompt, billed } = summary;
    const rates = known.getOrInsertComputed(`${provider} ${model}`, () => ratesFor(prices, provider, model));
    const isAllBilled = billed.replies > 0 && billed.others === 0;
    let dollars = isFree || isAllBilled ? billed.dollars : rates && priceOf(rates, usage, largestPrompt);
    if (!isFree && !isAllBilled && (billed.replies > 0 || isLongPrompt(rates, largestPrompt))) {
      const bill = new Bill(prices);
      await trail!.read(id, (stored) => bill.add(fromTrailEvent(stored), stored.at));
      dollars = bill.dollars;
    }
    runs.push({ id, ...summary, dollars: dollars ?? null });
  }
  return runs;
}

export async function costs(source: Source, _nothing: undefined): Promise<ModelCosts[]> {
  const modelOf = ({ provider, model }: ListedRun): string => provider === "script" ? "" : model;
  const byModel = Map.groupBy(await list(source, -1), (run) => `${run.provider} ${modelOf(run)}`);
  return [...byModel.values()].map((runs): ModelCosts => {
    const sum = (count: (run: ListedRun) => number): number => runs.reduce((total, run) => total + count(run), 0);
    const length = sum(({ lengths }) => lengths.all);
    return {
      provider: runs[0]!.provider,
      model: modelOf(runs[0]!),
      isFree: runs.every(({ isFree }) => isFree),
      runs: runs.length,
      turns: sum(({ turns }) => turns),
      calls: sum(({ calls }) => calls),
      usage: runs.map(({ usage }) => usage).reduce(addUsage, NO_TOKENS),
      uncounted: sum(({ uncounted, outcome }) => uncounted + Number(!outcome)),
      dollars: runs.some(({ dollars }) => dollars === null) ? null : sum(({ dollars }) => dollars!),
      toolShare: length > 0 ? sum(({ lengths }) => lengths.tools) / length : null,
    };
  }).sort((a, b) => (b.dollars ?? 0) - (a.dollars ?? 0));
}
