import { t, type TextKey, type TextValues } from "./language.ts";

export const EXIT = { finished: 0, failed: 1, usage: 2, noProvider: 3, interrupted: 4, unproven: 5 } as const;

/** As the system and SQLite say it. */
const FULL_DISK = /^(No space left|(Dis[ck] q|Q)uota exceeded|database or disk is full|disk I\/O error)/;

/** Deno names it after the call that failed. */
const FILE_AT_FAULT = /\(os error \d+\): \w+ '(.+?)'(?: ->|$)/s;

/** An error whose message is written for the user: what failed, why, and what to do next. */
export class Failure extends Error {
  constructor(message: string, readonly exit: number = EXIT.failed) {
    super(message);
  }
}

export function failure(key: TextKey, values?: TextValues, exit?: number): Failure {
  return new Failure(t(key, values), exit);
}

/** The innermost cause as one phrase, without the call, path or request that Deno adds to a system error. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause instanceof Error) return reasonOf(error.cause);
  // All that SQLite says when it has no room for its shared memory, which it needs even to read.
  if (error.message === "disk I/O error") return "disk I/O error, as when the disk is full";
  if (/^unable to open database file/.test(error.message)) {
    return "it cannot be opened, as when its disk is read-only or has no room for another file";
  }
  if (error.message === "database is locked") return "another program has kept it locked";
  if (error.message === "attempt to write a readonly database") {
    return "it or its folder is read-only, and SQLite must write there even to read";
  }
  return error.message.replace(/ \(os error \d+\).*/s, "").replace(
    /^error sending request .*?\(\w+\): (tcp connect error: )?/,
    "",
  );
}

export function isDiskFull(error: unknown): boolean {
  return FULL_DISK.test(reasonOf(error));
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const [reason, path] = [reasonOf(error), FILE_AT_FAULT.exec(String(error))?.[1]];
  if (isDiskFull(error)) return failure("error.disk", { reason });
  return path ? failure("error.file", { path, reason }) : failure("error.unexpected", { reason });
}

/** The result of `action`, or undefined when the file that it wants does not exist. */
export function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}
