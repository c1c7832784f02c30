// Finds the installed copy of a locked version, and reads it.
import { t } from "../../../base/language.ts";
import { isWithin, kindOf } from "../../../guard/roots.ts";
import type { Project } from "../../project.ts";
import { foldersUp, joined, type Locked } from "../locked.ts";
import { isVersion } from "../names.ts";
import type { Document } from "../ranking.ts";
import { DOCS, LIMITS } from "../rules.ts";
import { bytesOf, type Copy, type PackageFile } from "./copy.ts";
import { FINDERS } from "./finders.ts";
import { CACHE_TRAILER } from "./javascript.ts";
import { Places } from "./places.ts";

export interface SourceFile extends Document, Pick<PackageFile, "name" | "file"> {
  /** Those of the file on disk, as they were searched. */
  onDisk: Uint8Array<ArrayBuffer> | undefined;
}

/** From the root for a path in the project. */
export function shownPath({ root }: Project, path: string): string {
  return isWithin(path, root) ? path.slice(root.length + 1) : path;
}

/** The copy, or else why there is none. */
export async function findCopy(project: Project, locked: Locked, from: string): Promise<Copy | string> {
  const { name, version, lockfile } = locked;
  const places = new Places(project);
  const folders = foldersUp(from, lockfile.folder).map((folder) => joined(project.root, folder));
  let other: Copy | undefined;
  for await (const copy of FINDERS[lockfile.ecosystem]({ locked, places, folders })) {
    if (copy.version === version) return copy;
    other ??= copy;
    // The nearest copy of a direct dependency is the one that runs, whatever a store still holds.
    if (lockfile.ecosystem === "npm" && locked.isPreferred && locked.usedIn.some(isAsking)) break;
  }
  if (other) {
    const installed = other.version && isVersion(other.version) ? other.version : "?";
    return t("docs.otherInstalled", { name, version, installed, path: shownPath(project, other.path) });
  }
  const [link] = places.refused;
  return link ? t("docs.linkedOut", { path: shownPath(project, link) }) : t("docs.notInstalled", { name, version });

  function isAsking(member: string): boolean {
    return folders.includes(joined(project.root, lockfile.folder, member));
  }
}

/** Where a package is too large, the kinds of file that are worth the most are read. */
export async function readSource(copy: Copy): Promise<{ files: SourceFile[]; isWhole: boolean }> {
  const kinds = DOCS.files.kinds.map((kind) => ({ ...kind, pattern: new RegExp(kind.pattern, "i") }));
  const found = Iterator.from(await copy.files()).take(LIMITS.files + 1).toArray();
  const wanted = found.flatMap((file) => {
    const { weight = 0, prose = false, results } = kinds.find(({ pattern }) => pattern.test(file.name)) ?? {};
    return weight > 0 ? [{ ...file, weight, isProse: prose, results }] : [];
  }).sort((a, b) => b.weight - a.weight);
  const files: SourceFile[] = [];
  let left = LIMITS.packageBytes;
  for (const { bytes, ...file } of wanted) {
    const size = bytes?.length ?? kindOf(file.file)?.size ?? 0;
    if (size > Math.min(left, LIMITS.fileBytes)) continue;
    left -= size;
    const onDisk = bytes ? undefined : bytesOf(file.file);
    const text = new TextDecoder().decode(bytes ?? onDisk);
    files.push({ ...file, onDisk, text: file.file.endsWith(file.name) ? text : text.split(CACHE_TRAILER)[0]! });
  }
  return { files, isWhole: found.length <= LIMITS.files && files.length === wanted.length };
}
