// The reader's answers about one run. Run 0 is the latest.
import { Bill } from "../../agent/bill.ts";
import { Conversations } from "../../agent/conversation.ts";
import type { EventOf, Forgotten, RunEvent } from "../../agent/events.ts";
import { fromTrailEvent, inOutline, paidFor, type RunSummary } from "../../agent/record.ts";
import { failure } from "../../base/failure.ts";
import type { Recorded } from "../../faces/entries.ts";
import { transcriptLines } from "../../faces/transcript.ts";
import { endPhrase } from "../../faces/wording.ts";
import { adapterFor } from "../../providers/open.ts";
import type { PriceTable } from "../../providers/prices.ts";
import { type StoredEvent, Tampered, type TrailReader } from "../../trail/reader.ts";
import type { Receipt } from "../../trail/writer.ts";

export interface Source {
  home: string;
  /** Undefined when nothing was ever recorded. */
  trail: TrailReader<RunSummary> | undefined;
  /** Read only when needed, so that a broken price list does not stop an audit. */
  prices(): PriceTable;
}

/** What could be read of a run, and the fault that ended the reading, if one did. */
export interface Shown<Item> {
  run: number;
  items: Item[];
  fault?: string;
}

export async function show<Item>(
  { trail }: Source,
  id: number,
  toItems: (event: RunEvent, stored: StoredEvent, receipt: Receipt) => Item[],
  toEvent = fromTrailEvent,
): Promise<Shown<Item>> {
  const run = id || trail?.list(1)[0]?.id;
  if (!trail || !run || !await trail.hasNumbered(run)) {
    throw failure(id ? "history.noSuchRun" : "history.empty", { id });
  }
  const items: Item[][] = [];
  try {
    const events = await trail.read(
      run,
      (stored, { seq, at, hash, attachments }) =>
        items.push(toItems(toEvent(stored), stored, { run, seq, at, hash, attachments })),
    );
    if (events === 0) throw failure("history.noSuchRun", { id });
    return { run, items: items.flat() };
  } catch (error) {
    if (!(error instanceof Tampered)) throw error;
    return { run, items: items.slice(0, error.event - 1).flat(), fault: error.message };
  }
}

export function trusted<Item>(shown: Shown<Item>): Shown<Item> {
  if (shown.fault) throw failure("history.untrusted", { fault: shown.fault });
  return shown;
}

export async function transcript(source: Source, id: number): Promise<Shown<string>> {
  const bill = new Bill(source.prices());
  const shown = await show(source, id, (event, { at }) => {
    bill.add(event, at);
    return transcriptLines(event, at);
  }, inOutline);
  if (!shown.fault) shown.items.push("", endPhrase(shown.run, bill));
  return shown;
}

export function events(source: Source, id: number): Promise<Shown<RunEvent>> {
  return show(source, id, (event, { seq, at }) => [{ seq, at, ...event }]);
}

/** The events of a run and of the runs that it carried on, oldest first, back to the first or to a forgotten one. */
export async function chain(source: Source, id: number): Promise<Recorded[]> {
  const runs: Recorded[][] = [];
  let seen: number | undefined;
  for (let next: number | undefined = id; next !== undefined;) {
    const items: Recorded[] = trusted(await show(source, next, (event, _, receipt) => [{ event, receipt }])).items;
    const event: RunEvent = items[0]!.event;
    runs.unshift(items.slice(0, seen));
    [next, seen] = event.kind === "started" ? [event.parent, event.parentEvents] : [];
  }
  return runs.flat();
}

/** A chain that can be carried on. */
export async function wholeChain(source: Source, id: number): Promise<Recorded[]> {
  const recorded = await chain(source, id);
  const { event, receipt: { run } } = recorded[0]!;
  if (event.kind !== "started") throw failure("history.wasForgotten", { run });
  return recorded;
}

export async function conversation(source: Source, id: number): Promise<{ run: number; events: RunEvent[] }> {
  const recorded = await wholeChain(source, id);
  return { run: recorded.at(-1)!.receipt.run, events: recorded.map(({ event }) => event) };
}

/** The body of one of a run's requests, as it was sent. */
export async function request(source: Source, { id, number }: { id: number; number: number }): Promise<string> {
  const { run, events } = await conversation(source, id);
  const start = events.findLastIndex(({ kind }) => kind === "started");
  const requests = events.slice(start).filter((event) => event.kind === "request");
  const wanted = requests[number - 1];
  if (!wanted) throw failure("history.noSuchRequest", { run, number, count: requests.length });
  const conversations = new Conversations();
  for (const event of events.slice(0, events.indexOf(wanted))) conversations.apply(event);
  const profile = events[start] as EventOf<"started">;
  return JSON.stringify((await adapterFor(profile.provider)).requestBody(conversations.of(wanted.agent), profile));
}

/** What stays of a run when it is forgotten. */
export interface Remnant {
  run: number;
  event: Forgotten;
}

/** With the runs that carried it on. */
export async function remnant(source: Source, id: number): Promise<Remnant & { heirs: number[] }> {
  const { run, event } = await remnantOf(source, id);
  return {
    run,
    event,
    heirs: source.trail!.listing(-1).filter(({ summary }) => summary.parent === run).map(({ id }) => id).toArray(),
  };
}

export async function remnantOf(source: Source, id: number): Promise<Remnant> {
  const bill = new Bill({});
  const { run, items: replies } = trusted(
    await show(source, id, (event, { at }) => {
      bill.add(event, at);
      return paidFor(event);
    }, inOutline),
  );
  const { startedAt, provider, model, isFree, turns, calls, uncounted } = bill.summary!;
  // A script's model is the path of a file of the user's.
  return {
    run,
    event: {
      kind: "forgotten",
      startedAt,
      provider,
      model: provider === "script" ? "" : model,
      isFree,
      turns,
      calls,
      uncounted,
      replies,
    },
  };
}
