import * as z from "zod/mini";
import { failure, unlessMissing } from "../../../base/failure.ts";
import { readUserFile } from "../../../base/user_file.ts";
import { HOOKS } from "../rules.ts";

export interface SettingsFile {
  path: string;
  /** Empty when there is no such file. */
  text: string;
}

export const Server = z.looseObject({ command: z.optional(z.string()), args: z.optional(z.array(z.string())) });
export type Server = z.infer<typeof Server>;

export function readSettings(path: string): SettingsFile {
  const exists = unlessMissing(() => Deno.lstatSync(path));
  return { path, text: exists ? readUserFile(path, HOOKS.limits.settingsBytes) : "" };
}

/** Another server that has our name is neither replaced nor removed. */
export function ownServer({ path }: SettingsFile, entry: Server | undefined, program?: string): Server | undefined {
  if (!entry || entry.args?.[0] === "mcp") return entry;
  if (program) throw failure("hook.nameTaken", { path });
}
