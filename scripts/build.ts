// Writes dist/warrant, which runs the bundle in dist/lib under the flags generated from policy/compartments.json.
import * as esbuild from "esbuild";
import { unlessMissing } from "../src/base/failure.ts";
import { denoFlags, type WorkerName } from "../src/base/grants.ts";
import { RUNTIME_FLAGS } from "../src/base/self.ts";
import { DIST, ROOT } from "./project.ts";

export const WORKERS: Record<WorkerName, string> = {
  engine: "src/agent/engine.ts",
  reader: "src/cli/reader.ts",
  "desktop-server": "src/desktop/server.ts",
};

/** The SDK's default validator takes 6 ms to load and generates code, and Warrant validates with the other one. */
const LIGHTER_VALIDATOR: esbuild.Plugin = {
  name: "lighter-validator",
  setup: (build) =>
    build.onLoad({ filter: /validation\/ajv-provider\.js$/ }, () => ({
      contents: `export { CfWorkerJsonSchemaValidator as AjvJsonSchemaValidator } from "./cfworker-provider.js";`,
    })),
};

/** The x11 library asks for Node's own modules with `require`. */
const REQUIRE = `const require = (name) => process.getBuiltinModule(name);`;

async function bundle(name: string, entry: string, outdir: string): Promise<void> {
  await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: { [name]: entry },
    outdir,
    chunkNames: `${name}-[hash]`,
    bundle: true,
    splitting: name === "main",
    minify: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    target: "esnext",
    legalComments: "eof",
    logLevel: "warning",
    banner: name === "desktop-server" ? { js: REQUIRE } : {},
    plugins: [LIGHTER_VALIDATOR],
  });
}

/** A shell script, because only the command line can carry Deno's permissions. */
function launcher(): string {
  return `#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(realpath "$self")
case $self in */*) lib=\${self%/*}/lib ;; *) lib=./lib ;; esac
DENO_NO_UPDATE_CHECK=1 exec "$lib/deno" run ${[...RUNTIME_FLAGS, ...denoFlags()].join(" ")} "$lib/main.js" "$@"
`;
}

export async function build(): Promise<void> {
  Deno.mkdirSync(DIST, { recursive: true });
  const draft = Deno.makeTempDirSync({ dir: DIST });
  await Promise.all(Object.entries({ main: "main.ts", ...WORKERS }).map(([name, entry]) => bundle(name, entry, draft)));
  await esbuild.stop();
  // dist/ carries its own Deno, so that it works wherever it is called from, and after `npx` has tidied its cache.
  await Deno.link(Deno.execPath(), `${draft}/deno`).catch(() => Deno.copyFile(Deno.execPath(), `${draft}/deno`));
  Deno.chmodSync(draft, 0o755);
  unlessMissing(() => Deno.removeSync(`${DIST}/lib`, { recursive: true }));
  Deno.renameSync(draft, `${DIST}/lib`);
  Deno.writeTextFileSync(`${DIST}/warrant`, launcher(), { mode: 0o755 });
}

if (import.meta.main) await build();
