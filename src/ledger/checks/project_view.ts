// What a check sees of the project: all of it, with credentials empty, and settings and history read-only.
import { resolve } from "node:path";
import { failure } from "../../base/failure.ts";
import { parentOf } from "../../base/files.ts";
import { ownFiles } from "../../base/self.ts";
import { gitMounts, type Mount } from "../../guard/enclosure.ts";
import { settingsText } from "../../guard/git_view.ts";
import { holdsPrivate } from "../../guard/programs.ts";
import { explainingRefusal } from "../../guard/root_rules.ts";
import { approveRoot, isWithin, kindOf, realPathOf, type RootRules } from "../../guard/roots.ts";
import { shareMounts } from "../../guard/sandbox.ts";
import { Surveyor } from "../../guard/survey.ts";

export interface Repository {
  /** Holds the index. */
  own: string;
  /** Holds the objects. It is another folder for a linked worktree. */
  common: string;
}

/** Throws for a project that cannot be made writable safely. Agents keep their worktrees among their settings. */
export function approveProject(root: string, rules: RootRules): void {
  explainingRefusal(() => approveRoot(root, false, rules));
  const names = root.split("/");
  const name = names.find((name, at) => rules.readOnlyNames.includes(name) && names[at + 1] !== "worktrees");
  if (name) throw failure("check.amongSettings", { root, name });
  const link = rules.readOnlyNames.find((name) => kindOf(`${root}/${name}`)?.isSymlink);
  if (link) throw failure("check.linkedSettings", { root, name: link });
}

/** A `.git` file could name any folder, so it counts only if that names it back, or is a submodule's. */
export function repositoryOf(root: string, rules: RootRules): Repository | undefined {
  const dotGit = `${root}/.git`;
  if (kindOf(`${dotGit}/objects`)) return { own: dotGit, common: dotGit };
  const named = (folder: string, file: string): string =>
    realPathOf(resolve(folder, settingsText(`${folder}/${file}`).replace(/^gitdir: /, "").trim()));
  const own = named(root, ".git");
  const common = named(own, "commondir");
  const isLinked = parentOf(own) === `${common}/worktrees` && named(own, "gitdir") === dotGit;
  const isSubmodule = own === common && own.includes("/.git/modules/") && isWithin(root, own.split("/.git/")[0]!);
  return (isLinked || isSubmodule) && kindOf(`${common}/objects`) && !holdsPrivate(common, rules)
    ? { own, common }
    : undefined;
}

/** `readable` are paths from `top` that only look like credentials. `history` is shown too, wherever it is. */
export function folderMounts(top: string, readable: string[], rules: RootRules, history?: string): Mount[] {
  const shown = readable.map((path) => resolve(top, path));
  const isCredential = (name: string, path?: string): boolean =>
    path !== `${top}/.warrant` && !(path && shown.some((other) => isWithin(path, other))) &&
    rules.isCredential(name, path);
  const reads = history && !isWithin(history, top) ? [history] : [];
  const found = explainingRefusal(() => new Surveyor({ ...rules, isCredential }, false).survey([top, ...reads]));
  const readOnly = [...found.readOnly, ...found.gitFolders];
  const shared = shareMounts({ roots: [top], reads, program: ownFiles() }, { ...found, readOnly });
  const gitFolders = found.gitFolders.filter((folder) => !found.hidden.some(({ path }) => isWithin(folder, path)));
  return [
    ...shared.map(([path, access]): Mount => ({ path, access })),
    ...gitFolders.sort().flatMap((folder) => gitMounts(folder, false, [])),
  ];
}

export function isCover({ access }: Mount): boolean {
  return access === "hideFile" || access === "hideFolder" || access === "replace";
}

export function withoutWriting(mounts: Mount[]): Mount[] {
  return mounts.map((mount) => mount.access === "write" ? { ...mount, access: "read" } : mount);
}
