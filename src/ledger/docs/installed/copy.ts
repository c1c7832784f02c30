// One installed copy of a library, and the ways that its files are listed.
import { infoOf } from "../../../base/files.ts";
import { isWithin, kindOf, realPathOf } from "../../../guard/roots.ts";
import type { Locked } from "../locked.ts";
import { LIMITS } from "../rules.ts";
import type { Places } from "./places.ts";

export interface PackageFile {
  /** Within the package. */
  name: string;
  /** The real path of the file on disk, which may be an archive or a cache's entry. */
  file: string;
  /** For a file inside an archive. */
  bytes?: Uint8Array;
}

export interface Copy {
  path: string;
  version: string | undefined;
  files(): Iterable<PackageFile> | Promise<PackageFile[]>;
}

export interface Search {
  locked: Locked;
  places: Places;
  /** Absolute, from the asking folder up to the lockfile's. */
  folders: string[];
}

/** Gives the likeliest copy first. */
export type Finder = (search: Search) => Iterable<Copy> | AsyncIterable<Copy>;

/** Empty for anything but a readable, plain file of a bounded size. */
export function bytesOf(file: string, limit: number = LIMITS.fileBytes): Uint8Array<ArrayBuffer> {
  const info = kindOf(file);
  try {
    return info?.isFile && info.size <= limit ? Deno.readFileSync(file) : new Uint8Array();
  } catch {
    return new Uint8Array();
  }
}

export function textOf(file: string | undefined): string {
  return file ? new TextDecoder().decode(bytesOf(file)) : "";
}

export function* copiesAt(
  places: Places,
  paths: string[],
  versionIn: (folder: string) => string | undefined,
): Generator<Copy> {
  for (const path of paths) {
    const real = places.admit(path);
    if (real && infoOf(real)?.isDirectory) yield { path, version: versionIn(real), files: () => walk(places, real) };
  }
}

/** Shallow files first. No link is followed, and a package inside it is another library. */
function* walk(places: Places, top: string): Generator<PackageFile> {
  const folders = [""];
  for (const folder of folders) {
    for (const { name, isFile, isDirectory } of entriesOf(`${top}/${folder}`)) {
      if (name.startsWith(".") || name === "node_modules" || places.isCredential(name)) continue;
      if (isFile) yield { name: folder + name, file: `${top}/${folder}${name}` };
      else if (isDirectory) folders.push(`${folder}${name}/`);
    }
  }
}

function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
  } catch {
    return [];
  }
}

/** The files that a package's own list names, as far as they are under `top`, which is a real path. */
export function* listed(places: Places, top: string, names: string[]): Generator<PackageFile> {
  for (const name of names) {
    const file = realPathOf(`${top}/${name}`);
    const isPrivate = file.slice(top.length).split("/").some((part) => places.isCredential(part));
    if (isWithin(file, top) && !isPrivate) yield { name: file.slice(top.length + 1), file };
  }
}
