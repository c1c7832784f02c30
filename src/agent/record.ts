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
    summarize: (summary, { kind, at, data }) => summarize(summary, { kind, ...data as object } as RunEvent, at),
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

/** Images become attachments, so each is an ordinary image file among the objects, and is stored once. */
export function toTrailEvent(event: RunEvent): TrailEvent {
  const attachments: TrailEvent["attachments"] = [];
  const { kind, ...data } = withImageData(event, (base64) => {
    attachments.push(Uint8Array.fromBase64(base64));
    return "";
  });
  return { kind, data, attachments };
}

export function fromTrailEvent({ kind, data, attachments }: TrailEvent): RunEvent {
  const images = attachments.values();
  return withImageData({ kind, ...data as object } as RunEvent, () => images.next().value!.toBase64());
}

function withImageData(event: RunEvent, change: (data: string) => string): RunEvent {
  if (event.kind !== "result") return event;
  const changed = (content: Content[]): Content[] =>
    content.map((block) => block.type === "image" ? { ...block, data: change(block.data) } : block);
  return { ...event, content: changed(event.content), shown: event.shown && changed(event.shown) };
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
