// Turns a profile into bubblewrap's arguments.
import policy from "../../policy/sandbox.json" with { type: "json" };
import { failure } from "../base/failure.ts";
import { parentOf } from "../base/files.ts";
import { isWithin, kindOf, realPathOf, type RootRules } from "./roots.ts";
import { type Survey, Surveyor } from "./survey.ts";

export const SANDBOX_UID = 1000;

/** No namespace is optional: where the kernel cannot give one, bubblewrap must fail. */
export const CONFINEMENT = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-cgroup-try"],
  ...["--uid", `${SANDBOX_UID}`, "--gid", `${SANDBOX_UID}`, "--cap-drop", "ALL", "--die-with-parent", "--new-session"],
];

export interface Profile {
  /** Approved folders, shared at their own paths. */
  roots: string[];
  reads: string[];
  /** Warrant's own files. They stay read-only when a root holds them. */
  program: string[];
  /** What the sandbox needs of its own, from a path outside to a path inside. */
  supplies: { from: string; to: string; isWritable?: boolean }[];
  /** The file that is shown in place of each hidden one. */
  cover: string;
  cwd: string;
}

export interface Sandbox {
  /** Bubblewrap's, up to the command. */
  arguments: string[];
  /**
   * A mount falls off when its file is replaced from outside, as editors do when they save. Gives such a path, after
   * which the sandbox must not be used.
   */
  findUncovered(): string | undefined;
}

export function planSandbox(profile: Profile, rules: RootRules): Sandbox {
  const surveyor = new Surveyor(rules, false);
  const mounts = shareMounts(profile, surveyor.survey([...profile.roots, ...profile.reads]));
  const covered = mounts.filter(([, access]) => access !== "write").map(([path]) => [path, identityOf(path)] as const);
  return {
    arguments: toArguments(profile, rules, mounts.flatMap(([path, access]) => MOUNTS[access](path, profile.cover))),
    findUncovered: () => covered.find(([path, identity]) => identityOf(path) !== identity)?.[0],
  };
}

function identityOf(path: string): string {
  const info = kindOf(path);
  return `${info?.ino} ${info?.birthtime?.getTime()}`;
}

function toArguments(profile: Profile, rules: RootRules, shared: string[]): string[] {
  return [
    ...CONFINEMENT,
    ...["--unshare-net", "--unshare-uts", "--hostname", "desktop"],
    ...policy.system.paths.flatMap(systemMount),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"],
    ...privateFoldersInSystem(rules).flatMap((path) => ["--tmpfs", path]),
    ...profile.supplies.flatMap(({ from, to, isWritable }) => [isWritable ? "--bind" : "--ro-bind", from, to]),
    ...shared,
    ...["--remount-ro", "/", "--chdir", profile.cwd, "--"],
  ];
}

export function systemMount(path: string): string[] {
  const isTopLevelLink = parentOf(path) === "/" && kindOf(path)?.isSymlink;
  return isTopLevelLink ? ["--symlink", Deno.readLinkSync(path), path] : ["--ro-bind-try", path, path];
}

/** A home under /opt or /usr would otherwise come in with the system's programs. */
export function privateFoldersInSystem({ userHome, warrantHome, runtimeFolder }: RootRules): string[] {
  return [warrantHome, runtimeFolder, userHome].flatMap((path) => path ? [realPathOf(path)] : [])
    .filter((path) => kindOf(path) && policy.system.paths.some((system) => isWithin(path, system)));
}

export type Access = "write" | "read" | "hideFile" | "hideFolder";

/** How each shared folder, and each path that must be covered in one, is mounted. */
export function shareMounts(
  { roots, reads, program }: Pick<Profile, "roots" | "reads" | "program">,
  { hidden, readOnly }: Survey,
): [string, Access][] {
  const shares = [...roots, ...reads];
  const mounts = new Map<string, Access>([
    ...roots.map((path) => [path, "write"] as const),
    ...reads.map((path) => [path, "read"] as const),
  ]);
  const accessAbove = (path: string): Access | undefined =>
    path === "/" ? undefined : mounts.get(parentOf(path)) ?? accessAbove(parentOf(path));

  for (const { path, isFolder } of hidden) {
    if (shares.some((share) => isWithin(path, share))) mounts.set(path, isFolder ? "hideFolder" : "hideFile");
  }
  for (const path of [...readOnly, ...program.map(realPathOf)].sort()) {
    if (!mounts.has(path) && accessAbove(path) === "write") mounts.set(path, "read");
  }
  // A mount point cannot be renamed, so nobody can move a covered path aside and put another in its place.
  for (const path of [...mounts.keys()]) {
    for (
      let parent = parentOf(path);
      !mounts.has(parent) && accessAbove(parent) === "write";
      parent = parentOf(parent)
    ) {
      mounts.set(parent, "write");
    }
  }

  // Sorted, a folder comes before all that is in it.
  const isBuried = (path: string): boolean =>
    path !== "/" && (mounts.get(parentOf(path)) === "hideFolder" || isBuried(parentOf(path)));
  const paths = [...mounts.keys()].filter((path) => !isBuried(path)).sort();
  if (paths.length > policy.limits.mounts) {
    throw failure("root.tooManyCovers", { count: paths.length, limit: policy.limits.mounts });
  }
  return paths.map((path) => [path, mounts.get(path)!]);
}

const MOUNTS: Record<Access, (path: string, cover: string) => string[]> = {
  write: (path) => ["--bind", path, path],
  read: (path) => ["--ro-bind", path, path],
  hideFile: (path, cover) => ["--ro-bind", cover, path],
  hideFolder: (path) => ["--tmpfs", path, "--remount-ro", path],
};
