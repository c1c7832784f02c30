// Which folders may be shared, and what must be covered inside them. Imports nothing of ours.
import { basename, dirname, join } from "node:path";

export interface RootRules {
  userHome: string | undefined;
  warrantHome: string;
  runtimeFolder: string | undefined;
  /** Paths that the sandbox supplies itself. */
  reserved: string[];
  isCredential(name: string): boolean;
  /** Names whose content runs later, outside the sandbox. */
  readOnlyNames: string[];
  maxEntries: number;
}

export type RootProblem =
  | "notFolder"
  | "userHome"
  | "warrantHome"
  | "runtime"
  | "reserved"
  | "credential"
  | "runsLater"
  | "linked"
  | "tooLarge";

export class RootRefused extends Error {
  constructor(readonly problem: RootProblem, readonly path: string, readonly other = "") {
    super(`${problem}: ${path}`);
  }
}

/** What to cover in a shared folder. */
export interface Survey {
  hidden: { path: string; isFolder: boolean }[];
  readOnly: string[];
}

/** Both paths must be absolute and free of links. A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

/** Resolves the links in as much of an absolute path as exists. */
export function realPathOf(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return path === "/" ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** The real path of a folder that may be shared. A read grant follows links, so every comparison uses real paths. */
export function approveRoot(given: string, isWritable: boolean, rules: RootRules): string {
  const root = realPathOf(given);
  const holds = (path: string | undefined): boolean => path !== undefined && isWithin(realPathOf(path), root);
  const overlaps = (path: string | undefined): boolean =>
    path !== undefined && (holds(path) || isWithin(root, realPathOf(path)));
  const refuse = (problem: RootProblem, other?: string): RootRefused => new RootRefused(problem, given, other);

  if (!kindOf(root)?.isDirectory) throw refuse("notFolder");
  if (holds(rules.userHome)) throw refuse("userHome");
  if (overlaps(rules.warrantHome)) throw refuse("warrantHome", rules.warrantHome);
  if (overlaps(rules.runtimeFolder)) throw refuse("runtime", rules.runtimeFolder);
  const reserved = rules.reserved.find(overlaps);
  if (reserved) throw refuse("reserved", reserved);
  for (const name of root.split("/")) {
    if (rules.isCredential(name)) throw refuse("credential", name);
    if (isWritable && rules.readOnlyNames.includes(name)) throw refuse("runsLater", name);
  }
  // A mount follows a link, so the link itself could be replaced.
  const linked = isWritable && rules.readOnlyNames.find((name) => kindOf(join(root, name))?.isSymlink);
  if (linked) throw refuse("linked", linked);
  return root;
}

/** Searches an approved root for credentials, sockets and settings that run later. */
export function survey(root: string, rules: RootRules): Survey {
  const found: Survey = { hidden: [], readOnly: [] };
  const folders = [root];
  let entries = 0;
  for (let folder; (folder = folders.pop()) !== undefined;) {
    const listing = listFolder(folder);
    // The sandbox could give itself the right to open it, and we do not know what is inside.
    if (!listing) found.hidden.push({ path: folder, isFolder: true });
    if ((entries += listing?.length ?? 0) > rules.maxEntries) {
      throw new RootRefused("tooLarge", root, String(rules.maxEntries));
    }
    for (const entry of listing ?? []) {
      const path = `${folder}/${entry.name}`;
      // A socket connects even through a read-only mount. Pipes and devices reach outside as well.
      const isSpecial = !entry.isFile && !entry.isDirectory && !entry.isSymlink;
      const isHidden = isSpecial || (rules.isCredential(entry.name) && !isVirtualEnvironment(path, entry));
      if (entry.isDirectory && !isHidden) folders.push(path);
      if (!isHidden && !rules.readOnlyNames.includes(entry.name)) continue;

      const target = entry.isSymlink ? realPathOf(path) : path;
      const kind = kindOf(target);
      if (!kind || kind.isSymlink || target === root) continue;
      if (isHidden) found.hidden.push({ path: target, isFolder: kind.isDirectory });
      else found.readOnly.push(target);
    }
  }
  return found;
}

/** Python environments are often called `.env`. */
function isVirtualEnvironment(path: string, entry: Deno.DirEntry): boolean {
  return entry.isDirectory && entry.name.endsWith(".env") && kindOf(`${path}/pyvenv.cfg`) !== undefined;
}

function listFolder(path: string): Deno.DirEntry[] | undefined {
  try {
    return [...Deno.readDirSync(path)];
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return undefined;
    throw error;
  }
}

export function kindOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}
