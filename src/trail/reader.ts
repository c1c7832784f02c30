import type { DatabaseSync, StatementSync } from "node:sqlite";
import { Failure, failure, unlessMissing } from "../base/failure.ts";
import { infoUnlessAbsent } from "../base/files.ts";
import { t } from "../base/language.ts";
import { EMPTY_TIP, faultAfter, type Link } from "./chain.ts";
import { Objects } from "./objects.ts";
import { Seal } from "./seal.ts";
import { keyPath, SigningKey } from "./signing_key.ts";
import {
  commitStatement,
  databasePath,
  openDatabase,
  type RunRow,
  sealPath,
  type Store,
  type TrailEvent,
  unreadable,
} from "./store.ts";

const PAGE_ROWS = 200;
const PAGE_EVENTS = 100;

export type FaultKind =
  | "missing"
  | "altered"
  | "objectMissing"
  | "objectAltered"
  | "cut"
  | "unsigned"
  | "rewritten"
  | "listing"
  | "sealLine"
  | "unsealedRun";

/** The first place at which a run is not what was recorded. */
export class Tampered extends Failure {
  constructor(readonly run: number, readonly event: number, readonly fault: FaultKind, object = "") {
    super(t("audit.fault", { run, event, what: t(`audit.${fault}`, { object }) }));
  }
}

/** Its attachments are read, and checked, when they are first asked for. */
export interface StoredEvent extends TrailEvent {
  seq: number;
  at: string;
  hash: string;
}

type Visit = (event: StoredEvent, asStored: Link) => void;

type EventRow = [number, string, string, string | null, string | null, string, string];

type Hashing = typeof import("node:crypto");

let hashing: Promise<Hashing> | undefined;

/** WebCrypto takes 40 µs a digest where this takes 2. It takes 15 ms to load, which a listing need not pay. */
function loadHashing(): Promise<Hashing> {
  return hashing ??= import("node:crypto");
}

/** Reads a store, and gives out no event that it has not checked. */
export class TrailReader<Summary> implements Disposable {
  readonly #objects: Objects;
  readonly #statements = new Map<string, StatementSync>();
  #knownRuns = 0;

  private constructor(
    private readonly store: Store<Summary>,
    private readonly database: DatabaseSync | undefined,
    private readonly seal: Seal,
    readonly key: SigningKey,
  ) {
    this.#objects = new Objects(store.home);
  }

  /** Undefined when nothing was ever recorded. */
  static async open<Summary>(store: Store<Summary>): Promise<TrailReader<Summary> | undefined> {
    try {
      return await TrailReader.#open(store);
    } catch (error) {
      throw unreadable(store, error);
    }
  }

