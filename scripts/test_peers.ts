// `deno task test:peers`: tests against large outside programs, which are installed into the cache on first use.
import { installPeer } from "../bench/peers/contenders.ts";
import lockfile from "../src/controller/delegation/claude_lock.json" with { type: "json" };
import { hasPinned, installPinned, pinnedFolder } from "../src/controller/delegation/pinned.ts";
import { installEveryWay } from "./installs.ts";
import { CACHE, exists, findProgram, mustRun } from "./project.ts";
import { prepareSuite, runTests } from "./suite.ts";

/** A program from conda-forge, unless `variable` names one. */
async function fromCondaForge(variable: string, name: string, version: string, build = "*"): Promise<string> {
  const prefix = `${CACHE}/${name}-${version}`;
  const program = Deno.env.get(variable) ?? `${prefix}/bin/${name}`;
  if (exists(program)) return program;
  const micromamba = findProgram("micromamba");
  if (!micromamba) {
    console.error(`These tests need ${name}. Install micromamba, which fetches it, or set ${variable} to its program.`);
    Deno.exit(1);
  }
  await mustRun([micromamba, "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `${name}=${version}=${build}`]);
  return program;
}

async function installWarrant(): Promise<string> {
  const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "warrant-installs-" }));
  addEventListener("unload", () => Deno.removeSync(folder, { recursive: true }));
  await installEveryWay(folder);
  return folder;
}

/** Fetched as `pair` fetches it. */
async function installAdapter(): Promise<string> {
  const npm = { argv: ["npm"], env: Deno.env.toObject() };
  if (!hasPinned(CACHE)) await installPinned(CACHE, npm, ["/bin/sh"], JSON.stringify(lockfile));
  return pinnedFolder(CACHE);
}

await prepareSuite();
await runTests(Deno.args.length > 0 ? Deno.args : ["test/peers"], {
  OLLAMA_BIN: await fromCondaForge("OLLAMA_BIN", "ollama", "0.24.0", "cpu*"),
  ACTIONLINT_BIN: await fromCondaForge("ACTIONLINT_BIN", "actionlint", "1.7.12"),
  COMPOSE_BIN: await fromCondaForge("COMPOSE_BIN", "docker-compose", "5.5.1"),
  NODE_BIN: findProgram("node")!,
  INSTALLS: await installWarrant(),
  CLAUDE_BIN: await installPeer("claude"),
  CODEX_BIN: await installPeer("codex"),
  CLAUDE_ADAPTER: await installAdapter(),
});
