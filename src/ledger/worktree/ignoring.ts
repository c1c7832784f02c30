// Which entries of a folder count, by rules that were written down once.
import * as z from "zod/mini";
import { failure } from "../../base/failure.ts";
import { indexKey } from "./git_index.ts";
import { LIMITS } from "./limits.ts";
import { asBytes, matches, type Pattern, patternOf, rulesIn } from "./patterns.ts";
import { plainText, Repository, withFolders } from "./repository.ts";

/** A folder is a path from the root that ends in a slash, and the root is "". */
export const IgnoreRules = z.object({
  /** The user's own, for every repository. */
  global: z.array(z.string()),
  /** The `info/exclude` of each repository, by its folder. No rule reaches from one repository into another. */
  repositories: z.record(z.string(), z.array(z.string())),
  /** Each `.gitignore`, by its folder. */
  folders: z.record(z.string(), z.array(z.string())),
  /** Paths that git tracked although a rule matched them. */
  tracked: z.array(z.string()),
});
export type IgnoreRules = z.infer<typeof IgnoreRules>;

/** The rules in force in one folder. */
export interface Scope {
  folder: string;
  repository: Repository;
  top: string;
  /** The one that prevails comes first. */
  layers: { folder: string; rules: string[] }[];
  /** A rule matches the folder, so only what is tracked in it counts. */
  isIgnored: boolean;
}

export class Ignoring {
  readonly #patterns = new Map<string[], Pattern[]>();
  readonly #tracked: Set<string>;

  /** `root` ends in a slash. */
  constructor(protected readonly root: string, readonly rules: IgnoreRules) {
    this.#tracked = withFolders(rules.tracked);
  }

  enter(folder: string, isIgnored: boolean, outer?: Scope): Scope {
    const { global, repositories, folders } = this.rules;
    const [excludes, rules] = [repositories[folder], folders[folder]];
    const around = outer && !excludes ? outer : {
      repository: new Repository(`${this.root}${folder}.`),
      top: folder,
      layers: [{ folder, rules: excludes ?? [] }, { folder, rules: global }],
    };
    return { ...around, folder, isIgnored, layers: rules ? [{ folder, rules }, ...around.layers] : around.layers };
  }

  /** Tells whether a rule matches an entry of the scope's folder. */
  matcher({ folder, layers, isIgnored }: Scope): (name: string, isFolder: boolean) => boolean {
    if (isIgnored) return () => true;
    const ready = layers.map((layer) => ({
      patterns: this.#patternsOf(layer.rules),
      names: asBytes(folder.slice(layer.folder.length)).split("/"),
    }));
    return (name, isFolder) => {
      for (const { patterns, names } of ready) {
        names[names.length - 1] = asBytes(name);
        const decisive = patterns.findLast((pattern) => matches(pattern, names, isFolder));
        if (decisive) return !decisive.isNegated;
      }
      return false;
    };
  }

  /** Then or now. With a slash at the end of `name`: whether anything inside it is. */
  isTracked({ folder, repository, top }: Scope, name: string): boolean {
    return this.#tracked.has(folder + name) || repository.tracked().has(indexKey(folder.slice(top.length) + name));
  }

  #patternsOf(rules: string[]): Pattern[] {
    if (!this.#patterns.has(rules)) this.#patterns.set(rules, rules.map(patternOf));
    return this.#patterns.get(rules)!;
  }
}

/** Writes the rules down as a walk comes to them. */
export class RecordingIgnoring extends Ignoring {
  #characters = 0;

  constructor(root: string, globalExcludes: string) {
    super(root, { global: rulesIn(globalExcludes), repositories: {}, folders: {}, tracked: [] });
  }

  override enter(folder: string, isIgnored: boolean, outer?: Scope): Scope {
    if (!isIgnored) {
      const repository = Repository.at(`${this.root}${folder}.`);
      if (repository) this.rules.repositories[folder] = this.#counted(folder, repository.excludes());
      const rules = this.#counted(folder, plainText(`${this.root}${folder}.gitignore`));
      if (rules.length > 0) this.rules.folders[folder] = rules;
    }
    return super.enter(folder, isIgnored, outer);
  }

  override isTracked(scope: Scope, name: string): boolean {
    const [isTracked, { tracked }] = [super.isTracked(scope, name), this.rules];
    if (isTracked && !name.endsWith("/") && tracked.length < LIMITS.trackedPaths) tracked.push(scope.folder + name);
    return isTracked;
  }

  #counted(folder: string, text: string): string[] {
    const [rules, limit] = [text.length > 4 * LIMITS.ruleCharacters ? [text] : rulesIn(text), LIMITS.ruleCharacters];
    for (const rule of rules) this.#characters += rule.length + 1;
    if (this.#characters > limit) throw failure("worktree.tooManyRules", { path: this.root + folder, limit });
    return rules;
  }
}
