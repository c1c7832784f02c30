import { type JournalEvent, journalStore, type Page, PAGE_MS, type Request } from "../../guard/journal_store.ts";
import { TrailReader } from "../../trail/reader.ts";
import { unreadable } from "../../trail/store.ts";

export interface JournalEntry extends Omit<Request, "detail"> {
  at: string;
  /** `started` until it ends, which after a crash is for ever. */
  outcome: string;
  detail: string;
  prompt?: string;
  notes: { at: string; kind: string; detail: string }[];
}

/** The latest requests, oldest first. */
export async function journal({ home }: { home: string }, limit: number): Promise<JournalEntry[]> {
  const store = journalStore(home);
  try {
    using trail = await TrailReader.open(store);
    return trail ? await latestEntries(trail, limit) : [];
  } catch (error) {
    throw unreadable(store, error);
  }
}

async function latestEntries(trail: TrailReader<Page>, limit: number): Promise<JournalEntry[]> {
  let entries: JournalEntry[] = [];
  for (let [done, wanted] = [0, 32];; wanted *= 4) {
    const pages = trail.list(wanted).slice(done);
    if (pages.length === 0) return entries;
    for (const { id, summary } of pages) {
      done++;
      const oldest = entries.length < limit ? -Infinity : Date.parse(entries[0]!.at);
      if (Date.parse(summary.first) + PAGE_MS < oldest) return entries;
      if (Date.parse(summary.last) < oldest) continue;
      entries = [...await entriesOn(trail, id), ...entries].sort((a, b) => a.at < b.at ? -1 : Number(a.at > b.at))
        .slice(-limit);
    }
  }
}

async function entriesOn(trail: TrailReader<Page>, page: number): Promise<JournalEntry[]> {
  const entries = new Map<number, JournalEntry>();
  await trail.read(page, ({ seq, at, ...stored }) => {
    const event = stored as JournalEvent;
    if (event.kind === "request") {
      const { detail: prompt, ...request } = event.data;
      entries.set(seq, { at, ...request, outcome: "started", detail: "", prompt, notes: [] });
    } else if (event.kind === "end") {
      Object.assign(entries.get(event.data.request)!, { outcome: event.data.outcome, detail: event.data.detail });
    } else entries.get(event.data.request)!.notes.push({ at, kind: event.kind, detail: event.data.detail });
  });
  return [...entries.values()];
}
