import type { Compartment } from "../base/compartment.ts";
import type { CommandName } from "../base/grants.ts";
import { type CommandLine, type FlagName, usageError } from "./flags.ts";

/** Gives the exit code, or nothing for success. `line.words` no longer holds the command's name. */
export type CommandMain = (line: CommandLine, compartment: Compartment) => Promise<number | void> | void;

interface Command {
  flags: FlagName[];
  load(): Promise<{ main: CommandMain }>;
}

export const COMMANDS: Record<CommandName, Command> = {
  run: {
    flags: [
      ...["provider", "model", "resume", "json", "max-turns", "max-cost", "max-time"] as const,
      ...["role", "policy", "deny", "mode", "root", "read", "offline", "no-desktop", "allow"] as const,
      ...["tools", "sock", "container", "room-wait", "idle-timeout"] as const,
    ],
    load: () => import("./run.ts"),
  },
  history: { flags: ["limit", "request", "json"], load: () => import("./history.ts") },
  export: { flags: ["format", "limit", "json"], load: () => import("./export.ts") },
  costs: { flags: ["json"], load: () => import("./costs.ts") },
  audit: { flags: ["json"], load: () => import("./audit.ts") },
  desktop: { flags: ["root", "read", "offline", "idle", "take", "json"], load: () => import("./desktop.ts") },
  doctor: { flags: ["sock", "container", "offline", "json"], load: () => import("./doctor.ts") },
  providers: { flags: ["offline", "json"], load: () => import("./providers.ts") },
  tools: { flags: ["tools", "sock", "container", "no-desktop", "json"], load: () => import("./tools.ts") },
  roles: { flags: ["json"], load: () => import("./roles.ts") },
  skills: { flags: ["json"], load: () => import("./skills.ts") },
  "skills-dump": { flags: ["json"], load: () => import("./skills_dump.ts") },
  memory: { flags: ["json"], load: () => import("./memory.ts") },
  import: { flags: ["json"], load: () => import("./import.ts") },
  exec: { flags: ["allow", "root", "cwd", "max-time", "yes", "json"], load: () => import("./exec.ts") },
  probe: { flags: ["root", "json"], load: () => import("./probe.ts") },
  pair: { flags: ["endpoint", "pin", "allow", "root", "yes"], load: () => import("./pair.ts") },
  up: { flags: ["endpoint", "root", "service"], load: () => import("./up.ts") },
  status: { flags: ["json"], load: () => import("./status.ts") },
  journal: { flags: ["limit", "json"], load: () => import("./journal.ts") },
  logout: { flags: [], load: () => import("./logout.ts") },
  hub: { flags: ["listen", "cert", "key", "json"], load: () => import("./hub.ts") },
  mcp: { flags: ["allow", "root"], load: () => import("./mcp.ts") },
  policy: { flags: ["allow", "root", "cwd", "json"], load: () => import("./policy.ts") },
  help: { flags: [], load: () => import("./help.ts") },
  version: { flags: [], load: () => import("./version.ts") },
  steward: { flags: [], load: () => import("./steward.ts") },
};

export function commandNamed(word: string): CommandName {
  if (!Object.hasOwn(COMMANDS, word)) throw usageError("usage.unknownCommand", { word });
  return word as CommandName;
}

/** Takes the command's name off the line, and checks the flags against it. */
export function pickCommand(line: CommandLine): CommandName {
  if (line.has("help")) return "help";
  if (line.has("version")) return "version";
  const name = commandNamed(line.words.shift() ?? "help");
  line.allow(name, COMMANDS[name].flags);
  return name;
}
