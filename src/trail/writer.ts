import type { DatabaseSync, StatementSync } from "node:sqlite";
import { Failure, failure, reasonOf, unlessMissing } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import { canonicalForm, EMPTY_TIP, type Link, type Tip } from "./chain.ts";
import { syncFolder } from "../base/durable.ts";
import { Objects, sha256 } from "./objects.ts";
import { Seal } from "./seal.ts";
import { keyPath, SigningKey } from "./signing_key.ts";
import {
  atomically,
  commitStatement,
  databasePath,
  openDatabase,
  SCHEMA,
  sealPath,
  type Store,
  type TrailEvent,
} from "./store.ts";

const MAX_INLINE_LENGTH = 16_384;

export interface Receipt {
  run: number;
  seq: number;
  at: string;
  hash: string;
  /** Their digests, with a space between. */
  attachments: string;
}

interface Queued {
  event: TrailEvent;
  at: string;
  done: PromiseWithResolvers<Receipt>;
}

/** Appends one run to a store. Any number of processes may each have a writer on the same store. */
export class RunWriter<Summary> implements AsyncDisposable {
  readonly #objects: Objects;
  readonly #insertEvent: StatementSync;
  readonly #saveRun: StatementSync;
  #queue: Queued[] = [];
  #draining?: Promise<void>;
  #broken?: Failure;
  #run?: number;
  #tip: Tip = EMPTY_TIP;
  #summary?: Summary;

