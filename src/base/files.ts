import { failure, unlessMissing } from "./failure.ts";

/** What is at `path`, following links. Undefined when there is nothing that we can see. */
export function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** The same for a file that may be absent. A link that leads nowhere is not absent: its owner meant something by it. */
export function infoUnlessAbsent(path: string): Deno.FileInfo | undefined {
  const own = unlessMissing(() => Deno.lstatSync(path));
  const info = own?.isSymlink ? unlessMissing(() => Deno.statSync(path)) : own;
  if (own && !info) throw failure("file.deadLink", { path, target: Deno.readLinkSync(path) });
  return info;
}

/** A folder's names, sorted. Empty when there is no such folder. */
export function allNamesIn(folder: string): string[] {
  return infoOf(folder)?.isDirectory ? [...Deno.readDirSync(folder)].map(({ name }) => name).sort() : [];
}

/** Without the hidden ones. */
export function namesIn(folder: string): string[] {
  return allNamesIn(folder).filter((name) => !name.startsWith("."));
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

export function lastNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
