// A mount needs something to cover. So an absent `.git` or `.vscode` stays read-only by standing there empty,
// for as long as a sandbox shares its parent.
import sandbox from "../../policy/sandbox.json" with { type: "json" };
import { failure, reasonOf } from "../base/failure.ts";
import { lastNameOf } from "../base/files.ts";
import { kindOf } from "./roots.ts";

/** The sticky bit tells our placeholders from the user's own files. */
const MARK = 0o1000;
const FILES: Record<string, string> = sandbox.placeholderFiles.contents;

/**
 * Disposing removes them again. The shared lock keeps another sandbox's exit from removing them early. `onlyFolders` is
 * for a short stay, during which `git add` or `tar` would take a file along.
 */
export function holdPlaceholders(root: string, onlyFolders = false): Disposable {
  const lock = Deno.openSync(root);
  lock.lockSync(false);
  const release = (): void => {
    lock.close();
    removePlaceholders(root);
  };
  try {
    for (const path of placeholderPaths(root)) {
      if (kindOf(path)) continue;
      const content = onlyFolders ? undefined : FILES[lastNameOf(path)];
      if (content === undefined) Deno.mkdirSync(path, { recursive: true });
      else Deno.writeTextFileSync(path, content, { createNew: true });
      Deno.chmodSync(path, kindOf(path)!.mode! & 0o777 | MARK);
    }
  } catch (error) {
    release();
    throw failure("root.notWritable", { path: root, reason: reasonOf(error) });
  }
  return { [Symbol.dispose]: release };
}

/** Leaves them while any sandbox shares the folder, and leaves one that has since been given content. */
export function removePlaceholders(root: string): void {
  if (!kindOf(root)?.isDirectory) return;
  using lock = Deno.openSync(root);
  if (!lock.tryLockSync(true)) return;
  for (const path of placeholderPaths(root)) {
    const { mode, isSymlink, isDirectory } = kindOf(path) ?? {};
    if (!mode || isSymlink || !(mode & MARK)) continue;
    const isGone = (isDirectory || Deno.readTextFileSync(path) === FILES[lastNameOf(path)]) && tryRemoving(path);
    if (!isGone) Deno.chmodSync(path, mode & 0o777);
  }
}

function placeholderPaths(root: string): string[] {
  return sandbox.readOnlyNames.names.map((name) => `${root}/${name}`);
}

/** A folder that holds something stays. */
function tryRemoving(path: string): boolean {
  try {
    Deno.removeSync(path);
    return true;
  } catch (error) {
    if ((error as { code?: string }).code !== "ENOTEMPTY") throw error;
    return false;
  }
}
