import { EXIT, failure, reasonOf } from "./failure.ts";

/** An environment variable. Empty counts as unset. */
export function variable(name: string): string | undefined {
  return Deno.env.get(name) || undefined;
}

/** Those of the named variables that are set, as a child's whole environment. */
export function variables(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => variable(name) ? [[name, variable(name)!]] : []));
}

// Loading node:path costs 6 ms and 4 MB, and this is all that start-up needs of it.
export function absolute(path: string): string {
  return path.startsWith("/") ? path : `${Deno.cwd()}/${path}`;
}

/** Where Warrant keeps its files. */
export function homePath(): string {
  const named = variable("WARRANT_HOME");
  if (named) return absolute(named).replace(/(?<=.)\/+$/, "");
  const userHome = variable("HOME");
  if (!userHome) throw failure("home.unknown", {}, EXIT.usage);
  return `${absolute(userHome)}/.warrant`;
}

/** For a folder in Warrant's home, which is what its failure gives advice on. */
export function makePrivateFolder(path: string): void {
  try {
    Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw failure("home.cannotCreate", { path, reason: reasonOf(error) });
  }
}

export function builtInSocket(home: string): string {
  return `${home}/run/mcp.sock`;
}
