// OpenAI's Responses API. Nothing is stored there, so each request carries the whole conversation.
import type { OpenAI } from "openai";
import * as z from "zod/mini";
import { isRecord, jsonOrUndefined } from "../base/shape.ts";
import { dataUrl, portableHistory } from "./history.ts";
import { bearer, exchange, secretOf } from "./http.ts";
import { profileOf } from "./models.ts";
import {
  CacheDetails,
  Count,
  ErrorDetail,
  errorReaderFor,
  parsedArguments,
  streamError,
  Text,
  usageFrom,
} from "./openai_common.ts";
import {
  type Message,
  type Profile,
  type Provider,
  type ProviderChoice,
  type Reply,
  type Request,
  SEES_ORIGINALS,
} from "./provider.ts";
import { EventReader, readPart } from "./sse.ts";

type Item = OpenAI.Responses.ResponseInputItem;

const REASONS = /^(gpt-([5-9]|\d\d)|o\d)/;

/** Loose, because an item goes back with every field that it came with. */
const OutputItem = z.looseObject({
  type: z.string(),
  call_id: Text,
  name: Text,
  arguments: Text,
  content: z.nullish(z.array(z.looseObject({ text: Text, refusal: Text }))),
  summary: z.nullish(z.array(z.looseObject({ text: Text }))),
});
const Closing = z.object({
  response: z.object({
    output: z.nullish(z.array(OutputItem)),
    usage: z.nullish(z.looseObject({ input_tokens: Count, output_tokens: Count, input_tokens_details: CacheDetails })),
    incomplete_details: z.nullish(z.object({ reason: Text })),
    error: z.nullish(ErrorDetail),
  }),
});
const ItemDone = z.object({ item: OutputItem });
const STOPS: Record<string, string> = { max_output_tokens: "length", content_filter: "refusal" };

export function open(choice: ProviderChoice): Provider {
  const profile = profileOf(choice, choice.model!);
  const secret = secretOf(choice);
  return {
    profile,
    remoteHost: choice.remoteHost,
    reply: (request, observer) =>
      exchange({
        choice,
        path: "/responses",
        headers: bearer(secret),
        body: requestBody(request, profile),
        secret,
        newReader: () => new ResponsesReader(observer.onText, wireOwner(profile)),
        readError: errorReaderFor(choice.name),
      }, observer),
  };
}

export function requestBody(request: Request, profile: Profile): OpenAI.Responses.ResponseCreateParamsStreaming {
  const { model, hasVision } = profile;
  const detail = SEES_ORIGINALS.test(model) ? "original" : "high";
  return {
    model,
    stream: true,
    store: false,
    include: REASONS.test(model) ? ["reasoning.encrypted_content"] : undefined,
    prompt_cache_key: "warrant",
    // Left unsaid, the server may make every optional argument required.
    tools: request.tools.map(({ name, description, schema }) => ({
      type: "function",
      name,
      description,
      parameters: schema,
      strict: false,
    })),
    instructions: request.system,
    input: portableHistory(request.messages, wireOwner(profile), hasVision).flatMap((message) =>
      toItems(message, detail)
    ),
  };
}

/** Encrypted reasoning is of use only to the model that made it. */
function wireOwner({ provider, model }: Profile): string {
  return `${provider} ${model}`;
}

function toItems(message: Message, detail: "original" | "high"): Item[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    const parts = message.content.map((block) =>
      block.type === "text"
        ? { type: "input_text" as const, text: block.text }
        : { type: "input_image" as const, image_url: dataUrl(block), detail }
    );
    const output = parts.length === 1 && parts[0]!.type === "input_text" ? parts[0]!.text : parts;
    return [{ type: "function_call_output", call_id: message.call.id, output }];
  }
  const { wire, text, calls } = message.reply;
  return wire ? wire.value as Item[] : [
    ...text.trim() ? [{ role: "assistant" as const, content: text }] : [],
    ...calls.map(({ id, name, arguments: given }): Item => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: JSON.stringify(given),
    })),
  ];
}

export class ResponsesReader extends EventReader {
  readonly #items: z.infer<typeof OutputItem>[] = [];

  constructor(onText: (text: string) => void, private readonly wireOwner: string) {
    super(onText);
  }

  protected handle(data: string): Reply | undefined {
    const event = readPart(z.looseObject({ type: Text }), jsonOrUndefined(data));
    switch (event.type) {
      case "response.output_text.delta":
        return void this.onText(String(event.delta ?? ""));
      case "response.output_item.done":
        return void this.#items.push(readPart(ItemDone, event).item);
      case "error":
        throw streamError("openai", readPart(ErrorDetail, isRecord(event.error) ? event.error : event));
      case "response.failed":
        throw streamError("openai", readPart(Closing, event).response.error ?? { message: event.type });
      case "response.completed":
        return this.#reply(readPart(Closing, event).response, "end");
      case "response.incomplete": {
        const { response } = readPart(Closing, event);
        const reason = response.incomplete_details?.reason ?? "incomplete";
        return this.#reply(response, Object.hasOwn(STOPS, reason) ? STOPS[reason]! : reason);
      }
    }
  }

  #reply({ usage, output }: z.infer<typeof Closing>["response"], stop: string): Reply {
    const items = this.#items.length > 0 ? this.#items : output ?? [];
    const parts = items.flatMap(({ type, content }) => type === "message" ? content ?? [] : []);
    const calls = items.filter(({ type }) => type === "function_call").map((item) => {
      const { call_id, name } = readPart(z.object({ call_id: z.string(), name: z.string() }), item);
      return { id: call_id, name, arguments: parsedArguments(item.arguments ?? "") };
    });
    return {
      text: parts.map(({ text, refusal }) => text ?? refusal ?? "").join(""),
      reasoning: items.flatMap(({ summary }) => summary ?? []).map(({ text }) => text).join("\n") || undefined,
      calls,
      stop: parts.some(({ refusal }) => refusal) ? "refusal" : stop,
      usage: usageFrom(usage?.input_tokens, usage?.output_tokens, usage?.input_tokens_details),
      reported: usage ?? undefined,
      // Reasoning that nothing follows is an error when it comes back.
      wire: {
        provider: this.wireOwner,
        value: items.slice(0, items.findLastIndex(({ type }) => type !== "reasoning") + 1),
      },
    };
  }
}
