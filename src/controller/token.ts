// The token that proves this machine to its server.
import { replaceFile } from "../base/durable.ts";
import { failure, unlessMissing } from "../base/failure.ts";
import { infoUnlessAbsent } from "../base/files.ts";
import { refuseNewerFile, versionedText, withoutMark } from "../base/format.ts";
import { Secret } from "../base/secret.ts";
import { readUserFile } from "../base/user_file.ts";
import { Printable } from "./link_messages.ts";

const MAX_BYTES = 32_768;
/** While one pairing takes another's place, each token is followed by the pairing that it belongs to. */
const BOUND_TOKEN = /^([!-~]+) (\[.*\])$/gm;

/** What names a pairing in the config. */
export interface PairingName {
  endpoint?: unknown;
  machineId?: unknown;
}

const textOf = ({ endpoint, machineId }: PairingName): string => JSON.stringify([endpoint, machineId]);

export function tokenPath(home: string): string {
  return `${home}/controller.token`;
}

/** Undefined when this machine is not paired. */
export function readToken(home: string, pairing: PairingName): Secret | undefined {
  const path = tokenPath(home);
  const info = infoUnlessAbsent(path);
  if (info && info.mode! & 0o066) throw failure("token.exposed", { path });
  return info && tokenIn(path, pairing);
}

export function tokenIn(path: string, pairing: PairingName): Secret | undefined {
  refuseNewerFile(path);
  const text = withoutMark(readUserFile(path, MAX_BYTES)).trim();
  if (Printable.safeParse(text).success) return new Secret(text);
  const bound = [...text.matchAll(BOUND_TOKEN)];
  if (bound.length === 0) throw failure("token.broken", { path });
  const token = bound.findLast(([, , name]) => name === textOf(pairing))?.[1];
  return token ? new Secret(token) : undefined;
}

export function writeToken(home: string, token: Secret): void {
  replaceFile(tokenPath(home), versionedText(`${token.reveal()}\n`));
}

/**
 * Comes before the config changes, and `writeToken` after. Wherever we are stopped, the config then names one whole
 * pairing, and neither token can go to the other's server.
 */
export function addToken(home: string, earlier: PairingName, next: PairingName, token: Secret): void {
  refuseNewerFile(tokenPath(home));
  const lines = [`${token.reveal()} ${textOf(next)}\n`];
  try {
    const kept = readToken(home, earlier);
    if (kept) lines.unshift(`${kept.reveal()} ${textOf(earlier)}\n`);
  } catch {
    // Pairing again is how a broken or exposed token is mended.
  }
  replaceFile(tokenPath(home), versionedText(lines.join("")));
}

/** Whether there was one. */
export function removeToken(home: string): boolean {
  refuseNewerFile(tokenPath(home));
  return unlessMissing(() => Deno.removeSync(tokenPath(home)) ?? true) ?? false;
}
