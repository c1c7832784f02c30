// The reader's Worker: answers one question about the trail.
import { Bill } from "../agent/bill.ts";
import type { RunEvent } from "../agent/events.ts";
import { agentStore, fromTrailEvent, type RunSummary } from "../agent/record.ts";
import { Failure, failure, reasonOf } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { serveJob } from "../base/worker_job.ts";
import { transcriptLines } from "../faces/transcript.ts";
import { billPhrase } from "../faces/wording.ts";
import { isFlatRate, priceOf } from "../providers/models.ts";
import { type StoredEvent, Tampered, TrailReader } from "../trail/reader.ts";
import { databasePath } from "../trail/store.ts";

type Trail = TrailReader<RunSummary> | undefined;

export interface ListedRun extends RunSummary {
  id: number;
  /** Null when the model has no known rate. */
  dollars: number | null;
}

export type Verdict =
  | { ok: true; runs: number; events: number; key?: string }
  | { ok: false; run: number; event: number; fault: string; message: string };

/** What could be read of a run, and the fault that ended the reading, if one did. */
export interface Shown<Item> {
  run: number;
  items: Item[];
  fault?: string;
}

const QUESTIONS = {
  async list(trail: Trail, limit: number): Promise<ListedRun[]> {
    const runs: ListedRun[] = [];
    for (const { id, summary } of trail?.list(limit) ?? []) {
      runs.push({ id, ...summary, dollars: await dollarsFor(trail!, id, summary) ?? null });
    }
    return runs;
  },

  async transcript(trail: Trail, id: number): Promise<Shown<string>> {
    const bill = new Bill();
    const shown = await show(trail, id, (event, { at }) => {
      bill.add(event, at);
      return transcriptLines(event, at);
    });
    if (shown.fault) return shown;
    const outcome = t(`outcome.${bill.summary!.outcome ?? "open"}`);
    shown.items.push("", t("face.ended", { run: shown.run, outcome, bill: billPhrase(bill) }));
    return shown;
  },

  events(trail: Trail, id: number): Promise<Shown<RunEvent>> {
    return show(trail, id, (event, { seq, at }) => [{ seq, at, ...event }]);
  },

  /** The events of a run and of the runs that it carried on, oldest first. */
  async conversation(trail: Trail, id: number): Promise<{ run: number; events: RunEvent[] }> {
    const { run, items, fault } = await show(trail, id, (event) => [event]);
    if (fault) throw failure("history.untrusted", { fault });
    const parent = items[0]?.kind === "started" && items[0].parent;
    return { run, events: parent ? [...(await QUESTIONS.conversation(trail, parent)).events, ...items] : items };
  },

  async audit(trail: Trail, _nothing: undefined): Promise<Verdict> {
    try {
      return { ok: true, ...await trail?.audit() ?? { runs: 0, events: 0 }, key: trail?.key.publicKey };
    } catch (error) {
      if (!(error instanceof Tampered)) throw error;
      return { ok: false, run: error.run, event: error.event, fault: error.fault, message: error.message };
    }
  },
};

export type Questions = typeof QUESTIONS;

/** Run 0 is the latest. */
async function show<Item>(
  trail: Trail,
  id: number,
  toItems: (event: RunEvent, stored: StoredEvent) => Item[],
): Promise<Shown<Item>> {
  const run = id || trail?.list(1)[0]?.id;
  if (!trail || !run || run > await trail.sealedRuns()) {
    throw failure(id ? "history.noSuchRun" : "history.empty", { id });
  }
  const items: Item[][] = [];
  try {
    const events = await trail.read(run, (stored) => items.push(toItems(fromTrailEvent(stored), stored)));
    if (events === 0) throw failure("history.noSuchRun", { id });
    return { run, items: items.flat() };
  } catch (error) {
    if (!(error instanceof Tampered)) throw error;
    return { run, items: items.slice(0, error.event - 1).flat(), fault: error.message };
  }
}

/** A run's totals give its cost, unless one of its prompts was long enough to change the rate. */
async function dollarsFor(
  trail: TrailReader<RunSummary>,
  id: number,
  summary: RunSummary,
): Promise<number | undefined> {
  const { provider, model, usage, largestPrompt } = summary;
  if (summary.isFree) return 0;
  if (isFlatRate(provider, model, largestPrompt)) return priceOf(provider, model, usage, largestPrompt);
  const bill = new Bill();
  await trail.read(id, (stored) => bill.add(fromTrailEvent(stored), stored.at));
  return bill.dollars;
}

interface ReaderJob {
  home: string;
  question: keyof Questions;
  argument: never;
}

serveJob(async ({ home, question, argument }: ReaderJob, monitor) => {
  await monitor.ask("loaded");
  const store = agentStore(home);
  try {
    using trail = await TrailReader.open(store);
    return await QUESTIONS[question](trail, argument);
  } catch (error) {
    throw error instanceof Failure
      ? error
      : failure("trail.cannotRead", { path: databasePath(store), reason: reasonOf(error) });
  }
});
