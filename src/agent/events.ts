// All that a run can say. Recorded events go into the trail; live ones are only shown.
import * as z from "zod/mini";
import { PROVIDER_NAMES } from "../providers/kinds.ts";
import { Finding } from "./proof/check.ts";

const Count = z.number().check(z.nonnegative());
const Usage = z.object({ input: Count, cacheRead: Count, cacheWrite: Count, output: Count });
export const Content = z.array(z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), mimeType: z.string(), data: z.string() }),
]));
const ToolSpec = z.object({ name: z.string(), description: z.string(), schema: z.record(z.string(), z.unknown()) });
const Reply = z.object({
  text: z.string(),
  reasoning: z.optional(z.string()),
  calls: z.array(z.object({ id: z.string(), name: z.string(), arguments: z.unknown() })),
  stop: z.string(),
  usage: z.optional(Usage),
  billed: z.optional(Count),
  reported: z.optional(z.unknown()),
  wire: z.optional(z.object({ provider: z.string(), value: z.unknown() })),
});
/** `agent` numbers a sub-agent, and is absent for the run's own. */
const ofAgent = { agent: z.optional(Count) };
/** `index` is a model's call's place in its reply. */
const ofCall = {
  ...ofAgent,
  id: z.string(),
  name: z.string(),
  by: z.enum(["model", "runtime"]),
  index: z.optional(Count),
};
const Step = z.object({ call: z.string(), result: z.string() });
const Fold = z.object({
  goals: z.array(z.string()),
  done: z.array(Step),
  failed: z.array(Step),
  remarks: z.array(z.string()),
  /** How many older steps had no room. */
  omitted: Count,
});

export const Ending = z.object({
  outcome: z.enum(["finished", "unproven", "failed", "interrupted"]),
  answer: z.optional(z.string()),
  reason: z.optional(z.string()),
  /** Another model is to carry it on. */
  isHandedOver: z.optional(z.boolean()),
});

/** What the engine may have recorded. A run's end is the monitor's to record, so that a crash gets one too. */
export const EngineEvent = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("started"),
    goal: z.string(),
    provider: z.enum(PROVIDER_NAMES),
    model: z.string(),
    hasVision: z.boolean(),
    window: z.optional(Count),
    /** Nobody bills for this model. */
    isFree: z.boolean(),
    socket: z.string(),
    task: z.string(),
    /** The run that this one carries on. */
    parent: z.optional(Count),
    /** How many of its events there were then. It may still have been going on. */
    parentEvents: z.optional(Count),
    /** The flags that a run which carries this one on inherits. The monitor sets them. */
    flags: z.optional(z.record(z.string(), z.array(z.string()))),
  }),
  /**
   * `tools` are added to those that requests declare. `described` ones are told of in a message instead, which leaves
   * the cached start of the request alone. Only a conversation's first has the system prompt.
   */
  z.object({
    kind: z.literal("offered"),
    ...ofAgent,
    system: z.optional(z.string()),
    tools: z.array(ToolSpec),
    described: z.optional(z.object({ names: z.array(z.string()), text: z.string() })),
  }),
  /** Standing words, which outlast a fold. Each item's key says what it is about, so that none is said twice. */
  z.object({ kind: z.literal("briefed"), items: z.record(z.string(), z.string()) }),
  /** A sub-agent begins, with the main agent's prompt and tools. */
  z.object({ kind: z.literal("delegated"), agent: Count, task: z.string() }),
  /** The conversation as it now stands is sent. Lengths are in characters. */
  z.object({ kind: z.literal("request"), ...ofAgent, request: Count, length: Count, toolsLength: Count }),
  z.object({ kind: z.literal("turn"), ...ofAgent, turn: Count, reply: Reply }),
  z.object({ kind: z.literal("retry"), ...ofAgent, attempt: Count, of: Count, reason: z.string(), waitMs: Count }),
  /** A reply began and never ended. It may have cost more than the `usage` that it had reported. */
  z.object({ kind: z.literal("lost"), ...ofAgent, usage: z.optional(Usage) }),
  /** `changes` marks a call that, if it runs, leaves the run owing proof. */
  z.object({ kind: z.literal("call"), ...ofCall, arguments: z.unknown(), changes: z.optional(z.literal(true)) }),
  /** The runtime sends the call to the tool's visible twin. */
  z.object({ kind: z.literal("substituted"), ...ofCall, twin: z.string(), arguments: z.unknown() }),
  /** A person was asked about exactly this call, or nobody was there to ask. */
  z.object({ kind: z.literal("approval"), ...ofCall, arguments: z.unknown(), answer: z.enum(["yes", "no", "nobody"]) }),
  /** One try at a call was refused, and may be made again. */
  z.object({ kind: z.literal("refused"), ...ofCall, denial: z.string(), text: z.string() }),
  z.object({
    kind: z.literal("result"),
    ...ofCall,
    content: Content,
    /** What the model was shown, where that is not `content`. */
    shown: z.optional(Content),
    structured: z.optional(z.unknown()),
    denial: z.optional(z.string()),
    ms: Count,
  }),
  /** The checks of one try at ending the run. The last holds, unless a call that `changes` follows it. */
  z.object({ kind: z.literal("proof"), checks: z.array(Finding) }),
  /** What the person said while the run went on. */
  z.object({ kind: z.literal("steered"), text: z.string() }),
  /** The runtime's own words to the model. */
  z.object({ kind: z.literal("note"), ...ofAgent, text: z.string() }),
  /** From here on, requests hold only the newest `keep` of the images so far. */
  z.object({ kind: z.literal("shed"), ...ofAgent, keep: Count }),
  /** From here on, `text` stands for all the messages so far. */
  z.object({ kind: z.literal("folded"), ...ofAgent, fold: Fold, text: z.string() }),
]);

export const LiveEvent = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), ...ofAgent, text: z.string() }),
  z.object({ kind: z.literal("progress"), id: z.string(), message: z.string() }),
  z.object({ kind: z.literal("notice"), text: z.string() }),
]);

export type Ending = z.infer<typeof Ending>;
export type EngineEvent = z.infer<typeof EngineEvent>;
export type LiveEvent = z.infer<typeof LiveEvent>;
export type Fold = z.infer<typeof Fold>;
export type Answer = Extract<EngineEvent, { kind: "approval" }>["answer"];

/** All that is left of a run that was forgotten: what it cost. */
export interface Forgotten extends Pick<Extract<EngineEvent, { kind: "started" }>, "provider" | "model" | "isFree"> {
  kind: "forgotten";
  startedAt: string;
  turns: number;
  calls: number;
  uncounted: number;
  replies: Pick<z.infer<typeof Reply>, "usage" | "billed">[];
}

export type RunEvent = EngineEvent | ({ kind: "ended" } & Ending) | Forgotten;
export type EventOf<Kind extends RunEvent["kind"]> = Extract<RunEvent, { kind: Kind }>;
