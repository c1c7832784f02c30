// What one guarded command sees of the machine.
import policy from "../../policy/sandbox.json" with { type: "json" };
import { allNamesIn, infoOf, lastNameOf, parentOf } from "../base/files.ts";
import { variable, variables } from "../base/home.ts";
import type { Refusal } from "../base/machine_protocol.ts";
import { ownFiles } from "../base/self.ts";
import { BETWEEN_GIT_NAMES, nameOf } from "./denials.ts";
import { attributesOver, harmlessConfig, settingsText, userSettings, usesFilters } from "./git_view.ts";
import { fromFolder, refusal } from "./path_verdict.ts";
import { isInSystem, toolchainPaths } from "./programs.ts";
import { isWithin, kindOf, realPathOf, type RootRules } from "./roots.ts";
import { type Access, SANDBOX_UID, shareMounts } from "./sandbox.ts";
import type { Survey } from "./survey.ts";
import type { Permit } from "./verdict.ts";

/**
 * In order: a later one lies over an earlier one. `from` is shown at `path` in place of what is there. An overlay can
 * be written to, and forgets it.
 */
export type Mount =
  | { path: string; access: Access | "scratch" | "overlay"; from?: string }
  | { path: string; access: "hideNames"; names: string[] }
  | { path: string; access: "replace"; text: string };

export interface Enclosure {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  mounts: Mount[];
  network: boolean;
  isWritable: boolean;
  /** What is hidden reads as empty even though the command may write, which is safe while it cannot commit. */
  hidesAsEmpty?: boolean;
  /** It can then share the sandbox's process group, which spares the start of a program. */
  sendsNoSignals?: boolean;
  hostname?: string;
}

export interface Surroundings {
  roots: string[];
  rules: RootRules;
  /** The folders of PATH. */
  folders: string[];
  survey(): Survey;
  /** The names in a folder of programs that must be covered. */
  coveredIn(folder: string): string[];
}

const NOTHING_FOUND: Survey = { hidden: [], readOnly: [], gitFolders: [] };
const GIT_CONFIG = "/etc/warrant/gitconfig";
const GIT_IGNORE = "/etc/warrant/gitignore";

export const reading = (path: string): Mount => ({ path, access: "read" });
export const replacing = (path: string, text: string): Mount => ({ path, access: "replace", text });

