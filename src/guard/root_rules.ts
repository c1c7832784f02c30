import credentials from "../../policy/credentials.json" with { type: "json" };
import sandbox from "../../policy/sandbox.json" with { type: "json" };
import { failure } from "../base/failure.ts";
import { anyOfNames } from "../base/glob.ts";
import { absolute, variable } from "../base/home.ts";
import { approveRoot, kindOf, RootRefused, type RootRules } from "./roots.ts";

/** The rules in policy/, for this user. */
export function rootRules(warrantHome: string): RootRules {
  const folder = (name: string): string | undefined => variable(name) && absolute(variable(name)!);
  const [credential, exception] = [anyOfNames(credentials.names), anyOfNames(credentials.except)];
  return {
    userHome: folder("HOME"),
    warrantHome,
    runtimeFolder: folder("XDG_RUNTIME_DIR"),
    reserved: sandbox.reserved.paths,
    readOnlyNames: sandbox.readOnlyNames.names,
    maxEntries: sandbox.limits.entries,
    isCredential: (name, path) =>
      credential.test(name) && !exception.test(name) && !(path && isPythonEnvironment(path)),
  };
}

/** Those are often called `.env`. */
function isPythonEnvironment(path: string): boolean {
  return path.endsWith(".env") && kindOf(`${path}/pyvenv.cfg`) !== undefined;
}

/** The real paths of folders that may be shared, each once, sorted. */
export function approvedRoots(paths: string[], isWritable: boolean, warrantHome: string): string[] {
  const rules = rootRules(warrantHome);
  return explainingRefusal(() => [...new Set(paths.map((path) => approveRoot(path, isWritable, rules)))].sort());
}

/** Runs a check of roots, and puts a refusal into the user's words. */
export function explainingRefusal<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof RootRefused)) throw error;
    throw failure(`root.${error.problem}`, { path: error.path, other: error.other });
  }
}
