// Edits of Codex's config.toml. Only our table's lines are touched, and the result is parsed to show that.
import { parse, stringify, TomlError } from "smol-toml";
import * as z from "zod/mini";
import { failure } from "../../../base/failure.ts";
import { isRecord, parseShape } from "../../../base/shape.ts";
import { HOOKS } from "../rules.ts";
import { ownServer, Server, type SettingsFile } from "./settings_file.ts";

const Config = z.looseObject({ mcp_servers: z.optional(z.looseObject({ warrant: z.optional(Server) })) });

/** Our table or one under it, up to its last setting. Comments after that are the next table's. */
const OUR_TABLES =
  /(?:^\r?\n)?^[ \t]*\[mcp_servers\.["']?warrant["']?[.\]].*(?:\r?\n|$)(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s[#].*(?:\r?\n|$))*/gm;
const COMMAND = /^([ \t]*command[ \t]*=[ \t]*)(?:"(?:[^"\\]|\\.)*"|'[^']*')/m;

/** With no `program`, ours is taken out. What the user added to our table stays. */
export function withTomlServer(file: SettingsFile, program: string | undefined): string {
  const before = parts(file);
  const present = ownServer(file, before.entry, program);
  if (present?.command === program) return file.text;
  const table = stringify({
    mcp_servers: {
      warrant: {
        command: program ?? "",
        args: ["mcp"],
        env_vars: ["WARRANT_HOME"],
        tool_timeout_sec: HOOKS.limits.toolTimeoutSeconds,
      },
    },
  }).trim();
  const moved = (lines: string): string => lines.replace(COMMAND, (_, key) => key + JSON.stringify(program));
  const added = `${file.text && (file.text.endsWith("\n") ? "\n" : "\n\n")}${table}\n`;
  const text = present
    ? file.text.replace(OUR_TABLES, (lines) => program ? moved(lines) : "")
    : file.text + (file.text.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added);
  try {
    const after = parts({ ...file, text });
    if (after.rest === before.rest && after.entry?.command === program) return text;
  } catch {
    // Such as servers in an inline table, which cannot be added to from outside it.
  }
  throw failure(program ? "hook.addByHand" : "hook.removeByHand", { path: file.path, table });
}

export function areHooksOffInToml({ text }: SettingsFile): boolean {
  const { features } = parse(text, { integersAsBigInt: "asNeeded" });
  return isRecord(features) && (features.hooks ?? features.codex_hooks) === false;
}

function parts({ path, text }: SettingsFile): { entry?: Server; rest: string } {
  try {
    const value = parse(text, { integersAsBigInt: "asNeeded" });
    const { mcp_servers: { warrant: entry, ...servers } = {}, ...rest } = parseShape(
      Config,
      value,
      (problem) => failure("file.wrongShape", { path, problem }),
    );
    return { entry, rest: stringify({ servers, rest }) };
  } catch (error) {
    // Its message would quote the file, which may hold a key.
    throw error instanceof TomlError
      ? failure("hook.notToml", { path, line: error.line, column: error.column })
      : error;
  }
}
