// Writes dist/warrant, which runs the bundle in dist/lib under the flags generated from policy/compartments.json.
import * as esbuild from "esbuild";
import { unlessMissing } from "../src/base/failure.ts";
import { namesIn } from "../src/base/files.ts";
import type { Part } from "../src/base/self.ts";
import { launcher } from "./launcher.ts";
import { NOTICES, noticesFor } from "./notices.ts";
import { EMBEDDED_PAGE } from "./page.ts";
import { DIST, ROOT } from "./project.ts";
import { PRELUDE, START_UP_PLUGINS } from "./start_up.ts";
import { TERMINAL_LIBRARY } from "./terminal_library.ts";
import { TEXTS_LEFT_OUT, withUsedTexts } from "./used_texts.ts";

export const PARTS: Record<Part, string> = {
  acting: "src/cli/fronts/acting.ts",
  talking: "src/cli/fronts/talking.ts",
  proving: "src/cli/fronts/proving.ts",
  hooking: "src/cli/fronts/hooking.ts",
  serving: "src/cli/fronts/serving.ts",
  reading: "src/cli/fronts/reading.ts",
  guarding: "src/cli/fronts/guarding.ts",
  explaining: "src/cli/fronts/explaining.ts",
  examining: "src/cli/fronts/examining.ts",
  managing: "src/cli/fronts/managing.ts",
  engine: "src/agent/engine.ts",
  reader: "src/cli/reader.ts",
  terminal: "src/faces/terminal/worker.ts",
  inspector: "src/cli/inspector.ts",
  prober: "src/cli/prober.ts",
  "chat-link": "src/faces/chat/link.ts",
  "desktop-server": "src/desktop/server.ts",
  panel: "src/desktop/panel/worker.ts",
  proxy: "src/desktop/network/worker.ts",
  link: "src/controller/link.ts",
  "acp-client": "src/controller/delegation/client.ts",
  fetcher: "src/controller/delegation/fetcher.ts",
  "hub-listener": "src/hub/listener.ts",
  "machine-server": "src/hub/local_server.ts",
  "page-fetcher": "src/ledger/docs/remote/fetcher.ts",
  formats: "src/ledger/docs/formats.ts",
  stamper: "src/ledger/worktree/stamper.ts",
  certificate: "src/hub/certificate.ts",
  yaml: "src/agent/skills/yaml.ts",
  ...Object.fromEntries(
    languages().filter((code) => code !== "en").map((code) => [`language-${code}`, `lang/${code}.json`]),
  ),
};

/** A library's form for Node would load Node's modules and read the environment. Only x11 and ws need that form. */
const FOR_NODE = ["desktop-server", "panel", "link", "hub-listener"];
/** ws would look for optional native helpers, and ask the environment whether to. */
const WITHOUT_NATIVE_HELPERS = { "process.env.WS_NO_BUFFER_UTIL": "true", "process.env.WS_NO_UTF_8_VALIDATE": "true" };
/** They ask for Node's own modules with `require`. */
const REQUIRE = `const require = (name) => process.getBuiltinModule(name);`;

function languages(): string[] {
  return namesIn(`${ROOT}/lang`).filter((name) => name.endsWith(".json")).map((name) => name.replace(".json", ""));
}

/** One file each: Deno reads every chunk of a split bundle before it starts, needed or not. Gives its inputs. */
async function bundle(name: string, entry: string, outdir: string): Promise<string[]> {
  const { outputFiles: [output], metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: { [name]: entry },
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    platform: FOR_NODE.includes(name) ? "node" : "browser",
    external: ["node:*", "bufferutil", "utf-8-validate"],
    mainFields: ["module", "main"],
    target: "esnext",
    legalComments: "eof",
    logLevel: "warning",
    banner: { js: PRELUDE + (FOR_NODE.includes(name) ? REQUIRE : "") },
    define: { LANGUAGES: JSON.stringify(languages()), ...WITHOUT_NATIVE_HELPERS },
    plugins: [...name === "terminal" ? [TERMINAL_LIBRARY] : [], ...START_UP_PLUGINS, TEXTS_LEFT_OUT, EMBEDDED_PAGE],
    metafile: true,
    write: false,
  });
  Deno.writeTextFileSync(output!.path, withUsedTexts(output!.text));
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

export async function build(): Promise<void> {
  Deno.mkdirSync(DIST, { recursive: true });
  const draft = Deno.makeTempDirSync({ dir: DIST });
  const entries = Object.entries({ main: "main.ts", ...PARTS });
  const inputs = await Promise.all(entries.map(([name, entry]) => bundle(name, entry, draft)));
  await esbuild.stop();
  // dist/ carries its own Deno, so that it works wherever it is called from, and after `npx` has tidied its cache.
  await Deno.link(Deno.execPath(), `${draft}/deno`).catch(() => Deno.copyFile(Deno.execPath(), `${draft}/deno`));
  Deno.chmodSync(draft, 0o755);
  unlessMissing(() => Deno.removeSync(`${DIST}/lib`, { recursive: true }));
  Deno.renameSync(draft, `${DIST}/lib`);
  Deno.writeTextFileSync(`${DIST}/${NOTICES}`, noticesFor(inputs.flat()));
  Deno.writeTextFileSync(`${DIST}/warrant`, launcher(), { mode: 0o755 });
}

if (import.meta.main) await build();
