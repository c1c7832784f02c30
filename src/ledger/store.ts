// A project's ledger on the trail. Unlike other stores, many processes add to one run, so a writer holds a lock.
import { holdLock } from "../base/durable.ts";
import { type Failure, failure } from "../base/failure.ts";
import { makePrivateFolder } from "../base/home.ts";
import { type StoredEvent, TrailReader } from "../trail/reader.ts";
import type { Store } from "../trail/store.ts";
import { RunWriter } from "../trail/writer.ts";
import { applyEvent, type LedgerEvent, type Run, startRun } from "./events.ts";
import { ledgerStore, type Listing } from "./listing.ts";
import { type Project, runIdOf, runNumberOf } from "./project.ts";
import { PROOF } from "./rules.ts";

/** Records one event, and applies it to the run. */
export type Append = (event: LedgerEvent, output?: string) => Promise<void>;

export class LedgerStore {
  readonly #store: Store<Listing>;

  constructor(private readonly project: Project) {
    this.#store = ledgerStore(project);
  }

  /** The latest run when there is no `id`. Undefined when there is no such run. Throws `Tampered`. */
  async read(id: string | undefined, visit?: (event: StoredEvent) => void): Promise<Run | undefined> {
    return (await this.#read(id, visit))?.run;
  }

  /** The same, for a caller that cannot do without it. */
  async find(id: string | undefined): Promise<Run> {
    const run = await this.read(id);
    if (!run) throw this.missing(id);
    return run;
  }

  missing(id: string | undefined): Failure {
    return failure(id ? "ledger.noSuchRun" : "ledger.noRun", { id: id ?? "", root: this.project.root });
  }

  /** Newest first, and unchecked. */
  async list(limit: number): Promise<(Listing & { run_id: string })[]> {
    using trail = await TrailReader.open(this.#store);
    return trail?.list(limit).map(({ id, summary }) => ({ run_id: runIdOf(this.project, id), ...summary })) ?? [];
  }

  async start(event: LedgerEvent & { kind: "assess" }): Promise<Run> {
    await using writer = await RunWriter.open(this.#store);
    const { run, attachments: _none, ...place } = await writer.append({ ...event, attachments: [] });
    return startRun(runIdOf(this.project, run), event.data, place);
  }

  /** Nobody else adds to the ledger between the reading of the run and the end of `work`. */
  async update<Result>(id: string, work: (run: Run, append: Append) => Result | Promise<Result>): Promise<Result> {
    makePrivateFolder(this.project.folder);
    using _lock = await holdLock(`${this.project.folder}/ledger.lock`);
    const found = await this.#read(id);
    if (!found) throw this.missing(id);
    const { run, number, listing } = found;
    await using opened = new AsyncDisposableStack();
    let writer: RunWriter<Listing> | undefined;
    return await work(run, async (event, output) => {
      const limit = PROOF.limits.events;
      if (run.last.seq >= limit && event.kind !== "signoff") throw failure("ledger.full", { what: "events", limit });
      writer ??= opened.use(await RunWriter.open(this.#store))
        .carryOn(number, { events: run.last.seq, hash: run.last.hash }, listing);
      const attachments = output ? [new TextEncoder().encode(output)] : [];
      const { seq, at, hash } = await writer.append({ ...event, attachments });
      applyEvent(run, event, { seq, at, hash });
    });
  }

  async #read(
    id: string | undefined,
    visit?: (event: StoredEvent) => void,
  ): Promise<{ run: Run; number: number; listing: Listing } | undefined> {
    using trail = await TrailReader.open(this.#store);
    if (!trail) return undefined;
    const latest = await trail.sealedRuns();
    let number = id === undefined ? latest : runNumberOf(this.project, id) ?? 0;
    // A number is taken before its run's first event, so the last ones may have none.
    for (; number > 0 && number <= latest; number = id === undefined ? number - 1 : 0) {
      let run: Run | undefined;
      let listing: Listing | undefined;
      await trail.read(number, (stored) => {
        const [event, place] = [stored as LedgerEvent, { seq: stored.seq, at: stored.at, hash: stored.hash }];
        listing = this.#store.summarize(listing, stored);
        if (event.kind === "assess") run = startRun(runIdOf(this.project, number), event.data, place);
        else if (run) applyEvent(run, event, place);
        visit?.(stored);
      });
      if (!run) continue;
      if (run.root !== this.project.root) throw failure("ledger.otherProject", { path: this.project.folder });
      return { run, number, listing: listing! };
    }
  }
}
