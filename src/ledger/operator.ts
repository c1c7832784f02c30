// Operator status, which comes from one private file and from nothing else.
import { replaceFile } from "../base/durable.ts";
import { failure } from "../base/failure.ts";
import { refuseNewerFile, versionedText, withoutMark } from "../base/format.ts";
import { readUserFile } from "../base/user_file.ts";
import { kindOf } from "../guard/roots.ts";

const TOKEN_BYTES = 32;
const TOKEN = /^[0-9a-f]{64}\s*$/;

export function tokenPath(home: string): string {
  return `${home}/host.token`;
}

/** Throws, saying why, unless this process can read a sound 0600 `host.token` in `home`. */
export function proveOperator(home: string): void {
  const path = tokenPath(home);
  const info = kindOf(path);
  if (!info) throw failure("operator.noToken", { path });
  if (info.isFile && info.mode! & 0o077) throw failure("operator.tokenExposed", { path });
  refuseNewerFile(path);
  if (!info.isFile || info.size > 4 * TOKEN_BYTES || !TOKEN.test(withoutMark(readUserFile(path, 4 * TOKEN_BYTES)))) {
    throw failure("operator.tokenDamaged", { path });
  }
}

/** Keeps a sound token, and replaces any other. Gives whether it made one. */
export function ensureToken(home: string): boolean {
  refuseNewerFile(tokenPath(home));
  try {
    proveOperator(home);
    return false;
  } catch {
    replaceFile(tokenPath(home), versionedText(`${crypto.getRandomValues(new Uint8Array(TOKEN_BYTES)).toHex()}\n`));
    return true;
  }
}
