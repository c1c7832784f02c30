// A check, as a model or a user writes it, and what came of it.
import * as z from "zod/mini";

export const MAX_CHECKS = 20;

const text = (most: number): z.ZodMiniString<string> => z.string().check(z.maxLength(most));

/** Strict, so that a misspelt condition is an error and not a check that asks for less. */
export const Check = z.strictObject({
  claim: text(500).check(z.trim(), z.minLength(1)),
  tool: text(200),
  arguments: z._default(z.record(z.string(), z.unknown()), {}),
  contains: z.optional(text(10_000)),
  absent: z.optional(text(10_000)),
  matches: z.optional(text(500)),
});

export const Problem = z.enum([
  ...["noCondition", "badPattern", "slowPattern", "unknownTool", "notObserver", "notReadOnly", "notLatest"] as const,
  ...["refused", "failed", "empty", "bareOk", "echo", "clipped", "missing", "present", "unmatched"] as const,
  ...["masked", "notInPart"] as const,
]);

export const Finding = z.extend(Check, {
  /** Whose check it is. */
  by: z.enum(["user", "model"]),
  passed: z.boolean(),
  problem: z.optional(Problem),
  /** The id of the call whose result was judged, and the part of that result which decided it. */
  call: z.optional(z.string()),
  observed: z.optional(z.string()),
});

export type Check = z.infer<typeof Check>;
export type Problem = z.infer<typeof Problem>;
export type Finding = z.infer<typeof Finding>;
