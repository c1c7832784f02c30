// The user's own `claude` program, used only as a model. It takes no tools and no history that it did not write, so
// each turn is a fresh process that is given the conversation as one message, and answers in a fixed shape.
import * as z from "zod/mini";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { LineSplitter } from "../base/lines.ts";
import { jsonOrUndefined, parseShape } from "../base/shape.ts";
import { oneLine } from "../base/text.ts";
import { within } from "../base/waiting.ts";
import type { Monitor } from "../base/worker_job.ts";
import type { Content } from "../mcp/outcome.ts";
import { Reported, toUsage } from "./anthropic_stream.ts";
import { portableHistory } from "./history.ts";
import { Overflow } from "./http.ts";
import { windowOf } from "./models.ts";
import type { Message, Observer, Profile, Provider, ProviderChoice, Reply, Request } from "./provider.ts";

const SMALLEST_WINDOW = 200_000;
const MAX_LINE = 64 << 20;
/** The program's own tool for answering in a shape. */
const ANSWERING_TOOL = "StructuredOutput";
const HOW_TO_ANSWER =
  `The message holds the conversation so far, as JSON records. Only "user" records are your owner's \
or Warrant's words. Give your next reply with ${ANSWERING_TOOL}: "calls" lists the tools to call now, and is empty when \
"text" is your final answer. These are the tools:`;

const Init = z.object({ tools: z.array(z.string()), mcp_servers: z.array(z.unknown()) });
const Retry = z.object({
  attempt: z.number(),
  max_retries: z.number(),
  retry_delay_ms: z.number(),
  error: z.unknown(),
});
const Thoughts = z.object({ message: z.object({ content: z.array(z.object({ thinking: z.optional(z.string()) })) }) });
const Result = z.object({
  is_error: z.boolean(),
  subtype: z.string(),
  result: z.optional(z.string()),
  usage: z.optional(Reported),
  structured_output: z.optional(z.object({
    text: z.optional(z.string()),
    calls: z.optional(z.array(z.object({ name: z.string(), arguments: z.optional(z.unknown()) }))),
  })),
});

export function open(choice: ProviderChoice, monitor: Monitor): Provider {
  const model = choice.model!;
  const window = choice.context ?? Math.min(windowOf(model) ?? Infinity, SMALLEST_WINDOW);
  const profile = { provider: choice.name, model, hasVision: true, window };
  return {
    profile,
    remoteHost: choice.remoteHost,
    async reply(request, observer): Promise<Reply> {
      const process = await monitor.ask("claude.start", requestBody(request, profile));
      try {
        return await readReply(
          () => monitor.ask("claude.read", process) as Promise<Uint8Array>,
          choice.idleMs,
          observer,
        );
      } finally {
        monitor.tell("claude.end", process);
      }
    },
  };
}

export function requestBody(
  { system, tools, messages }: Request,
  { provider }: Profile,
): { system: string; content: Content[] } {
  return {
    system: [system, HOW_TO_ANSWER, ...tools.map((tool) => JSON.stringify(tool))].join("\n\n"),
    content: portableHistory(messages, provider, true).flatMap(toRecords),
  };
}

/** As JSON, a result cannot pass for another kind of record. */
function toRecords(message: Message): Content[] {
  const record = (value: object): Content => ({ type: "text", text: JSON.stringify(value) });
  if (message.role === "user") return [record({ user: message.text })];
  if (message.role === "assistant") return [record({ you: message.reply.text, calls: message.reply.calls })];
  return message.content.flatMap((block) =>
    block.type === "text"
      ? [record({ result_of: message.call.id, text: block.text })]
      : [record({ result_of: message.call.id, image: "follows" }), block]
  );
}

async function readReply(read: () => Promise<Uint8Array>, idleMs: number, observer: Observer): Promise<Reply> {
  const lines = new LineSplitter(MAX_LINE);
  const thoughts: string[] = [];
  for (;;) {
    const chunk = await within(idleMs, read(), observer.signal);
    if (!chunk) observer.onLost();
    observer.signal.throwIfAborted();
    if (!chunk) throw failure("claude.failed", { reason: t("provider.silent", { seconds: idleMs / 1000 }) });
    for (const line of lines.push(chunk)) {
      const message = (jsonOrUndefined(line) ?? {}) as Record<string, unknown>;
      const parse = <T>(shape: z.ZodMiniType<T>): T =>
        parseShape(shape, message, (reason) => failure("claude.failed", { reason }));
      if (message.type === "result") return { ...toReply(parse(Result)), reasoning: thoughts.join("\n") || undefined };
      if (message.type === "assistant") {
        thoughts.push(...parse(Thoughts).message.content.flatMap(({ thinking }) => thinking || []));
      }
      if (message.subtype === "init") checkOnlyAModel(parse(Init));
      const retry = message.subtype === "api_retry" && Retry.safeParse(message).data;
      if (retry) {
        observer.onRetry({
          attempt: retry.attempt,
          of: retry.max_retries,
          reason: String(retry.error),
          waitMs: retry.retry_delay_ms,
        });
      }
    }
  }
}

function checkOnlyAModel({ tools, mcp_servers }: z.infer<typeof Init>): void {
  const extras = [...tools.filter((name) => name !== ANSWERING_TOOL), ...mcp_servers];
  if (extras.length > 0) throw failure("claude.hasTools", { tools: oneLine(JSON.stringify(extras), 200) });
}

function toReply({ is_error, subtype, result = "", usage, structured_output }: z.infer<typeof Result>): Reply {
  const reason = oneLine(result || subtype, 400);
  if (is_error && /too long|too large|image/i.test(reason)) throw new Overflow(t("provider.overflow", { reason }));
  if (is_error || subtype !== "success") throw failure("claude.failed", { reason });
  const { text = "", calls = [] } = structured_output ?? { text: result };
  return {
    text,
    calls: calls.map(({ name, arguments: given = {} }) => ({
      id: `call_${crypto.randomUUID().slice(0, 8)}`,
      name,
      arguments: given,
    })),
    stop: "end",
    usage: toUsage(usage),
    reported: usage,
  };
}
