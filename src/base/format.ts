// The version of what Warrant stores. docs/reference/stored-data.md lists each store.
import { replaceFile } from "./durable.ts";
import { Failure } from "./failure.ts";
import { infoOf } from "./files.ts";
import { makePrivateFolder } from "./home.ts";
import { t } from "./language.ts";
import { isRecord } from "./shape.ts";

export const FORMAT_VERSION = 1;

/** Holds the version of a folder whose files have no place for one. */
export const FOLDER_MARK = ".warrant-format";

/** A plain file's first line. One that a person typed may leave it out. */
const MARK = /^warrant format (\d+)\r?(?:\n|$)/;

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

export function versionedText(text: string): string {
  return `warrant format ${FORMAT_VERSION}\n${text}`;
}

export function withoutMark(text: string): string {
  return text.replace(MARK, "");
}

export function refuseNewerFolder(folder: string): void {
  refuseNewerFile(`${folder}/${FOLDER_MARK}`);
}

/** Comes before any write to such a folder, and makes it if need be. */
export function markFolder(folder: string): void {
  const path = `${folder}/${FOLDER_MARK}`;
  if (infoOf(path)) return refuseNewerFile(path);
  makePrivateFolder(folder);
  replaceFile(path, versionedText(""));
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
  if (mark) refuseNewer(path, Number(mark[1]));
}
