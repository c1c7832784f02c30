// Turns the chat link's messages into things to draw. An entry is replaced when it changes, and never altered.
import type { ChatEnding, StepOutcome } from "../../../base/chat_protocol.ts";
import type { ProvenClaim } from "../../../base/dialogue.ts";
import type { ToPage } from "../messages.ts";

export type Message<T extends ToPage["t"]> = Extract<ToPage, { t: T }>;

export interface Step extends StepOutcome {
  kind: "step";
  tool: string;
  detail?: string;
  /** The runtime's name for it. */
  step?: string;
  /** Present while it is under way. */
  since?: number;
  progress?: string;
  result?: string;
}

export type Ending = ChatEnding & { kind: "ending" };

export type Entry =
  | { kind: "person"; text: string }
  | { kind: "agent"; text: string; isStreaming?: boolean }
  | { kind: "notice"; text: string; isWarning?: boolean }
  | { kind: "proof"; claims: ProvenClaim[] }
  | Step
  | Ending;

/** The protocol has these repeat what other messages say. */
const UNSHOWN_PROGRESS = ["text", "call", "turn", "usage", "done", ""];

const isStreaming = (entry: Entry): boolean => entry.kind === "agent" && entry.isStreaming === true;
const isUnderWay = (entry: Entry): entry is Step => entry.kind === "step" && entry.since !== undefined;

export function entriesOf({ messages }: Message<"transcript">, runningSince?: number): Entry[] {
  return messages.flatMap(({ role, text, steps = [], claims = [], ending }, index): Entry[] => {
    if (ending) return [{ ...ending, kind: "ending" }];
    const since = index === messages.length - 1 && !text ? runningSince : undefined;
    const kind = role === "human" ? "person" : role === "agent" ? "agent" : "notice";
    return [
      ...steps.map((step): Step => ({
        ...step,
        kind: "step",
        since: step.step && step.ms === undefined && step.result === undefined ? since : undefined,
      })),
      ...claims.length > 0 ? [{ kind: "proof" as const, claims }] : [],
      // Such a note only words its claims, for a panel that cannot draw them.
      ...text && !(kind === "notice" && claims.length > 0) ? [{ kind, text } as Entry] : [],
    ];
  });
}

export function withMessage(
  entries: Entry[],
  message: Message<"said" | "stream" | "delta" | "step" | "progress" | "done" | "failed">,
): Entry[] {
  switch (message.t) {
    case "said":
      return [...message.fresh ? [] : entries, { kind: "person", text: message.text }];
    case "stream": {
      if (!message.text) return entries.filter((entry) => !isStreaming(entry));
      const begun = entries.findLast(isStreaming) as { text: string } | undefined;
      return withProse(entries, { kind: "agent", text: (begun?.text ?? "") + message.text, isStreaming: true });
    }
    case "delta":
      return withProse(entries, { kind: "agent", text: message.text });
    case "step": {
      const { tool, detail, step, at } = message;
      if (tool === "interrupted") return [...entries, { kind: "notice", text: detail, isWarning: true }];
      // A runtime that does not name its steps may never say that one is over.
      const before = entries.map((entry) => isUnderWay(entry) && !entry.step ? settled(entry) : entry);
      return [...before, { kind: "step", tool, detail, step, since: at }];
    }
    case "progress":
      return withProgress(entries, message);
    case "done": {
      const { text, turns, calls, in_toks: input, out_toks: output, stopped_by: cause, cost, run } = message;
      const outcome = message.outcome || (cause ? "interrupted" : "finished");
      const reason = cause === outcome || cause === "stopped" ? undefined : cause;
      const counts = { turns, calls, input, output };
      return ended(entries, { kind: "ending", outcome, reason, cost, run, counts }, text);
    }
    case "failed":
      return ended(entries, { kind: "ending", outcome: "failed", reason: message.text, cost: message.cost });
  }
}

function withProse(entries: Entry[], prose: Entry): Entry[] {
  const index = entries.findLastIndex(isStreaming);
  return index < 0 ? [...entries, prose] : entries.with(index, prose);
}

function withProgress(entries: Entry[], message: Message<"progress">): Entry[] {
  const { kind, detail, step: name, claims, denial, ms, images } = message;
  if (UNSHOWN_PROGRESS.includes(kind)) return entries;
  if (claims?.length) return [...entries, { kind: "proof", claims }];
  if (kind === "result" || kind === "running") {
    const index = entries.findLastIndex((entry) =>
      entry.kind === "step" && (name ? entry.step === name : entry.result === undefined)
    );
    const step = entries[index] as Step | undefined;
    if (step && kind === "running") return entries.with(index, { ...step, progress: detail });
    if (step) return entries.with(index, { ...step, since: undefined, result: detail, denial, ms, images });
  }
  return detail ? [...entries, { kind: "notice", text: detail, isWarning: kind === "interrupted" }] : entries;
}

function settled(entry: Entry): Entry {
  if (isUnderWay(entry)) return { ...entry, since: undefined };
  return entry.kind === "agent" && entry.isStreaming ? { ...entry, isStreaming: false } : entry;
}

function ended(entries: Entry[], ending: Ending, answer = ""): Entry[] {
  // A run that was steered under several ids ends once for each.
  const last = entries.at(-1);
  if (last?.kind === "ending" && last.outcome === ending.outcome && last.reason === ending.reason) return entries;
  const start = entries.findLastIndex(({ kind }) => kind === "ending") + 1;
  const says = (entry: Entry, text = ""): boolean =>
    entry.kind !== "person" && "text" in entry && entry.text.trim() === text.trim();
  // For other panels' sake, a runtime sends its answer and its reason twice.
  const exchange = entries.slice(start).filter((entry) => !says(entry, ending.reason)).map(settled);
  const isNew = answer !== "" && answer !== ending.reason && !exchange.some((entry) => says(entry, answer));
  return [...entries.slice(0, start), ...exchange, ...isNew ? [{ kind: "agent" as const, text: answer }] : [], ending];
}
