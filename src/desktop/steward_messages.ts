// Between the desktop's server and its steward, which starts programs inside the sandbox.
import * as z from "zod/mini";

export const MAX_STEWARD_LINE = 32 << 20;

export const Order = z.union([
  /** Runs `script` with bash. `args` are its `$1` onward, so they are never parsed as code. */
  z.object({
    id: z.number(),
    script: z.string(),
    args: z.array(z.string()),
    input: z.optional(z.string()),
    keepsInputOpen: z.optional(z.boolean()),
  }),
  z.object({ id: z.number(), write: z.string() }),
  z.object({ id: z.number(), kill: z.literal(true) }),
]);

export const Report = z.union([
  z.object({ id: z.number(), stream: z.enum(["stdout", "stderr"]), text: z.string() }),
  z.object({ id: z.number(), exitCode: z.number() }),
]);

export type Order = z.infer<typeof Order>;
export type Report = z.infer<typeof Report>;
