// Built as a file of its own, and loaded only when a lockfile must be parsed: a bundle's size is paid for at every start.
import { unzipSync } from "fflate";
import { readCargo } from "./lockfiles/cargo.ts";
import { readDeno } from "./lockfiles/deno.ts";
import type { Entry, Reader } from "./lockfiles/entry.ts";
import { readGo } from "./lockfiles/go.ts";
import { readNpm } from "./lockfiles/npm.ts";
import { readPnpm } from "./lockfiles/pnpm.ts";
import { readPython } from "./lockfiles/python.ts";
import { readYarn } from "./lockfiles/yarn.ts";
import { isName, isVersion } from "./names.ts";

const READERS = {
  npm: readNpm,
  pnpm: readPnpm,
  yarn: readYarn,
  deno: readDeno,
  cargo: readCargo,
  python: readPython,
  go: readGo,
} satisfies Record<string, Reader>;

export type Format = keyof typeof READERS;

/** Undefined for a text that is not of that format. A parser's own words would quote it, and it may hold a token. */
export function readLockfile(format: Format, text: string, manifests: Record<string, string>): Entry[] | undefined {
  try {
    return READERS[format](text.replaceAll("\r\n", "\n"), manifests)
      .filter(({ name, original = name, version }) => isName(name) && isName(original) && isVersion(version));
  } catch {
    return undefined;
  }
}

/** The files of a zip that `isWanted`, by name. Nothing for one that is damaged. */
export function unzip(
  bytes: Uint8Array,
  isWanted: (name: string, size: number) => boolean,
): Record<string, Uint8Array> {
  try {
    return unzipSync(bytes, { filter: ({ name, originalSize }) => isWanted(name, originalSize) });
  } catch {
    return {};
  }
}
