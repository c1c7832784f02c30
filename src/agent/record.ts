// How a run is kept in the trail.
import { oneLine } from "../base/text.ts";
import type { Content } from "../mcp/outcome.ts";
import type { ProviderName } from "../providers/kinds.ts";
import { addUsage, NO_TOKENS, promptTokens, type Usage } from "../providers/usage.ts";
import type { Store, TrailEvent } from "../trail/store.ts";
import type { Ending, Forgotten, RunEvent } from "./events.ts";
import type { Finding } from "./proof/check.ts";

/** The row that lists a run. It holds tokens, and no dollars of our own reckoning, because prices can be corrected later. */
export interface RunSummary {
  startedAt: string;
  goal: string;
  provider: ProviderName;
  model: string;
  isFree: boolean;
  parent?: number;
  turns: number;
  calls: number;
  usage: Usage;
  largestPrompt: number;
  /** Requests whose tokens were never reported. */
  uncounted: number;
  /** The replies whose cost the provider gave, the sum of it, and the other replies that had tokens. */
  billed: { replies: number; dollars: number; others: number };
  /** The characters of all requests, and of the parts of them that are about tools. */
  lengths: { all: number; tools: number };
  /** Absent while the run goes on, and after a crash. */
  outcome?: Ending["outcome"] | "forgotten";
  /** The claims that were last checked, if nothing was changed afterwards. */
  proof?: Pick<Finding, "claim" | "by" | "passed">[];
}

export function agentStore(home: string): Store<RunSummary> {
  return {
    home,
    name: "agent",
    summarize: (summary, event) => summarize(summary, inOutline(event), event.at),
  };
}

const NOTHING_YET = {
  ...{ turns: 0, calls: 0, usage: NO_TOKENS, largestPrompt: 0, uncounted: 0 },
  ...{ billed: { replies: 0, dollars: 0, others: 0 }, lengths: { all: 0, tools: 0 } },
};

export function summarize(summary: RunSummary | undefined, event: RunEvent, at: string): RunSummary {
  switch (event.kind) {
    case "started": {
      const { provider, model, isFree, parent } = event;
      return { startedAt: at, goal: oneLine(event.goal, 200), provider, model, isFree, parent, ...NOTHING_YET };
    }
    case "forgotten": {
      const { kind: outcome, replies, ...kept } = event;
      return {
        ...replies.reduce(withReply, { goal: "", ...NOTHING_YET, ...kept }),
        ...kept,
        outcome,
      };
    }
    case "request": {
      const { all, tools } = summary!.lengths;
      return { ...summary!, lengths: { all: all + event.length, tools: tools + event.toolsLength } };
    }
    case "turn":
      return withReply(summary!, event.reply);
    case "lost":
      return { ...withReply(summary!, event), turns: summary!.turns, uncounted: summary!.uncounted + 1 };
    case "call": {
      const { proof: _outdated, ...unproven } = summary!;
      return { ...event.changes ? unproven : summary!, calls: summary!.calls + Number(event.by === "model") };
    }
    case "proof":
      return { ...summary!, proof: event.checks.map(({ claim, by, passed }) => ({ claim, by, passed })) };
    case "ended":
      return { ...summary!, outcome: event.outcome };
    default:
      return summary!;
  }
}

function withReply(summary: RunSummary, { usage, billed }: Forgotten["replies"][number]): RunSummary {
  const { replies, dollars, others } = summary.billed;
  return {
    ...summary,
    turns: summary.turns + 1,
    usage: addUsage(summary.usage, usage ?? NO_TOKENS),
    largestPrompt: Math.max(summary.largestPrompt, promptTokens(usage ?? NO_TOKENS)),
    uncounted: summary.uncounted + Number(!usage && billed === undefined),
    billed: billed === undefined
      ? { replies, dollars, others: others + Number(Boolean(usage)) }
      : { replies: replies + 1, dollars: dollars + billed, others },
  };
}

/** A text of more characters is an attachment, and its event keeps only `KEPT_START` of them. */
const LONG_TEXT = 1_000_000;
const KEPT_START = 4000;

/** `length` marks a text that is only the start of its attachment. */
type StoredBlock = Content & { length?: number };

/** Images and long texts become attachments, so each is an ordinary file among the objects, and is stored once. */
export function toTrailEvent(event: RunEvent): TrailEvent {
  const attachments: TrailEvent["attachments"] = [];
  const { kind, ...data } = withBlocks(event, (block) => {
    if (block.type === "image") {
      attachments.push(Uint8Array.fromBase64(block.data));
      return { ...block, data: "" };
    }
    const { text } = block;
    if (!isAttached(block)) return block;
    attachments.push(new TextEncoder().encode(text));
    return { ...block, text: text.slice(0, KEPT_START), length: text.length };
  });
  return { kind, data, attachments };
}

/** Which of a whole result's attachments are its images. Any after those of `content` are the model's own copies. */
export function imagesAmong(digests: string[], content: Content[]): string[] {
  return content.filter(isAttached).flatMap(({ type }, index) => type === "image" ? digests[index] ?? [] : []);
}

function isAttached(block: Content): boolean {
  return block.type === "image" || block.text.length > LONG_TEXT && block.text.isWellFormed();
}

export function fromTrailEvent(stored: TrailEvent): RunEvent {
  let taken = 0;
  return withBlocks(inOutline(stored), (block) => {
    if (block.type === "image") return { ...block, data: stored.attachments[taken++]!.toBase64() };
    if (block.length === undefined) return block;
    return { type: "text", text: new TextDecoder("utf-8", { ignoreBOM: true }).decode(stored.attachments[taken++]) };
  });
}

/** Without its attachments: an image is empty, and a long text is only its start. */
export function inOutline({ kind, data }: Pick<TrailEvent, "kind" | "data">): RunEvent {
  return { kind, ...data as object } as RunEvent;
}

/** How many characters of an event's result its outline lacks. */
export function leftOutOf(event: RunEvent): number {
  const blocks: StoredBlock[] = event.kind === "result" ? event.content : [];
  return blocks.reduce((sum, { length = KEPT_START }) => sum + length - KEPT_START, 0);
}

function withBlocks(event: RunEvent, change: (block: StoredBlock) => StoredBlock): RunEvent {
  if (event.kind !== "result") return event;
  return { ...event, content: event.content.map(change), shown: event.shown?.map(change) };
}

/** The requests in an event that may have been paid for. */
export function paidFor(event: RunEvent): Forgotten["replies"] {
  if (event.kind === "turn") return [{ usage: event.reply.usage, billed: event.reply.billed }];
  return event.kind === "forgotten"
    ? event.replies
    : event.kind === "lost" && event.usage
    ? [{ usage: event.usage }]
    : [];
}
