import { resolve } from "node:path";
import { isolated } from "./isolate.ts";
import { DESKTOP_PACKAGES, installPackages, TEST_PACKAGES } from "./packages.ts";
import { DIST, mustRun } from "./project.ts";

/** Installs what tests and benchmarks need, and builds dist/warrant. */
export async function prepareSuite(): Promise<void> {
  if (!await installPackages({ ...DESKTOP_PACKAGES, ...TEST_PACKAGES })) Deno.exit(1);
  await mustRun([Deno.execPath(), "install", "--quiet", "--frozen"]);
  await mustRun([Deno.execPath(), "task", "--quiet", "build"]);
}

/** The variables that tests and benchmarks go by. */
export async function suiteEnvironment(): Promise<Record<string, string>> {
  const colour: Record<string, string> = Deno.stderr.isTerminal() ? {} : { NO_COLOR: "1" };
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const { denoDir } = JSON.parse(new TextDecoder().decode(stdout));
  return { WARRANT_BIN: resolve(Deno.env.get("WARRANT_BIN") ?? `${DIST}/warrant`), DENO_DIR: denoDir, ...colour };
}

/** Runs Deno in the isolation that tests and benchmarks need. */
export async function runIsolated(denoArgs: string[], env: Record<string, string> = {}): Promise<void> {
  await mustRun(isolated([Deno.execPath(), ...denoArgs], { ...await suiteEnvironment(), ...env }), "stdout");
}

export function runTests(args: string[], env?: Record<string, string>): Promise<void> {
  // Much of a test's time goes on waiting for other programs.
  const jobs = { DENO_JOBS: String(2 * navigator.hardwareConcurrency) };
  return runIsolated(["test", "-A", "--no-check", "--parallel", "--cached-only", ...args], { ...jobs, ...env });
}
