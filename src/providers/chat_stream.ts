// Replies in the Chat Completions format, which every server writes a little differently.
import * as z from "zod/mini";
import { isRecord, jsonOrUndefined } from "../base/shape.ts";
import { CacheDetails, Count, ErrorDetail, parsedArguments, streamError, Text, usageFrom } from "./openai_common.ts";
import type { Reply } from "./provider.ts";
import { EventReader, readPart } from "./sse.ts";

const CallPiece = z.looseObject({
  index: Count,
  id: Text,
  function: z.nullish(z.object({ name: Text, arguments: z.optional(z.unknown()) })),
});
const ReasoningPiece = z.looseObject({ type: Text, index: Count, text: Text, summary: Text });
const Chunk = z.object({
  error: z.nullish(z.union([z.string(), ErrorDetail])),
  choices: z.nullish(z.array(z.object({
    finish_reason: Text,
    delta: z.nullish(z.object({
      content: Text,
      reasoning: Text,
      reasoning_content: Text,
      reasoning_details: z.nullish(z.array(ReasoningPiece)),
      tool_calls: z.nullish(z.array(CallPiece)),
    })),
  }))),
  usage: z.nullish(z.looseObject({
    prompt_tokens: Count,
    completion_tokens: Count,
    prompt_tokens_details: CacheDetails,
    cost: z.optional(z.unknown()),
    is_byok: z.optional(z.unknown()),
  })),
});

const Unstreamed = z.looseObject({ choices: z.optional(z.array(z.looseObject({}))) });
const OPENING_BRACE = 0x7b;
const ENDINGS = ["stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence"];

interface OpenCall {
  index?: number | null;
  id: string;
  name: string;
  json: string;
  /** Such as a thought's signature, which must come back. */
  extras: object;
}

export class ChatReader extends EventReader {
  readonly #calls: OpenCall[] = [];
  readonly #details: z.infer<typeof ReasoningPiece>[] = [];
  readonly #texts = { content: "", reasoning: "", reasoning_content: "" };
  #usage: z.infer<typeof Chunk>["usage"];
  #finish?: string;
  #unstreamed?: Uint8Array[] | false;

  constructor(onText: (text: string) => void, private readonly provider: string, private readonly wireOwner: string) {
    super(onText);
  }

  override push(chunk: Uint8Array): Reply | undefined {
    this.#unstreamed ??= chunk[0] === OPENING_BRACE && [];
    return this.#unstreamed ? void this.#unstreamed.push(chunk) : super.push(chunk);
  }

  /** Some servers never send the closing mark, and some do not stream at all. */
  override end(): Reply | undefined {
    if (this.#unstreamed) {
      const decoder = new TextDecoder();
      const whole = readPart(
        Unstreamed,
        jsonOrUndefined(this.#unstreamed.map((chunk) => decoder.decode(chunk, { stream: true })).join("")),
      );
      this.handle(
        JSON.stringify({ ...whole, choices: whole.choices?.map((choice) => ({ ...choice, delta: choice.message })) }),
      );
    }
    return super.end() ?? (this.#finish ? this.#reply() : undefined);
  }

  /** Usage comes after the finish reason, so only the closing mark ends the reply. */
  protected handle(data: string): Reply | undefined {
    if (data.trim() === "[DONE]") return this.#finish ? this.#reply() : undefined;
    const { error, choices, usage } = readPart(Chunk, jsonOrUndefined(data));
    const { delta, finish_reason } = choices?.[0] ?? {};
    if (error || finish_reason === "error") {
      throw streamError(this.provider, isRecord(error) ? error : { message: error ?? finish_reason });
    }
    this.#usage = usage ?? this.#usage;
    this.#finish = finish_reason || this.#finish;
    for (const field of ["content", "reasoning", "reasoning_content"] as const) {
      this.#texts[field] += delta?.[field] ?? "";
    }
    if (delta?.content) this.onText(delta.content);
    delta?.tool_calls?.forEach((piece) => this.#extendCall(piece));
    delta?.reasoning_details?.forEach((piece) => this.#extendReasoning(piece));
  }

  /** Some servers leave out the index, or give every call the same one. A new id is then the only sign of a new call. */
  #extendCall({ index, id, function: part, type: _type, ...extras }: z.infer<typeof CallPiece>): void {
    let call = this.#calls.findLast((open) => index == null || open.index === index);
    if (!call || (id && call.id && id !== call.id) || (index == null && !id && part?.name)) {
      this.#calls.push(call = { index, id: "", name: "", json: "", extras: {} });
    }
    call.id ||= id ?? "";
    call.name ||= part?.name ?? "";
    call.json += isRecord(part?.arguments) ? JSON.stringify(part.arguments) : part?.arguments ?? "";
    Object.assign(call.extras, extras);
  }

  /** A block of reasoning arrives in pieces, and its signature is for the whole. */
  #extendReasoning(piece: z.infer<typeof ReasoningPiece>): void {
    const last = this.#details.at(-1);
    const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" && "summary";
    if (!field || !last || last.type !== piece.type || last.index !== piece.index || last.signature) {
      return void this.#details.push(piece);
    }
    const given = Object.entries(piece).filter(([, value]) => value !== null);
    Object.assign(last, Object.fromEntries(given), { [field]: (last[field] ?? "") + (piece[field] ?? "") });
  }

  #reply(): Reply {
    const { content, reasoning, reasoning_content } = this.#texts;
    const usage = this.#usage;
    const calls = this.#calls.map(({ id, name, json }) => ({
      id: id || `call_${crypto.randomUUID().slice(0, 8)}`,
      name,
      arguments: parsedArguments(json),
    }));
    // Servers parse the arguments in a history, and refuse the request if they cannot.
    const tool_calls = calls.map(({ id, name, arguments: given }, at) => ({
      id,
      type: "function",
      function: { name, arguments: isRecord(given) && this.#calls[at]!.json.trim() || "{}" },
      ...this.#calls[at]!.extras,
    }));
    const value = {
      role: "assistant",
      content,
      ...reasoning_content && { reasoning_content },
      ...this.#details.length > 0 && { reasoning_details: this.#details },
      ...calls.length > 0 && { tool_calls },
    };
    const finish = this.#finish!;
    return {
      text: content,
      reasoning: reasoning || reasoning_content ||
        this.#details.map(({ text, summary }) => text ?? summary ?? "").join("") || undefined,
      calls,
      stop: ENDINGS.includes(finish) ? "end" : finish === "content_filter" ? "refusal" : finish,
      usage: usageFrom(usage?.prompt_tokens, usage?.completion_tokens, usage?.prompt_tokens_details),
      // With the user's own upstream key, the figure is only the router's fee.
      billed: typeof usage?.cost === "number" && usage.cost >= 0 && !usage.is_byok ? usage.cost : undefined,
      reported: usage ?? undefined,
      wire: { provider: this.wireOwner, value },
    };
  }
}
