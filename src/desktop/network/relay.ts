// Runs in the steward: passes each connection to PROXY_ADDRESS on to the proxy's socket. It judges nothing.
import policy from "../../../policy/network.json" with { type: "json" };
import { sleep, within } from "../../base/waiting.ts";
import { INSIDE } from "../layout.ts";
import { PROXY_ADDRESS } from "./environment.ts";
import { type Reason, responseFor } from "./refusals.ts";

const RETRY_MS = 100;
const LINGER_MS = 2000;

export function relayToProxy(): void {
  const listener = Deno.listen(PROXY_ADDRESS);
  let isOnline: Promise<boolean> | undefined;

  async function relay(client: Deno.Conn): Promise<void> {
    using _client = client;
    if (!await (isOnline ??= wakeProxy())) return await turnAway(client, "offline");
    using proxy = await dial(INSIDE.proxySocket);
    if (!proxy) return await turnAway(client, "broken");
    const sent = copy(client, proxy).catch(() => drain(client));
    await copy(proxy, client);
    await within(policy.limits.headerMs, sent);
  }

  // Connections over the limit wait in the kernel's queue.
  async function acceptInTurn(): Promise<void> {
    const open = new Set<Promise<unknown>>();
    let onClosed = (): void => {};
    for (;;) {
      if (open.size >= policy.limits.connections) await new Promise<void>((resolve) => onClosed = resolve);
      const client = await listener.accept().catch(() => sleep(RETRY_MS));
      if (!client) continue;
      client.setNoDelay(true);
      const done: Promise<unknown> = relay(client).catch(() => {}).then(() => open.delete(done) && onClosed());
      open.add(done);
    }
  }
  void acceptInTurn();
}

function dial(path: string): Promise<Deno.Conn | undefined> {
  return Deno.connect({ transport: "unix", path }).catch(() => undefined);
}

/** The supervisor hangs up once the proxy listens. An offline desktop has no doorbell. */
async function wakeProxy(): Promise<boolean> {
  using doorbell = await dial(INSIDE.doorbellSocket);
  if (doorbell) await drain(doorbell);
  return doorbell !== undefined;
}

async function turnAway(client: Deno.Conn, reason: Reason): Promise<void> {
  await client.write(responseFor(reason));
  await client.closeWrite();
  // Closing with the request unread would reset the connection, and lose the answer.
  await within(LINGER_MS, drain(client));
}

async function drain(from: Deno.Conn): Promise<void> {
  const buffer = new Uint8Array(16_384);
  while (await from.read(buffer).catch(() => null) !== null);
}

/** Unlike `pipeTo`, it leaves the other direction open. */
async function copy(from: Deno.Conn, to: Deno.Conn): Promise<void> {
  const buffer = new Uint8Array(65_536);
  for (let count; (count = await from.read(buffer).catch(() => null)) !== null;) {
    for (let sent = 0; sent < count;) sent += await to.write(buffer.subarray(sent, count));
  }
  await to.closeWrite();
}
