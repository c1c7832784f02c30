// `deno task compile [TARGET]…`: one file for each platform, from the same bundle and flags as dist/warrant.
import { denoFlags } from "../src/base/grants.ts";
import { RUNTIME_FLAGS } from "../src/base/self.ts";
import { build, PARTS } from "./build.ts";
import { DIST, mustRun } from "./project.ts";

const TARGETS: Record<string, string> = {
  "linux-x64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
};

const names = Deno.args.length > 0 ? Deno.args : Object.keys(TARGETS);
if (!names.every((name) => Object.hasOwn(TARGETS, name))) {
  console.error(`The targets are: ${Object.keys(TARGETS).join(", ")}`);
  Deno.exit(2);
}

await build();
for (const name of names) {
  await mustRun([
    ...[Deno.execPath(), "compile", "--no-check", ...RUNTIME_FLAGS, ...denoFlags()],
    ...Object.keys(PARTS).map((part) => `--include=${DIST}/lib/${part}.js`),
    ...[`--target=${TARGETS[name]}`, `--output=${DIST}/warrant-${name}`, `${DIST}/lib/main.js`],
  ]);
}
