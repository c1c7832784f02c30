// Puts Warrant into a host's settings, or takes it out.
import { replaceFile } from "../../../base/durable.ts";
import { failure, reasonOf } from "../../../base/failure.ts";
import { infoOf, parentOf } from "../../../base/files.ts";
import { isWithin, realPathOf } from "../../../guard/roots.ts";
import { areHooksOffInJson, withHooks, withJsonServer } from "./json_settings.ts";
import { placesOf, type Target } from "./places.ts";
import { readSettings } from "./settings_file.ts";
import { areHooksOffInToml, withTomlServer } from "./toml_settings.ts";

/** With no `program`, it uninstalls. Neither file is written unless both can be edited. */
export function setProgram(target: Target, root: string, program?: string): { path: string; changed: boolean }[] {
  const places = placesOf(target, root);
  const [hooks, servers] = [readSettings(places.hooks), readSettings(places.servers)];
  const edits = [
    { ...hooks, wanted: withHooks(hooks, target.host, program) },
    { ...servers, wanted: (target.host === "codex" ? withTomlServer : withJsonServer)(servers, program) },
  ];
  // A repository's own links must not choose which of the user's files is written.
  const stray = target.scope === "project" && edits.find(({ path }) => !isWithin(realPathOf(path), root));
  if (stray) throw failure("hook.leavesProject", { path: stray.path });
  for (const { path, text, wanted } of edits) if (wanted !== text) write(realPathOf(path), wanted);
  return edits.map(({ path, text, wanted }) => ({ path, changed: wanted !== text }));
}

/** The file in which the user has turned all of the host's hooks off, if any. */
export function switchedOffIn(target: Target, root: string): string | undefined {
  const { hooks, servers } = placesOf(target, root);
  const [path, areOff] = target.host === "codex" ? [servers, areHooksOffInToml] : [hooks, areHooksOffInJson];
  return areOff(readSettings(path)) ? path : undefined;
}

function write(path: string, text: string): void {
  Deno.mkdirSync(parentOf(path), { recursive: true, mode: 0o700 });
  try {
    replaceFile(path, text, (infoOf(path)?.mode ?? 0o600) & 0o777);
  } catch (error) {
    throw failure("hook.unwritable", { path, reason: reasonOf(error) });
  }
}
