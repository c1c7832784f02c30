import * as z from "zod/mini";
import { KEYS } from "../base/desktop_protocol.ts";
import { DEEPEST, isRecord, jsonOrUndefined, nestsTooDeep } from "../base/shape.ts";

export type Content = { type: "text"; text: string } | { type: "image"; mimeType: string; data: string };

/** How a call ended. */
export interface Outcome {
  content: Content[];
  /** The kind of failure: one of the server's, or `skipped`, `timeout` or `disconnected`. Absent on success. */
  denial?: string;
  structured?: unknown;
}

export function textOutcome(text: string, denial?: string): Outcome {
  return { content: [{ type: "text", text }], denial };
}

export function textOf(content: Content[]): string {
  return content.flatMap((block) => block.type === "text" ? [block.text] : []).join("\n");
}

/** What a command printed, when the result is a command's, and otherwise the result's text. */
export function outputOf(content: Content[]): string {
  const text = textOf(content);
  const value = text.startsWith("{") ? jsonOrUndefined(text) : undefined;
  const streams = isRecord(value)
    ? [value.output, value.stdout, value.stderr].filter((s) => typeof s === "string")
    : [];
  return streams.join("").trimEnd() || text;
}

export const CallResult = z.object({
  content: z.nullish(z.array(z.record(z.string(), z.unknown()))),
  structuredContent: z.optional(z.unknown()),
  isError: z.nullish(z.boolean()),
  _meta: z.nullish(z.record(z.string(), z.unknown())),
});

export function toOutcome(result: z.infer<typeof CallResult>): Outcome {
  if (nestsTooDeep(result)) return textOutcome(`The result nests deeper than ${DEEPEST} levels.`, "tool_error");
  const content = (result.content ?? []).map(toContent);
  const structured = result.structuredContent;
  // A server should repeat structured content as text, and not all do.
  if (structured != null && !textOf(content)) content.push({ type: "text", text: JSON.stringify(structured) });
  const kind = result._meta?.[KEYS.denial];
  const denial = result.isError ? (typeof kind === "string" && kind.slice(0, 64)) || "tool_error" : undefined;
  return { content, denial, structured };
}

/** Anything that is neither text nor a well-formed image is passed on as JSON. */
function toContent(block: Record<string, unknown>): Content {
  const { type, text, data, mimeType } = block;
  if (type === "text" && typeof text === "string") return { type, text };
  if (type === "image" && typeof data === "string" && typeof mimeType === "string") {
    try {
      return { type, mimeType, data: Uint8Array.fromBase64(data).toBase64() };
    } catch {
      // Not base64, so not an image.
    }
  }
  return { type: "text", text: JSON.stringify(block) };
}

/** A command that fails is not a failed call, so its exit code is looked at too. */
export function hasFailed({ denial, content }: Outcome): boolean {
  return denial !== undefined || /^\{.*"exit_code": ?(?!0\b)-?\d/s.test(textOf(content));
}
