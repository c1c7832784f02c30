// A mount needs something to cover. So an absent `.git` or `.vscode` stays read-only by standing there as an empty
// folder for as long as a sandbox shares its parent.
import sandbox from "../../policy/sandbox.json" with { type: "json" };
import { failure, reasonOf } from "../base/failure.ts";
import { kindOf } from "./roots.ts";

/** The sticky bit tells our empty folders from the user's. */
const MARK = 0o1700;

/** Disposing removes them again. The shared lock keeps another sandbox's exit from removing them early. */
export function holdPlaceholders(root: string): Disposable {
  const lock = Deno.openSync(root);
  lock.lockSync(false);
  const release = (): void => {
    lock.close();
    removePlaceholders(root);
  };
  try {
    for (const path of placeholderPaths(root)) {
      if (kindOf(path)) continue;
      Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
      Deno.chmodSync(path, MARK);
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
  for (const path of placeholderPaths(root).filter(isPlaceholder)) Deno.removeSync(path);
}

function placeholderPaths(root: string): string[] {
  return sandbox.readOnlyNames.names.map((name) => `${root}/${name}`);
}

function isPlaceholder(path: string): boolean {
  const kind = kindOf(path);
  return Boolean(kind?.isDirectory) && (kind!.mode! & 0o7777) === MARK && [...Deno.readDirSync(path)].length === 0;
}
