// The desktop's Worker: brings the screen up, and serves clients and the owner until it is stopped or left unused.
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { t } from "../base/language.ts";
import { listenPrivately } from "../base/socket.ts";
import { onAbort } from "../base/waiting.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { ActionLog } from "./action_log.ts";
import { Connection } from "./connection.ts";
import { openDesktop } from "./desktop.ts";
import type { Sockets } from "./layout.ts";
import { MAX_OWNER_LINE, OwnerRequest, type Status } from "./owner_messages.ts";
import { Programs } from "./programs.ts";
import { type Person, type Publish, Room } from "./room.ts";
import { ToolError } from "./tool.ts";

export interface ServerJob {
  sockets: Sockets;
  settings: DesktopSettings;
  idleMs?: number;
  pid: number;
}

serveJob(async ({ sockets, settings, idleMs, pid }: ServerJob, monitor: Monitor): Promise<void> => {
  const stop = Promise.withResolvers<void>();
  using _stop = onAbort(monitor.stopped, stop.resolve);
  const connections = new Set<Connection>();
  const publish: Publish = (topic, fields) => {
    for (const connection of connections) connection.publish(topic, fields);
    if (topic === "room" || topic === "windows") restartIdleTimer();
    if (topic === "control" && !room.agentHolds) void desktop.mouse.releaseAll();
  };
  const room = new Room(publish);
  const programs = await meetSteward(sockets.steward, monitor);
  const desktop = await openDesktop(programs, sockets.x, settings);
  desktop.windows.onEvent = publish;
  const sharesFolders = settings.roots.length + settings.reads.length > 0;
  let uncovered: unknown;
  async function checkCovers(): Promise<void> {
    if (sharesFolders) uncovered ??= await monitor.ask("uncovered");
    if (uncovered) throw new ToolError(t("desktop.uncovered", { path: String(uncovered) }), "emergency");
  }
  const shared = { desktop, room, log: new ActionLog(), checkCovers };
  const startedAt = new Date().toISOString();

  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  function restartIdleTimer(): void {
    clearTimeout(idleTimer);
    if (idleMs === undefined || room.connections + room.people.size > 0) return;
    idleTimer = setTimeout(async () => {
      if ((await desktop.windows.ids()).length + room.connections + room.people.size === 0) stop.resolve();
    }, Math.min(idleMs, 2 ** 31 - 1));
  }

  let lastId = 0;
  async function serveClient(socket: Deno.Conn): Promise<void> {
    const connection = new Connection(socket, ++lastId, shared);
    connections.add(connection);
    using _presence = room.admitAgent();
    await connection.serve().finally(() => connections.delete(connection));
  }

  async function status(): Promise<Status> {
    const controller = room.agentHolds ? "agent" : room.personHolds ? "person" : "nobody";
    const counts = {
      clients: room.connections,
      viewers: room.people.size,
      windows: (await desktop.windows.ids()).length,
    };
    return {
      pid,
      socket: sockets.mcp,
      startedAt,
      ...settings,
      ...counts,
      controller,
      idleSeconds: idleMs && idleMs / 1000,
    };
  }

  async function serveOwner(socket: Deno.Conn): Promise<void> {
    const channel = new JsonChannel(socket, MAX_OWNER_LINE);
    let person: Person | undefined;
    await channel.receive(async (message) => {
      const request = OwnerRequest.parse(message);
      if (request.op === "status") return await channel.send(await status());
      if (request.op === "stop") return stop.resolve();
      person ??= room.join((view) => channel.send(view));
      if (request.op === "take") room.take(person);
      if (request.op === "release") room.release(person);
      if (request.op === "answer") room.answer(request.prompt, request.answer);
    }).finally(() => person && room.leave(person));
  }

  using clients = listenPrivately(sockets.mcp);
  using owners = listenPrivately(sockets.owner);
  restartIdleTimer();
  monitor.tell("ready");
  await Promise.race([stop.promise, desktop.failed, acceptAll(clients, serveClient), acceptAll(owners, serveOwner)])
    .finally(() => programs.close());
});

/** The steward connects once, before anything else runs in the sandbox. */
async function meetSteward(path: string, monitor: Monitor): Promise<Programs> {
  using listener = Deno.listen({ transport: "unix", path });
  await monitor.ask("boot");
  return new Programs(await listener.accept());
}

/** One peer's fault ends its own connection and nothing else. */
async function acceptAll(listener: Deno.Listener, serve: (socket: Deno.Conn) => Promise<void>): Promise<void> {
  for await (const socket of listener) serve(socket).catch(() => socket[Symbol.dispose]());
}
