import { type Outcome, textOf } from "./outcome.ts";

/** What the model is told about each kind of failure. */
const ADVICE = new Map(Object.entries({
  policy: "Refused by policy, and not run. This is final: do not retry it or look for a way round.",
  room: "Not run: a person has the controls, and kept them while Warrant waited. It may work later.",
  approval: "Not run: no person approved this call. Do not repeat it unprompted; ask, or do other work.",
  emergency: "Not run: a person stopped the agent. Do not look for another route.",
  unknown_tool: "There is no such tool. Look for the real name.",
  bad_arguments: "Not run. Correct the arguments and call again.",
  unavailable: "Not run: what it needs is not there now.",
  skipped: "Not run.",
  cancelled: "Cancelled. It may have partly run: look before doing it again.",
  timeout: "No answer in time. It may have partly run: look before doing it again.",
  disconnected: "The connection was lost. It may have partly run: look before doing it again.",
  unanswered: "Warrant stopped before this call had a result. It may have partly run: look before doing it again.",
  unproven: "Not finished. Mend the work or the check, and call finish again.",
  tool_error: "The tool reported a failure.",
}));

export function adviceFor(denial: string): string {
  return `[${denial}] ${ADVICE.get(denial) ?? "The call failed, and will not be retried for you."}`;
}

/** One denial kind covers three situations, and only its text tells them apart. */
export function emergencyOf(outcome: Outcome): "abort" | "pause" | "halt" | undefined {
  if (outcome.denial !== "emergency") return undefined;
  const text = textOf(outcome.content);
  return text.startsWith("INTERRUPTED.") ? "abort" : text.startsWith("PAUSED by ") ? "pause" : "halt";
}
