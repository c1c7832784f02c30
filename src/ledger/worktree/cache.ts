// The last snapshot, on disk: a checksum, the length of a JSON head, the head, and each folder's stamps and hashes.
import { makePrivateFolder } from "../../base/home.ts";
import { HASH_BYTES, hashOf } from "./content.ts";
import type { Folder, Snapshot } from "./snapshot.ts";
import { STAMP_LENGTH } from "./stamps.ts";
import type { Listing } from "./walk.ts";

/** A change to what is stored, or to what counts, needs a new name. */
const NAME = "worktree-1";
const NUMBER_BYTES = Float64Array.BYTES_PER_ELEMENT;
const STAMP_BYTES = STAMP_LENGTH * NUMBER_BYTES;
const HEAD_START = HASH_BYTES + NUMBER_BYTES;

type Head = [rules: string, folders: [Listing, digest: string][]];

const endOfHead = (length: number): number => HEAD_START + Math.ceil(length / NUMBER_BYTES) * NUMBER_BYTES;

/** Undefined when there is none, or it is damaged. */
export async function loadSnapshot(store: string): Promise<Snapshot | undefined> {
  try {
    const bytes = Deno.readFileSync(`${store}/${NAME}.cache`);
    if ((await hashOf(bytes.subarray(HASH_BYTES))).toHex() !== bytes.subarray(0, HASH_BYTES).toHex()) return undefined;
    const length = new DataView(bytes.buffer).getFloat64(HASH_BYTES);
    const [rules, listed]: Head = JSON.parse(new TextDecoder().decode(bytes.subarray(HEAD_START, HEAD_START + length)));
    const folders = new Map<string, Folder>();
    let at = endOfHead(length);
    for (const [listing, digest] of listed) {
      const stamps = new Float64Array(bytes.buffer, at, listing.count * STAMP_LENGTH);
      const hashes = bytes.subarray(at += stamps.byteLength, at += listing.count * HASH_BYTES);
      folders.set(listing.path, { listing, stamps, hashes, digest });
    }
    return { rules, folders };
  } catch {
    return undefined;
  }
}

/** Gives way to another writer. Nothing is synced, and a failure costs only time. */
export async function saveSnapshot(store: string, snapshot: Snapshot): Promise<void> {
  try {
    makePrivateFolder(store);
    using lock = Deno.openSync(`${store}/${NAME}.lock`, { write: true, create: true, mode: 0o600 });
    if (!lock.tryLockSync(true)) return;
    // Closing would not free it while a child that another thread has just forked still shares it.
    using _held = { [Symbol.dispose]: (): void => lock.unlockSync() };
    Deno.writeFileSync(`${store}/${NAME}.draft`, await encoded(snapshot), { mode: 0o600 });
    Deno.renameSync(`${store}/${NAME}.draft`, `${store}/${NAME}.cache`);
  } catch {
    // The next fingerprint reads the files again.
  }
}

async function encoded({ rules, folders }: Snapshot): Promise<Uint8Array> {
  const all = [...folders.values()];
  const head: Head = [rules, all.map(({ listing, digest }) => [listing, digest])];
  const text = new TextEncoder().encode(JSON.stringify(head));
  let at = endOfHead(text.length);
  const bytes = new Uint8Array(all.reduce((sum, { listing }) => sum + listing.count * (STAMP_BYTES + HASH_BYTES), at));
  new DataView(bytes.buffer).setFloat64(HASH_BYTES, text.length);
  bytes.set(text, HEAD_START);
  for (const { stamps, hashes } of all) {
    new Float64Array(bytes.buffer, at, stamps.length).set(stamps);
    bytes.set(hashes, at += stamps.byteLength);
    at += hashes.length;
  }
  bytes.set(await hashOf(bytes.subarray(HASH_BYTES)));
  return bytes;
}
