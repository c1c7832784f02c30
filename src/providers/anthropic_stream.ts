// Replies from Anthropic's Messages API.
import * as z from "zod/mini";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { isRecord, jsonOrUndefined } from "../base/shape.ts";
import { Overflow, Transient } from "./http.ts";
import type { Reply, ToolCall } from "./provider.ts";
import { EventReader, readPart } from "./sse.ts";
import type { Usage } from "./usage.ts";

const Count = z.nullish(z.number().check(z.nonnegative()));
const Text = z.nullish(z.string());
export const Reported = z.looseObject({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
});
/** Loose, because a block goes back with every field that it came with. */
const Block = z.looseObject({ type: z.string(), text: Text, thinking: Text, signature: Text, id: Text, name: Text });
const MessageStart = z.object({ message: z.object({ usage: z.nullish(Reported) }) });
const BlockStart = z.object({ index: z.number(), content_block: Block });
const BlockDelta = z.object({
  index: z.number(),
  delta: z.object({ text: Text, thinking: Text, signature: Text, partial_json: Text }),
});
const MessageDelta = z.object({ delta: z.object({ stop_reason: Text }), usage: z.nullish(Reported) });
export const ApiError = z.object({
  error: z.object({ type: Text, message: z.string(), details: z.nullish(z.object({ error_code: Text })) }),
});

const PASSING_ERRORS = ["overloaded_error", "api_error", "rate_limit_error", "timeout_error"];
const STOPS = new Map(Object.entries({
  end_turn: "end",
  tool_use: "end",
  stop_sequence: "end",
  max_tokens: "length",
  pause_turn: "paused",
}));

export class AnthropicReader extends EventReader {
  readonly #blocks = new Map<number, { block: z.infer<typeof Block>; json: string }>();
  #reported?: z.infer<typeof Reported>;
  #stopReason = "";

  get usageSoFar(): Usage | undefined {
    return toUsage(this.#reported);
  }

  protected handle(data: string): Reply | undefined {
    const event = jsonOrUndefined(data);
    const read = <T>(shape: z.ZodMiniType<T>): T => readPart(shape, event);
    // Events that we do not know are skipped, but one that is not JSON may have held part of the reply.
    switch (isRecord(event) ? event.type : read(z.object({}))) {
      case "message_start":
        return void this.#count(read(MessageStart).message.usage);
      case "content_block_start": {
        const { index, content_block } = read(BlockStart);
        return void this.#blocks.set(index, { block: content_block, json: "" });
      }
      case "content_block_delta":
        return void this.#extend(read(BlockDelta));
      case "message_delta": {
        const { delta, usage } = read(MessageDelta);
        this.#stopReason = delta.stop_reason ?? this.#stopReason;
        return void this.#count(usage);
      }
      case "message_stop":
        return this.#reply();
      case "error": {
        const { type, message } = read(ApiError).error;
        if (PASSING_ERRORS.includes(type ?? "")) throw new Transient(message);
        throw failure("provider.refused", { provider: "anthropic", reason: message });
      }
    }
  }

  /** Counts are running totals, so the newest replaces the last. */
  #count(usage: z.infer<typeof Reported> | null | undefined): void {
    if (!usage) return;
    const given = Object.entries(usage).filter(([, value]) => value !== null);
    this.#reported = { ...this.#reported, ...Object.fromEntries(given) };
  }

  #extend({ index, delta }: z.infer<typeof BlockDelta>): void {
    const open = this.#blocks.get(index);
    if (!open) throw new Transient(t("provider.malformed", { problem: `index ${index}` }));
    for (const field of ["text", "thinking", "signature"] as const) {
      if (delta[field]) open.block[field] = (open.block[field] ?? "") + delta[field];
    }
    open.json += delta.partial_json ?? "";
    if (delta.text) this.onText(delta.text);
  }

  #reply(): Reply {
    if (this.#stopReason === "model_context_window_exceeded") {
      throw new Overflow(t("provider.overflow", { reason: this.#stopReason }));
    }
    if (this.#stopReason === "server_timeout") throw new Transient(this.#stopReason);
    const calls: ToolCall[] = [];
    const blocks = [...this.#blocks].sort(([a], [b]) => a - b).map(([, { block, json }]) => {
      if (block.type !== "tool_use") return block;
      if (!block.id || !block.name) throw new Transient(t("provider.malformed", { problem: block.type }));
      const given = json ? jsonOrUndefined(json) ?? json : block.input ?? {};
      calls.push({ id: block.id, name: block.name, arguments: given });
      return { ...block, input: isRecord(given) ? given : {} };
    });
    const joined = (field: "text" | "thinking", separator: string): string =>
      blocks.flatMap((block) => block.type === field && block[field] ? [block[field]] : []).join(separator);
    return {
      text: joined("text", ""),
      reasoning: joined("thinking", "\n") || undefined,
      calls,
      stop: STOPS.get(this.#stopReason) ?? (this.#stopReason || "none"),
      usage: toUsage(this.#reported),
      reported: this.#reported,
      // The API sends blank text blocks, and refuses them when they come back.
      wire: { provider: "anthropic", value: blocks.filter(({ type, text }) => type !== "text" || text?.trim()) },
    };
  }
}

export function toUsage(reported: z.infer<typeof Reported> | undefined): Usage | undefined {
  if (reported?.input_tokens == null || reported.output_tokens == null) return undefined;
  return {
    input: reported.input_tokens,
    cacheRead: reported.cache_read_input_tokens ?? 0,
    cacheWrite: reported.cache_creation_input_tokens ?? 0,
    output: reported.output_tokens,
  };
}
