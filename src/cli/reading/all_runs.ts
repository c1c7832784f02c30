// The reader's answers about the whole trail.
import { Bill } from "../../agent/bill.ts";
import { inOutline, type RunSummary } from "../../agent/record.ts";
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

type Listing = Iterable<{ id: number; summary: RunSummary }> | undefined;

const NO_RUNS = {
  isFree: true,
  runs: 0,
  turns: 0,
  calls: 0,
  usage: NO_TOKENS,
  uncounted: 0,
  dollars: 0,
  all: 0,
  tools: 0,
};

/** Newest first. */
export function list(source: Source, limit: number): Promise<ListedRun[]> {
  return priced(source, source.trail?.listing(limit));
}

export async function priced(source: Source, listing: Listing): Promise<ListedRun[]> {
  const runs: ListedRun[] = [];
  await eachRun(source, listing, (id, summary, dollars) => runs.push({ id, ...summary, dollars }));
  return runs;
}

/** Holds one at a time. A run's totals give its cost, unless its requests were not all priced alike. */
async function eachRun(
  { trail, prices: readPrices }: Source,
  runs: Listing,
  visit: (id: number, summary: RunSummary, dollars: number | null) => unknown,
): Promise<void> {
  const prices = readPrices();
  const known = new Map<string, Rates | undefined>();
  for (const { id, summary } of runs ?? []) {
    const { provider, model, isFree, usage, largestPrompt, billed } = summary;
    const rates = known.getOrInsertComputed(`${provider} ${model}`, () => ratesFor(prices, provider, model));
    const isAllBilled = billed.replies > 0 && billed.others === 0;
    let dollars = isFree || isAllBilled ? billed.dollars : rates && priceOf(rates, usage, largestPrompt);
    if (!isFree && !isAllBilled && (billed.replies > 0 || isLongPrompt(rates, largestPrompt))) {
      const bill = new Bill(prices);
      await trail!.read(id, (stored) => bill.add(inOutline(stored), stored.at));
      dollars = bill.dollars;
    }
    visit(id, summary, dollars ?? null);
  }
}

export async function costs(source: Source, _nothing: undefined): Promise<ModelCosts[]> {
  const byModel = new Map<string, Omit<ModelCosts, "toolShare"> & RunSummary["lengths"]>();
  await eachRun(source, source.trail?.listing(-1), (_id, run, dollars) => {
    const { provider } = run;
    const model = provider === "script" ? "" : run.model;
    const total = byModel.getOrInsertComputed(`${provider} ${model}`, () => ({ provider, model, ...NO_RUNS }));
    total.isFree &&= run.isFree;
    total.runs++;
    total.turns += run.turns;
    total.calls += run.calls;
    total.usage = addUsage(total.usage, run.usage);
    total.uncounted += run.uncounted + Number(!run.outcome);
    total.dollars = dollars === null || total.dollars === null ? null : total.dollars + dollars;
    total.all += run.lengths.all;
    total.tools += run.lengths.tools;
  });
  return [...byModel.values()].map(({ all, tools, ...total }) => ({
    ...total,
    toolShare: all > 0 ? tools / all : null,
  }))
    .sort((a, b) => (b.dollars ?? 0) - (a.dollars ?? 0));
}
