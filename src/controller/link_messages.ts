// What passes between the link Worker and its monitor.
import * as z from "zod/mini";
import type { Tier } from "../base/machine_protocol.ts";
import type { Server } from "./server.ts";

export interface PairJob {
  kind: "pair";
  server: Server;
  application: { name: string; tier: Tier; platform: string; agent_version: string; roots: string[] };
}

export interface ChannelJob {
  kind: "channel";
  server: Server;
  token: string;
  machineId: string;
  heartbeatMs: number;
}

export type LinkJob = PairJob | ChannelJob;

/** What can go into a header, an address or a line of the terminal as it is. */
export const Printable = z.string().check(z.regex(/^[!-~]{1,4096}$/));

export const PairingCode = z.object({ code: z.string(), url: z.string() });
export const Approval = z.object({
  token: Printable,
  machine_id: Printable.check(z.maxLength(256)),
  name: z.catch(z.optional(z.string()), undefined),
});
export type Approval = z.infer<typeof Approval>;

export const ServerEvent = z.object({
  event: z.enum(["probe", "run", "agent", "devin", "cancel", "attach"]),
  payload: z.record(z.string(), z.unknown()),
});
export type ServerEvent = z.infer<typeof ServerEvent>;

export interface Push {
  event: "hello" | "probe_result" | "probe_refused" | "chunk" | "session" | "refused" | "exit";
  payload: object;
}

/** `disowned` is the server's own word that it has no such machine. `denied` is a status, which a proxy may send too. */
export const Ending = z.object({ kind: z.enum(["dropped", "denied", "disowned"]), reason: z.string() });
export type Ending = z.infer<typeof Ending>;
