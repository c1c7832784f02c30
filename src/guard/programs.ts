// Where programs are, and what of the machine they need in a sandbox.
import policy from "../../policy/sandbox.json" with { type: "json" };
import { allNamesIn, infoOf, parentOf } from "../base/files.ts";
import { denialOf, nameOf } from "./denials.ts";
import { fromFolder } from "./path_verdict.ts";
import { isWithin, realPathOf, type RootRules } from "./roots.ts";

/** On a machine without Node, Deno adds this to PATH and poses as `node` there. */
const DENO_AS_NODE = "/node_compat_bin";

/** The folders of a PATH that no command could have written to. */
export function searchPath(path: string, roots: string[]): string[] {
  return [...new Set(path.split(":"))].filter((folder) =>
    folder.startsWith("/") && !folder.endsWith(DENO_AS_NODE) &&
    !roots.some((root) => isWithin(realPathOf(folder), root))
  );
}

export function findProgram(word: string, cwd: string, folders: string[]): string | undefined {
  const places = word.includes("/") ? [fromFolder(cwd, word)] : folders.map((folder) => `${folder}/${word}`);
  return places.find((path) => {
    const info = infoOf(path);
    return info?.isFile && info.mode! & 0o111;
  });
}

/** The system hands a text with no `#!` to sh. */
export function interpreterOf(program: string): string[] {
  using file = Deno.openSync(program);
  const bytes = new Uint8Array(256);
  const start = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  if (start.startsWith("#!")) return start.slice(2).split("\n")[0]!.trim().split(/\s+/);
  return start.includes("\0") ? [] : ["sh"];
}

export function isInSystem(path: string): boolean {
  return policy.commands.system.some((system) => isWithin(path, system));
}

/** The folders on PATH with the libraries beside them, and the places where version managers install. */
export function toolchainPaths(folders: string[], program: string, rules: RootRules): string[] {
  const real = realPathOf(program);
  const bins = [...folders, ...real === program ? [] : [parentOf(real)]];
  const beside = bins.filter((folder) => folder.endsWith("/bin") && !isInSystem(folder))
    .flatMap((bin) => ["lib", "lib64", "libexec", "include", "pkg"].map((name) => `${parentOf(bin)}/${name}`));
  const listed = policy.commands.toolchains.map((path) => fromUserHome(path, rules));
  return [...new Set([...bins, ...beside, ...listed])]
    .filter((path) => !isInSystem(path) && infoOf(path) && !holdsPrivate(realPathOf(path), rules));
}

export function fromUserHome(path: string, { userHome = "/dev/null" }: RootRules): string {
  return path.replace(/^~/, () => userHome);
}

export function holdsPrivate(real: string, { userHome, warrantHome, runtimeFolder }: RootRules): boolean {
  return [userHome, warrantHome, runtimeFolder, "/tmp"].some((path) => path && isWithin(realPathOf(path), real));
}

/** Programs that no other program may start either, and credentials that lie among programs. */
export function coveredAmongPrograms(folder: string, rules: RootRules): string[] {
  return allNamesIn(folder).filter((name) => {
    const denial = denialOf(nameOf(name));
    return (denial ? !denial.neededByPrograms : rules.isCredential(name)) && infoOf(`${folder}/${name}`)?.isFile;
  });
}
