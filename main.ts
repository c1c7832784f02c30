// Loads only the bundle that holds the command: all that is loaded costs time and memory.
import type { CommandName } from "./src/base/grants.ts";
import { partUrl } from "./src/base/self.ts";
import { COMMANDS } from "./src/cli/commands.ts";

const first = Deno.args[0]?.replace(/^--?(?=(version|help)$)/, "") ?? "session";
await import(partUrl(COMMANDS[first as CommandName]?.front ?? "acting").href);
