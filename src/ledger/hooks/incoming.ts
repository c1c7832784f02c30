// A host's JSON as a neutral event. The hosts share most field names, so one shape reads them all.
import * as z from "zod/mini";
import { absolute, variable } from "../../base/home.ts";
import { isRecord } from "../../base/shape.ts";
import { exitCodeInTranscript } from "./codex_transcript.ts";
import type { EventKind, HookEvent, Host, ToolCall, ToolResult } from "./event.ts";
import { fits, HOOKS } from "./rules.ts";

const text = z.nullish(z.string());
const anything = z.optional(z.unknown());
const Command = z.nullish(z.union([z.string(), z.array(z.string())]));

const Given = z.object({
  hook_event_name: text,
  session_id: z.nullish(z.union([z.string(), z.number()])),
  cwd: text,
  source: anything,
  transcript_path: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: anything,
  tool_response: anything,
  error: anything,
  is_interrupt: anything,
  last_assistant_message: text,
  background_tasks: anything,
  // The generic host's own.
  event: text,
  project_dir: text,
  tool: anything,
  command: Command,
  paths: z.nullish(z.array(z.string())),
  output: anything,
  exit_code: z.nullish(z.number()),
  message: anything,
  waiting: anything,
  deadline_ms: z.nullish(z.number()),
});
type Given = z.infer<typeof Given>;

const KINDS = new Map<string, EventKind>([
  ["sessionstart", "session_start"],
  ["prompt", "prompt"],
  ["userpromptsubmit", "prompt"],
  ["beforetool", "before_tool"],
  ["pretooluse", "before_tool"],
  ["aftertool", "after_tool"],
  ["posttooluse", "after_tool"],
  ["posttoolusefailure", "after_tool"],
  ["stop", "stop"],
]);
const PATCHED_FILE = /^[^\S\n\r\u2028\u2029]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const STATED_CODE = /^Exit code:? (-?\d+)$/m;

/** Throws when `json` is no event. */
export function eventOf(host: Host, json: string): HookEvent {
  const parsed = z.safeParse(Given, JSON.parse(json));
  if (!parsed.success) throw new Error(`${parsed.error.issues[0]!.path.join(".") || "JSON"}: wrong type`);
  const given = parsed.data;
  const name = (given.hook_event_name ?? given.event ?? "").toLowerCase().replace(/[-_]/g, "");
  const kind = KINDS.get(name) ?? "other";
  const cwd = absolute(given.cwd || Deno.cwd());
  const tool = toolOf(given);
  const result = resultOf(given, name === "posttoolusefailure");
  if (kind === "after_tool" && tool.command !== undefined) {
    if (host === "codex") result.exitCode ??= exitCodeInTranscript(given.transcript_path, tool.id);
    if (result.exitCode !== undefined) result.hasFailed = result.exitCode !== 0;
    else if (host !== "codex") result.hasFailed ??= false;
  }
  // By the time it compacts, the agent may have moved.
  const isBeginning = kind === "session_start" && given.source !== "compact";
  const named = host === "claude-code" ? variable("CLAUDE_PROJECT_DIR") : given.project_dir;
  const { deadlineMs } = HOOKS.limits;
  return {
    ...{ host, kind, cwd, tool, result },
    session: String(given.session_id ?? ""),
    origin: named || (isBeginning ? cwd : undefined),
    message: given.last_assistant_message ?? textOf(given.message),
    isWaiting: given.waiting === true || (Array.isArray(given.background_tasks) && given.background_tasks.length > 0),
    deadlineMs: Math.min(given.deadline_ms ?? deadlineMs, deadlineMs),
  };
}

/** For an event that could not be read. */
export function mayBeBeforeTool(json: string): boolean {
  return /"(pre.?tool.?use|before.?tool)"/i.test(json);
}

function toolOf(given: Given): ToolCall {
  const name = (given.tool_name ?? textOf(given.tool)).toLowerCase();
  const input = isRecord(given.tool_input) ? given.tool_input : { command: given.tool_input };
  const isEdit = fits(HOOKS.tools.editing, name);
  const paths = [...given.paths ?? [], ...pathsIn(input)];
  const globs: Record<string, string> = HOOKS.tools.globFields;
  const glob = input[globs[name] ?? ""];
  if (typeof glob === "string") paths.push(/^[/~]/.test(glob) ? glob : `${textOf(input.path) || "."}/${glob}`);
  if (fits(HOOKS.tools.searching, name)) paths.push(`${textOf(input.path) || "."}/**`);
  // Codex also takes a patch from a shell's here-document.
  if (name === "apply_patch" || textOf(input.command).includes("apply_patch")) {
    const patch = [given.command, ...Object.values(input)].flat().map(textOf).join("\n");
    for (const [, path] of patch.matchAll(PATCHED_FILE)) paths.push(path!.trim());
  }
  const isShell = name === "" || fits(HOOKS.tools.shell, name) || (!isEdit && Boolean(given.command));
  const command = isShell ? z.parse(Command, given.command ?? input.command ?? input.cmd) ?? undefined : undefined;
  return {
    ...{ id: given.tool_use_id ?? "", paths, isEdit },
    command: Array.isArray(command) ? command.map(shellWord).join(" ") : command,
    ledger: fits(HOOKS.tools.ledger, name) ? { operation: input.operation, runId: input.run_id } : undefined,
  };
}

function pathsIn(input: Record<string, unknown>): string[] {
  return Object.entries(input).filter(([field]) => fits(HOOKS.tools.pathFields, field)).flatMap(([, value]) => value)
    .filter((value) => typeof value === "string").map((path) => path.replace(/^file:\/\//, ""));
}

function resultOf(given: Given, isFailure: boolean): ToolResult {
  const response = given.tool_response ?? given.output;
  const fields = isRecord(response) ? response : {};
  const error = textOf(given.error);
  const streams = [fields.stdout, fields.stderr, fields.output].map(textOf).filter(Boolean).join("\n");
  const stated = given.exit_code ?? fields.exit_code ?? STATED_CODE.exec(error.slice(0, 40))?.[1];
  return {
    output: [error, streams || textOf(response)].filter(Boolean).join("\n"),
    exitCode: stated === undefined || stated === null ? undefined : Number(stated),
    hasFailed: isFailure || error !== "" || undefined,
    wasInterrupted: given.is_interrupt === true || fields.interrupted === true,
  };
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : value ? JSON.stringify(value) : "";
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
