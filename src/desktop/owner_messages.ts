// What goes over the owner's socket, which nothing in the sandbox and no MCP client is given.
import * as z from "zod/mini";

export const MAX_OWNER_LINE = 32 << 20;

export const OwnerRequest = z.union([
  z.object({ op: z.enum(["status", "stop", "join", "take", "release"]) }),
  z.object({ op: z.literal("answer"), prompt: z.number(), answer: z.string() }),
]);

export const Status = z.object({
  pid: z.number(),
  socket: z.string(),
  startedAt: z.string(),
  roots: z.array(z.string()),
  reads: z.array(z.string()),
  offline: z.boolean(),
  clients: z.number(),
  viewers: z.number(),
  windows: z.number(),
  controller: z.enum(["nobody", "agent", "person"]),
  idleSeconds: z.optional(z.number()),
});

export const View = z.object({
  controller: z.enum(["nobody", "agent", "you", "another"]),
  prompt: z.optional(z.object({
    id: z.number(),
    kind: z.enum(["controls", "approval", "question"]),
    text: z.string(),
    options: z.optional(z.array(z.string())),
  })),
});

export type OwnerRequest = z.infer<typeof OwnerRequest>;
export type Status = z.infer<typeof Status>;
/** What a person in the room is shown: the whole state, each time that it changes. */
export type View = z.infer<typeof View>;
export type Prompt = NonNullable<View["prompt"]>;
