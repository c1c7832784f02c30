// Turns an enclosure into the command that has the operating system hold it.
import policy from "../../policy/sandbox.json" with { type: "json" };
import { replaceFile } from "../base/durable.ts";
import { failure } from "../base/failure.ts";
import { makePrivateFolder } from "../base/home.ts";
import { sha256 } from "../trail/objects.ts";
import type { Enclosure, Mount } from "./enclosure.ts";
import type { Launch } from "./executor.ts";
import { isInSystem } from "./programs.ts";
import { kindOf, type RootRules } from "./roots.ts";
import { CONFINEMENT, privateFoldersInSystem, systemMount } from "./sandbox.ts";

/** Not the user's PATH, which may hold a folder that a sandbox has written to. */
export const TRUSTED_PATH = "/usr/local/bin:/usr/bin:/bin";

/** A whole /dev costs a millisecond more. */
const FEW_DEVICES = ["/dev/null", "/dev/urandom"].flatMap((path) => ["--dev-bind", path, path]);

export async function withBubblewrap(enclosure: Enclosure, program: string, rules: RootRules): Promise<Launch> {
  const { argv, cwd, env, mounts, network, isWritable, hostname, hidesAsEmpty = !isWritable } = enclosure;
  const veiled = [...policy.commands.veiled.filter(kindOf), ...privateFoldersInSystem(rules).filter(isInSystem)];
  // A search passes an empty file by. A program that writes must not take what is hidden for empty, or git would
  // commit the loss, so for that one it cannot be opened.
  const needsEmptyFile = hidesAsEmpty && mounts.some(({ access }) => access === "hideFile");
  const cover = needsEmptyFile ? await fileHolding("", rules.warrantHome) : "/dev/null";
  const mounted: string[] = [];
  for (const mount of mounts) mounted.push(...await bubblewrapMount(mount, cover, hidesAsEmpty, rules.warrantHome));
  return {
    env: { ...env, PATH: TRUSTED_PATH },
    argv: [
      ...[program, ...CONFINEMENT, ...network ? [] : ["--unshare-net"]],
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
      ...mounted,
      ...["--remount-ro", "/", "--setenv", "PATH", env.PATH!, "--chdir", cwd, "--", ...argv],
    ],
  };
}

async function bubblewrapMount(mount: Mount, cover: string, asEmpty: boolean, home: string): Promise<string[]> {
  const { path } = mount;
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
      return ["--ro-bind", cover, path];
    case "hideFolder":
      return [...asEmpty ? [] : ["--perms", "0000"], "--tmpfs", path, "--remount-ro", path];
  }
}

export function guardFolder(home: string): string {
  return `${home}/guard`;
}

/** Named by its content, so it is written once and never changes under a sandbox. */
async function fileHolding(text: string, home: string): Promise<string> {
  const path = `${guardFolder(home)}/${await sha256(new TextEncoder().encode(text))}`;
  if (!kindOf(path)) {
    makePrivateFolder(guardFolder(home));
    replaceFile(path, text);
  }
  return path;
}

/** This sandbox can only allow and deny. A file that would be replaced is hidden, and git cannot work without its own. */
export function withSeatbelt({ argv, cwd, env, mounts, network }: Enclosure, program: string): Launch {
  if (argv[0] === "git" && argv[1] !== "--version") throw failure("guard.noGitOnDarwin");
  const at = (path: string): string => `(subpath "${path.replace(/["\\]/g, "\\$&")}")`;
  const rule = ({ path, access }: Mount): string => {
    if (access === "write") return `(allow file-read* file-write* ${at(path)})`;
    if (access === "read") return `(allow file-read* ${at(path)}) (deny file-write* ${at(path)})`;
    return access === "scratch" ? "" : `(deny file-read-data file-write* ${at(path)})`;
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
