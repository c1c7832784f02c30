// The hub's Worker: machines on one side, MCP clients on the other.
import { failure, reasonOf } from "../base/failure.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { listenPrivately } from "../base/socket.ts";
import { SocketTransport } from "../base/socket_transport.ts";
import { sleep } from "../base/waiting.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { Fleet } from "./fleet.ts";
import type { AskStore } from "./requests.ts";
import { serveMachines } from "./tools.ts";
import { serveWeb, type WebSettings } from "./web.ts";

const MAX_CLIENT_LINE = 1 << 20;
const REVOCATION_CHECK_MS = 250;

export interface ListenerJob extends WebSettings {
  socket: string;
}

serveJob(async (job: ListenerJob, monitor: Monitor): Promise<void> => {
  const askStore = ((name, ...parameters) => monitor.ask(name, parameters)) as AskStore;
  const fleet = new Fleet(askStore);
  const port = await serveWeb(job, askStore, fleet);
  using clients = listenForClients(job.socket);
  monitor.tell("ready", port);

  async function serveClients(): Promise<void> {
    for await (const socket of clients) {
      const channel = new JsonChannel(socket, MAX_CLIENT_LINE);
      serveMachines(new SocketTransport(channel), fleet).catch(() => channel.close());
    }
  }

  async function dropRevoked(): Promise<void> {
    for (; !monitor.stopped.aborted; await sleep(REVOCATION_CHECK_MS, monitor.stopped)) {
      await fleet.refresh();
    }
  }

  await Promise.race([serveClients(), dropRevoked()]);
});

function listenForClients(path: string): Deno.Listener {
  try {
    return listenPrivately(path);
  } catch (error) {
    throw failure("hub.cannotOpenSocket", { path, reason: reasonOf(error) });
  }
}
