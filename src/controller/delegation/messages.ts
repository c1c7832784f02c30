// What the monitor and the `acp-client` Worker say to each other.
import * as z from "zod/mini";

export interface Turn {
  cwd: string;
  prompt: string;
  /** A session to load, if the agent can. */
  resume?: string;
  /** The session's `_meta`, and a mode that it must be in before it hears the prompt. */
  setUp?: { meta: Record<string, unknown>; mode: string };
}

const Label = z.string().check(z.maxLength(256));

export const Session = z.object({ id: Label, model: Label, effort: Label, mode: Label });
export type Session = z.infer<typeof Session>;

export const ToolCall = z.object({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  input: z.unknown(),
  /** From its locations and its diffs. */
  paths: z.array(z.string()),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Update = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("plan"), steps: z.array(z.string()) }),
  z.object({
    type: z.literal("tool"),
    call: ToolCall,
    phase: z.enum(["started", "completed", "failed"]),
    output: z.string(),
  }),
]);
export type Update = z.infer<typeof Update>;

export const PermissionRequest = z.object({
  call: ToolCall,
  options: z.array(z.object({ optionId: z.string(), name: z.string(), kind: z.string() })),
});
export type PermissionRequest = z.infer<typeof PermissionRequest>;

export const Ending = z.object({
  status: z.enum(["completed", "refused", "cancelled", "timeout", "unavailable", "failed"]),
  stopReason: z.optional(Label),
  detail: z.optional(z.string()),
});
export type Ending = z.infer<typeof Ending>;
