// Where dependencies are installed, and so all that a library's name can lead to.
import { infoOf, namesIn } from "../../../base/files.ts";
import { absolute, variable } from "../../../base/home.ts";
import { rootRules } from "../../../guard/root_rules.ts";
import { isWithin, realPathOf, type RootRules } from "../../../guard/roots.ts";
import type { Project } from "../../project.ts";

const IN_A_PROJECT = ["node_modules", "site-packages", "vendor", ".yarn"];

export function foldersIn(folder: string): string[] {
  try {
    return namesIn(folder).map((name) => `${folder}/${name}`);
  } catch {
    return [];
  }
}

/** The package managers' shared folders, for this user. */
function sharedFolders(): Record<"deno" | "cargo" | "go" | "yarn" | "pnpm" | "poetry" | "activated", string[]> {
  const named = (name: string, inside = ""): string | undefined =>
    variable(name) && absolute(variable(name)!.split(":")[0]!) + inside;
  const home = named("HOME") ?? "/nonexistent";
  const isMac = Deno.build.os === "darwin";
  const cache = named("XDG_CACHE_HOME") ?? `${home}/${isMac ? "Library/Caches" : ".cache"}`;
  const activated = named("VIRTUAL_ENV");
  return {
    deno: [named("DENO_DIR") ?? `${cache}/deno`],
    cargo: [`${named("CARGO_HOME") ?? `${home}/.cargo`}/registry/src`],
    go: [named("GOMODCACHE") ?? named("GOPATH", "/pkg/mod") ?? `${home}/go/pkg/mod`],
    yarn: [`${home}/.yarn/berry/cache`],
    pnpm: [`${home}/${isMac ? "Library" : ".local/share"}/pnpm/store`],
    poetry: [`${cache}/pypoetry/virtualenvs`],
    activated: activated && infoOf(`${activated}/pyvenv.cfg`) ? [activated] : [],
  };
}

export class Places {
  readonly shared = sharedFolders();
  readonly #realShared = Object.values(this.shared).flat().map(realPathOf);
  readonly #rules: RootRules;
  /** The links that led elsewhere. */
  readonly refused = new Set<string>();

  constructor(readonly project: Project) {
    this.#rules = rootRules(project.home);
  }

  isCredential(name: string): boolean {
    return this.#rules.isCredential(name);
  }

  /** The real path of something installed. Undefined if it is missing, a credential, or a link to anywhere else. */
  admit(path: string): string | undefined {
    if (!infoOf(path)) return undefined;
    const real = realPathOf(path);
    const shared = this.#realShared.find((folder) => isWithin(real, folder));
    const top = shared ?? this.project.root;
    const names = real.slice(top.length + 1).split("/");
    const isInstalled = shared || (isWithin(real, top) && names.some((name) => IN_A_PROJECT.includes(name)));
    const isPrivate = isWithin(real, realPathOf(this.project.home)) ||
      names.some((name, depth) => this.#rules.isCredential(name, [top, ...names.slice(0, depth + 1)].join("/")));
    if (isInstalled && !isPrivate) return real;
    this.refused.add(path);
  }
}
