// One `up` at a time serves a home. The kernel frees the lock however its holder ends.
import { failure, unlessMissing } from "../base/failure.ts";
import { makePrivateFolder } from "../base/home.ts";
import { within } from "../base/waiting.ts";

/** Outlasts a look by `status`. */
const PATIENCE_MS = 300;

function lockPath(home: string): string {
  return `${home}/run/up.lock`;
}

export async function takeUpLock(home: string): Promise<Disposable> {
  makePrivateFolder(`${home}/run`);
  const file = Deno.openSync(lockPath(home), { write: true, create: true, mode: 0o600 });
  if (!await within(PATIENCE_MS, file.lock(true).then(() => true))) throw failure("up.alreadyUp", { home });
  return file;
}

export function isUp(home: string): boolean {
  using file = unlessMissing(() => Deno.openSync(lockPath(home)));
  return file !== undefined && !file.tryLockSync(false);
}
