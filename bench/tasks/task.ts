// What a task is, and the words that its reference script is written in.
import { PATIENCE_MS, type Stage } from "./stage.ts";

type Arguments = Record<string, unknown>;

export interface Call {
  name: string;
  arguments: Arguments;
}

export interface Task {
  name: string;
  goal: string;
  setUp(stage: Stage): Promise<unknown>;
  /** Each thing that must hold, and whether it does. It only looks, and what it expects never enters the desktop. */
  check(stage: Stage): Promise<Record<string, boolean>>;
  /** The calls of each turn. */
  script: Call[][];
}

export function call(name: string, args: Arguments = {}): Call {
  return { name, arguments: args };
}

/** Ends a script. The claim is its answer too. */
export function finish(claim: string, { name, arguments: args }: Call, conditions: Record<string, string>): Call {
  return call("finish", { answer: `${claim}.`, checks: [{ claim, tool: name, arguments: args, ...conditions }] });
}

export function batch(...calls: Call[]): Call {
  return call("batch", { actions: calls.map(({ name, arguments: args }) => ({ tool: name, arguments: args })) });
}

export const press = (keys: string): Call => call("key_combo", { keys });
export const type = (text: string): Call => call("type_text", { text });
export const awaitWindow = (match: string): Call => call("wait_for_window", { match, timeout_ms: PATIENCE_MS });
export const awaitNoWindow = (match: string): Call =>
  call("wait_for_window", { match, gone: true, timeout_ms: PATIENCE_MS });
export const awaitWidget = (query: Arguments): Call => call("ui_wait_for", { ...query, timeout_ms: PATIENCE_MS });

/** The ref on the newest line that describes a widget or a page's element so. In a batch's result its quotes are escaped. */
export function refOf(description: string): string {
  return `{{find:(\\w+) ${description.replaceAll('"', '\\\\?"')}}}`;
}

export const click = (description: string): Call => call("ui_click", { ref: refOf(description) });