  private constructor(
    private readonly store: Store<Summary>,
    readonly database: DatabaseSync,
    private readonly seal: Seal,
    private readonly key: SigningKey,
    private readonly presence: Deno.FsFile,
  ) {
    this.#objects = new Objects(store.home);
    this.#insertEvent = database.prepare(
      "INSERT INTO events VALUES (:run, :seq, :at, :kind, :body, :body_object, :attachments, :hash)",
    );
    this.#saveRun = database.prepare("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)");
  }

  /**
   * Creates the store if need be. The run gets its number with its first event. `alone` refuses to share the store
   * with any other writer.
   */
  static async open<Summary>(
    store: Store<Summary>,
    company: "shared" | "alone" = "shared",
  ): Promise<RunWriter<Summary>> {
    try {
      makePrivateFolder(store.home);
      const presence = Deno.openSync(store.home);
      if (!presence.tryLockSync(company === "alone")) {
        if (company === "alone") throw failure("trail.inUse");
        await presence.lock(false);
      }
      // A newer format may have no seal, and must not be given one.
      if (infoOf(databasePath(store)) && !infoOf(sealPath(store))) {
        openDatabase(databasePath(store), true).database.close();
      }
      const file = Deno.openSync(sealPath(store), { read: true, write: true, create: true, mode: 0o600 });
      if (!file.tryLockSync(true)) await file.lock(true);
      try {
        const database = prepareDatabase(databasePath(store));
        const isNew = file.statSync().size === 0 && !database.prepare("SELECT 1 FROM events").get();
        const { keyHome = store.home } = store;
        const key = await SigningKey.load(keyHome) ?? (isNew ? await SigningKey.create(keyHome) : undefined);
        if (!key) throw failure("trail.keyDamaged", { path: keyPath(keyHome) });
        const seal = new Seal(file, store.name, key);
        if (isNew) {
          await seal.setRuns(0);
          seal.sync();
          syncFolder(store.home);
        }
        await sealedRuns(seal, store);
        return new RunWriter(store, database, seal, key, presence);
      } finally {
        file.unlockSync();
      }
    } catch (error) {
      throw writeFailure(store, error);
    }
  }

  /** Adds to a run that was just read and checked. The caller keeps other writers away from it. */
  carryOn(run: number, tip: Tip, summary: Summary): this {
    [this.#run, this.#tip, this.#summary] = [run, tip, summary];
    return this;
  }

  /** Resolves once the event is synced to disk and sealed. After one failure, every later event fails too. */
  append(event: TrailEvent): Promise<Receipt> {
    if (this.#broken) return Promise.reject(this.#broken);
    const done = Promise.withResolvers<Receipt>();
    this.#queue.push({ event, at: new Date().toISOString(), done });
    this.#draining ??= this.#drain();
    return done.promise;
  }

  /** Puts `event` in the place of a whole run. At each step a crash leaves a run that the audit accepts. */
  async replace(run: number, event: TrailEvent): Promise<void> {
    [this.#tip, this.#summary] = [EMPTY_TIP, undefined];
    {
      using _lock = await this.seal.lock(true);
      await this.seal.setTip(run, EMPTY_TIP);
      this.seal.sync();
    }
    await this.#commit(run, [await this.#link(run, { event, at: new Date().toISOString() })], true);
    this.seal.sync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#draining;
    this.database.close();
    this.seal[Symbol.dispose]();
    this.presence.close();
  }

  /** Events that arrive during one commit share the next, so a slow disk costs a sync a batch. */
  async #drain(): Promise<void> {
    try {
      const run = this.#run ??= await this.#reserveRun();
      while (this.#queue.length > 0) {
        const links: Link[] = [];
        for (const queued of this.#queue) links.push(await this.#link(run, queued));
        await this.#commit(run, links);
        for (const { seq, at, hash, attachments } of links) {
          this.#queue.shift()!.done.resolve({ run, seq, at, hash, attachments });
        }
      }
    } catch (error) {
      this.#broken = writeFailure(this.store, error);
      for (const { done } of this.#queue.splice(0)) done.reject(this.#broken);
    }
    this.#draining = undefined;
  }

  /** Numbers come from the seal, so a deleted run's number is never handed out again to cover the gap. */
  async #reserveRun(): Promise<number> {
    using _lock = await this.seal.lock(true);
    const run = await sealedRuns(this.seal, this.store) + 1;
    if (this.database.prepare("SELECT 1 FROM events WHERE run >= ?").get(run)) {
      throw failure("trail.sealBroken", { path: sealPath(this.store) });
    }
    await this.seal.setTip(run, EMPTY_TIP);
    this.seal.sync();
    await this.seal.setRuns(run);
    this.seal.sync();
    return run;
  }

  async #link(run: number, { event: { kind, data, attachments }, at }: Omit<Queued, "done">): Promise<Link> {
    const body = JSON.stringify(data);
    const isInline = body.length <= MAX_INLINE_LENGTH;
    const link = {
      run,
      seq: this.#tip.events + 1,
      at,
      kind,
      body: isInline ? body : null,
      body_object: isInline ? null : await this.#objects.put(new TextEncoder().encode(body)),
      attachments: (await Promise.all(attachments.map((bytes) => this.#objects.put(bytes)))).join(" "),
    };
    const hash = await sha256(new TextEncoder().encode(canonicalForm(link, this.#tip.hash)));
    this.#tip = { events: link.seq, hash };
    this.#summary = this.store.summarize(this.#summary, { kind, at, data });
    return { ...link, hash };
  }

  /** The seal follows the synced commit, so it may lag after a crash but never claims what the disk lacks. */
  async #commit(run: number, links: Link[], replacesRun = false): Promise<void> {
    const tip = this.#tip;
    const signature = await this.key.sign(commitStatement(this.store.name, run, tip));
    atomically(this.database, () => {
      if (replacesRun) this.database.prepare("DELETE FROM events WHERE run = ?").run(run);
      for (const link of links) this.#insertEvent.run({ ...link });
      this.#saveRun.run(run, tip.events, tip.hash, signature, JSON.stringify(this.#summary));
    });
    using _lock = await this.seal.lock(true);
    await this.seal.setTip(run, tip);
    // SQLite goes on writing to a file that was deleted under it, and nobody could read that record.
    for (const path of [databasePath(this.store), sealPath(this.store)]) Deno.statSync(path);
  }
}

function prepareDatabase(path: string): DatabaseSync {
  // Made here because SQLite would make it readable by all. Its journal files copy the mode.
  if (!unlessMissing(() => Deno.statSync(path))) Deno.writeTextFileSync(path, "", { createNew: true, mode: 0o600 });
  const { database, version } = openDatabase(path, false);
  // A kill during the switch would leave a rollback journal, which no reader may play back.
  if (Deno.statSync(path).size === 0) database.exec("PRAGMA journal_mode = MEMORY");
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
  if (version === 0) database.exec(`BEGIN IMMEDIATE; ${SCHEMA} COMMIT`);
  return database;
}

async function sealedRuns<Summary>(seal: Seal, store: Store<Summary>): Promise<number> {
  const runs = await seal.runs();
  if (runs === undefined) throw failure("trail.sealBroken", { path: sealPath(store) });
  return runs;
}

function writeFailure<Summary>(store: Store<Summary>, error: unknown): Failure {
  if (error instanceof Failure) return error;
  return failure("trail.cannotWrite", { path: databasePath(store), reason: reasonOf(error) });
}
