import { variable } from "../base/home.ts";
import { TRUSTED_PATH } from "./confine.ts";
import type { Facts } from "./path_verdict.ts";
import { findProgram, interpreterOf, searchPath } from "./programs.ts";
import { kindOf, realPathOf, type RootRules } from "./roots.ts";

/** What a verdict is told of this machine, and the folders in which programs are sought. */
export function machineFacts(roots: string[], rules: RootRules): Facts & { folders: string[] } {
  const folders = searchPath(variable("PATH") ?? TRUSTED_PATH, roots);
  return {
    folders,
    realPath: realPathOf,
    kind: (path) => {
      const info = kindOf(path);
      return info && (info.isDirectory ? "folder" : "other");
    },
    findProgram: (word, cwd) => findProgram(word, cwd, folders),
    interpreterOf,
    isCredential: rules.isCredential,
    runsLater: (name) => rules.readOnlyNames.includes(name.toLowerCase()),
  };
}
