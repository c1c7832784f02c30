// Where each host keeps its hooks and its MCP servers, and which of those places hold ours.
import { failure } from "../../../base/failure.ts";
import { infoOf } from "../../../base/files.ts";
import { absolute, variable } from "../../../base/home.ts";
import { hookPrograms } from "./json_settings.ts";
import { readSettings } from "./settings_file.ts";

export const INSTALLABLE = ["claude-code", "codex"] as const;
export const SCOPES = ["user", "project"] as const;

export interface Target {
  host: typeof INSTALLABLE[number];
  scope: typeof SCOPES[number];
}

export interface Installation extends Target {
  path: string;
  program: string;
  /** False when a hook is missing or its program has gone. Installing again mends both. */
  isSound: boolean;
}

export function placesOf({ host, scope }: Target, root: string): { hooks: string; servers: string } {
  const moved = scope === "user" && variable(host === "codex" ? "CODEX_HOME" : "CLAUDE_CONFIG_DIR");
  const base = moved || (scope === "user" ? variable("HOME") : root);
  if (!base) throw failure("home.unknown");
  const folder = absolute(moved || `${base}/${host === "codex" ? ".codex" : ".claude"}`);
  if (host === "codex") return { hooks: `${folder}/hooks.json`, servers: `${folder}/config.toml` };
  const servers = `${absolute(base)}/${scope === "user" ? ".claude.json" : ".mcp.json"}`;
  return { hooks: `${folder}/settings.json`, servers };
}

/** For the user, and for the project at `root`. It needs the variables of `@hosts`. A broken file holds no hooks. */
export function installedHooks(root: string): Installation[] {
  const found = INSTALLABLE.flatMap((host) => SCOPES.flatMap((scope) => installationAt({ host, scope }, root) ?? []));
  return found.filter(({ path }, index) => found.findIndex((other) => other.path === path) === index);
}

function installationAt(target: Target, root: string): Installation | undefined {
  try {
    const path = placesOf(target, root).hooks;
    const programs = hookPrograms(readSettings(path), target.host);
    const program = programs.find(Boolean);
    const isSound = programs.every((program) => program && (!program.startsWith("/") || infoOf(program)));
    return program ? { ...target, path, program, isSound } : undefined;
  } catch {
    return undefined;
  }
}
