// Requests to Anthropic's Messages API.
import type { Anthropic } from "@anthropic-ai/sdk";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import type { Secret } from "../base/secret.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import type { Content } from "../mcp/outcome.ts";
import { AnthropicReader, ApiError } from "./anthropic_stream.ts";
import { portableHistory } from "./history.ts";
import { type Exchange, exchange, Overflow, secretOf } from "./http.ts";
import { profileOf } from "./models.ts";
import type { Message, Profile, Provider, ProviderChoice, Request } from "./provider.ts";

type Block = Anthropic.Beta.BetaContentBlockParam;
type Turn = { role: "user" | "assistant"; content: Block[] };

const API_VERSION = "2026-10-21";
/** Lets the server drop thinking whose history we had to change, where it would otherwise refuse the request. */
const BINDING_BETA = "thinking-binding-controls-2026-08-01";
const WITHOUT_ADAPTIVE_THINKING = /claude-3|-4(-[015])?(-\d{8})?$/;
const CACHE = { cache_control: { type: "ephemeral" } } as const;

export function open(choice: ProviderChoice): Provider {
  const profile = profileOf(choice, choice.model!);
  const secret = secretOf(choice)!;
  return {
    profile,
    remoteHost: choice.remoteHost,
    reply: (request, observer) =>
      exchange({
        choice,
        path: anthropicPath(choice, "messages"),
        headers: { ...anthropicHeaders(secret), ...thinks(profile.model) && { "anthropic-beta": BINDING_BETA } },
        body: requestBody(request, profile),
        secret,
        newReader: () => new AnthropicReader(observer.onText),
        readError,
      }, observer),
  };
}

/** People give the base URL with its `/v1` and without. */
export function anthropicPath({ url }: ProviderChoice, name: string): string {
  return url.endsWith("/v1") ? `/${name}` : `/v1/${name}`;
}

export function anthropicHeaders(secret: Secret): Record<string, string> {
  return { "x-api-key": secret.reveal(), "anthropic-version": API_VERSION };
}

function thinks(model: string): boolean {
  return !WITHOUT_ADAPTIVE_THINKING.test(model);
}

export function requestBody(
  request: Request,
  { model, hasVision }: Profile,
): Anthropic.Beta.MessageCreateParamsStreaming {
  const history = portableHistory(request.messages, "anthropic", hasVision);
  const unchangedTurns = request.firstChanged ? toTurns(history.slice(0, request.firstChanged)).length : 0;
  return {
    model,
    max_tokens: model.includes("claude-3") ? 4096 : 32_000,
    stream: true,
    thinking: thinks(model)
      ? { type: "adaptive", display: "summarized", block_binding: { prefix_mismatch_behavior: "drop_block" } }
      : undefined,
    tools: request.tools.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: schema as Anthropic.Beta.BetaTool.InputSchema,
    })),
    system: [{ type: "text", text: request.system, ...CACHE }],
    messages: withCacheMarks(toTurns(history), unchangedTurns),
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

/**
 * A mark looks back only 20 blocks. So the previous request's end keeps one too, however large the last batch was, and
 * after old images are left out, so does the last request's end that came before them.
 */
function withCacheMarks(turns: Turn[], unchangedTurns: number): Turn[] {
  const lastUnchanged = turns.slice(0, Math.max(0, unchangedTurns - 1)).findLast(({ role }) => role === "user");
  for (const turn of new Set([...turns.slice(-3), lastUnchanged])) {
    if (turn?.role === "user") turn.content.push({ ...turn.content.pop()!, ...CACHE } as Block);
  }
  return turns;
}

function toBlocks(message: Message): Block[] {
  if (message.role === "user") return contentBlocks([{ type: "text", text: message.text }]);
  if (message.role === "tool") {
    const { call, content, isError } = message;
    // The API takes only text in a result that is marked as an error. The text says so as well.
    const is_error = isError && content.every(({ type }) => type === "text");
    return [{ type: "tool_result", tool_use_id: call.id, content: contentBlocks(content), is_error }];
  }
  const { wire, text, calls } = message.reply;
  if (wire) return wire.value as Block[];
  return [
    ...contentBlocks([{ type: "text", text }]),
    ...calls.map(({ id, name, arguments: input }): Block => ({ type: "tool_use", id, name, input })),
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
