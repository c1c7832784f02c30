// Under the witnessed role, a hidden command is run in the terminal instead.
import roles from "../../policy/roles.json" with { type: "json" };
import type { JsonObject, Tool } from "../mcp/catalogue.ts";

export const TWIN = roles.twin;

/** On a desktop whose `run_command` is already on screen there is nothing to swap. */
export function hasTwin({ name, visibility = "hidden" }: Tool): boolean {
  return name === TWIN.hidden && visibility === "hidden";
}

/** The twin refuses `as_root`, even when it is false. */
export function twinArguments({ command, timeout_ms, as_root }: JsonObject): JsonObject {
  const quoted = `'${String(command).replaceAll("'", `'\\''`)}'`;
  return { command: as_root ? `sudo -n bash -c ${quoted}` : command, ...timeout_ms !== undefined && { timeout_ms } };
}
