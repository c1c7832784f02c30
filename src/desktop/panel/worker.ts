// The panel's Worker: pages on one side, and the runtime, the room and the screen on the other.
import { JsonChannel } from "../../base/json_channel.ts";
import { acceptAll, listenPrivately } from "../../base/socket.ts";
import { serveJob } from "../../base/worker_job.ts";
import type { Sockets } from "../layout.ts";
import { MAX_OWNER_LINE, type PanelReport } from "../owner_messages.ts";
import { Relay } from "./relay.ts";
import type { Site } from "./site.ts";

export type PanelSockets = Pick<Sockets, "chat" | "room" | "screen">;

serveJob(async (sockets: PanelSockets): Promise<void> => {
  using runtimes = sockets.chat ? listenPrivately(sockets.chat) : undefined;
  const desktop = new JsonChannel(await Deno.connect({ transport: "unix", path: sockets.room }), MAX_OWNER_LINE);
  const report = (news: PanelReport): Promise<void> => desktop.send(news);
  const relay = new Relay((hasRuntime) => report({ hasRuntime }));

  // Until somebody asks for an address, no port is open and no web server is loaded.
  let site: Promise<Site> | undefined;
  const answering = desktop.receive(async () => {
    site ??= import("./site.ts").then(({ openSite }) => openSite(sockets, relay));
    await report({ address: (await site).newAddress() });
  });
  await Promise.race([answering, ...runtimes ? [acceptAll(runtimes, (socket) => relay.serve(socket))] : []]);
});