  static async #open<Summary>(store: Store<Summary>): Promise<TrailReader<Summary> | undefined> {
    const file = unlessMissing(() => Deno.openSync(sealPath(store)));
    await file?.lock(false); // A writer holds this while it creates the store.
    const database = openIfPresent(databasePath(store));
    const isSealed = Boolean(file?.statSync().size);
    file?.unlockSync();
    if (!isSealed && !database?.prepare("SELECT 1 FROM events UNION ALL SELECT 1 FROM runs").get()) {
      file?.close();
      database?.close();
      return undefined;
    }
    if (!file) throw failure("trail.sealBroken", { path: sealPath(store) });
    const { keyHome = store.home } = store;
    const key = await SigningKey.load(keyHome);
    if (!key) throw failure("trail.keyDamaged", { path: keyPath(keyHome) });
    return new TrailReader(store, database, new Seal(file, store.name, key), key);
  }

  /** The newest runs first, from the derived table. Only an audit checks these rows. */
  list(limit: number): { id: number; summary: Summary }[] {
    return [...this.listing(limit)];
  }

  /** The same, a page at a time. A query left open would show `read` an older store than the seal's. */
  *listing(limit: number): Generator<{ id: number; summary: Summary }> {
    const page = "SELECT id, summary FROM runs WHERE id < ? ORDER BY id DESC LIMIT ?";
    for (let before = Infinity, left = limit < 0 ? Infinity : limit; left > 0; left -= PAGE_ROWS) {
      const rows = this.#rows<[number, string]>(page, before, Math.min(left, PAGE_ROWS));
      for (const row of rows) yield { id: before = row[0], summary: JSON.parse(row[1]) };
      if (rows.length < PAGE_ROWS) return;
    }
  }

  /** How many run numbers the seal has handed out. */
  async sealedRuns(): Promise<number> {
    using _lock = await this.seal.lock(false);
    const runs = await this.seal.runs();
    if (runs === undefined) throw failure("trail.sealBroken", { path: sealPath(this.store) });
    return this.#knownRuns = runs;
  }

  /** A number is never taken back, so the seal is asked only about one that is new. */
  async hasNumbered(run: number): Promise<boolean> {
    return run <= this.#knownRuns || run <= await this.sealedRuns();
  }

  /** Checks every run, or only the `newest`, and throws `Tampered` at the first fault. */
  async audit(visit?: Visit, newest = Infinity): Promise<{ runs: number; events: number }> {
    const numbered = await this.sealedRuns();
    const total = { runs: 0, events: 0 };
    for (let run = Math.max(1, numbered - newest + 1); run <= numbered; run++) {
      const events = await this.read(run, visit);
      total.runs += Math.sign(events);
      total.events += events;
    }
    // The lock keeps out a run that starts now, which would look like a stray.
    using _lock = await this.seal.lock(false);
    const stray = this.database?.prepare(
      // With OR, SQLite would scan every row.
      `SELECT run, seq FROM events WHERE run < 1 UNION ALL SELECT run, seq FROM events WHERE run > :last
       UNION ALL SELECT id, 1 FROM runs WHERE id < 1 UNION ALL SELECT id, 1 FROM runs WHERE id > :last
       ORDER BY 1, 2 LIMIT 1`,
    ).get({ last: await this.seal.runs() ?? numbered });
    if (stray) throw new Tampered(Number(stray.run), Number(stray.seq), "unsealedRun");
    return total;
  }

  /**
   * Visits a run's events in order and gives their number. Throws `Tampered` at the first fault, which may show only
   * after the last event, so nothing visited is to be trusted until this resolves.
   */
  async read(run: number, visit?: Visit): Promise<number> {
    const hashing = await loadHashing();
    // The seal is read first: a live run only grows, so the database then holds at least this much.
    const sealed = await this.#askSeal(run);
    const sha256 = (text: string): string => hashing.hash("sha256", text, "hex");
    this.database?.exec("BEGIN");
    try {
      const row = this.#runRow(run);
      const isRowSigned = row && this.key.verify(commitStatement(this.store.name, run, row), row.signature);
      let tip = EMPTY_TIP;
      let summary: Summary | undefined;
      for (const link of this.#links(run)) {
        const fault = faultAfter(tip, link, sha256);
        if (fault) throw new Tampered(run, tip.events + 1, fault);
        tip = { events: link.seq, hash: link.hash };
        if (tip.events === sealed.events && tip.hash !== sealed.hash && await sealed.isGenuine) {
          throw new Tampered(run, tip.events, "rewritten");
        }
        this.#withEvent(link, hashing, (event) => {
          summary = this.store.summarize(summary, event);
          visit?.(event, link);
        });
      }
      if (!await sealed.isGenuine) throw new Tampered(run, 1, "sealLine");
      if (tip.events < sealed.events) throw new Tampered(run, tip.events + 1, "cut");
      if (!row && tip.events === 0) return 0; // The process died between taking a number and its first event.
      const isSigned = await isRowSigned && row!.events === tip.events && row!.hash === tip.hash;
      if (!isSigned && tip.events > sealed.events) throw new Tampered(run, sealed.events + 1, "unsigned");
      if (!isSigned || row!.summary !== JSON.stringify(summary)) throw new Tampered(run, tip.events, "listing");
      return tip.events;
    } finally {
      this.database?.exec("ROLLBACK");
    }
  }

  [Symbol.dispose](): void {
    this.database?.close();
    this.seal[Symbol.dispose]();
  }

  #runRow(id: number): RunRow | undefined {
    const sql = "SELECT events, hash, signature, summary FROM runs WHERE id = ?";
    return this.#rows<[number, string, string, string]>(sql, id)
      .map(([events, hash, signature, summary]) => ({ id, events, hash, signature, summary }))[0];
  }

  /** In pages, since Deno's `iterate` takes three times as long a row. */
  *#links(run: number): Generator<Link> {
    const page = `SELECT seq, at, kind, body, body_object, attachments, hash FROM events
      WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?`;
    for (let after = -Infinity;;) {
      const rows = this.#rows<EventRow>(page, run, after, PAGE_EVENTS);
      for (const [seq, at, kind, body, body_object, attachments, hash] of rows) {
        yield { run, seq: after = seq, at, kind, body, body_object, attachments, hash };
      }
      if (rows.length < PAGE_EVENTS) return;
    }
  }

  /** As arrays, which Deno makes a fifth sooner than objects. */
  #rows<Row>(sql: string, ...values: number[]): Row[] {
    if (!this.database) return [];
    const statement = this.#statements.getOrInsertComputed(sql, () => {
      const prepared = this.database!.prepare(sql);
      prepared.setReturnArrays(true);
      return prepared;
    });
    return statement.all(...values) as Row[];
  }

  async #askSeal(run: number): Promise<ReturnType<Seal["tip"]>> {
    using _lock = await this.seal.lock(false);
    return this.seal.tip(run);
  }

  /** Attachments that `take` does not ask for are checked all the same, without being held in memory. */
  #withEvent(link: Link, { hash, createHash }: Hashing, take: (event: StoredEvent) => void): void {
    const bad = (digest: string, isThere: unknown): Tampered =>
      new Tampered(link.run, link.seq, isThere ? "objectAltered" : "objectMissing", digest);
    const load = (digest: string): Uint8Array<ArrayBuffer> => {
      const bytes = this.#objects.read(digest);
      if (bytes && hash("sha256", bytes, "hex") === digest) return bytes;
      throw bad(digest, bytes);
    };
    const { seq, at, kind } = link;
    const data = JSON.parse(link.body ?? new TextDecoder().decode(load(link.body_object!)));
    const event: StoredEvent = { seq, at, hash: link.hash, kind, data, attachments: [] };
    if (!link.attachments) return take(event);

    const digests = link.attachments.split(" ");
    let loaded: StoredEvent["attachments"] | undefined;
    take(Object.defineProperty(event, "attachments", { get: () => loaded ??= digests.map(load) }));
    for (const digest of loaded ? [] : digests) {
      const sum = createHash("sha256");
      const isThere = this.#objects.scan(digest, (piece) => sum.update(piece));
      if (!isThere || sum.digest("hex") !== digest) throw bad(digest, isThere);
    }
  }
}

/** A database without its tables holds no events, and the seal then says what is missing. */
function openIfPresent(path: string): DatabaseSync | undefined {
  if (!infoUnlessAbsent(path)) return undefined;
  const { database } = openDatabase(path, true);
  if (database.prepare("SELECT 1 FROM sqlite_schema WHERE name IN ('events', 'runs')").all().length === 2) {
    return database;
  }
  database.close();
}
