// Removes a run's content for good, and leaves one signed event in its place.
import type { DatabaseSync } from "node:sqlite";
import { syncFolder } from "../base/durable.ts";
import { failure, isDiskFull, unlessMissing } from "../base/failure.ts";
import { atomically, databasePath, SCHEMA, type Store, type TrailEvent } from "./store.ts";
import { RunWriter } from "./writer.ts";

const RUNS_MOVED_AT_ONCE = 20;

/** Safe to repeat, which also finishes one that a crash cut short. `replaced` comes before the part that needs room. */
export async function forgetRuns<Summary>(
  store: Store<Summary>,
  remnants: [run: number, TrailEvent][],
  replaced: () => Promise<void>,
): Promise<void> {
  await using writer = await RunWriter.open(store, "alone");
  for (const [run, remnant] of remnants) await writer.replace(run, remnant);
  removeUnusedObjects(writer.database, `${store.home}/objects/sha256`);
  try {
    await replaced();
  } finally {
    scrub(writer.database, databasePath(store), remnants[0]![0]);
  }
}

function scrub(database: DatabaseSync, path: string, run: number): void {
  try {
    atomically(database, () => rewrite(database));
    if (database.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()!.busy) throw failure("trail.inUse");
  } catch (error) {
    const size = Math.ceil(1.1 * Deno.statSync(path).size / 1e6);
    throw isDiskFull(error) ? failure("trail.noRoomToForget", { path, run, size }) : error;
  }
}

/**
 * Old rows linger in the slack of pages and in the log. Deno allows no VACUUM, so each table gets fresh pages by hand.
 * Events move a few at a time into the pages that the last few left, so only the log grows.
 */
function rewrite(database: DatabaseSync): void {
  database.exec(`PRAGMA cache_size = -16000;
    ALTER TABLE events RENAME TO old_events; ALTER TABLE runs RENAME TO old_runs; ${SCHEMA}
    INSERT INTO runs SELECT * FROM old_runs; DROP TABLE old_runs`);
  const firstLeft = database.prepare("SELECT min(run) AS run FROM old_events");
  for (let first; (first = firstLeft.get()!.run) !== null;) {
    const few = `FROM old_events WHERE run < ${Number(first) + RUNS_MOVED_AT_ONCE}`;
    database.exec(`INSERT INTO events SELECT * ${few}; DELETE ${few}`);
  }
  database.exec("DROP TABLE old_events");
}

/** An object may serve several runs. No two stores share a folder of objects. */
function removeUnusedObjects(database: DatabaseSync, folder: string): void {
  const rows = database.prepare(
    "SELECT body_object, attachments FROM events WHERE body_object NOT NULL OR attachments != ''",
  );
  const used = new Set(
    rows.all().flatMap(({ body_object, attachments }) => [body_object, ...String(attachments).split(" ")]),
  );
  for (const shelf of unlessMissing(() => [...Deno.readDirSync(folder)]) ?? []) {
    const unused = [...Deno.readDirSync(`${folder}/${shelf.name}`)].filter(({ name }) => !used.has(name));
    for (const { name } of unused) Deno.removeSync(`${folder}/${shelf.name}/${name}`);
    if (unused.length > 0) syncFolder(`${folder}/${shelf.name}`);
  }
}
