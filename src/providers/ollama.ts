// Ollama's native chat API. Its imitation of OpenAI cannot set the context size, and truncates in silence.
import type { ChatRequest, Message as WireMessage } from "ollama";
import * as z from "zod/mini";
import { t } from "../base/language.ts";
import { LineSplitter } from "../base/lines.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { textOf } from "../mcp/outcome.ts";
import { IMAGES_FOLLOW, imagesEndingAt, portableHistory } from "./history.ts";
import { bearer, exchange, Overflow, type ReplyReader, secretOf, Transient } from "./http.ts";
import { findModel, OLLAMA_CLOUD_HOST } from "./ollama_models.ts";
import type { Message, Profile, Provider, ProviderChoice, Reply, Request, ToolCall } from "./provider.ts";
import { withLimitsDescribed } from "./schema.ts";
import { readPart } from "./sse.ts";

const LOCAL_CONTEXT = 16_384;
const CLOUD_CONTEXT = 262_144;
const OVERFLOW = /exceeds the (available context|context length)|prompt too long|no user query found/i;
/** Few texts have more characters a token than this, so dividing by it gives a floor. */
const MOST_CHARACTERS_PER_TOKEN = 6;

const Line = z.object({
  error: z.optional(z.string()),
  message: z.optional(z.object({
    content: z.optional(z.string()),
    thinking: z.optional(z.string()),
    tool_calls: z.nullish(z.array(z.object({
      id: z.optional(z.string()),
      function: z.object({ name: z.string(), arguments: z.optional(z.unknown()) }),
    }))),
  })),
  done: z.optional(z.boolean()),
  done_reason: z.optional(z.string()),
  prompt_eval_count: z.optional(z.number()),
  eval_count: z.optional(z.number()),
});

export async function open(choice: ProviderChoice): Promise<Provider> {
  const model = await findModel(choice);
  // A context costs this machine's memory, and the cloud's nothing.
  const isCloud = choice.name === "ollama-cloud" || model.remoteHost !== undefined;
  const window = Math.min(choice.context ?? (isCloud ? CLOUD_CONTEXT : LOCAL_CONTEXT), model.maxContext ?? Infinity);
  const profile = {
    provider: choice.name,
    model: model.name,
    hasVision: model.capabilities.includes("vision"),
    window,
  };
  const secret = secretOf(choice);
  const overflow = (reason: string): Overflow => new Overflow(t("ollama.overflow", { context: window, reason }));
  const overflowIn = (message: string): Overflow | undefined => OVERFLOW.test(message) ? overflow(message) : undefined;

  return {
    profile,
    isFree: !isCloud && !choice.url.includes(`//${OLLAMA_CLOUD_HOST}`),
    needsDeclaredTools: true,
    remoteHost: model.remoteHost ?? choice.remoteHost,
    async reply(request, observer): Promise<Reply> {
      const body = requestBody(request, profile);
      // An old server ignores `truncate`, so we check before and after as well.
      const characters = JSON.stringify(body.tools).length + body.messages.reduce((n, m) => n + m.content.length, 0);
      const atLeast = Math.floor(characters / MOST_CHARACTERS_PER_TOKEN);
      if (atLeast > window) throw overflow(t("ollama.atLeast", { tokens: atLeast }));
      const reply = await exchange({
        choice,
        path: "/api/chat",
        headers: bearer(secret),
        body,
        secret,
        newReader: () => new OllamaReader(observer.onText, overflowIn),
        readError(_status, text): { message: string; final?: Overflow } {
          const message = Line.safeParse(jsonOrUndefined(text)).data?.error ?? text;
          return { message, final: overflowIn(message) };
        },
      }, observer);
      if (!reply.usage || reply.usage.input < window) return reply;
      observer.onLost(reply.usage);
      throw overflow(t("ollama.atLeast", { tokens: reply.usage.input }));
    },
  };
}

type Chat = ChatRequest & { messages: WireMessage[]; truncate: false; shift: false };

export function requestBody(
  { system, tools, messages }: Request,
  { provider, model, hasVision, window }: Profile,
): Chat {
  return {
    model,
    stream: true,
    truncate: false,
    shift: false,
    keep_alive: "30m", // Unloading would lose the prefix cache.
    options: { num_ctx: window },
    tools: tools.map(({ name, description, schema }) => ({
      type: "function",
      function: { name, description, parameters: withLimitsDescribed(schema) },
    })),
    messages: [
      { role: "system", content: system },
      ...portableHistory(messages, provider, hasVision).flatMap(toWireMessages),
    ],
  };
}

/** Not every template shows a tool message's images, so they follow the batch in a user message. */
function toWireMessages(message: Message, place: number, history: Message[]): WireMessage[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "assistant") {
    const { text, reasoning, calls } = message.reply;
    const tool_calls = calls.map(({ id, name, arguments: given }) => ({
      id,
      function: { name, arguments: given as object },
    }));
    return [{ role: "assistant", content: text, thinking: reasoning, ...calls.length > 0 && { tool_calls } }];
  }
  const { call, content } = message;
  const result = { role: "tool", content: textOf(content), tool_name: call.name, tool_call_id: call.id };
  const images = imagesEndingAt(history, place).map(({ data }) => data);
  return images.length === 0 ? [result] : [result, { role: "user", content: IMAGES_FOLLOW, images }];
}

export class OllamaReader implements ReplyReader {
  readonly #lines = new LineSplitter(Infinity);
  readonly #calls: ToolCall[] = [];
  #text = "";
  #thinking = "";

  constructor(
    private readonly onText: (text: string) => void,
    private readonly overflowIn: (message: string) => Overflow | undefined,
  ) {}

  push(chunk: Uint8Array): Reply | undefined {
    for (const text of this.#lines.push(chunk).filter((line) => line.trim())) {
      const line = readPart(Line, jsonOrUndefined(text));
      if (line.error !== undefined) throw this.overflowIn(line.error) ?? new Transient(line.error);
      const { content = "", thinking = "", tool_calls } = line.message ?? {};
      this.#text += content;
      this.#thinking += thinking;
      if (content) this.onText(content);
      for (const { id, function: { name, arguments: given } } of tool_calls ?? []) {
        this.#calls.push({ id: id || `call_${crypto.randomUUID().slice(0, 8)}`, name, arguments: given ?? {} });
      }
      if (line.done) return this.#reply(line);
    }
  }

  end(): Reply | undefined {
    return this.push(new TextEncoder().encode("\n"));
  }

  #reply({ done_reason = "stop", prompt_eval_count, eval_count }: z.infer<typeof Line>): Reply {
    return {
      text: this.#text,
      reasoning: this.#thinking || undefined,
      calls: this.#calls,
      stop: done_reason === "stop" ? "end" : done_reason,
      // The server leaves out a count of zero.
      usage: (prompt_eval_count ?? eval_count) === undefined
        ? undefined
        : { input: prompt_eval_count ?? 0, cacheRead: 0, cacheWrite: 0, output: eval_count ?? 0 },
      reported: { prompt_eval_count, eval_count },
    };
  }
}
