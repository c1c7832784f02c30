// Turns an enclosure into the command that has the operating system hold it.
import policy from "../../policy/sandbox.json" with { type: "json" };
import { failure } from "../base/failure.ts";
import type { Enclosure, Mount } from "./enclosure.ts";
import type { Launch } from "./executor.ts";
import { isInSystem } from "./programs.ts";
import { kindOf, type RootRules } from "./roots.ts";
import { CONFINEMENT, privateFoldersInSystem, systemMount } from "./sandbox.ts";
import { fileHolding, folderHolding } from "./stand_ins.ts";

/** Not the user's PATH, which may hold a folder that a sandbox has written to. */
export const TRUSTED_PATH = "/usr/local/bin:/usr/bin:/bin";

/** A whole /dev costs a millisecond more. */
const FEW_DEVICES = ["/dev/null", "/dev/urandom"].flatMap((path) => ["--dev-bind", path, path]);

/**
 * Bubblewrap ties the sandbox's first process to its own life only once all is set up, and `--new-session` takes that
 * process out of the group before then, where nothing would end it. So only the command gets a session of its own.
 */
const IN_OUR_GROUP = CONFINEMENT.filter((flag) => flag !== "--new-session");

/** Where /bin/sh is bash, it adds these on the way. */
const SHELL_VARIABLES = ["SHLVL", "_", "OLDPWD"].flatMap((name) => ["--unsetenv", name]);

export interface Bubblewrap {
  program: string;
  setsid: string;
  rules: RootRules;
  /** The folders in which one overlay can hide any number of names. Elsewhere each name takes a mount. */
  overlaid: string[];
}

export async function withBubblewrap(enclosure: Enclosure, bubblewrap: Bubblewrap): Promise<Launch> {
  const { program, setsid, rules } = bubblewrap;
  const { argv, cwd, env, mounts, network, isWritable, hostname, hidesAsEmpty = !isWritable } = enclosure;
  const veiled = [...policy.commands.veiled.filter(kindOf), ...privateFoldersInSystem(rules).filter(isInSystem)];
  // A search passes an empty file by. A program that writes must not take what is hidden for empty, or git would
  // commit the loss, so for that one it cannot be opened.
  const needsEmptyFile = hidesAsEmpty && mounts.some(({ access }) => access === "hideFile");
  const cover = needsEmptyFile ? fileHolding("", rules.warrantHome) : "/dev/null";
  const mounted = await Promise.all(mounts.map((mount) => bubblewrapMount(mount, cover, hidesAsEmpty, bubblewrap)));
  return {
    env: { ...env, PATH: TRUSTED_PATH },
    setsid,
    argv: [
      ...[program, ...IN_OUR_GROUP, ...SHELL_VARIABLES, ...network ? [] : ["--unshare-net"]],
      ...hostname ? ["--unshare-uts", "--hostname", hostname] : [],
      ...policy.commands.system.flatMap(systemMount),
      ...[
        "--proc",
        "/proc",
        ...isWritable ? ["--dev", "/dev"] : FEW_DEVICES,
        "--tmpfs",
        "/tmp",
        ...veiled.flatMap((path) => ["--tmpfs", path]),
      ],
      ...mounted.flat(),
      ...["--remount-ro", "/", "--setenv", "PATH", env.PATH!, "--chdir", cwd, "--"],
      ...enclosure.sendsNoSignals ? argv : [setsid, "--", ...argv],
    ],
  };
}

async function bubblewrapMount(
  mount: Mount,
  cover: string | Promise<string>,
  asEmpty: boolean,
  { rules, overlaid }: Bubblewrap,
): Promise<string[]> {
  const [{ path }, home] = [mount, rules.warrantHome];
  switch (mount.access) {
    case "write":
      return ["--bind", mount.from ?? path, path];
    case "read":
      return ["--ro-bind", mount.from ?? path, path];
    case "overlay":
      return ["--overlay-src", mount.from ?? path, "--tmp-overlay", path];
    case "scratch":
      return path === "/" ? [] : ["--tmpfs", path];
    case "replace":
      return ["--ro-bind", await fileHolding(mount.text, home), path];
    case "hideFile":
      return ["--ro-bind", await cover, path];
    case "hideNames":
      return overlaid.includes(path)
        ? ["--overlay-src", path, "--overlay-src", await folderHolding(mount.names, home), "--ro-overlay", path]
        // A mount on a link would cover its target, which may be many programs in one.
        : mount.names.map((name) => `${path}/${name}`).filter((file) => kindOf(file)?.isFile)
          .flatMap((file) => ["--ro-bind", "/dev/null", file]);
    case "hideFolder":
      return [...asEmpty ? [] : ["--perms", "0000"], "--tmpfs", path, "--remount-ro", path];
  }
}

/** This sandbox can only allow and deny. A file that would be replaced is hidden, and git cannot work without its own. */
export function withSeatbelt({ argv, cwd, env, mounts, network }: Enclosure, program: string): Launch {
  if (argv[0] === "git" && argv[1] !== "--version") throw failure("guard.noGitOnDarwin");
  const at = (path: string): string => `(subpath "${path.replace(/["\\]/g, "\\$&")}")`;
  const rule = (mount: Mount): string => {
    const { path, access } = mount;
    if (access === "write") return `(allow file-read* file-write* ${at(path)})`;
    if (access === "read") {
      return `(allow file-read* ${at(path)}) (deny file-write* ${at(path)})`;
    }
    const hidden = access === "hideNames" ? mount.names.map((name) => `${path}/${name}`) : [path];
    return access === "scratch" ? "" : `(deny file-read-data file-write* ${hidden.map(at).join(" ")})`;
  };
  const profile = [
    "(version 1) (deny default) (allow process-fork process-exec sysctl-read) (allow signal (target same-sandbox))",
    `(allow file-read* (literal "/") (literal "/dev/urandom") (literal "/dev/random"))`,
    `(allow file-read* file-write-data (literal "/dev/null"))`,
    `(allow file-read* ${[...policy.commands.system, ...policy.commands.darwin].map(at).join(" ")})`,
    `(allow file-read-metadata (vnode-type DIRECTORY SYMLINK))`,
    ...network ? [`(allow network-outbound (remote tcp "*:443") (literal "/private/var/run/mDNSResponder"))`] : [],
    ...network ? [`(allow mach-lookup (global-name "com.apple.trustd.agent"))`] : [],
    ...mounts.map(rule),
  ].join("\n");
  return { argv: [program, "-p", profile, "--", ...argv], cwd, env };
}
