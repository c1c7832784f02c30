// From what a caller named to one locked version and its installed copy.
import { reasonOf } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import type { Project } from "../project.ts";
import type { Copy } from "./installed/copy.ts";
import { findCopy } from "./installed/source.ts";
import { type Locked, type Lockfile, LOCKFILES, lockfilesAbove, openLockfile, versionsOf } from "./locked.ts";
import { type Library, meansVersion } from "./names.ts";

const SUGGESTIONS = 5;

export interface Resolution {
  /** Every version that the nearest lockfiles have. */
  all: Locked[];
  /** The one that was meant. */
  locked?: Locked;
  copy?: Copy;
  notes: string[];
}

export async function resolveLibrary(project: Project, library: Library, from: string): Promise<Resolution> {
  const { name, version, ecosystem } = library;
  const [all, opened, notes]: [Locked[], Lockfile[], string[]] = [[], [], []];
  for (const path of lockfilesAbove(project, from, ecosystem)) {
    const lockfile = await openLockfile(project, path, from).catch((error) => void notes.push(reasonOf(error)));
    if (!lockfile) continue;
    if (all[0] && all[0].lockfile.folder !== lockfile.folder) break;
    opened.push(lockfile);
    all.push(...versionsOf(lockfile, name, from));
  }
  if (all.length === 0) return { all, notes: [...notes, ...whyNotLocked(project, name, from, opened)] };

  const meant = all.filter((locked) => version ? meansVersion(version, locked.version) : locked.isPreferred);
  const candidates = meant.some(({ isPreferred }) => isPreferred)
    ? meant.filter(({ isPreferred }) => isPreferred)
    : meant;
  const tried: [Locked, Copy | string][] = [];
  for (const locked of candidates) tried.push([locked, await findCopy(project, locked, from)]);
  const [locked, copy] = tried.find(([, copy]) => typeof copy !== "string") ?? tried[0] ?? [];
  const others = all.filter((other) => other.version !== locked?.version)
    .map(({ version, lockfile }) => `${version} (${lockfile.path})`).slice(0, SUGGESTIONS).join(", ");
  if (!locked) notes.push(t("docs.versionNotLocked", { name, version: version!, others }));
  else if (others) notes.push(t("docs.alsoLocked", { others }));
  return typeof copy === "string" ? { all, locked, notes: [copy, ...notes] } : { all, locked, copy, notes };
}

function whyNotLocked({ root }: Project, name: string, from: string, opened: Lockfile[]): string[] {
  if (opened.length === 0) {
    return [t("docs.noLockfile", { folder: `${root}/${from}`, names: Object.keys(LOCKFILES).join(", ") })];
  }
  const letters = (text: string): string => text.toLowerCase().replace(/[\W_]/g, "");
  const names = new Set(opened.flatMap(({ entries }) => entries.map((entry) => entry.name)));
  const similar = [...names].filter((other) => letters(other).includes(letters(name)))
    .sort((a, b) => a.length - b.length).slice(0, SUGGESTIONS);
  const notLocked = t("docs.notLocked", { name, lockfiles: opened.map(({ path }) => path).join(", ") });
  return similar.length > 0 ? [notLocked, t("docs.similar", { names: similar.join(", ") })] : [notLocked];
}
