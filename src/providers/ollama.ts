// Ollama's native chat API. Its imitation of OpenAI cannot set the context size, and truncates in silence.
import type { ChatRequest, Message as WireMessage } from "ollama";
import * as z from "zod/mini";
import { t } from "../base/language.ts";
import { LineSplitter } from "../base/lines.ts";
import { isRecord, jsonOrUndefined, parseShape } from "../base/shape.ts";
import { textOf } from "../mcp/outcome.ts";
import { exchange, Overflow, type ReplyReader, Transient } from "./http.ts";
import { findModel } from "./ollama_models.ts";
import type { Message, Provider, ProviderChoice, Reply, Request, ToolCall } from "./provider.ts";
import { withLimitsDescribed } from "./schema.ts";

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

export async function openOllama(choice: ProviderChoice & { name: "ollama" }): Promise<Provider> {
  const { name, endpoint } = choice;
  const model = await findModel(endpoint, choice.model, choice.isGuess);
  const hasVision = model.capabilities.includes("vision");
  const context = Math.min(choice.context, model.maxContext ?? Infinity);
  const overflow = (reason: string): Overflow => new Overflow(t("ollama.overflow", { context, reason }));
  const overflowIn = (message: string): Overflow | undefined => OVERFLOW.test(message) ? overflow(message) : undefined;
  // An old server ignores `truncate`, so we keep a count of our own from the last prompt that it measured.
  let measured = { tokens: 0, characters: 0 };

  return {
    name,
    model: model.name,
    hasVision,
    isFree: !model.remoteHost && !endpoint.url.includes("//ollama.com"),
    resultLimit: Math.min(30_000, Math.floor(context / 2)),
    needsDeclaredTools: true,
    remoteHost: model.remoteHost ?? (endpoint.isLocal ? undefined : new URL(endpoint.url).host),
    async reply(request, observer): Promise<Reply> {
      const chat = chatRequest(request, model.name, context, hasVision);
      const characters = JSON.stringify(chat.tools).length + chat.messages.reduce((n, m) => n + m.content.length, 0);
      const atLeast = Math.floor(measured.tokens + (characters - measured.characters) / MOST_CHARACTERS_PER_TOKEN);
      if (atLeast > context) throw overflow(t("ollama.atLeast", { tokens: atLeast }));

      const reply = await exchange({
        provider: name,
        endpoint,
        path: "/api/chat",
        headers: {},
        body: JSON.stringify(chat),
        newReader: () => new OllamaReader(observer.onText, overflowIn),
        readError(_status, body): { message: string; final?: Overflow } {
          const message = Line.safeParse(jsonOrUndefined(body)).data?.error ?? body;
          return { message, final: overflowIn(message) };
        },
      }, observer);
      const tokens = reply.usage?.input ?? 0;
      if (tokens >= context) throw overflow(t("ollama.atLeast", { tokens }));
      if (tokens > 0) measured = { tokens, characters };
      return reply;
    },
  };
}

type Chat = ChatRequest & { messages: WireMessage[]; truncate: false; shift: false };

function chatRequest({ system, tools, messages }: Request, model: string, context: number, hasVision: boolean): Chat {
  return {
    model,
    stream: true,
    truncate: false,
    shift: false,
    keep_alive: "30m", // Unloading would lose the prefix cache.
    options: { num_ctx: context },
    tools: tools.map(({ name, description, schema }) => ({
      type: "function",
      function: { name, description, parameters: withLimitsDescribed(schema) },
    })),
    messages: [{ role: "system", content: system }, ...toWireMessages(messages, hasVision)],
  };
}

/** Not every template shows a tool message's images, so they follow the batch in a user message. */
function toWireMessages(messages: Message[], hasVision: boolean): WireMessage[] {
  const images: string[] = [];
  return messages.flatMap((message, index): WireMessage[] => {
    if (message.role === "user") return [{ role: "user", content: message.text }];
    if (message.role === "assistant") return [toAssistantMessage(message.reply)];
    const { call, content } = message;
    const result = { role: "tool", content: textOf(content), tool_name: call.name, tool_call_id: call.id };
    // The server takes an image for a model without vision, and shows it a placeholder instead.
    if (hasVision) images.push(...content.flatMap((block) => block.type === "image" ? [block.data] : []));
    if (images.length === 0 || messages[index + 1]?.role === "tool") return [result];
    return [result, { role: "user", content: "The images from those tool results.", images: images.splice(0) }];
  });
}

function toAssistantMessage({ text, reasoning, calls }: Reply): WireMessage {
  const tool_calls = calls.map(({ id, name, arguments: given }) => ({
    id,
    function: { name, arguments: isRecord(given) ? given : {} },
  }));
  return { role: "assistant", content: text, thinking: reasoning, ...calls.length > 0 && { tool_calls } };
}

class OllamaReader implements ReplyReader {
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
      const line = parseShape(
        Line,
        jsonOrUndefined(text),
        (problem) => new Error(t("provider.malformed", { problem })),
      );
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
      usage: { input: prompt_eval_count ?? 0, cacheRead: 0, cacheWrite: 0, output: eval_count ?? 0 },
      reported: { prompt_eval_count, eval_count },
    };
  }
}