export function planEnclosure(permit: Permit, around: Surroundings): Enclosure | Refusal {
  const { rules, folders } = around;
  const isWritable = !permit.rule;
  const userHome = rules.userHome ?? "/home/user";
  const roots = permit.sees === "nothing" ? [] : around.roots;
  const found = permit.sees === "contents" || permit.sees === "history" ? around.survey() : NOTHING_FOUND;
  const path = aliasAskedFor(permit, found, rules);
  if (path) return refusal("denied_argument", "guard.credential", { path });
  const programs = programMounts(permit, around);
  const usesGit = permit.sees === "history" || permit.network;
  const mounts: Mount[] = [
    { path: userHome, access: "scratch" },
    // Each mount costs a third of a millisecond, and a program that only reads files needs no user's name.
    ...found !== NOTHING_FOUND && !isWritable && programs.length === 0 ? [] : userMounts(userHome),
    ...programs,
    ...permit.network ? policy.commands.online.filter(infoOf).map(reading) : [],
    ...(permit.settings ?? []).map((path) => `${userHome}/${path}`).filter(infoOf).map(reading),
    ...usesGit ? userGitMounts(userHome, isWritable ? roots : []) : [],
    ...rootMounts(permit, roots, found),
  ];
  const env = {
    ...variables(policy.commands.variables),
    ...{ HOME: userHome, TMPDIR: "/tmp", PATH: folders.join(":") },
    ...usesGit && { GIT_CONFIG_GLOBAL: GIT_CONFIG, GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" },
  };
  let argv = permit.leavesOutHidden ? withoutHidden(permit, found) : permit.argv;
  // GNU sed has a command that hands a text to a shell, and this turns it off.
  if (nameOf(argv[0]!) === "sed" && Deno.build.os === "linux") argv = argv.toSpliced(1, 0, "--sandbox");
  const [cwd, network] = [roots.length > 0 ? permit.cwd : "/", Boolean(permit.network)];
  return { argv, cwd, env, mounts, network, isWritable, sendsNoSignals: !mayStartAnything(permit) };
}

function mayStartAnything({ rule }: Permit): boolean {
  return !rule || rule === "curatedRun";
}

/** A file that is a credential only by a link to it, which the verdict cannot know from its name. */
function aliasAskedFor({ argv, cwd }: Permit, { hidden }: Survey, rules: RootRules): string | undefined {
  const aliases = hidden.map(({ path }) => path).filter((path) => !rules.isCredential(lastNameOf(path)));
  return argv.slice(1).find((word) =>
    aliases.some((path) =>
      argv[0] === "git" && word.includes(":")
        ? word.split(BETWEEN_GIT_NAMES).includes(lastNameOf(path))
        : path === realPathOf(fromFolder(cwd, word))
    )
  );
}

export function userMounts(userHome: string): Mount[] {
  const user = variable("USER")?.replace(/[^\w.-]/g, "") ?? "user";
  return [
    replacing("/etc/passwd", `${user}:x:${SANDBOX_UID}:${SANDBOX_UID}::${userHome}:/bin/sh\n`),
    replacing("/etc/group", `${user}:x:${SANDBOX_UID}:\n`),
  ];
}

function programMounts(permit: Permit, around: Surroundings): Mount[] {
  const { program, sees, argv } = permit;
  const { folders, rules, roots } = around;
  const startsOthers = mayStartAnything(permit);
  // A script's interpreter, or the program that `which` is asked about, may be anywhere on PATH.
  const isSelfContained = isInSystem(Deno.realPathSync(program!)) && isInSystem(program!) && sees !== "nothing" &&
    argv[0] !== "npm";
  if (isSelfContained && !startsOthers) return [];
  const toolchains = toolchainPaths(folders, program!, rules)
    .filter((path) => !roots.some((root) => isWithin(path, root) || isWithin(root, path)));
  const shown = folders.filter((folder) => isInSystem(folder) ? startsOthers : toolchains.includes(folder));
  const byRealFolder = new Map(shown.map((folder) => [realPathOf(folder), folder]));
  const covers = [...byRealFolder].flatMap(([real, folder]): Mount[] => {
    const names = around.coveredIn(real);
    return names.length > 0 ? [{ path: isInSystem(real) ? real : folder, access: "hideNames", names }] : [];
  });
  return [...toolchains.map(reading), ...covers];
}

/** Git is not to list, stash or clean the placeholders. */
function userGitMounts(userHome: string, writable: string[]): Mount[] {
  const placeholders = policy.readOnlyNames.names.filter((name) =>
    writable.some((root) => isEmptyFolder(`${root}/${name}`))
  );
  const { config, ignore } = userSettings(userHome);
  return [
    replacing(GIT_CONFIG, `${config}${policy.git.settings}[core]\nexcludesFile = ${GIT_IGNORE}\n`),
    replacing(GIT_IGNORE, [ignore, ...placeholders.map((name) => `/${name}/`), ""].join("\n")),
  ];
}

function rootMounts(permit: Permit, roots: string[], found: Survey): Mount[] {
  const isWritable = !permit.rule;
  const mayWriteGit = isWritable && permit.needsConfirmation && nameOf(permit.argv[0]!) === "git" &&
    !roots.some((root) => isWithin(permit.program!, root));
  const opened = mayWriteGit ? found.gitFolders.filter((folder) => !usesFilters(folder)) : [];
  // A mount needs something to cover.
  for (const folder of opened) {
    for (const name of ["hooks", "info"]) Deno.mkdirSync(`${folder}/${name}`, { recursive: true });
  }
  // A placeholder has nothing to hide, and git would complain of each that it cannot open.
  const empty = found.hidden.filter(({ path }) => isEmptyFolder(path)).map(({ path }) => path);
  const readOnly = [
    ...[...empty, ...found.readOnly, ...found.gitFolders].filter((path) => !opened.includes(path)),
    ...opened.flatMap((folder) => [`${folder}/hooks`, `${folder}/config`].filter(kindOf)),
  ];
  const hidden = [
    ...found.hidden,
    ...permit.sees === "history"
      ? []
      : found.gitFolders.map((folder) => ({ path: `${folder}/objects`, isFolder: true })),
  ].filter(({ path }) => kindOf(path)?.isSymlink === false && !empty.includes(path));
  const shares = { roots: isWritable ? roots : [], reads: isWritable ? [] : roots, program: ownFiles() };
  const mounts = shareMounts(shares, { ...found, hidden, readOnly }).map(([path, access]): Mount => ({ path, access }));
  const shown = found.gitFolders.filter((folder) => !hidden.some(({ path }) => isWithin(folder, path)));
  return [
    ...mounts,
    ...shown.sort().flatMap((folder) => gitMounts(folder, permit.sees === "history", hidden.map(({ path }) => path))),
  ];
}

export function isEmptyFolder(path: string): boolean {
  try {
    return kindOf(path)!.isDirectory && [...Deno.readDirSync(path)].length === 0;
  } catch {
    return false;
  }
}

export function gitMounts(folder: string, showsHistory: boolean, hidden: string[]): Mount[] {
  const [config, info] = [`${folder}/config`, `${folder}/info`];
  if (kindOf(config)?.isFile === false || kindOf(info)?.isDirectory === false) {
    return [{ path: folder, access: "hideFolder" }];
  }
  const mounts = kindOf(config) ? [replacing(config, harmlessConfig(settingsText(config)))] : [];
  if (!showsHistory) return mounts;
  const top = parentOf(folder);
  const inWorkingTree = hidden.filter((path) => isWithin(path, top)).map((path) => path.slice(top.length));
  // Nothing can be added to a read-only folder, so it is put together again in a scratch one.
  const rebuilt = kindOf(info) ? info : folder;
  const kept = allNamesIn(rebuilt).map((name) => `${rebuilt}/${name}`)
    .filter((path) =>
      !kindOf(path)?.isSymlink &&
      /\/(exclude|sparse-checkout|HEAD|index|packed-refs|shallow|objects|refs|reftable|logs)$/.test(path)
    );
  return [
    { path: rebuilt, access: "scratch" },
    ...kept.map(reading),
    replacing(`${info}/attributes`, attributesOver(settingsText(`${info}/attributes`), inWorkingTree)),
    ...mounts,
  ];
}

/** Leaves the hidden files of the repository out of a git command. */
function withoutHidden({ argv, cwd }: Permit, { hidden }: Survey): string[] {
  let top = cwd;
  while (top !== "/" && !kindOf(`${top}/.git`)) top = parentOf(top);
  const excluded = hidden.filter(({ path }) => isWithin(path, top) && top !== "/")
    .map(({ path }) => `:(top,exclude,literal)${path.slice(top.length + 1)}`);
  return [...argv, ...excluded];
}
