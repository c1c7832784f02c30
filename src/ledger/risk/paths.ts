// Where a path leads. Only so many look-ups are made for one text, and after them every answer is "unknown".
import { allNamesIn, parentOf } from "../../base/files.ts";
import { RISK, UNKNOWN } from "./rules.ts";

export interface Whereabouts {
  cwd: string;
  root: string;
  /** Warrant's home. */
  home: string;
  userHome: string | undefined;
}

const MOST_LINKS = 40;
const LONGEST_PATH = 4096;

/** By its text alone, as a shell's `cd` goes. */
export function joined(from: string, path: string = UNKNOWN): string {
  const whole = path.startsWith("/") ? path : `${from}/${path}`;
  if (whole.includes(UNKNOWN) || whole.length > LONGEST_PATH) return UNKNOWN;
  const names: string[] = [];
  for (const name of whole.split("/")) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

/** Takes a bracket for any one character, so it errs only towards more names. */
export function matchesGlob(glob: string, name: string): boolean {
  const simple = glob.slice(0, 255).replace(/\[.[^\]]*\]+/g, "?");
  let [at, star, resume] = [0, -1, 0];
  for (let index = 0; index < name.length;) {
    if (simple[at] === "*") [star, resume] = [++at, index];
    else if (simple[at] === "?" || simple[at] === name[index]) at++, index++;
    else if (star < 0) return false;
    else [at, index] = [star, ++resume];
  }
  return /^\**$/.test(simple.slice(at));
}

export class Paths {
  readonly #seen = new Map<string, Deno.FileInfo | undefined>();
  #lookups = 0;

  get isSpent(): boolean {
    return this.#lookups > RISK.limits.lookups;
  }

  /** Of a link itself. */
  infoOf(path: string): Deno.FileInfo | undefined {
    if (!this.#seen.has(path)) this.#seen.set(path, this.#look(() => Deno.lstatSync(path)));
    return this.#seen.get(path);
  }

  namesIn(folder: string): string[] {
    const names = this.#look(() => allNamesIn(folder)) ?? [];
    this.#lookups += names.length / 4;
    return names;
  }

  textOf(file: string): string {
    return this.#look(() => Deno.readTextFileSync(file)) ?? "";
  }

  isFolder(path: string): boolean {
    return Boolean(this.infoOf(this.real("/", path))?.isDirectory);
  }

  /** As the system goes, through every link but for a last one that is to be kept. It need not exist. */
  real(from: string, path: string, keepsLast = false): string {
    if (joined(from, path) === UNKNOWN) return UNKNOWN;
    const ahead = (path.startsWith("/") ? path : `${from}/${path}`).split("/").reverse();
    let [at, links, exists] = ["/", 0, true];
    for (let name; (name = ahead.pop()) !== undefined;) {
      if (name === "..") [at, exists] = [parentOf(at), true];
      if (["", ".", ".."].includes(name)) continue;
      const next = `${at === "/" ? "" : at}/${name}`;
      const info: Deno.FileInfo | undefined = exists ? this.infoOf(next) : undefined;
      exists = info !== undefined;
      if (!info?.isSymlink || (keepsLast && ahead.length === 0)) at = next;
      else {
        const target = this.#look(() => Deno.readLinkSync(next));
        if (target === undefined || ++links > MOST_LINKS) return UNKNOWN;
        if (target.startsWith("/")) at = "/";
        ahead.push(...target.split("/").reverse());
      }
    }
    return at;
  }

  /** The paths that a shell would make of a pattern, which is itself when nothing matches. */
  matches(from: string, glob: string): string[] {
    if (joined(from, glob) === UNKNOWN) return [UNKNOWN];
    let paths = [glob.startsWith("/") ? "" : from];
    for (const part of glob.split("/")) {
      if (!/[*?[]/.test(part)) paths = paths.map((path) => `${path}/${part}`);
      else {
        const fits = (name: string): boolean => (part[0] === "." || name[0] !== ".") && matchesGlob(part, name);
        paths = paths.flatMap((path) => this.namesIn(`${path}/`).filter(fits).map((name) => `${path}/${name}`));
      }
      if (this.isSpent) return [UNKNOWN];
    }
    return paths.length > 0 ? paths : [glob];
  }

  #look<Result>(look: () => Result): Result | undefined {
    try {
      return ++this.#lookups > RISK.limits.lookups ? undefined : look();
    } catch {
      return undefined;
    }
  }
}
