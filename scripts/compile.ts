// `deno task compile [TARGET]…`: one file for each platform, from the same bundle and flags as dist/warrant.
import { createHash } from "node:crypto";
import { unlessMissing } from "../src/base/failure.ts";
import { denoFlags } from "../src/base/grants.ts";
import { RUNTIME_FLAGS } from "../src/base/self.ts";
import { build, PARTS } from "./build.ts";
import { NOTICES } from "./notices.ts";
import { DIST } from "./project.ts";

export const TARGETS: Record<string, string> = {
  "linux-x64": "x86_64-unknown-linux-gnu",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "darwin-x64": "x86_64-apple-darwin",
  "darwin-arm64": "aarch64-apple-darwin",
};

/**
 * A binary would keep compiled code under a known name in the shared temporary folder, where another user could put
 * their own. With no such cache, compiling every function at the start only costs time.
 */
const UNCACHED_FLAGS = ["--no-code-cache", ...RUNTIME_FLAGS.map((flag) => flag.replace(/,[\w-]*lazy[\w-]*/g, ""))];

const FAILED_DOWNLOAD = /denort-\S+\.zip|Download could not be found/;

/** Writes `warrant-NAME` and its checksum in `folder`, from the build in dist/. Gives what went wrong, if anything. */
export async function compile(name: string, folder: string, env?: Record<string, string>): Promise<string | undefined> {
  const path = `${folder}/warrant-${name}`;
  for (const stale of [path, `${path}.sha256`]) unlessMissing(() => Deno.removeSync(stale));
  const args = [
    ...["compile", "--no-check", ...UNCACHED_FLAGS, ...denoFlags()],
    // Deno cannot see these, since their addresses are computed.
    ...[...Object.keys(PARTS).map((part) => `lib/${part}.js`), NOTICES].map((file) => `--include=${file}`),
    ...[`--target=${TARGETS[name]}`, `--output=${path}`, "lib/main.js"],
  ];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, env, cwd: DIST }).output();
  if (!success) {
    const said = new TextDecoder().decode(stderr).trim();
    return FAILED_DOWNLOAD.test(said) ? `Deno's runtime (denort) for ${name} could not be downloaded.` : said;
  }
  const digest = createHash("sha256").update(Deno.readFileSync(path)).digest("hex");
  Deno.writeTextFileSync(`${path}.sha256`, `${digest}  warrant-${name}\n`);
}

async function main(names: string[]): Promise<number> {
  if (!names.every((name) => Object.hasOwn(TARGETS, name))) {
    console.error(`The targets are: ${Object.keys(TARGETS).join(", ")}`);
    return 2;
  }
  if (Deno.env.has("DENORT_BIN") && names.length > 1) {
    console.error("DENORT_BIN is the runtime of one platform. Name that target, as in: deno task compile linux-x64");
    return 2;
  }
  await build();
  let code = 0;
  for (const name of names) {
    const problem = await compile(name, DIST);
    if (problem === undefined) console.log(`dist/warrant-${name}`);
    else {
      console.error(problem);
      code = 1;
    }
  }
  return code;
}

if (import.meta.main) Deno.exit(await main(Deno.args.length > 0 ? Deno.args : Object.keys(TARGETS)));
