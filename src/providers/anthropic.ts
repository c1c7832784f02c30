// Requests to Anthropic's Messages API.
import type { Anthropic } from "@anthropic-ai/sdk";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { Secret } from "../base/secret.ts";
import { isRecord, jsonOrUndefined } from "../base/shape.ts";
import type { Content } from "../mcp/outcome.ts";
import { AnthropicReader, ApiError } from "./anthropic_stream.ts";
import { type Exchange, exchange, Overflow } from "./http.ts";
import type { Message, Provider, ProviderChoice, Request } from "./provider.ts";

type Block = Anthropic.Beta.BetaContentBlockParam;
type Turn = { role: "user" | "assistant"; content: Block[] };

const API_VERSION = "2026-10-21";
/** Lets the server drop thinking whose history we had to change, where it would otherwise refuse the request. */
const BINDING_BETA = "thinking-binding-controls-2026-08-01";
const WITHOUT_ADAPTIVE_THINKING = /claude-3|-4(-[015])?(-\d{8})?$/;
const CACHE = { cache_control: { type: "ephemeral" } } as const;

export function openAnthropic(choice: ProviderChoice & { name: "anthropic" }): Provider {
  const { name, model, endpoint } = choice;
  const secret = new Secret(choice.key);
  const thinks = !WITHOUT_ADAPTIVE_THINKING.test(model);
  return {
    name,
    model,
    hasVision: true,
    isFree: false,
    resultLimit: 30_000,
    needsDeclaredTools: false,
    remoteHost: endpoint.isLocal ? undefined : new URL(endpoint.url).host,
    reply: (request, observer) =>
      exchange({
        provider: name,
        endpoint,
        path: endpoint.url.endsWith("/v1") ? "/messages" : "/v1/messages",
        headers: {
          "x-api-key": secret.reveal(),
          "anthropic-version": API_VERSION,
          ...thinks && { "anthropic-beta": BINDING_BETA },
        },
        body: JSON.stringify(requestBody(request, model, thinks)),
        secret,
        newReader: () => new AnthropicReader(observer.onText),
        readError,
      }, observer),
  };
}

function requestBody(request: Request, model: string, thinks: boolean): Anthropic.Beta.MessageCreateParamsStreaming {
  return {
    model,
    max_tokens: model.includes("claude-3") ? 4096 : 32_000,
    stream: true,
    thinking: thinks
      ? { type: "adaptive", display: "summarized", block_binding: { prefix_mismatch_behavior: "drop_block" } }
      : undefined,
    tools: request.tools.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: schema as Anthropic.Beta.BetaTool.InputSchema,
    })),
    system: [{ type: "text", text: request.system, ...CACHE }],
    messages: withCacheMarks(toTurns(request.messages)),
  };
}

/** Neighbours of one role become one turn, which puts all results of a batch ahead of any text. */
function toTurns(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = toBlocks(message);
    if (turns.at(-1)?.role === role) turns.at(-1)!.content.push(...content);
    else if (content.length > 0) turns.push({ role, content: [...content] });
  }
  return turns;
}

/** A mark looks back only 20 blocks, so the previous request's end keeps one too, however large the last batch was. */
function withCacheMarks(turns: Turn[]): Turn[] {
  for (const { content } of turns.slice(-3).filter(({ role }) => role === "user")) {
    content.push({ ...content.pop()!, ...CACHE } as Block);
  }
  return turns;
}

function toBlocks(message: Message): Block[] {
  if (message.role === "user") return contentBlocks([{ type: "text", text: message.text }]);
  if (message.role === "tool") {
    const { call, content, isError } = message;
    // The API takes only text in a result that is marked as an error. The text says so as well.
    const is_error = isError && content.every(({ type }) => type === "text");
    return [{ type: "tool_result", tool_use_id: portableId(call.id), content: contentBlocks(content), is_error }];
  }
  const { wire, text, calls } = message.reply;
  if (wire?.provider === "anthropic") return wire.value as Block[];
  return [
    ...contentBlocks([{ type: "text", text }]),
    ...calls.map(({ id, name, arguments: input }): Block => ({
      type: "tool_use",
      id: portableId(id),
      name: portableId(name),
      input: isRecord(input) ? input : {},
    })),
  ];
}

/** Blank text is a 400. */
function contentBlocks(content: Content[]): (Anthropic.Beta.BetaTextBlockParam | Anthropic.Beta.BetaImageBlockParam)[] {
  return content.filter((block) => block.type === "image" || block.text.trim()).map((block) =>
    block.type === "text" ? block : {
      type: "image",
      source: { type: "base64", media_type: block.mimeType as "image/png", data: block.data },
    }
  );
}

/** History from another provider may hold characters that this one refuses. */
function portableId(id: string): string {
  return id.replace(/[^\w-]/g, "_");
}

function readError(status: number, body: string): ReturnType<Exchange["readError"]> {
  const error = ApiError.safeParse(jsonOrUndefined(body)).data?.error;
  const message = error?.message ?? body;
  const code = error?.details?.error_code ?? "";
  if (status === 413 || (status === 400 && /prompt is too long|image/i.test(message + code))) {
    return { message, final: new Overflow(t("provider.overflow", { reason: message })) };
  }
  if (error?.type === "billing_error" || code.endsWith("spend_limit_reached")) {
    return { message, final: failure("provider.noCredit", { provider: "anthropic", reason: message }) };
  }
  return { message };
}
