// What the server may ask of its monitor about snapshots, and what is known of one.
import * as z from "zod/mini";

export const SNAPSHOT_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,59}$/u;
export const MAX_NOTE = 500;

const name = z.string();
const note = z.optional(z.string().check(z.maxLength(MAX_NOTE)));

export const SnapshotRequest = z.union([
  z.object({ op: z.literal("list") }),
  z.object({ op: z.literal("create"), name, note }),
  z.object({ op: z.enum(["restore", "delete"]), name }),
]);

export const Snapshot = z.object({
  name,
  created: z.string(),
  size_bytes: z.number(),
  by: z.enum(["person", "agent"]),
  /** It holds what a restore replaced. */
  automatic: z.optional(z.boolean()),
  note,
});

export type SnapshotRequest = z.infer<typeof SnapshotRequest>;
export type Snapshot = z.infer<typeof Snapshot>;
