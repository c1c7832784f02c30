// `deno task test:peers`: tests against large outside programs, which are installed into the cache on first use.
import { installPeer } from "../bench/peers/contenders.ts";
import lockfile from "../src/controller/delegation/claude_lock.json" with { type: "json" };
import { hasPinned, installPinned, pinnedFolder } from "../src/controller/delegation/pinned.ts";
import { CACHE, exists, findProgram, mustRun } from "./project.ts";
import { prepareSuite, runTests } from "./suite.ts";

const OLLAMA_VERSION = "0.24.0";

async function installOllama(): Promise<string> {
  const prefix = `${CACHE}/ollama-${OLLAMA_VERSION}`;
  const program = Deno.env.get("OLLAMA_BIN") ?? `${prefix}/bin/ollama`;
  if (exists(program)) return program;
  const micromamba = findProgram("micromamba");
  if (!micromamba) {
    console.error("These tests need Ollama. Install micromamba, which fetches it, or set OLLAMA_BIN to its program.");
    Deno.exit(1);
  }
  await mustRun([micromamba, "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `ollama=${OLLAMA_VERSION}=cpu*`]);
  return program;
}

/** Fetched as `pair` fetches it. */
async function installAdapter(): Promise<string> {
  const npm = { argv: ["npm"], env: Deno.env.toObject() };
  if (!hasPinned(CACHE)) await installPinned(CACHE, npm, JSON.stringify(lockfile));
  return pinnedFolder(CACHE);
}

await prepareSuite();
await runTests(Deno.args.length > 0 ? Deno.args : ["test/peers"], {
  OLLAMA_BIN: await installOllama(),
  CLAUDE_BIN: await installPeer("claude"),
  CODEX_BIN: await installPeer("codex"),
  CLAUDE_ADAPTER: await installAdapter(),
});
