// What a git repository says of itself, read from its files: git would run the programs that its config names.
import { failure } from "../../base/failure.ts";
import { kindOf } from "../../guard/roots.ts";
import { pathsInIndex } from "./git_index.ts";
import { LIMITS } from "./limits.ts";
import { settledStamp } from "./stamps.ts";

const MOST_SYMBOLIC_REFS = 5;

/** The text of a plain file. Like git, it takes an ignore file that is a link or cannot be read for empty. */
export function plainText(path: string): string {
  try {
    return new TextDecoder().decode(plainBytes(path));
  } catch {
    return "";
  }
}

function plainBytes(path: string): Uint8Array | undefined {
  const info = kindOf(path);
  if (!info?.isFile) return undefined;
  if (info.size > LIMITS.gitFileBytes) throw failure("file.tooLarge", { path, limit: LIMITS.gitFileBytes });
  return Deno.readFileSync(path);
}

function leadsTo(folder: string, path: string): string {
  return path.startsWith("/") ? path : `${folder}/${path}`;
}

export class Repository {
  /** Holds HEAD and the index. */
  readonly #own: string;
  /** Shared by linked worktrees. */
  readonly #common: string;
  /** Changes with the index. Undefined while a further change might not show. */
  readonly indexStamp: string | undefined;
  #tracked?: Set<string>;

  /** `top` need not hold a repository: then nothing is tracked. */
  constructor(top: string) {
    this.#own = leadsTo(top, /^gitdir: (.+)/.exec(plainText(`${top}/.git`))?.[1] ?? ".git");
    this.#common = leadsTo(this.#own, plainText(`${this.#own}/commondir`).trim() || ".");
    const [now, index] = [Date.now(), kindOf(`${this.#own}/index`)];
    this.indexStamp = index ? settledStamp(index, now) : "none";
  }

  static at(top: string): Repository | undefined {
    const repository = kindOf(`${top}/.git`) && new Repository(top);
    return repository && kindOf(`${repository.#own}/HEAD`) ? repository : undefined;
  }

  excludes(): string {
    return plainText(`${this.#common}/info/exclude`);
  }

  /** Undefined before the first commit, and when the refs are kept in a reftable. */
  head(): string | undefined {
    let value = plainText(`${this.#own}/HEAD`).trim();
    for (let hop = 0; hop < MOST_SYMBOLIC_REFS; hop++) {
      const name = /^ref: *(refs\/\S+)$/.exec(value)?.[1];
      if (!name || name.includes("..")) break;
      value = plainText(`${this.#common}/${name}`).trim() || this.#packed(name);
    }
    return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(value) ? value : undefined;
  }

  /** Files and submodules, and with a slash at their end the folders that hold any. In the form of `indexKey`. */
  tracked(): Set<string> {
    if (this.#tracked) return this.#tracked;
    const hashBytes = /^\s*objectformat\s*=\s*"?sha256/im.test(plainText(`${this.#common}/config`)) ? 32 : 20;
    try {
      return this.#tracked = withFolders(pathsInIndex((name) => plainBytes(`${this.#own}/${name}`), hashBytes));
    } catch {
      throw failure("worktree.badIndex", { path: `${this.#own}/index` });
    }
  }

  #packed(name: string): string {
    const text = plainText(`${this.#common}/packed-refs`);
    const end = text.indexOf(` ${name}\n`);
    return end < 0 ? "" : text.slice(text.lastIndexOf("\n", end) + 1, end);
  }
}

export function withFolders(paths: string[]): Set<string> {
  const all = new Set(paths);
  for (const path of paths) {
    for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
      if (all.size === all.add(path.slice(0, end + 1)).size) break;
    }
  }
  return all;
}
