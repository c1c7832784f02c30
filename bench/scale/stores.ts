// Fills a store in one transaction. Its writer syncs every event, and would take an hour. `audit` checks the result.
import { hash } from "node:crypto";
import { canonicalForm, EMPTY_TIP } from "../../src/trail/chain.ts";
import { TrailReader } from "../../src/trail/reader.ts";
import { Seal } from "../../src/trail/seal.ts";
import { SigningKey } from "../../src/trail/signing_key.ts";
import { commitStatement, sealPath, type Store, type TrailEvent } from "../../src/trail/store.ts";
import { RunWriter } from "../../src/trail/writer.ts";

export type Event = Pick<TrailEvent, "kind" | "data">;

export async function latestEvents<Summary>(store: Store<Summary>): Promise<Event[]> {
  using trail = (await TrailReader.open(store))!;
  const events: Event[] = [];
  await trail.read(await trail.sealedRuns(), ({ kind, data }) => void events.push({ kind, data }));
  return events;
}

/** Adds `count` runs, a minute apart, and gives the number of the last. */
export async function addRuns<Summary>(
  store: Store<Summary>,
  count: number,
  eventsOf: (run: number) => Event[],
): Promise<number> {
  await using writer = await RunWriter.open(store);
  const { database } = writer;
  const key = (await SigningKey.load(store.keyHome ?? store.home))!;
  using seal = new Seal(Deno.openSync(sealPath(store), { read: true, write: true }), store.name, key);
  const addEvent = database.prepare("INSERT INTO events VALUES (?, ?, ?, ?, ?, NULL, '', ?)");
  const addRun = database.prepare("INSERT INTO runs VALUES (?, ?, ?, ?, ?)");
  const last = (await seal.runs())! + count;
  database.exec("BEGIN");
  for (let run = last - count + 1; run <= last; run++) {
    const at = new Date(Date.now() - (last - run) * 60_000).toISOString();
    let tip = EMPTY_TIP;
    let summary: Summary | undefined;
    for (const { kind, data } of eventsOf(run)) {
      const [seq, body] = [tip.events + 1, JSON.stringify(data)];
      const link = { run, seq, at, kind, body, body_object: null, attachments: "" };
      tip = { events: seq, hash: hash("sha256", canonicalForm(link, tip.hash), "hex") };
      addEvent.run(run, seq, at, kind, body, tip.hash);
      summary = store.summarize(summary, { kind, at, data });
    }
    const [signature] = await Promise.all([key.sign(commitStatement(store.name, run, tip)), seal.setTip(run, tip)]);
    addRun.run(run, tip.events, tip.hash, signature, JSON.stringify(summary));
  }
  database.exec("COMMIT");
  await seal.setRuns(last);
  return last;
}
