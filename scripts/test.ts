// `deno task test`: format, lint, types and every test. With arguments, only `deno test` with those.
import { mustRun } from "./project.ts";
import { prepareSuite, runTests } from "./suite.ts";

const SOURCE = ["main.ts", "src", "scripts", "bench"];
const TYPED_RULES = "--rules-include=explicit-function-return-type,explicit-module-boundary-types";

await prepareSuite();
if (Deno.args.length === 0) {
  for (
    const args of [["fmt", "--check"], ["lint"], ["lint", TYPED_RULES, ...SOURCE], ["check", "--quiet", ...SOURCE]]
  ) {
    await mustRun([Deno.execPath(), ...args]);
  }
}
await runTests(Deno.args.length > 0 ? Deno.args : ["--ignore=test/peers", "test"]);
