// The reader's answers about conversations. One is a chain of runs, and its id is that of its latest.
import type { RunSummary } from "../../agent/record.ts";
import type { Entry, PastConversation } from "../../base/dialogue.ts";
import { failure } from "../../base/failure.ts";
import { oneLine } from "../../base/text.ts";
import { Entries, withBills } from "../../faces/entries.ts";
import { addSpending, NOTHING_SPENT, type Spending, spendingPhrase } from "../../faces/meter.ts";
import { priced } from "./all_runs.ts";
import { chain, type Remnant, remnantOf, type Source } from "./one_run.ts";

const MOST_LISTED = 1000;
const TITLE_LENGTH = 80;

/** Each run that is not forgotten, newest first, with the run that it carries on. */
type Parents = Map<number, number | undefined>;

function parentsOf(runs: ({ id: number } & Pick<RunSummary, "parent" | "outcome">)[]): Parents {
  return new Map(runs.filter(({ outcome }) => outcome !== "forgotten").map(({ id, parent }) => [id, parent]));
}

function readParents({ trail }: Source): Parents {
  return parentsOf(
    Array.from(trail?.listing(-1) ?? [], ({ id, summary: { parent, outcome } }) => ({ id, parent, outcome })),
  );
}

/** The live one counts even if another process has carried it on. */
function latestRuns(parents: Parents, live: number | undefined): number[] {
  const carriedOn = new Set(parents.values());
  return [...parents.keys()].filter((id) => id === live || !carriedOn.has(id));
}

/** Newest first. */
function runsOf(parents: Parents, ids: number[]): Set<number> {
  const runs = new Set<number>();
  for (let run of ids) for (; parents.has(run) && !runs.has(run); run = parents.get(run)!) runs.add(run);
  return runs;
}

/** The runs of the conversations that are listed. It reads no further back than the first of them. */
function* newestRuns({ trail }: Source, live: number | undefined): Generator<{ id: number; summary: RunSummary }> {
  const awaitedParents = new Set<number>();
  let listed = 0;
  for (const run of trail?.listing(-1) ?? []) {
    const isParent = awaitedParents.delete(run.id);
    if (run.summary.outcome !== "forgotten" && (isParent || listed < MOST_LISTED)) {
      listed += Number(!isParent || run.id === live);
      if (run.summary.parent) awaitedParents.add(run.summary.parent);
      yield run;
    }
    if (listed >= MOST_LISTED && awaitedParents.size === 0) return;
  }
}

/** Each with its automatic title, and the first run that a given one is kept under. */
export async function conversations(
  source: Source,
  live: number | undefined,
): Promise<(PastConversation & { first: number })[]> {
  const runs = await priced(source, newestRuns(source, live));
  const totals = new Map<number | undefined, { first: number; goal: string; at: string; spent: Spending }>();
  for (const run of runs.toReversed()) {
    const { first = run.id, goal = run.goal, spent = NOTHING_SPENT } = totals.get(run.parent) ?? {};
    const uncounted = run.uncounted + Number(!run.outcome);
    const spending = { ...run, uncounted, dollars: run.dollars ?? undefined };
    totals.set(run.id, { first, goal, at: run.startedAt, spent: addSpending(spent, spending) });
  }
  return latestRuns(parentsOf(runs), live).map((id) => {
    const { first, goal, at, spent } = totals.get(id)!;
    const title = oneLine(goal, TITLE_LENGTH);
    return { id, first, title, turns: spent.turns, at, isLive: id === live, cost: spendingPhrase(spent) };
  });
}

export async function entries(source: Source, id: number): Promise<Entry[]> {
  const drawn = new Entries();
  for (const [{ event, receipt }, bill] of withBills(await chain(source, id), source.prices())) {
    drawn.recorded(event, receipt, bill);
  }
  drawn.settle();
  return drawn.all;
}

export function firstRun(source: Source, id: number): Promise<number> {
  const first = [...runsOf(readParents(source), [id])].at(-1);
  return first ? Promise.resolve(first) : Promise.reject(failure("dialogue.noSuch", { id }));
}

/** Of the runs that no other conversation shares. The newest come first, so a crash leaves every chain whole. */
export async function remnants(
  source: Source,
  { which, live }: { which: number | "all"; live?: number },
): Promise<Remnant[]> {
  const parents = readParents(source);
  const latest = latestRuns(parents, live);
  if (which !== "all" && !latest.includes(which)) throw failure("dialogue.noSuch", { id: which });
  const kept = runsOf(parents, latest.filter((id) => id === live || (which !== "all" && id !== which)));
  const found: Remnant[] = [];
  for (const run of parents.keys()) if (!kept.has(run)) found.push(await remnantOf(source, run));
  return found;
}
