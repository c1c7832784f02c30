// The project around a folder, and where its ledger is kept.
import { infoOf, parentOf } from "../base/files.ts";
import { sha256 } from "../trail/objects.ts";

export interface Project {
  /** A real path. */
  root: string;
  /** Warrant's home. */
  home: string;
  /** The first 16 hex digits of the SHA-256 of the root. */
  hash: string;
  /** Its store, which may not exist yet. */
  folder: string;
}

/** A repository comes first, so that a policy file in one of its folders cannot stand in for its own. */
export async function findProject(cwd: string, home: string): Promise<Project> {
  const start = Deno.realPathSync(cwd);
  const root = nearest(start, isRepository) ??
    nearest(start, (folder) => infoOf(`${folder}/.warrant/policy.json`)?.isFile) ?? start;
  const hash = (await sha256(new TextEncoder().encode(root))).slice(0, 16);
  return { root, home, hash, folder: `${storesFolder(home)}/${hash}` };
}

export function storesFolder(home: string): string {
  return `${home}/stores`;
}

/** A sandbox holds an absent `.git` with an empty folder. */
function isRepository(folder: string): boolean {
  return Boolean(infoOf(`${folder}/.git`)?.isFile || infoOf(`${folder}/.git/HEAD`));
}

function nearest(folder: string, fits: (folder: string) => unknown): string | undefined {
  if (fits(folder)) return folder;
  return folder === "/" ? undefined : nearest(parentOf(folder), fits);
}

/** The project's mark keeps an id from meaning another project's run. */
export function runIdOf({ hash }: Pick<Project, "hash">, run: number): string {
  return `L${run}-${hash.slice(0, 4)}`;
}

/** Undefined for an id that is not one of this project's. The mark may be left out. */
export function runNumberOf({ hash }: Project, id: string): number | undefined {
  const [, number, mark = ""] = /^L([1-9]\d{0,8})(?:-([0-9a-f]{4}))?$/.exec(id) ?? [];
  return number && hash.startsWith(mark) ? Number(number) : undefined;
}
