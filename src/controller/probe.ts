// Fixed discovery: what this machine is, and which well-known programs it has. No server chooses any part of it.
import type { Compartment } from "../base/compartment.ts";
import { variable, variables } from "../base/home.ts";
import type { AcpAgent, FoundProgram, ProbeReport } from "../base/machine_protocol.ts";
import { Turnstile } from "../base/waiting.ts";
import { capture } from "../guard/executor.ts";
import { findProgram, searchPath } from "../guard/programs.ts";
import { isWithin, realPathOf } from "../guard/roots.ts";
import { cut, jsonBytes } from "./payloads.ts";

const CODING_AGENTS = "claude codex devin gemini cursor-agent aider goose opencode amp copilot crush".split(" ");
const TOOLCHAINS = "git gh node npm pnpm bun deno python3 uv cargo go elixir docker tmux".split(" ");
const VERSION_ARGUMENTS: Record<string, string> = { go: "version", tmux: "-V" };
/** Asking for a version must not fetch one. */
const NO_DOWNLOADS = { COREPACK_ENABLE_NETWORK: "0", GOTOOLCHAIN: "local", RUSTUP_AUTO_INSTALL: "0" };
const VERSION_MS = 10_000;
const AT_ONCE = 4;
const MOST_AGENTS = 64;
const MAX_REPORT_BYTES = 32_768;

/** As Node spells it. */
const ARCHITECTURE = Deno.build.arch === "aarch64" ? "arm64" : "x64";
export const PLATFORM: string = `${Deno.build.os}-${ARCHITECTURE}`;

export async function probeMachine(
  roots: string[],
  agents: AcpAgent[],
  compartment: Compartment,
): Promise<ProbeReport> {
  const folders = searchPath(variable("PATH") ?? "", roots);
  const lanes = Array.from({ length: AT_ONCE }, () => new Turnstile());
  const programs = await Promise.all([...CODING_AGENTS, ...TOOLCHAINS].map(async (name, index) => {
    using _turn = await lanes[index % AT_ONCE]!.enter();
    return await describe(name, folders, roots, compartment);
  }));
  return fitted({
    schema: "sarah.computer_probe.v1",
    platform: Deno.build.os,
    release: Deno.osRelease(),
    architecture: ARCHITECTURE,
    hostname: Deno.hostname(),
    shell: cut(variable("SHELL") ?? "", 256),
    cpu_count: navigator.hardwareConcurrency,
    total_memory_bytes: Deno.systemMemoryInfo().total,
    uptime_seconds: Math.round(Deno.osUptime()),
    roots: [...roots],
    coding_agents: programs.slice(0, CODING_AGENTS.length),
    toolchains: programs.slice(CODING_AGENTS.length),
    acp_agents: agents.slice(0, MOST_AGENTS),
  });
}

/** These run outside the sandbox, so neither they nor their interpreters may come from where a server can write. */
async function describe(
  name: string,
  folders: string[],
  roots: string[],
  compartment: Compartment,
): Promise<FoundProgram> {
  const path = findProgram(name, "/", folders);
  const isOwners = path && !roots.some((root) => isWithin(realPathOf(path), root));
  if (!isOwners) return { name, present: false, path: "", version: "" };

  const argv = [...compartment.program("$toolchains", path), VERSION_ARGUMENTS[name] ?? "--version"];
  const env = { ...variables(["HOME", "LANG", "LC_ALL", "TMPDIR", "USER"]), ...NO_DOWNLOADS, PATH: folders.join(":") };
  const said = await capture({ argv, env, cwd: "/" }, VERSION_MS).catch(() => undefined);
  const firstLine = said?.exitCode === 0 ? (said.stdout.trim() || said.stderr.trim()).split("\n", 1)[0]! : "";
  return { name, present: true, path: cut(path, 512), version: cut(firstLine.trim(), 120) };
}

/** A server would drop a larger report whole, so the largest list loses its end. */
function fitted(report: ProbeReport): ProbeReport {
  const lists = [report.roots, report.acp_agents, report.coding_agents, report.toolchains];
  while (jsonBytes(report) > MAX_REPORT_BYTES) lists.sort((a, b) => jsonBytes(b) - jsonBytes(a))[0]!.pop();
  return report;
}
