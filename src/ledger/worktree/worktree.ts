// The state of a project's files, as one digest.
import { failure } from "../../base/failure.ts";
import { variable } from "../../base/home.ts";
import { userSettings } from "../../guard/git_view.ts";
import { realPathOf } from "../../guard/roots.ts";
import type { Surroundings } from "../surroundings.ts";
import { loadSnapshot, saveSnapshot } from "./cache.ts";
import { hashOf } from "./content.ts";
import { IgnoreRules, Ignoring, RecordingIgnoring } from "./ignoring.ts";
import { Repository } from "./repository.ts";
import { differences, digestOf, filesOf, type Snapshot, Survey } from "./snapshot.ts";
import { type Listing, type Walk, walk } from "./walk.ts";

const SNAPSHOTS_KEPT = 4;
const CHANGES_TOLD = 100;

/** How a project stood at `assess`. Plain JSON with no absolute path: it is stored, and goes into receipts. */
export interface Baseline {
  /** Opaque to others. */
  ignore: unknown;
  /** HEAD, when there is one. */
  commit?: string;
}

export class Worktree {
  /** Ends in a slash. */
  readonly #root: string;
  /** By digest, the latest last. */
  readonly #taken = new Map<string, Snapshot>();

  constructor(private readonly around: Surroundings) {
    this.#root = around.project.root.replace(/\/?$/, "/");
  }

  // deno-lint-ignore require-await
  async baseline(): Promise<Baseline> {
    const ignoring = new RecordingIgnoring(this.#root, globalExcludes());
    this.#walk(ignoring);
    const commit = Repository.at(this.around.project.root)?.head();
    return { ignore: ignoring.rules, ...commit && { commit } };
  }

  /** SHA-256 in hex, of the files that `baseline` does not ignore. The same for a clone of them on another machine. */
  async fingerprint(baseline: Baseline): Promise<string> {
    const snapshot = await this.#snapshot(baseline);
    const digest = await digestOf(snapshot);
    this.#taken.delete(digest);
    this.#taken.set(digest, snapshot);
    if (this.#taken.size > SNAPSHOTS_KEPT) this.#taken.delete(this.#taken.keys().next().value!);
    return digest;
  }

  /** The files and links that count, as paths from the root. Sockets, FIFOs and devices are left out. */
  async files(baseline: Baseline): Promise<string[]> {
    const { folders } = await this.#snapshot(baseline);
    return [...folders].flatMap(([path, folder]) =>
      filesOf(folder).filter(({ kind }) => kind !== "other").map(({ name }) => path + name)
    ).sort();
  }

  /** Paths that differ between two fingerprints that this very object took. For messages, so it may be cut short. */
  changedBetween(before: string, after: string): string[] {
    const [old, now] = [this.#taken.get(before), this.#taken.get(after)];
    return old && now ? differences(old, now).take(CHANGES_TOLD).toArray().sort() : [];
  }

  async #snapshot(baseline: Baseline): Promise<Snapshot> {
    const { project, compartment } = this.around;
    const { data: ignore } = IgnoreRules.safeParse(baseline.ignore);
    if (!ignore) throw failure("worktree.badBaseline");
    const rules = (await hashOf(JSON.stringify(ignore))).toHex();
    const earlier = [...this.#taken.values()].at(-1) ?? await loadSnapshot(project.folder);
    const survey = new Survey(this.#root, compartment, earlier);
    const remembered = earlier?.rules === rules ? earlier.folders : undefined;
    const listings = this.#walk(new Ignoring(this.#root, ignore), (path) => remembered?.get(path)?.listing);
    const snapshot = { rules, folders: await survey.folders(listings) };
    if (survey.hasLearned) await saveSnapshot(project.folder, snapshot);
    return snapshot;
  }

  /** Warrant's home may lie in the project, and taking a fingerprint writes to it. */
  #walk(ignoring: Ignoring, remembered?: Walk["remembered"]): Listing[] {
    const { home, folder } = this.around.project;
    return walk({ root: this.#root, ignoring, remembered, skipped: [home, folder].map(realPathOf) });
  }
}

/** A repository's own `core.excludesFile` is not followed: it could have any file copied into a receipt. */
function globalExcludes(): string {
  const home = variable("HOME");
  return home ? userSettings(home).ignore : "";
}
