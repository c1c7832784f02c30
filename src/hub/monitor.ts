// The hub's main thread. It holds the store, and leaves all that comes from outside to the listener.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import { failure, unlessMissing } from "../base/failure.ts";
import { makePrivateFolder } from "../base/home.ts";
import { hubSocket } from "../base/machine_calls.ts";
import { onStopSignal } from "../base/waiting.ts";
import { bracketed, type ListenAddress } from "./address.ts";
import { type Identity, ownIdentity } from "./identity.ts";
import type { ListenerJob } from "./listener.ts";
import { storeRequests } from "./requests.ts";
import { HubStore } from "./store.ts";

export interface HubSettings {
  home: string;
  address: ListenAddress;
  /** The owner's certificate. */
  identity?: Identity;
  onReady(endpoint: string, pin: string | undefined): void;
}

/** Serves until a signal stops it. */
export async function runHub(compartment: Compartment, settings: HubSettings): Promise<void> {
  const { home, address: { ip, port, host, isLoopback } } = settings;
  makePrivateFolder(`${home}/run`);
  using lock = Deno.openSync(`${home}/run/hub.lock`, { write: true, create: true, mode: 0o600 });
  if (!lock.tryLockSync(true)) throw failure("hub.running", { home });
  const socket = hubSocket(home);
  const removeSocket = (): void => unlessMissing(() => Deno.removeSync(socket));
  removeSocket();
  using store = new HubStore(home, "hub");
  store.startServing();
  const identity = settings.identity ??
    (isLoopback ? undefined : await ownIdentity(home, [host, "localhost", "127.0.0.1"]));

  const listener = compartment.startWorker("hub-listener", { address: [`${bracketed(ip)}:${port}`], socket: [socket] });
  compartment.settle();
  using _signals = onStopSignal(() => listener.stop());
  const job: ListenerJob = { ip, port, socket, tls: identity && { cert: identity.cert, key: identity.key } };
  await listener.run(job, {
    ...storeRequests(store),
    ready: (actualPort) =>
      settings.onReady(
        `${identity ? "https" : "http"}://${bracketed(host)}:${z.int().parse(actualPort)}`,
        identity?.pin,
      ),
  }).finally(removeSocket);
}
