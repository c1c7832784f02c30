// The files that a project ignores, and so can lose.
import { parentOf } from "../../base/files.ts";
import { indexKey, pathsInIndex } from "../worktree/git_index.ts";
import { asBytes, matches, type Pattern, patternOf, rulesIn } from "../worktree/patterns.ts";
import { isWithin } from "../../guard/roots.ts";
import { matchesGlob, type Paths, type Whereabouts } from "./paths.ts";
import type { Argument } from "./rules.ts";

const LARGEST_RULES = 1 << 20;
/** A name that only a rule for everything in a folder matches. */
const ANY_NAME = "\x01";

export class Disposables {
  readonly #patterns = new Map<string, Pattern[]>();
  readonly #tracked = new Map<string, string | undefined>();

  constructor(private readonly where: Whereabouts, private readonly paths: Paths) {}

  /** Whether all that `target` may stand for is ignored, in the project, and not tracked. */
  include({ text, isPattern, found }: Argument, from: string, isEntered: boolean): boolean {
    const { paths, where } = this;
    const root = paths.real("/", where.root);
    // What is in a disposable folder need not be listed.
    const folder = isPattern && /^([^*?[]+\/)[^/.][^/]*$/.exec(text)?.[1];
    if (folder && this.include({ text: folder }, from, true)) return true;
    return (isPattern ? paths.matches(from, text) : [text]).every((given) => {
      const path = paths.real(from, given, !isEntered);
      if (!isWithin(path, root) || !isWithin(paths.real(from, given), root)) return false;
      const tops = this.#repositoriesOver(path, root);
      const [top, own] = [tops.at(-1)!, path === root ? tops : this.#repositoriesOver(parentOf(path), root)];
      // A repository that was cloned into an ignored folder goes with it.
      if (own.some((one) => this.#isIgnored(path, one) && !this.#holdsTracked(path, one))) return !paths.isSpent;
      const isNameIgnored = (name: string): boolean =>
        this.#isIgnored(`${path}/${name}`, top) && !this.#holdsTracked(path, top, name);
      return found?.names?.every(isNameIgnored) === true && !paths.isSpent;
    });
  }

  #repositoriesOver(path: string, root: string): string[] {
    if (path === root) return [root];
    return [...this.#repositoriesOver(parentOf(path), root), ...this.paths.infoOf(`${path}/.git`) ? [path] : []];
  }

  /** A rule matches it or a folder above it, or else matches all that it holds. */
  #isIgnored(path: string, top: string): boolean {
    const names = path.slice(top.length + 1).split("/");
    if (path === top || this.paths.isSpent) return false;
    const info = this.paths.infoOf(path);
    const isFolder = info?.isDirectory ?? true;
    const { userHome } = this.where;
    const layers = [`${userHome}/.config/git/ignore`, `${this.#gitFolders(top).common}/info/exclude`]
      .map((file) => ({ patterns: this.#patternsIn(file), depth: 0 }));
    for (const [depth, name] of names.entries()) {
      if (name === ".git") return false;
      layers.push({ patterns: this.#patternsIn([top, ...names.slice(0, depth), ".gitignore"].join("/")), depth });
      const decisive = layers.map((layer) => {
        const own = names.slice(layer.depth, depth + 1).map(asBytes);
        return layer.patterns.findLast((one) => matches(one, own, isFolder || depth < names.length - 1));
      }).findLast(Boolean);
      if (decisive && !decisive.isNegated) return true;
    }
    if (!isFolder || names.at(-1) === ANY_NAME) return false;
    const held = info ? this.paths.namesIn(path) : [];
    return (held.length > 0 ? held : [ANY_NAME]).every((name) => this.#isIgnored(`${path}/${name}`, top));
  }

  /** With `glob`, only what has such a name counts. */
  #holdsTracked(path: string, top: string, glob?: string): boolean {
    if (!this.#tracked.has(top)) this.#tracked.set(top, this.#readIndex(top));
    const [tracked, key] = [this.#tracked.get(top), indexKey(path.slice(top.length + 1))];
    if (tracked === undefined) return true;
    if (glob === undefined) return tracked.includes(`\0${key}/`);
    return tracked.split("\0").some((one) =>
      one.startsWith(key) && one.slice(key.length).split("/").some((name) => name && matchesGlob(glob, name))
    );
  }

  /** Each path between a NUL and a slash. Undefined when the index cannot be read. */
  #readIndex(top: string): string | undefined {
    const { own, common } = this.#gitFolders(top);
    const read = (name: string): Uint8Array | undefined =>
      this.paths.infoOf(`${own}/${name}`)?.isFile ? Deno.readFileSync(`${own}/${name}`) : undefined;
    try {
      const hashBytes = /objectformat\s*=\s*"?sha256/i.test(this.#textOf(`${common}/config`)) ? 32 : 20;
      return `\0${pathsInIndex(read, hashBytes).join("/\0")}/`;
    } catch {
      return undefined;
    }
  }

  #gitFolders(top: string): { own: string; common: string } {
    const own = this.paths.real(top, /^gitdir: (.+)/.exec(this.#textOf(`${top}/.git`))?.[1] ?? ".git");
    return { own, common: this.paths.real(own, this.#textOf(`${own}/commondir`).trim() || ".") };
  }

  #patternsIn(file: string): Pattern[] {
    if (!this.#patterns.has(file)) this.#patterns.set(file, rulesIn(this.#textOf(file)).map(patternOf));
    return this.#patterns.get(file)!;
  }

  #textOf(file: string): string {
    const info = this.paths.infoOf(file);
    return info?.isFile && info.size <= LARGEST_RULES ? this.paths.textOf(file) : "";
  }
}
