// A command that the local user gives to `exec` or `policy check`.
import { absolute } from "../base/home.ts";
import type { RunRequest } from "../base/machine_protocol.ts";
import type { ControllerSettings } from "../controller/settings.ts";
import { isWithin, realPathOf } from "../guard/roots.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { storedSettings, withFlags } from "./machine_settings.ts";

export async function localRequest(
  line: CommandLine,
  home: string,
): Promise<{ settings: ControllerSettings; request: RunRequest }> {
  if (line.words.length === 0) throw usageError("usage.needsCommand");
  const here = realPathOf(Deno.cwd());
  const settings = withFlags(await storedSettings(home), line, home, [here]);
  const named = line.text("cwd");
  const cwd = named ? absolute(named) : settings.roots.some((root) => isWithin(here, root)) ? here : undefined;
  const seconds = line.seconds("max-time");
  return { settings, request: { argv: line.words, cwd, timeout_ms: seconds && seconds * 1000 } };
}
