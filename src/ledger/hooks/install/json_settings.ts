// Edits of a host's JSON files. The text is edited in place, so the rest stays as it was typed.
import { applyEdits, modify } from "jsonc-parser";
import * as z from "zod/mini";
import { failure } from "../../../base/failure.ts";
import { lastNameOf } from "../../../base/files.ts";
import { ownProgram } from "../../../base/self.ts";
import { parseShape } from "../../../base/shape.ts";
import { parseUserJson } from "../../../base/user_json.ts";
import type { Host } from "../event.ts";
import { shellWord } from "../incoming.ts";
import { HOOKS } from "../rules.ts";
import { ownServer, Server, type SettingsFile } from "./settings_file.ts";

const Handler = z.looseObject({ command: z.optional(z.unknown()) });
const Groups = z.array(z.looseObject({ hooks: z.optional(z.array(Handler)) }));
const Hooks = z.object({ hooks: z.optional(z.record(z.string(), z.unknown())) });
const Servers = z.object({ mcpServers: z.optional(z.looseObject({ warrant: z.optional(Server) })) });
type Groups = z.infer<typeof Groups>;

const WATCHED = "^(Bash|PowerShell|mcp__.*__sentinel)$";
/** Each event, with its matcher. */
const EVENTS = { SessionStart: "", UserPromptSubmit: "", PreToolUse: "", PostToolUse: WATCHED, Stop: "" };
const eventsOf = (host: Host): [string, string][] =>
  Object.entries(host === "codex" ? EVENTS : { ...EVENTS, PostToolUseFailure: WATCHED });

/** With no `program`, ours are taken out. */
export function withHooks(file: SettingsFile, host: Host, program: string | undefined): string {
  let { text } = file;
  for (const [event, matcher] of eventsOf(host)) {
    const groups = groupsOf(file, event);
    const isOurs = ({ command }: z.infer<typeof Handler>): boolean => programIn(command, host) !== undefined;
    const wanted = groups.flatMap((group): Groups => {
      if (!group.hooks?.some(isOurs)) return [group];
      return group.hooks.every(isOurs) ? [] : [{ ...group, hooks: group.hooks.filter((hook) => !isOurs(hook)) }];
    });
    if (program) {
      const command = `${shellWord(program)} hook ${host}`;
      const hooks = [{ type: "command", command, timeout: HOOKS.limits.hostTimeoutSeconds }];
      // Codex trusts a hook by its place too, so ours keeps the one that it has.
      const place = groups.findIndex((group) => group.hooks?.some(isOurs));
      wanted.splice(place < 0 ? wanted.length : place, 0, matcher ? { matcher, hooks } : { hooks });
    }
    if (JSON.stringify(wanted) === JSON.stringify(groups)) continue;
    text = edited(text, ["hooks", event], wanted.length > 0 ? wanted : undefined);
  }
  return text === file.text ? text : withoutEmpty({ ...file, text }, "hooks");
}

/** The program that each of the host's events runs as our hook, if any. */
export function hookPrograms(file: SettingsFile, host: Host): (string | undefined)[] {
  return eventsOf(host).map(([event]) =>
    groupsOf(file, event).flatMap(({ hooks = [] }) => hooks).map(({ command }) => programIn(command, host))
      .find(Boolean)
  );
}

/** What the user added to an entry of ours stays. */
export function withJsonServer(file: SettingsFile, program: string | undefined): string {
  const present = ownServer(file, parsed(file, Servers).mcpServers?.warrant, program);
  const place = ["mcpServers", "warrant"];
  if (program && !present) {
    const timeout = HOOKS.limits.toolTimeoutSeconds * 1000;
    return edited(file.text, place, { type: "stdio", command: program, args: ["mcp"], timeout });
  }
  if (!present || present.command === program) return file.text;
  if (program) return edited(file.text, [...place, "command"], program);
  return withoutEmpty({ ...file, text: edited(file.text, place, undefined) }, "mcpServers");
}

export function areHooksOffInJson(file: SettingsFile): boolean {
  return parsed(file, z.record(z.string(), z.unknown())).disableAllHooks === true;
}

/** Other tools have a `hook HOST` command too, so the program's name decides. */
function programIn(command: unknown, host: Host): string | undefined {
  const word = new RegExp(`^((?:'[^']*'|"[^"]*"|\\\\.|[^\\s'"\\\\])+) hook ${host}$`).exec(String(command))?.[1];
  const program = word?.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3");
  return program && (/^warrant\b/.test(lastNameOf(program)) || program === ownProgram()) ? program : undefined;
}

/** Checked, and then given as they were typed, with their keys in order. */
function groupsOf(file: SettingsFile, event: string): Groups {
  const groups = parsed(file, Hooks).hooks?.[event] ?? [];
  const refuse = (problem: string): Error =>
    failure("file.wrongShape", { path: file.path, problem: `hooks.${event}: ${problem}` });
  parseShape(Groups, groups, refuse);
  return groups as Groups;
}

function parsed<Value>({ path, text }: SettingsFile, shape: z.ZodMiniType<Value>): Value {
  const value = parseUserJson(text, path);
  return parseShape(
    shape,
    value === undefined ? {} : value,
    (problem) => failure("file.wrongShape", { path, problem }),
  );
}

function withoutEmpty(file: SettingsFile, key: string): string {
  const value = parsed(file, z.record(z.string(), z.unknown()))[key];
  return JSON.stringify(value) === "{}" ? edited(file.text, [key], undefined) : file.text;
}

function edited(given: string, path: string[], value: unknown): string {
  const text = given.trim() ? given : "{}\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
