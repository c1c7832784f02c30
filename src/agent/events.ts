// All that a run can say. Recorded events go into the trail; live ones are only shown.
import * as z from "zod/mini";

const Count = z.number().check(z.nonnegative());
const Usage = z.object({ input: Count, cacheRead: Count, cacheWrite: Count, output: Count });
const Content = z.array(z.discriminatedUnion("type", [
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
  reported: z.optional(z.unknown()),
  wire: z.optional(z.object({ provider: z.string(), value: z.unknown() })),
});
const ofCall = { id: z.string(), name: z.string(), by: z.enum(["model", "runtime"]) };

export const Ending = z.object({
  outcome: z.enum(["finished", "failed", "interrupted"]),
  answer: z.optional(z.string()),
  reason: z.optional(z.string()),
});

/** What the engine may have recorded. A run's end is the monitor's to record, so that a crash gets one too. */
export const EngineEvent = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("started"),
    goal: z.string(),
    provider: z.string(),
    model: z.string(),
    /** Nobody bills for this model. */
    isFree: z.boolean(),
    socket: z.string(),
    task: z.string(),
    /** The run that this one carries on. */
    parent: z.optional(Count),
    /** The flags that a run which carries this one on inherits. The monitor sets them. */
    flags: z.optional(z.record(z.string(), z.array(z.string()))),
  }),
  /** Adds to the tools that requests declare. Only a conversation's first has the system prompt. */
  z.object({ kind: z.literal("offered"), system: z.optional(z.string()), tools: z.array(ToolSpec) }),
  z.object({ kind: z.literal("turn"), turn: Count, reply: Reply }),
  z.object({ kind: z.literal("retry"), attempt: Count, of: Count, reason: z.string(), waitMs: Count }),
  /** A reply began and never ended. Its tokens are unknown. */
  z.object({ kind: z.literal("lost") }),
  z.object({ kind: z.literal("call"), ...ofCall, arguments: z.unknown() }),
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
  /** The runtime's own words to the model. */
  z.object({ kind: z.literal("note"), text: z.string() }),
  /** From here on, requests hold only the newest `keep` of the images so far. */
  z.object({ kind: z.literal("shed"), keep: Count }),
]);

export const LiveEvent = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: z.string() }),
  z.object({ kind: z.literal("progress"), id: z.string(), message: z.string() }),
  z.object({ kind: z.literal("notice"), text: z.string() }),
]);

export type Ending = z.infer<typeof Ending>;
export type EngineEvent = z.infer<typeof EngineEvent>;
export type LiveEvent = z.infer<typeof LiveEvent>;
export type RunEvent = EngineEvent | ({ kind: "ended" } & Ending);
export type EventOf<Kind extends RunEvent["kind"]> = Extract<RunEvent, { kind: Kind }>;
