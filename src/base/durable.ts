import { infoUnlessAbsent } from "./files.ts";

const DRAFT = ".warrant-draft-";

export function writeFully(file: Deno.FsFile, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
}

/** A new file survives a power cut only once its folder is synced too. */
export function syncFolder(path: string): void {
  using folder = Deno.openSync(path);
  folder.syncSync();
}

/** Writes a private file whole or not at all. `path` is absolute. */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  infoUnlessAbsent(path); // Refuses a link that leads nowhere.
  removeAbandonedDrafts(folder);
  // Not `makeTempFile`, whose error names no path.
  const draft = folder + DRAFT + crypto.randomUUID();
  using file = Deno.openSync(draft, { write: true, createNew: true, mode: 0o600 });
  try {
    file.lockSync(true);
    writeFully(file, typeof content === "string" ? new TextEncoder().encode(content) : content);
    file.syncDataSync();
    Deno.chmodSync(draft, mode);
    Deno.renameSync(draft, path);
  } catch (error) {
    Deno.removeSync(draft);
    throw error;
  }
  syncFolder(folder);
}

/** A writer that was killed leaves its draft, which may hold a key. One that lives locks it before it writes a byte. */
function removeAbandonedDrafts(folder: string): void {
  for (const { name, isFile } of Deno.readDirSync(folder)) {
    if (!isFile || !name.startsWith(DRAFT)) continue;
    try {
      using file = Deno.openSync(folder + name);
      if (file.statSync().size > 0 && file.tryLockSync(true)) Deno.removeSync(folder + name);
    } catch {
      // It has been put in its place meanwhile, or is another user's.
    }
  }
}

/** Waits until no other process holds the lock file at `path`. Disposing of the result frees it. */
export async function holdLock(path: string): Promise<Disposable> {
  using opened = new DisposableStack();
  await opened.use(Deno.openSync(path, { write: true, create: true, mode: 0o600 })).lock(true);
  return opened.move();
}
