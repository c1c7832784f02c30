// What goes over the owner's socket, which nothing in the sandbox and no MCP client is given.
import * as z from "zod/mini";

export const MAX_OWNER_LINE = 32 << 20;

export const OwnerRequest = z.union([
  /** `status` also makes an address for the panel, and `glance` does not. */
  z.object({ op: z.enum(["status", "glance", "stop", "join", "take", "release"]) }),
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
  /** The panel's address, with a fresh one-time token. */
  panel: z.optional(z.string()),
  /** Absent when its path would be too long for a socket. */
  chatSocket: z.optional(z.string()),
  /** Whether a runtime is on the chat socket. */
  chatting: z.optional(z.boolean()),
});

/** What the panel tells the server, which prints the address on the owner's terminal. */
export const PanelReport = z.union([
  z.object({ address: z.string().check(z.regex(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w+$/)) }),
  z.object({ hasRuntime: z.boolean() }),
]);

export const View = z.object({
  controller: z.enum(["nobody", "agent", "you", "another"]),
  prompt: z.optional(z.object({
    id: z.number(),
    kind: z.enum(["controls", "approval", "question", "host"]),
    text: z.string(),
    options: z.optional(z.array(z.string())),
  })),
});

export type OwnerRequest = z.infer<typeof OwnerRequest>;
export type PanelReport = z.infer<typeof PanelReport>;
export type Status = z.infer<typeof Status>;
/** What a person in the room is shown: the whole state, each time that it changes. */
export type View = z.infer<typeof View>;
export type Prompt = NonNullable<View["prompt"]>;
