// Loads only the bundle that holds the command: all that is loaded costs time and memory.
import type { CommandName } from "./src/base/grants.ts";
import { partUrl } from "./src/base/self.ts";
import { COMMANDS } from "./src/cli/commands.ts";

await import(partUrl(COMMANDS[(Deno.args[0] ?? "session") as CommandName]?.front ?? "acting").href);
