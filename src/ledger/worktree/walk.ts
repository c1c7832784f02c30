// Lists the folders that count. A folder whose stamp is as remembered is not read again.
import { failure, reasonOf } from "../../base/failure.ts";
import { kindOf } from "../../guard/roots.ts";
import type { Ignoring, Scope } from "./ignoring.ts";
import { LIMITS } from "./limits.ts";
import { settledStamp } from "./stamps.ts";

export interface Listing {
  /** From the root, with a slash at its end. The root is "". */
  path: string;
  /** The names of all that counts and is no folder, sorted and joined by slashes. */
  files: string;
  count: number;
  folders: [name: string, isIgnored: boolean][];
  /** What it was made from. Absent when that may yet change unseen. */
  basis?: string;
  /** A rule matched something in it, so it also rests on what git tracks. */
  usesIndex: boolean;
}

export interface Walk {
  /** Ends in a slash. */
  root: string;
  ignoring: Ignoring;
  /** Absolute paths of folders that never count. */
  skipped: string[];
  remembered?(path: string): Listing | undefined;
}

export function walk(job: Walk): Listing[] {
  const [listings, started] = [[] as Listing[], Date.now()];
  let entries = 0;

  function visit(scope: Scope): void {
    const info = unlessGone(job.root + scope.folder, () => Deno.lstatSync(job.root + scope.folder.slice(0, -1)));
    if (!info?.isDirectory) return;
    const [stamp, { indexStamp }] = [settledStamp(info, started), scope.repository];
    const basisOf = ({ usesIndex }: Listing): string | undefined =>
      stamp && (usesIndex ? indexStamp && `${stamp} ${scope.isIgnored} ${indexStamp}` : `${stamp} ${scope.isIgnored}`);
    let listing = job.remembered?.(scope.folder);
    if (!listing?.basis || listing.basis !== basisOf(listing)) {
      listing = list(job, scope);
      listing.basis = basisOf(listing);
    }
    listings.push(listing);
    entries += listing.count + listing.folders.length;
    if (entries > LIMITS.entries) throw failure("worktree.tooManyFiles", { path: job.root, limit: LIMITS.entries });
    for (const [name, isIgnored] of listing.folders) {
      visit(job.ignoring.enter(`${scope.folder}${name}/`, isIgnored, scope));
    }
  }

  visit(job.ignoring.enter("", false));
  return listings;
}

function list({ root, ignoring, skipped }: Walk, scope: Scope): Listing {
  const at = root + scope.folder;
  const entries = unlessGone(at, () => [...Deno.readDirSync(at)]) ?? [];
  entries.sort((a, b) => a.name < b.name ? -1 : 1);
  const isMatched = ignoring.matcher(scope);
  const [files, folders] = [[] as string[], [] as Listing["folders"]];
  let usesIndex = false;
  for (const [index, { name, isDirectory }] of entries.entries()) {
    if (name === ".git" || (isDirectory && skipped.includes(at + name))) continue;
    let isIgnored = isMatched(name, isDirectory);
    if (isIgnored) {
      usesIndex = true;
      isIgnored = !ignoring.isTracked(scope, name);
      if (isIgnored && !(isDirectory && ignoring.isTracked(scope, `${name}/`))) continue;
    }
    // Deno puts this character for bytes that are no UTF-8, and then has no way to name the file.
    if (name.includes("\uFFFD") && (name === entries[index + 1]?.name || !kindOf(at + name))) {
      throw failure("worktree.badName", { path: at + name });
    }
    if (isDirectory) folders.push([name, isIgnored]);
    else files.push(name);
  }
  return { path: scope.folder, files: files.join("/"), count: files.length, folders, usesIndex };
}

/** Undefined when what was at `path` has gone. Anything else that hides it from us is a failure. */
export function unlessGone<Result>(path: string, look: () => Result): Result | undefined {
  try {
    return look();
  } catch (error) {
    return goneOrThrow(path, error);
  }
}

export function goneOrThrow(path: string, error: unknown): undefined {
  if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return undefined;
  throw failure("worktree.unreadable", { path, reason: reasonOf(error) });
}
