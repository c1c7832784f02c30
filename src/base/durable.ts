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
  const draft = Deno.makeTempFileSync({ dir: folder, prefix: ".draft-" });
  try {
    using file = Deno.openSync(draft, { write: true });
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
