// Every file that counts, with its stamp and its hash. What an earlier snapshot knows is not read again.
import type { Surroundings } from "../surroundings.ts";
import { contentOf, HASH_BYTES, hashOf, type Kind, kindOfMode } from "./content.ts";
import { areSame, CHANGED, isSettled, MODE, STAMP_LENGTH, type StampJob, takeStamps, writeStamp } from "./stamps.ts";
import { type Listing, unlessGone } from "./walk.ts";

/** A Worker starts in the time that it takes to stamp a quarter as many. */
const FILES_FOR_A_THREAD = 20_000;
const MOST_THREADS = 8;
const OPEN_FILES = 16;

export interface Folder {
  listing: Listing;
  /** One a file. A stamp that does not vouch for its hash has no time of change, so it equals no other. */
  stamps: Float64Array;
  hashes: Uint8Array;
  /** Of its files' names, kinds and hashes. Empty when it has none. */
  digest: string;
}

export interface Snapshot {
  /** Names the ignore rules that the listings were made by. */
  rules: string;
  /** By path, in the order of the walk. */
  folders: Map<string, Folder>;
}

export interface FileEntry {
  name: string;
  kind: Kind;
  hash: string;
}

const namesOf = ({ files }: Listing): string[] => files ? files.split("/") : [];
const stampAt = (stamps: Float64Array, file: number): Float64Array =>
  stamps.subarray(file * STAMP_LENGTH, (file + 1) * STAMP_LENGTH);
const hashAt = (hashes: Uint8Array, file: number): Uint8Array =>
  hashes.subarray(file * HASH_BYTES, (file + 1) * HASH_BYTES);

export function filesOf({ listing, stamps, hashes }: Folder): FileEntry[] {
  return namesOf(listing)
    .map((name, file) => ({ name, kind: kindOfMode(stampAt(stamps, file)[MODE]!), hash: hashAt(hashes, file).toHex() }))
    .filter(({ kind }) => kind !== "gone");
}

export async function digestOf({ folders }: Snapshot): Promise<string> {
  let text = "warrant worktree 1\0";
  for (const [path, { digest }] of folders) if (digest) text += `${digest} ${path}\0`;
  return (await hashOf(text)).toHex();
}

export class Survey {
  /** Whether it found anything that would spare the next one work. */
  hasLearned = false;
  readonly #started = Date.now();

  /** `root` ends in a slash. */
  constructor(
    private readonly root: string,
    private readonly compartment: Surroundings["compartment"],
    private readonly earlier?: Snapshot,
  ) {}

  async folders(listings: Listing[]): Promise<Map<string, Folder>> {
    const stamps = await this.#stamps(listings);
    const folders = new Map<string, Folder>();
    const changed: Folder[] = [];
    const unread: (() => Promise<void>)[] = [];
    let at = 0;
    for (const listing of listings) {
      const own = stamps.subarray(at, at += listing.count * STAMP_LENGTH);
      const known = this.earlier?.folders.get(listing.path);
      if (listing.basis && listing !== known?.listing) this.hasLearned = true;
      if (known?.listing.files === listing.files && areSame(own, known.stamps)) {
        folders.set(listing.path, { ...known, listing });
        continue;
      }
      const folder = { listing, stamps: own, hashes: new Uint8Array(listing.count * HASH_BYTES), digest: "" };
      const before = new Map(known && namesOf(known.listing).map((name, file) => [name, file]));
      for (const [file, name] of namesOf(listing).entries()) {
        const [stamp, hash, was] = [stampAt(own, file), hashAt(folder.hashes, file), before.get(name)];
        if (was !== undefined && areSame(stamp, stampAt(known!.stamps, was))) hash.set(hashAt(known!.hashes, was));
        else unread.push(() => this.#read(this.root + listing.path + name, stamp, hash));
      }
      folders.set(listing.path, folder);
      changed.push(folder);
    }
    await inLanes(unread, (read) => read());
    await inLanes(changed, async (folder) => {
      const text = filesOf(folder).map(({ name, kind, hash }) => `${kind} ${hash} ${name}\0`).join("");
      folder.digest = text && (await hashOf(text)).toHex();
    });
    return folders;
  }

  async #stamps(listings: Listing[]): Promise<Float64Array> {
    let total = 0;
    const job: StampJob = {
      root: this.root,
      folders: listings.filter(({ count }) => count > 0)
        .map(({ path, files, count }) => ({ path, files, first: (total += count) - count })),
      next: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
      stamps: new Float64Array(new SharedArrayBuffer(total * STAMP_LENGTH * Float64Array.BYTES_PER_ELEMENT)),
    };
    const wanted = Math.min(Math.floor(total / FILES_FOR_A_THREAD), MOST_THREADS);
    const length = wanted > 1 ? Math.min(wanted, navigator.hardwareConcurrency) - 1 : 0;
    const workers = Array.from({ length }, () => this.compartment.startWorker("stamper", { project: [this.root] }));
    const helping = workers.map((worker) => worker.run(job).finally(() => worker.end(undefined)));
    takeStamps(job);
    await Promise.all(helping);
    return job.stamps;
  }

  async #read(path: string, stamp: Float64Array, hash: Uint8Array): Promise<void> {
    const info = stamp[MODE] === 0 && unlessGone(path, () => Deno.lstatSync(path));
    if (info) writeStamp(info, stamp, 0);
    const content = stamp[MODE] === 0 ? undefined : await contentOf(path, stamp);
    if (content) hash.set(content.hash);
    else stamp[MODE] = 0;
    if (content?.wasRead && isSettled(stamp, this.#started)) this.hasLearned = true;
    else stamp[CHANGED] = NaN;
  }
}

async function inLanes<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  let next = 0;
  await Promise.all(Array.from({ length: Math.min(OPEN_FILES, items.length) }, async () => {
    while (next < items.length) await work(items[next++]!);
  }));
}

/** Paths that were added, removed or changed. */
export function* differences(before: Snapshot, after: Snapshot): Generator<string> {
  for (const path of new Set([...after.folders.keys(), ...before.folders.keys()])) {
    const sides = [before.folders.get(path), after.folders.get(path)];
    if (sides[0]?.digest === sides[1]?.digest) continue;
    const [old, now] = sides.map((folder) =>
      new Map(folder && filesOf(folder).map(({ name, kind, hash }) => [name, kind + hash]))
    );
    for (const name of new Set([...now!.keys(), ...old!.keys()])) {
      if (old!.get(name) !== now!.get(name)) yield path + name;
    }
  }
}
