// A file's stamp: what the file system says of it. The time of its last change is part of it, and no program sets that.

/** A stamp is this many numbers in a row. */
export const STAMP_LENGTH = 5;
export const [MODE, SIZE, INODE, CHANGED, MODIFIED] = [0, 1, 2, 3, 4] as const;

/** Deno gives the time of a change in whole seconds, and the coarsest file systems count in twos. */
const SETTLING_MS = 2100;

export function writeStamp(info: Deno.FileInfo, stamps: Float64Array, at: number): void {
  stamps[at + SIZE] = info.size;
  stamps[at + INODE] = info.ino ?? 0;
  stamps[at + CHANGED] = info.ctime?.getTime() ?? NaN;
  stamps[at + MODIFIED] = info.mtime?.getTime() ?? 0;
  stamps[at + MODE] = info.mode!;
}

/** Whether any change after the time `since` is sure to give another stamp. */
export function isSettled(stamp: Float64Array, since: number): boolean {
  return Math.max(stamp[CHANGED]!, stamp[MODIFIED]!) < since - SETTLING_MS;
}

export function settledStamp(info: Deno.FileInfo, since: number): string | undefined {
  const stamp = new Float64Array(STAMP_LENGTH);
  writeStamp(info, stamp, 0);
  return isSettled(stamp, since) ? stamp.join() : undefined;
}

export function areSame(stamps: Float64Array, others: Float64Array): boolean {
  for (let at = 0; at < stamps.length; at++) if (stamps[at] !== others[at]) return false;
  return stamps.length === others.length;
}

/** Files that several threads stamp together, each taking the next folder that is free. */
export interface StampJob {
  /** Ends in a slash. */
  root: string;
  /** `files` are names joined by slashes, and `first` is the number of files in the folders before. */
  folders: { path: string; files: string; first: number }[];
  next: Int32Array;
  stamps: Float64Array;
}

/** A file that cannot be looked at keeps a mode of 0. */
export function takeStamps({ root, folders, next, stamps }: StampJob): void {
  for (let folder; (folder = folders[Atomics.add(next, 0, 1)]);) {
    const prefix = root + folder.path;
    let at = folder.first * STAMP_LENGTH;
    for (const name of folder.files.split("/")) {
      try {
        writeStamp(Deno.lstatSync(prefix + name), stamps, at);
      } catch {
        // It is looked at again when it is to be hashed, and that tells why.
      }
      at += STAMP_LENGTH;
    }
  }
}
