// What a tool call would touch. ACP leaves a call's input to the agent, so this goes by the names that agents use.
import { isRecord } from "../../base/shape.ts";
import type { ToolCall } from "./messages.ts";
import { quoted } from "../../base/shell_text.ts";

const NAMES_A_PATH =
  /(paths?|files?|filenames?|dir|directory|folder|cwd|root)$|^(destination|dest|target|from|to|glob)$/i;
const SHELL = /(^|\/)(ba|z|da)?sh$/;

export function commandOf({ input, title }: ToolCall): string {
  const command = isRecord(input) ? input.command : undefined;
  if (typeof command === "string") return command;
  if (!Array.isArray(command)) return title;
  const argv = command.map(String);
  return argv.length === 3 && SHELL.test(argv[0]!) && /^-l?c$/.test(argv[1]!) ? argv[2]! : quoted(argv);
}

/** Where a command says that it starts. */
export function folderOf({ input }: ToolCall): string | undefined {
  return isRecord(input) ? [input.cwd, input.workdir].find((value) => typeof value === "string") : undefined;
}

export function pathsOf(call: ToolCall): string[] {
  return [...new Set([...call.paths, ...pathsIn(call.input, "")])].filter(Boolean);
}

function pathsIn(value: unknown, name: string): string[] {
  if (typeof value === "string") return NAMES_A_PATH.test(name) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, name));
  if (!isRecord(value)) return [];
  // Codex lists a patch's files as the keys of `changes`.
  const keys = name === "changes" ? Object.keys(value) : [];
  return [...keys, ...Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, key))];
}
