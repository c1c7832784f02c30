// All that differs between dist/warrant and a compiled binary: where a Worker's code lives, and how to run again.
import { denoFlags, type WorkerName } from "./grants.ts";

/**
 * Deno must not look around the working directory: a deno.json or package.json there is not ours. A small young
 * generation saves a run 7 MB, and doing without V8's middle compiler 2 MB, and neither costs it time. Compiling eagerly
 * puts every function in Deno's code cache, which saves a run 15 ms for 6 MB. Unless source positions are in that cache,
 * the first error parses the bundle again (7 ms). The top compiler takes 2 MB, so it waits for work that is really long.
 */
export const RUNTIME_FLAGS = [
  "--quiet",
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--v8-flags=--max-semi-space-size=1,--no-maglev,--invocation-count-for-turbofan=15000,--no-lazy,--no-enable-lazy-source-positions",
];

/** A bundle for the main thread, which holds some of the commands. */
export type Front =
  | "acting"
  | "talking"
  | "proving"
  | "hooking"
  | "serving"
  | "reading"
  | "guarding"
  | "explaining"
  | "examining"
  | "managing";

/** Each is a file of its own beside the main one. */
export type Part = Front | WorkerName | "yaml" | "formats" | "certificate" | `language-${string}`;

export function partUrl(name: Part): URL {
  return new URL(`./${name}.js`, import.meta.url);
}

/** The files that make up this program. */
export function programPaths(): string[] {
  return Deno.build.standalone ? [Deno.execPath()] : [Deno.execPath(), import.meta.dirname!];
}

/** What hooks and services name: the launcher's command line stays the same across upgrades, and its flags do not. */
export function ownProgram(): string {
  const [executable, bundle] = programPaths();
  return bundle?.replace(/[^/]+$/, "warrant") ?? executable!;
}

/** What no sandbox may change, even in a folder that it may write. */
export function ownFiles(): string[] {
  return [...programPaths(), ownProgram()];
}

/** The argv that starts Warrant, given where `programPaths()` are to be found. */
export function selfArgv([executable, bundle]: string[] = programPaths()): string[] {
  return bundle ? [executable!, "run", ...RUNTIME_FLAGS, ...denoFlags(), `${bundle}/main.js`] : [executable!];
}
