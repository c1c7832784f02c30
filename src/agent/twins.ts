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
  // Such a command would end the terminal's shell, and its exit code with it.
  const endsShell = /(^|[\s;&|({])(exit|exec|set -\w*[eu])\b/.test(String(command));
  return {
    command: as_root ? `sudo -n bash -c ${quoted}` : endsShell ? `bash -c ${quoted}` : command,
    ...timeout_ms !== undefined && { timeout_ms },
  };
}
