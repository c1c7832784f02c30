// A decision in a host's words. Claude Code and Codex read the same ones.
import { clipMiddle } from "../../base/text.ts";
import type { Decision, EventKind, Host } from "./event.ts";
import { HOOKS } from "./rules.ts";

/** Undefined when nothing is to be printed. A host is never told "allow", which would skip its own permission prompt. */
export function answerOf(host: Host, kind: EventKind, { decision, message, ...rest }: Decision): object | undefined {
  const reason = rest.reason && clipMiddle(rest.reason, HOOKS.limits.reasonCharacters, () => "\n…\n");
  if (host === "generic") return { decision, reason, message };
  if (decision === "continue") {
    const hookEventName = kind === "prompt" ? "UserPromptSubmit" : "SessionStart";
    return { hookSpecificOutput: { hookEventName, additionalContext: reason } };
  }
  if (decision !== "block") return message ? { systemMessage: message } : undefined;
  if (kind === "stop") return { decision, reason };
  const denial = { permissionDecision: "deny", permissionDecisionReason: reason };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", ...denial } };
}
