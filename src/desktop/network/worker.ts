// The proxy's Worker: the sandbox on one side, and the network on the other.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import policy from "../../../policy/network.json" with { type: "json" };
import type { NetworkRules } from "../../base/config_shape.ts";
import type { Target } from "../../base/host_pattern.ts";
import { within } from "../../base/waiting.ts";
import { type Monitor, serveJob } from "../../base/worker_job.ts";
import { type Answer, Consent } from "./consent.ts";
import { proxyServer } from "./forwarding.ts";
import { judge, type Surroundings } from "./judge.ts";
import { Refusal } from "./refusals.ts";

const { limits } = policy;

export interface ProxyJob {
  socket: string;
  sharesFolders: boolean;
}

serveJob(async ({ socket, sharesFolders }: ProxyJob, monitor: Monitor): Promise<void> => {
  const around: Surroundings = {
    rules: () => monitor.ask("rules") as Promise<NetworkRules | undefined>,
    consent: sharesFolders ? new Consent((host) => monitor.ask("consent", host) as Promise<Answer>) : undefined,
    resolve: async (name) => (await within(limits.dialMs, lookup(name, { all: true })) ?? []).map((to) => to.address),
    ownAddresses: () => Deno.networkInterfaces().map(({ cidr }) => cidr),
    panelPort: () => monitor.ask("panelPort") as Promise<number | undefined>,
  };

  // A client that hangs up frees its connection, and not the look-up or the dialling that it began.
  let underWay = 0;
  async function reach(target: Target): Promise<Socket> {
    if (underWay >= limits.connections) throw new Refusal("unreachable");
    underWay++;
    try {
      const addresses = await judge(target, around).catch(async (error) => {
        await note(target, error instanceof Refusal ? error.reason : "broken");
        throw error;
      });
      await note(target, "allowed");
      return await dial(addresses, target.port);
    } finally {
      underWay--;
    }
  }

  /** No record, no connection. */
  function note(target: Target, outcome: string): Promise<unknown> {
    return monitor.ask("log", { ...target, outcome }).catch(() => Promise.reject(new Refusal("broken")));
  }

  const server = proxyServer(reach);
  await once(server.listen(socket), "listening");
  // Dialling a socket's path takes these too, so from here on the network is all that it has.
  for (const name of ["read", "write"] as const) Deno.permissions.revokeSync({ name });
  monitor.tell("listening");
  await once(server, "close");
});

/** Tries the addresses that were judged, as a browser would. No name is resolved again. */
async function dial(addresses: string[], port: number): Promise<Socket> {
  const all = addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
  const far = connect({
    host: "judged.invalid",
    port,
    lookup: (_name, _options, found) => queueMicrotask(() => found(null, all)),
    autoSelectFamily: true,
    allowHalfOpen: true,
    noDelay: true,
  });
  far.on("error", () => far.destroy());
  if (await within(limits.dialMs, once(far, "connect").catch(() => undefined))) return far;
  far.destroy();
  throw new Refusal("unreachable");
}
