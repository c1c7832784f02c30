// Which folders may be shared. Imports nothing, so that it can be audited alone.

export interface RootRules {
  userHome: string | undefined;
  warrantHome: string;
  runtimeFolder: string | undefined;
  /** Paths that the sandbox supplies itself. */
  reserved: string[];
  /** With the path, a folder that only has such a name is told apart. */
  isCredential(name: string, path?: string): boolean;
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

/** Both paths must be absolute and free of links. A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

const MOST_LINKS = 40;

/** Deno may not look at these, and their links differ for each process. */
export function isKernelPath(path: string): boolean {
  return /^\/(proc|sys|dev)(\/|$)/.test(path);
}

/** Resolves the links in an absolute path, also one that leads to nothing yet. */
export function realPathOf(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    const ahead = path.split("/").reverse();
    let [real, links] = ["", 0];
    for (let name; !isKernelPath(real) && (name = ahead.pop()) !== undefined;) {
      if (name === "..") real = real.slice(0, Math.max(0, real.lastIndexOf("/")));
      else if (name === "" || name === ".") continue;
      else if (!kindOf(`${real}/${name}`)?.isSymlink || ++links > MOST_LINKS) real += `/${name}`;
      else {
        const target = Deno.readLinkSync(`${real}/${name}`);
        if (target.startsWith("/")) real = "";
        ahead.push(...target.split("/").reverse());
      }
    }
    return [real, ...ahead.reverse().filter((name) => name !== "..")].join("/") || "/";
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
  const linked = isWritable && rules.readOnlyNames.find((name) => kindOf(`${root}/${name}`)?.isSymlink);
  if (linked) throw refuse("linked", linked);
  return root;
}

export function kindOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}
