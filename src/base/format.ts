// The version of what Warrant stores. docs/stored-data.md lists each store.
import { Failure } from "./failure.ts";
import { t } from "./language.ts";
import { isRecord } from "./shape.ts";

export const FORMAT_VERSION = 1;

/** A plain file has no mark in format 1. Any later one begins with this line. */
const MARK = /^warrant format (\d+)\r?$/m;

/** Not damage, so whoever mends damage by writing afresh lets this through. */
export class NewerFormat extends Failure {}

export function refuseNewer(path: string, version: unknown): void {
  if (typeof version === "number" && version > FORMAT_VERSION) {
    throw new NewerFormat(t("store.newer", { path, version, supported: FORMAT_VERSION }));
  }
}

/** A stored JSON value without its `version`, which a file that people write may leave out. */
export function inOurFormat(path: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  const { version, ...rest } = value;
  refuseNewer(path, version);
  return version === FORMAT_VERSION ? rest : value;
}

export function versionedJson(value: object, indent?: number): string {
  return JSON.stringify({ version: FORMAT_VERSION, ...value }, null, indent);
}

/** Looks at the mark alone, so that a newer file is told from a damaged one whatever follows. */
export function refuseNewerFile(path: string): void {
  const head = new Uint8Array(32);
  try {
    if (!Deno.statSync(path).isFile) return;
    using file = Deno.openSync(path);
    file.readSync(head);
  } catch {
    return; // Whoever reads it next says why that cannot be done.
  }
  const mark = MARK.exec(new TextDecoder().decode(head));
  if (mark?.index === 0) refuseNewer(path, Number(mark[1]));
}
