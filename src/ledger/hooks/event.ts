// What the core hears and answers, whichever the host.
import { sha256 } from "../../trail/objects.ts";

export const HOSTS = ["claude-code", "codex", "generic"] as const;
export type Host = typeof HOSTS[number];

export type EventKind = "session_start" | "prompt" | "before_tool" | "after_tool" | "stop" | "other";

export interface ToolCall {
  id: string;
  /** Only a shell tool has one. */
  command?: string;
  paths: string[];
  isEdit: boolean;
  /** For the `sentinel` tool. */
  ledger?: { operation: unknown; runId: unknown };
}

export interface ToolResult {
  output: string;
  exitCode?: number;
  /** Undefined when the host does not say. */
  hasFailed?: boolean;
  wasInterrupted: boolean;
}

export interface HookEvent {
  host: Host;
  kind: EventKind;
  session: string;
  /** Where the agent is now. */
  cwd: string;
  /** Where the session began, if this event tells. */
  origin?: string;
  tool: ToolCall;
  result: ToolResult;
  /** What the agent said as it stopped. */
  message: string;
  /** It has work in the background, which will wake it. */
  isWaiting: boolean;
  deadlineMs: number;
}

export interface Decision {
  /** `allow` has no objection, and grants nothing. `continue` is the same with something to tell the model. */
  decision: "allow" | "continue" | "block" | "noop";
  /** For the model. */
  reason?: string;
  /** For the user. */
  message?: string;
}

export const ALLOW: Decision = { decision: "allow" };
export const NOOP: Decision = { decision: "noop" };

export function block(reason: string): Decision {
  return { decision: "block", reason };
}

/** A session's file holds these in place of commands, which may contain secrets. */
export async function digestOf(...values: unknown[]): Promise<string> {
  return (await sha256(new TextEncoder().encode(JSON.stringify(values)))).slice(0, 32);
}
