import { Failure, failure, reasonOf } from "./failure.ts";

type Readable = Pick<Deno.FsFile, "readSync">;

/** Shared, since a run may read hundreds of small files. */
let buffer: Uint8Array | undefined;

/** Reads a text file that the user named, or else `opened`. It may be a pipe, so the limit is counted while reading. */
export function readUserFile(path: string, maxBytes: number, opened?: Readable): string {
  try {
    using own = opened ? undefined : Deno.openSync(path);
    const file = opened ?? own!;
    const decoder = new TextDecoder("utf-8", { fatal: true });
    buffer ??= new Uint8Array(65_536);
    let text = "";
    for (let total = 0, count; (count = file.readSync(buffer)) !== null;) {
      if ((total += count) > maxBytes) throw failure("file.tooLarge", { path, limit: maxBytes });
      text += decoder.decode(buffer.subarray(0, count), { stream: true });
    }
    return text + decoder.decode();
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw failure(error instanceof TypeError ? "file.notUtf8" : "file.unreadable", { path, reason: reasonOf(error) });
  }
}
