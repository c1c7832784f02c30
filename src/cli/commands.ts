import type { CommandName } from "../base/grants.ts";
import type { Front } from "../base/self.ts";
import type { FlagName } from "./flags.ts";

interface Command {
  flags: FlagName[];
  /** The bundle that holds its code. */
  front: Front;
}

const RUN_FLAGS: FlagName[] = [
  ...["provider", "model", "max-turns", "max-cost", "max-time"] as const,
  ...["role", "policy", "deny", "root", "read", "offline", "no-desktop", "allow"] as const,
  ...["tools", "sock", "container", "room-wait", "idle-timeout"] as const,
];

export const COMMANDS: Record<CommandName, Command> = {
  session: { flags: [...RUN_FLAGS, "resume", "mode"], front: "talking" },
  run: { flags: [...RUN_FLAGS, "resume", "mode", "check", "json"], front: "acting" },
  serve: { flags: [...RUN_FLAGS, "mode", "chat-sock"], front: "talking" },
  history: { flags: ["limit", "request", "json"], front: "reading" },
  export: { flags: ["format", "conversation", "limit", "json"], front: "reading" },
  costs: { flags: ["json"], front: "reading" },
  audit: { flags: ["json"], front: "reading" },
  init: { flags: ["yes", "json"], front: "proving" },
  assess: { flags: ["operator", "json"], front: "proving" },
  checkpoint: { flags: ["operator", "json"], front: "proving" },
  verify: { flags: ["gate", "receipt", "key", "operator", "json"], front: "proving" },
  close: { flags: ["operator", "json"], front: "proving" },
  ledger: { flags: ["limit", "json"], front: "proving" },
  docs: { flags: ["root", "json"], front: "proving" },
  receipt: { flags: ["json"], front: "proving" },
  hook: { flags: ["scope", "json"], front: "hooking" },
  desktop: { flags: ["root", "read", "offline", "idle", "take", "limit", "json"], front: "managing" },
  doctor: { flags: ["sock", "container", "offline", "json"], front: "examining" },
  providers: { flags: ["offline", "json"], front: "examining" },
  tools: { flags: ["tools", "sock", "container", "no-desktop", "json"], front: "examining" },
  roles: { flags: ["json"], front: "managing" },
  skills: { flags: ["json"], front: "examining" },
  "skills-dump": { flags: ["json"], front: "managing" },
  memory: { flags: ["json"], front: "managing" },
  import: { flags: ["json"], front: "managing" },
  exec: { flags: ["allow", "root", "cwd", "max-time", "yes", "json"], front: "guarding" },
  probe: { flags: ["root", "json"], front: "managing" },
  pair: { flags: ["endpoint", "pin", "allow", "root", "yes"], front: "managing" },
  up: { flags: ["endpoint", "root", "service"], front: "managing" },
  status: { flags: ["json"], front: "managing" },
  journal: { flags: ["limit", "json"], front: "reading" },
  logout: { flags: [], front: "managing" },
  hub: { flags: ["listen", "cert", "key", "json"], front: "managing" },
  mcp: { flags: ["allow", "root"], front: "serving" },
  policy: { flags: ["allow", "root", "cwd", "json"], front: "guarding" },
  completions: { flags: [], front: "explaining" },
  help: { flags: [], front: "explaining" },
  version: { flags: [], front: "explaining" },
  steward: { flags: [], front: "managing" },
};
