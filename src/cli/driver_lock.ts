// One run at a time drives a desktop. The kernel frees the lock however its holder ends.
import { unlessMissing } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { makePrivateFolder } from "../base/home.ts";
import { t } from "../base/language.ts";
import { oneLine } from "../base/text.ts";

/** `desktop` is a socket's path or a container's name. If another has it, `heldBy` says who. */
export function takeDesktop(
  home: string,
  desktop: string,
  purpose: string,
): Disposable & { heldBy?: string; pid?: string } {
  for (;;) {
    const { path, file } = openLock(home, desktop);
    if (!file.tryLockSync(true)) {
      file.close();
      const [holder = "", since = "?", goal = ""] = unlessMissing(() => Deno.readTextFileSync(path))?.split("\n", 3) ??
        [];
      const pid = oneLine(holder, 10) || "?";
      const heldBy = t("desktop.taken", {
        pid,
        since: oneLine(since, 30),
        goal: oneLine(goal, 200),
      });
      return { heldBy, pid, [Symbol.dispose](): void {} };
    }
    // The last holder may have removed the file between our opening and our locking.
    if (file.statSync().ino !== infoOf(path)?.ino) {
      file.close();
      continue;
    }
    file.truncateSync();
    file.writeSync(new TextEncoder().encode([Deno.pid, new Date().toISOString(), oneLine(purpose, 200)].join("\n")));
    return {
      [Symbol.dispose](): void {
        unlessMissing(() => Deno.removeSync(path));
        file.close();
      },
    };
  }
}

/** Beside the socket, where a Warrant with another home finds it too. In our home when we may not write there. */
function openLock(home: string, desktop: string): { path: string; file: Deno.FsFile } {
  const open = (path: string): { path: string; file: Deno.FsFile } => ({ path, file: openOwnFile(path) });
  if (desktop.startsWith("/")) {
    try {
      return open(`${Deno.realPathSync(desktop)}.driver`);
    } catch {
      // The folder, or a file left in it, is another user's.
    }
  }
  makePrivateFolder(`${home}/run`);
  return open(`${home}/run/${desktop.replace(/\W/g, "_").slice(-200)}.driver`);
}

/** Never through a link, which whoever owns the socket's folder could have planted. */
function openOwnFile(path: string): Deno.FsFile {
  if (!unlessMissing(() => Deno.lstatSync(path))) {
    try {
      return Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    }
  }
  const file = Deno.openSync(path, { write: true });
  const { ino, nlink } = file.statSync();
  if (ino === Deno.lstatSync(path).ino && nlink === 1) return file;
  file.close();
  throw new Deno.errors.PermissionDenied(path);
}
