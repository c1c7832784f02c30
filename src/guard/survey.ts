// Searches approved roots for what a sandbox must cover.
import { anyOfNames } from "../base/glob.ts";
import { FolderMemory } from "./folder_memory.ts";
import { isWithin, kindOf, realPathOf, RootRefused, type RootRules } from "./roots.ts";

export interface Survey {
  hidden: { path: string; isFolder: boolean }[];
  /** Settings that run later, outside the sandbox. */
  readOnly: string[];
  gitFolders: string[];
}

/** What matters in one folder. */
interface Listing {
  size: number;
  folders: string[];
  /** Credentials, sockets and settings. */
  marked: Deno.DirEntry[];
  isGitFolder: boolean;
}

const GIT_NAMES = /^(?:objects|refs|HEAD|config)$/;

export class Surveyor {
  readonly #memory?: FolderMemory<Listing | undefined>;
  readonly #readOnlyNames: Pick<RegExp, "test">;

  /** One that `remembers` lists a folder again only when it has changed. */
  constructor(private readonly rules: RootRules, remembers: boolean) {
    if (remembers) this.#memory = new FolderMemory((folder) => this.#list(folder));
    this.#readOnlyNames = anyOfNames(rules.readOnlyNames);
  }

  survey(roots: string[]): Survey {
    const found: Survey = { hidden: [], readOnly: [], gitFolders: [] };
    const seen = new Set<string>();
    for (const root of roots.filter((root) => !roots.some((other) => other !== root && isWithin(root, other)))) {
      const folders = [root];
      let entries = 0;
      for (let folder; (folder = folders.pop()) !== undefined;) {
        const listing = this.#memory ? this.#memory.listingOf(folder) : this.#list(folder);
        // The sandbox could give itself the right to open it, and we do not know what is inside.
        if (!listing) found.hidden.push({ path: folder, isFolder: true });
        if (!listing) continue;
        if ((entries += listing.size) > this.rules.maxEntries) {
          throw new RootRefused("tooLarge", root, String(this.rules.maxEntries));
        }
        seen.add(folder);
        if (listing.isGitFolder) found.gitFolders.push(folder);
        for (const path of listing.folders) folders.push(path);
        for (const entry of listing.marked) this.#cover(folder, entry, root, found, folders);
      }
    }
    this.#memory?.keepOnly(seen);
    found.hidden.push(...hardLinksTo(found.hidden, seen));
    return found;
  }

  #cover(folder: string, entry: Deno.DirEntry, root: string, found: Survey, folders: string[]): void {
    const path = `${folder}/${entry.name}`;
    const isHidden = isSpecial(entry) || this.rules.isCredential(entry.name, path);
    if (entry.isDirectory && !isHidden) folders.push(path);
    if (!isHidden && !this.#readOnlyNames.test(entry.name)) return;
    const target = entry.isSymlink ? realPathOf(path) : path;
    const kind = kindOf(target);
    if (!kind || kind.isSymlink || target === root) return;
    if (isHidden) found.hidden.push({ path: target, isFolder: kind.isDirectory });
    else found.readOnly.push(target);
  }

  #list(folder: string): Listing | undefined {
    const listing: Listing = { size: 0, folders: [], marked: [], isGitFolder: false };
    const gitNames: string[] = [];
    try {
      for (const entry of Deno.readDirSync(folder)) {
        const { name } = entry;
        listing.size++;
        if (GIT_NAMES.test(name)) gitNames.push(name);
        if (isSpecial(entry) || this.#readOnlyNames.test(name) || this.rules.isCredential(name)) {
          listing.marked.push(entry);
        } else if (entry.isDirectory) listing.folders.push(`${folder}/${name}`);
      }
    } catch (error) {
      if (error instanceof Deno.errors.PermissionDenied) return undefined;
      // A build may have removed it a moment ago. A name that is not UTF-8 cannot be covered, and so is an error.
      if (!(error instanceof Deno.errors.NotFound) || folder.includes("\ufffd")) throw error;
    }
    listing.isGitFolder = gitNames.length > 2 && gitNames.includes("objects") && gitNames.includes("refs");
    // Git's objects are many, and have no names of their own.
    if (listing.isGitFolder) listing.folders = listing.folders.filter((path) => path !== `${folder}/objects`);
    return listing;
  }
}

/** A socket connects even through a read-only mount. Pipes and devices reach outside as well. */
function isSpecial(entry: Deno.DirEntry): boolean {
  return !entry.isFile && !entry.isDirectory && !entry.isSymlink;
}

/** Looks at every file, and so only when a credential has a second name. Package managers link what they install. */
function hardLinksTo(hidden: Survey["hidden"], folders: Iterable<string>): Survey["hidden"] {
  const identityIfLinked = (path: string): string[] => {
    const info = kindOf(path);
    return info?.isFile && info.nlink! > 1 ? [`${info.dev} ${info.ino}`] : [];
  };
  const filesIn = (folder: string): string[] => {
    try {
      return [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`);
    } catch {
      return [];
    }
  };
  const own = hidden.filter(({ path }) => !/\/(node_modules|site-packages)\//.test(path));
  const linked = new Set(
    own.flatMap(({ path, isFolder }) => isFolder ? filesIn(path) : [path]).flatMap(identityIfLinked),
  );
  if (linked.size === 0) return [];
  return [...folders].flatMap(filesIn).filter((path) => linked.has(identityIfLinked(path)[0]!))
    .map((path) => ({ path, isFolder: false }));
}
