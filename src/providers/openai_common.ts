// What the Responses and Chat Completions formats share: errors, token counts and arguments.
import * as z from "zod/mini";
import { type Failure, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { Blind, type Exchange, Overflow, Transient } from "./http.ts";
import type { Usage } from "./usage.ts";

const TOO_LONG = /context_length_exceeded|context (window|length|size)|prompt (is )?too long|no user query found/i;
const IMAGES_TOO_LARGE = /\bimages?\b.{0,60}(too large|exceed|dimension)|(too many|at most \d+) image/i;
const NO_IMAGES =
  /(image|multimodal|vision).{0,40}(not|only|un) ?support|(not|no endpoints).{0,40}support.{0,20}(image|multimodal|vision)|not a multimodal/i;
const NO_CREDIT = /insufficient_quota|^402$/;

export const Text = z.nullish(z.string());
export const Count = z.nullish(z.number().check(z.nonnegative()));
export const CacheDetails = z.nullish(z.looseObject({ cached_tokens: Count, cache_write_tokens: Count }));
export const ErrorDetail = z.object({
  message: Text,
  type: Text,
  code: z.nullish(z.union([z.string(), z.number()])),
  metadata: z.nullish(z.object({ raw: z.optional(z.unknown()) })),
});

type ErrorDetail = z.infer<typeof ErrorDetail>;

/** Here the prompt's count includes the cached tokens. */
export function usageFrom(
  prompt: number | null | undefined,
  output: number | null | undefined,
  cache: z.infer<typeof CacheDetails>,
): Usage | undefined {
  if (prompt == null || output == null) return undefined;
  const cacheRead = cache?.cached_tokens ?? 0;
  const cacheWrite = cache?.cache_write_tokens ?? 0;
  return { input: Math.max(0, prompt - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
}

/** Text that is not JSON is kept as it came, and is refused as arguments. */
export function parsedArguments(json: string): unknown {
  return json.trim() ? jsonOrUndefined(json) ?? json : {};
}

export function errorReaderFor(provider: string): Exchange["readError"] {
  return (status, body) => {
    const detail = z.object({ error: ErrorDetail }).safeParse(jsonOrUndefined(body)).data?.error ?? { message: body };
    const message = messageOf(detail);
    if (status === 413) return { message, final: new Overflow(t("provider.overflow", { reason: message })) };
    return {
      message,
      final: finalFailure(provider, { ...detail, code: detail.code ?? status }, [400, 500].includes(status)),
    };
  };
}

/** For an error that arrives inside a stream, under HTTP 200. */
export function streamError(provider: string, detail: ErrorDetail): Error {
  const isOurFault = /^(40[0134]|invalid_.*)$/.test(String(detail.code ?? detail.type));
  const reason = messageOf(detail);
  return finalFailure(provider, detail, true) ??
    (isOurFault ? failure("provider.refused", { provider, reason }) : new Transient(reason));
}

function finalFailure(provider: string, detail: ErrorDetail, mayBeSize: boolean): Failure | undefined {
  const reason = messageOf(detail);
  if ([detail.code, detail.type].some((word) => NO_CREDIT.test(String(word)))) {
    return failure("provider.noCredit", { provider, reason });
  }
  if (NO_IMAGES.test(reason)) return new Blind(t("provider.refused", { provider, reason }));
  if (mayBeSize && (TOO_LONG.test(`${detail.code} ${reason}`) || IMAGES_TOO_LARGE.test(reason))) {
    return new Overflow(t("provider.overflow", { reason }));
  }
}

/** A router puts the upstream's own words in `raw`. */
function messageOf({ message, code, metadata }: ErrorDetail): string {
  return [message ?? code, typeof metadata?.raw === "string" && metadata.raw].filter(Boolean).join(": ").slice(0, 1000);
}
