// What one file holds, as a hash.
import { LIMITS } from "./limits.ts";
import { INODE, MODE, SIZE } from "./stamps.ts";
import { goneOrThrow } from "./walk.ts";

export const HASH_BYTES = 32;
const CHUNK_BYTES = 4 << 20;
/** Opening waits for ever if a FIFO has just taken the file's place. */
const OPENING_MS = 10_000;

export type Kind = "file" | "executable" | "link" | "other" | "gone";

export interface Content {
  hash: Uint8Array;
  /** False when the hash is only that of its stamp, which any edit changes and nothing restores. */
  wasRead: boolean;
}

/** Of the permissions, git keeps only this one bit, so a clone has no other in common with us. */
export function kindOfMode(mode: number): Kind {
  const type = mode & 0o170000;
  if (type === 0o100000) return mode & 0o100 ? "executable" : "file";
  return type === 0o120000 ? "link" : mode === 0 ? "gone" : "other";
}

export async function hashOf(data: string | Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
}

/** Undefined when the file has gone. A socket, a FIFO or a device is never opened. */
export async function contentOf(path: string, stamp: Float64Array): Promise<Content | undefined> {
  const kind = kindOfMode(stamp[MODE]!);
  let hash: Uint8Array | undefined;
  try {
    if (kind === "other") hash = await hashOf("");
    else if (kind === "link") hash = await hashOf(Deno.readLinkSync(path));
    else if (stamp[SIZE]! <= LIMITS.hashedBytes) hash = await hashOfFile(path, stamp);
  } catch (error) {
    const isClosedToUs = kind === "link" || error instanceof Deno.errors.PermissionDenied;
    if (!isClosedToUs || error instanceof Deno.errors.NotFound) return goneOrThrow(path, error);
  }
  return { hash: hash ?? await hashOf(`stamp ${stamp.join()}`), wasRead: hash !== undefined };
}

/** Undefined when it is no longer the file that was stamped. */
async function hashOfFile(path: string, stamp: Float64Array): Promise<Uint8Array | undefined> {
  using file = await openInTime(path);
  const info = file?.statSync();
  if (!file || !info?.isFile || (info.ino ?? 0) !== stamp[INODE]) return undefined;
  const size = stamp[SIZE]!;
  const buffer = new Uint8Array(Math.min(size, CHUNK_BYTES));
  if (size <= CHUNK_BYTES) return await hashOf(filled(file, buffer));
  // WebCrypto needs all the bytes at once, and this module is slow to load.
  const hash = (await import("node:crypto")).createHash("sha256");
  for (let left = size, read; left > 0 && (read = await file.read(buffer)); left -= read) {
    hash.update(buffer.subarray(0, read));
  }
  return hash.digest();
}

function openInTime(path: string): Promise<Deno.FsFile | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), OPENING_MS);
    Deno.open(path).then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function filled(file: Deno.FsFile, buffer: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  let length = 0;
  for (let read; length < buffer.length && (read = file.readSync(buffer.subarray(length)));) length += read;
  return buffer.subarray(0, length);
}
