// Who is measured, and how each is started. Peers run as their native binaries, with telemetry and updates off.
import { CACHE, exists, mustRun } from "../../scripts/project.ts";

const MODEL = "claude-sonnet-5";
const KEY = "made-up-key";
const MAX_TURNS = "2000";
const ARCH = Deno.build.arch === "x86_64" ? "x64" : "arm64";

export interface Setting {
  goal: string;
  url: string;
  socket: string;
  /** The argv of the mock desktop on stdio, for peers that cannot dial a socket. */
  stdio: string[];
}

export interface Contender {
  npm?: { name: string; version: string; binary: string };
  /** `files` are written under the scratch home. */
  launch(setting: Setting): { args: string[]; env: Record<string, string>; files?: Record<string, string> };
}

export const CONTENDERS: Record<string, Contender> = {
  warrant: {
    launch: ({ goal, url, socket }) => ({
      args: ["run", goal, "--provider", "anthropic", "--model", MODEL, "--sock", socket, "--max-turns", MAX_TURNS],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
    }),
  },
  // Bare and without its own tools, which is its fastest and smallest form.
  claude: {
    npm: {
      name: "@anthropic-ai/claude-code",
      version: "2.1.358",
      binary: `@anthropic-ai/claude-code-linux-${ARCH}/claude`,
    },
    launch: ({ goal, url, stdio: [command, ...args] }) => ({
      args: [
        ...["-p", goal, "--model", MODEL, "--max-turns", MAX_TURNS, "--allowedTools", "mcp__desktop", "--bare"],
        ...["--strict-mcp-config", "--mcp-config", JSON.stringify({ mcpServers: { desktop: { command, args } } })],
        ...["--tools", ""],
      ],
      env: {
        ...{ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, ENABLE_TOOL_SEARCH: "false", DISABLE_AUTOUPDATER: "1" },
        ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_TELEMETRY: "1", DISABLE_ERROR_REPORTING: "1" },
      },
    }),
  },
  // It defers no tools for a model that it does not know.
  codex: {
    npm: {
      name: "@openai/codex",
      version: "0.177.4",
      binary: `@openai/codex-linux-${ARCH}/vendor/${Deno.build.arch}-unknown-linux-musl/bin/codex`,
    },
    launch: ({ goal, url, stdio: [command, ...args] }) => ({
      args: ["exec", "--skip-git-repo-check", goal],
      env: { MOCK_API_KEY: KEY },
      files: {
        ".codex/config.toml": `
          model = "mock-model"
          model_provider = "mock"
          check_for_update_on_startup = false
          analytics.enabled = false
          feedback.enabled = false
          features = { plugins = false, apps = false }
          model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }
          [mcp_servers.desktop]
          command = ${JSON.stringify(command)}
          args = ${JSON.stringify(args)}
          required = true
          default_tools_approval_mode = "approve"`,
      },
    }),
  },
};

/** Installs a pinned peer on first use, running none of its scripts, and gives its binary. */
export async function installPeer(peer: string): Promise<string> {
  const { name, version, binary } = CONTENDERS[peer]!.npm!;
  const prefix = `${CACHE}/${peer}-${version}`;
  const path = `${prefix}/node_modules/${binary}`;
  if (!exists(path)) {
    await mustRun([
      "npm",
      "install",
      "--prefix",
      prefix,
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      `${name}@${version}`,
    ]);
  }
  return path;
}

export async function installPeers(): Promise<Record<string, string>> {
  return { claude: await installPeer("claude"), codex: await installPeer("codex") };
}
