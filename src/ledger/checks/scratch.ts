// Folders in Warrant's home that last as long as one check.
import { allNamesIn } from "../../base/files.ts";
import { makePrivateFolder } from "../../base/home.ts";
import { kindOf } from "../../guard/roots.ts";

export interface Scratch extends Disposable {
  path: string;
}

/** Each is locked while in use, so one that is not was left by a killed process, and is removed here. */
export function makeScratch(home: string): Scratch {
  const parent = `${home}/checks/scratch`;
  makePrivateFolder(parent);
  using abandoned = new DisposableStack();
  using turn = Deno.openSync(parent);
  turn.lockSync(true);
  for (const name of allNamesIn(parent)) abandoned.use(claim(`${parent}/${name}`));
  return claim(Deno.realPathSync(Deno.makeTempDirSync({ dir: parent })))!;
}

function claim(path: string): Scratch | undefined {
  let lock: Deno.FsFile;
  try {
    lock = Deno.openSync(path);
  } catch {
    return undefined;
  }
  if (!lock.tryLockSync(true)) return void lock.close();
  return {
    path,
    [Symbol.dispose]: () => {
      using _held = lock;
      try {
        removeTree(path);
      } catch {
        // The next check tries again, and this one's result stands.
      }
    },
  };
}

/** Follows no link. A check may have left folders that their owner cannot enter. */
export function removeTree(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch {
    if (!kindOf(path)?.isDirectory) return;
    Deno.chmodSync(path, 0o700);
    for (const name of allNamesIn(path)) removeTree(`${path}/${name}`);
    Deno.removeSync(path);
  }
}
