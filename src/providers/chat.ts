// Requests in the Chat Completions format, for OpenRouter and for any compatible server.
import type { OpenAI } from "openai";
import * as z from "zod/mini";
import { EXIT, failure, reasonOf } from "../base/failure.ts";
import { textOf } from "../mcp/outcome.ts";
import { ChatReader } from "./chat_stream.ts";
import { dataUrl, IMAGES_FOLLOW, imagesEndingAt, portableHistory } from "./history.ts";
import { bearer, exchange, secretOf } from "./http.ts";
import { lookUp } from "./look_up.ts";
import { profileOf } from "./models.ts";
import { isCloudModel, OLLAMA_CLOUD_HOST } from "./ollama_models.ts";
import { errorReaderFor } from "./openai_common.ts";
import type { Message, Profile, Provider, ProviderChoice, Request } from "./provider.ts";

type WireMessage = OpenAI.ChatCompletionMessageParam;

const CACHE = { cache_control: { type: "ephemeral" } };
const ModelList = z.object({ data: z.tuple([z.object({ id: z.string() })], z.unknown()) });

export async function open(choice: ProviderChoice): Promise<Provider> {
  const model = choice.model ?? await firstModel(choice);
  const profile = profileOf(choice, model);
  const secret = secretOf(choice);
  return {
    profile,
    remoteHost: choice.remoteHost ?? (isCloudModel(model) ? OLLAMA_CLOUD_HOST : undefined),
    reportsCost: choice.name === "openrouter",
    reply: (request, observer) =>
      exchange({
        choice,
        path: "/chat/completions",
        headers: bearer(secret),
        body: requestBody(request, profile),
        secret,
        newReader: () => new ChatReader(observer.onText, choice.name, wireOwner(profile)),
        readError: errorReaderFor(choice.name),
      }, observer),
  };
}

async function firstModel(choice: ProviderChoice): Promise<string> {
  try {
    return (await lookUp(choice, "/models", ModelList)).data[0].id;
  } catch (error) {
    throw failure("provider.noModel", { url: choice.url, reason: reasonOf(error) }, EXIT.noProvider);
  }
}

export function requestBody(request: Request, profile: Profile): OpenAI.ChatCompletionCreateParamsStreaming {
  const { provider, model, hasVision } = profile;
  const isRouted = provider === "openrouter";
  // Claude caches only when asked: once after the system prompt, and once at the moving end.
  const marksCache = isRouted && model.startsWith("anthropic/");
  const system = marksCache ? [{ type: "text" as const, text: request.system, ...CACHE }] : request.system;
  const history = portableHistory(request.messages, wireOwner(profile), hasVision);
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    // The session keeps a conversation on one upstream, whose cache it has warmed.
    ...isRouted && { session_id: request.id, provider: { require_parameters: true } },
    ...marksCache && CACHE,
    tools: request.tools.map(({ name, description, schema }) => ({
      type: "function",
      function: { name, description, parameters: schema },
    })),
    messages: [{ role: "system", content: system }, ...joinUserTexts(history.flatMap(toWireMessages))],
  };
}

function wireOwner({ provider, model }: Profile): string {
  return `${provider} ${model}`;
}

function toWireMessages(message: Message, place: number, history: Message[]): WireMessage[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    const result: WireMessage = {
      role: "tool",
      tool_call_id: message.call.id,
      content: textOf(message.content) || "(an image)",
    };
    const images = imagesEndingAt(history, place).map((image) => ({
      type: "image_url" as const,
      image_url: { url: dataUrl(image) },
    }));
    return images.length === 0
      ? [result]
      : [result, { role: "user", content: [{ type: "text", text: IMAGES_FOLLOW }, ...images] }];
  }
  const { wire, text, calls } = message.reply;
  if (!text.trim() && calls.length === 0) return [];
  const tool_calls = calls.map(({ id, name, arguments: given }) => ({
    id,
    type: "function" as const,
    function: { name, arguments: JSON.stringify(given) },
  }));
  return [wire?.value as WireMessage ?? { role: "assistant", content: text, ...calls.length > 0 && { tool_calls } }];
}

/** Many local models' templates refuse two user messages in a row. */
function joinUserTexts(messages: WireMessage[]): WireMessage[] {
  const joined: WireMessage[] = [];
  const isUserText = (message?: WireMessage): boolean =>
    message?.role === "user" && typeof message.content === "string";
  for (const message of messages) {
    if (isUserText(message) && isUserText(joined.at(-1))) joined.at(-1)!.content += `\n\n${message.content}`;
    else joined.push(message);
  }
  return joined;
}
