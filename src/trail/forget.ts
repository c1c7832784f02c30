// Removes a run's content for good, and leaves one signed event in its place.
import type { DatabaseSync } from "node:sqlite";
import { syncFolder } from "../base/durable.ts";
import { failure, unlessMissing } from "../base/failure.ts";
import type { Store, TrailEvent } from "./store.ts";
import { RunWriter } from "./writer.ts";

/** Safe to repeat, which also finishes one that a crash cut short. */
export async function forgetRuns<Summary>(store: Store<Summary>, remnants: [run: number, TrailEvent][]): Promise<void> {
  const writer = await RunWriter.open(store, "alone");
  try {
    for (const [run, remnant] of remnants) await writer.replace(run, remnant);
    removeUnusedObjects(writer.database, `${store.home}/objects/sha256`);
    writer.database.exec(`BEGIN IMMEDIATE; ${["events", "runs"].map(rewritten).join("")} COMMIT`);
    const { busy } = writer.database.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()!;
    if (busy) throw failure("trail.inUse");
  } finally {
    await writer[Symbol.asyncDispose]();
  }
}

/** Old rows linger in the slack of pages and in the log. Deno allows no VACUUM, so each table gets fresh pages by hand. */
function rewritten(table: string): string {
  return `CREATE TABLE copy AS SELECT * FROM ${table}; DELETE FROM ${table};
    INSERT INTO ${table} SELECT * FROM copy; DROP TABLE copy;`;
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
