// What this machine holds once it is paired.
import * as z from "zod/mini";
import { configPath } from "../base/config.ts";
import { failure } from "../base/failure.ts";
import type { Secret } from "../base/secret.ts";
import { type Server, serverAt } from "./server.ts";
import type { ControllerSettings } from "./settings.ts";
import { type PairingName, readToken } from "./token.ts";

const HeartbeatSeconds = z._default(z.number().check(z.gte(0.1), z.lte(50)), 30);

export interface Pairing {
  server: Server;
  machineId: string;
  token: Secret;
  /** As stored, whatever endpoint is dialled. */
  name: PairingName;
  heartbeatMs: number;
}

/** Undefined when there is no token. `otherEndpoint` is one that the owner named in place of the stored one. */
export function storedPairing(home: string, settings: ControllerSettings, otherEndpoint?: string): Pairing | undefined {
  const token = readToken(home, settings);
  if (!token) return undefined;
  const path = configPath(home);
  const { machineId, pin } = settings;
  const endpoint = otherEndpoint ?? settings.endpoint;
  if (!endpoint || !machineId) throw failure("link.halfPaired", { path, field: endpoint ? "machineId" : "endpoint" });
  const seconds = HeartbeatSeconds.safeParse(settings.heartbeatSeconds).data;
  if (!seconds) throw failure("controller.badSetting", { path, place: "controller.heartbeatSeconds" });
  const server = serverAt(otherEndpoint ? "--endpoint" : "controller.endpoint", endpoint, pin);
  return { server, machineId, token, name: { endpoint: settings.endpoint, machineId }, heartbeatMs: seconds * 1000 };
}
