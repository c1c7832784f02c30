// How a run is kept in the trail.
import { oneLine } from "../base/text.ts";
import type { Content } from "../mcp/outcome.ts";
import { addUsage, NO_TOKENS, promptTokens } from "../providers/models.ts";
import type { Usage } from "../providers/provider.ts";
import type { Store, TrailEvent } from "../trail/store.ts";
import type { Ending, RunEvent } from "./events.ts";

/** The row that lists a run. It holds tokens and never dollars, because prices can be corrected later. */
export interface RunSummary {
  startedAt: string;
  goal: string;
  provider: string;
  model: string;
  isFree: boolean;
  parent?: number;
  turns: number;
  calls: number;
  usage: Usage;
  largestPrompt: number;
  /** Requests whose tokens were never reported. */
  uncounted: number;
  /** Absent while the run goes on, and after a crash. */
  outcome?: Ending["outcome"];
}

export function agentStore(home: string): Store<RunSummary> {
  return {
    home,
    name: "agent",
    summarize: (summary, { kind, at, data }) => summarize(summary, { kind, ...data as object } as RunEvent, at),
  };
}

export function summarize(summary: RunSummary | undefined, event: RunEvent, at: string): RunSummary {
  if (event.kind === "started") {
    const { provider, model, isFree, parent } = event;
    const counts = { turns: 0, calls: 0, usage: NO_TOKENS, largestPrompt: 0, uncounted: 0 };
    return { startedAt: at, goal: oneLine(event.goal, 200), provider, model, isFree, parent, ...counts };
  }
  const next = { ...summary! };
  if (event.kind === "ended") next.outcome = event.outcome;
  if (event.kind === "call" && event.by === "model") next.calls++;
  if (event.kind === "lost" || (event.kind === "turn" && !event.reply.usage)) next.uncounted++;
  if (event.kind === "turn") {
    const { usage = NO_TOKENS } = event.reply;
    next.turns++;
    next.usage = addUsage(next.usage, usage);
    next.largestPrompt = Math.max(next.largestPrompt, promptTokens(usage));
  }
  return next;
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
