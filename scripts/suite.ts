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

/** Runs Deno in the isolation that tests and benchmarks need. */
export async function runIsolated(denoArgs: string[], env: Record<string, string> = {}): Promise<void> {
  const colour: Record<string, string> = Deno.stderr.isTerminal() ? {} : { NO_COLOR: "1" };
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  const { denoDir } = JSON.parse(new TextDecoder().decode(stdout));
  const WARRANT_BIN = resolve(Deno.env.get("WARRANT_BIN") ?? `${DIST}/warrant`);
  await mustRun(
    isolated([Deno.execPath(), ...denoArgs], { WARRANT_BIN, DENO_DIR: denoDir, ...colour, ...env }),
    "stdout",
  );
}

export function runTests(args: string[], env?: Record<string, string>): Promise<void> {
  return runIsolated(["test", "-A", "--no-check", "--parallel", "--cached-only", ...args], env);
}
