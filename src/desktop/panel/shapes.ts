// What the panel accepts from a page and from a runtime. Fields that are not named here go no further.
import * as z from "zod/mini";
import type { ToDesktop } from "../../base/chat_protocol.ts";
import type { FromPage } from "./messages.ts";

const ChatId = z.string().check(z.minLength(1), z.maxLength(200));
const Session = z.optional(z.int().check(z.minimum(0)));
const maybeText = z.optional(z.string());
const maybeNumber = z.optional(z.number());
const maybeFlag = z.optional(z.boolean());

export const PageMessage: z.ZodMiniType<FromPage> = z.discriminatedUnion("t", [
  z.object({ t: z.literal(["take", "release"]) }),
  z.object({ t: z.literal("answer"), prompt: z.number(), answer: z.string() }),
  z.object({ t: z.literal("say"), chat: ChatId, text: z.string().check(z.trim(), z.minLength(1)) }),
  z.object({ t: z.literal("cancel"), chat: z.optional(ChatId) }),
  z.object({ t: z.literal("command"), kind: z.string(), text: maybeText, chat: z.optional(ChatId) }),
  z.object({ t: z.literal("sessions") }),
  z.object({ t: z.literal("transcript"), session: Session }),
  z.object({ t: z.literal("forget"), session: Session, all: maybeFlag }),
  z.object({ t: z.literal("rename"), session: Session, text: maybeText }),
  z.object({ t: z.literal("export"), session: Session, format: maybeText }),
]);

// A runtime may leave out zero values, and one written in Go sends an empty list as null.
const text = z._default(z.string(), "");
const count = z._default(z.number(), 0);
const listOf = <Item extends z.ZodMiniType>(item: Item): z.ZodMiniType<z.infer<Item>[]> =>
  z.pipe(z.nullish(z.array(item)), z.transform((items) => items ?? []));

const Tokens = z.object({ input: count, cacheRead: count, cacheWrite: count, output: count });
const Meter = z.object({
  measured: maybeNumber,
  estimated: count,
  window: maybeNumber,
  models: listOf(z.object({ provider: text, model: text, turns: count, tokens: Tokens, cost: text })),
  cost: text,
});
const claims = z.optional(
  z.array(z.object({ claim: text, by: z.enum(["user", "model"]), passed: z.boolean(), lines: listOf(z.string()) })),
);
const Ending = z.object({
  outcome: text,
  reason: maybeText,
  run: maybeNumber,
  cost: maybeText,
  counts: z.optional(z.object({ turns: count, calls: count, input: count, output: count })),
});
const outcome = { step: maybeText, denial: maybeText, ms: maybeNumber, images: z.optional(z.array(z.string())) };

export const RuntimeMessage: z.ZodMiniType<ToDesktop> = z.discriminatedUnion("t", [
  z.object({
    t: z.literal(["hello", "status"]),
    protocol: count,
    version: text,
    ready: z._default(z.boolean(), false),
    why: maybeText,
    provider: maybeText,
    model: maybeText,
    mode: text,
    providers: listOf(z.string()),
    models: listOf(z.object({ provider: text, id: text, note: maybeText })),
    commands: listOf(z.object({ name: text, kind: maybeText, id: maybeText, what: maybeText, local: maybeFlag })),
    meter: z.optional(Meter),
    language: maybeText,
    busy: maybeFlag,
  }),
  z.object({ t: z.literal("stream"), chat: text, text: maybeText }),
  z.object({ t: z.literal("delta"), chat: text, text }),
  z.object({ t: z.literal("step"), chat: text, tool: text, detail: text, turn: count, step: maybeText }),
  z.object({
    t: z.literal("progress"),
    chat: maybeText,
    kind: text,
    detail: text,
    turn: maybeNumber,
    claims,
    ...outcome,
  }),
  z.object({
    t: z.literal("done"),
    chat: text,
    text,
    turns: count,
    calls: count,
    in_toks: count,
    out_toks: count,
    stopped_by: maybeText,
    cost: maybeText,
    outcome: maybeText,
    run: maybeNumber,
  }),
  z.object({ t: z.literal("failed"), chat: text, text, cost: maybeText }),
  z.object({
    t: z.literal("sessions"),
    list: listOf(z.object({ id: count, title: text, turns: count, at: maybeText, live: maybeFlag, cost: maybeText })),
  }),
  z.object({
    t: z.literal("transcript"),
    session: count,
    chat: maybeText,
    messages: listOf(z.object({
      role: z.enum(["human", "agent", "system"]),
      text,
      at: maybeText,
      steps: z.optional(listOf(z.object({ tool: text, detail: maybeText, result: maybeText, ...outcome }))),
      claims,
      ending: z.optional(Ending),
    })),
  }),
  z.object({ t: z.literal("export"), session: count, format: text, document: text }),
  z.object({ t: z.literal("image"), digest: text, mimeType: maybeText, data: maybeText }),
]);
