// What a trail is made of on disk, for its writer and its readers.
import { DatabaseSync } from "node:sqlite";
import { Failure, failure, reasonOf } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { FORMAT_VERSION, refuseNewer } from "../base/format.ts";
import type { Tip } from "./chain.ts";

export interface TrailEvent {
  kind: string;
  /** Any JSON value. */
  data: unknown;
  attachments: Uint8Array<ArrayBuffer>[];
}

/** One use of the trail, such as the agent's runs. */
export interface Store<Summary> {
  /** Holds the signing key, `NAME.db`, `NAME.seal` and `objects/`. */
  home: string;
  /** Holds the signing key instead, for stores that share one. */
  keyHome?: string;
  name: string;
  /** Derives the row that lists a run. Audit derives it again, so it may depend on nothing but the events. */
  summarize(summary: Summary | undefined, event: { kind: string; at: string; data: unknown }): Summary;
}

export interface RunRow extends Tip {
  id: number;
  signature: string;
  summary: string;
}

export const SCHEMA = `
  CREATE TABLE events (
    run INTEGER NOT NULL, seq INTEGER NOT NULL, at TEXT NOT NULL, kind TEXT NOT NULL,
    body TEXT, body_object TEXT, attachments TEXT NOT NULL, hash TEXT NOT NULL,
    PRIMARY KEY (run, seq)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY, events INTEGER NOT NULL, hash TEXT NOT NULL, signature TEXT NOT NULL, summary TEXT NOT NULL
  ) STRICT;
  PRAGMA user_version = ${FORMAT_VERSION};`;

export function databasePath({ home, name }: Pick<Store<unknown>, "home" | "name">): string {
  return `${home}/${name}.db`;
}

/** What a reader met, as a failure that names the store's database unless it is one already. */
export function unreadable(store: Pick<Store<unknown>, "home" | "name">, error: unknown): Failure {
  return error instanceof Failure
    ? error
    : failure("trail.cannotRead", { path: databasePath(store), reason: reasonOf(error) });
}

export function sealPath({ home, name }: Pick<Store<unknown>, "home" | "name">): string {
  return `${home}/${name}.seal`;
}

/**
 * Signed with each commit. It vouches for events that a crash left between the commit and the seal, and is worded
 * unlike a seal line so that it cannot be used as one.
 */
export function commitStatement(store: string, run: number, { events, hash }: Tip): string {
  return `warrant commit 1 ${store} ${run} ${events} ${hash}`;
}

/** Opens the database and gives its format version, which is 0 before it has tables. */
export function openDatabase(path: string, readOnly: boolean): { database: DatabaseSync; version: number } {
  // A connection that may write folds a log that was left behind into the file, even if it only looked.
  if (!readOnly && infoOf(`${path}-wal`)?.size) openDatabase(path, true).database.close();
  const database = new DatabaseSync(path, { readOnly, timeout: 10_000 });
  const version = Number(database.prepare("PRAGMA user_version").get()!.user_version);
  if (version > FORMAT_VERSION) database.close();
  refuseNewer(path, version);
  return { database, version };
}

export function atomically<Result>(database: DatabaseSync, work: () => Result): Result {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}
