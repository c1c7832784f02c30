// The desktop's Worker: brings the screen up, and serves clients and the owner until it is stopped or left unused.
import { type DesktopSettings, sharesFolders } from "../base/desktop_protocol.ts";
import { JsonChannel } from "../base/json_channel.ts";
import { t } from "../base/language.ts";
import { acceptAll, listenPrivately } from "../base/socket.ts";
import { onAbort } from "../base/waiting.ts";
import { type Monitor, serveJob } from "../base/worker_job.ts";
import { ActionLog } from "./action_log.ts";
import { Connection } from "./connection.ts";
import { openDesktop } from "./desktop.ts";
import type { Sockets } from "./layout.ts";
import { promptForHosts } from "./network/host_prompts.ts";
import { MAX_OWNER_LINE, OwnerRequest, type Status } from "./owner_messages.ts";
import { PanelLine } from "./panel_line.ts";
import { Programs } from "./programs.ts";
import { type Person, type Publish, Room } from "./room.ts";
import { closeSystem, openSystem } from "./system/system.ts";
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
  using pages = listenPrivately(sockets.room);
  const programs = await meetSteward(sockets.steward, monitor);
  await openSystem(monitor);
  const desktop = await openDesktop(programs, sockets, settings);
  // The panel's first connection is its own line. Each later one is a page.
  const panel = new PanelLine(await pages.accept(), restartIdleTimer);
  desktop.windows.onEvent = publish;
  let uncovered: unknown;
  async function checkCovers(): Promise<void> {
    if (sharesFolders(settings)) uncovered ??= await monitor.ask("uncovered");
    if (uncovered) throw new ToolError(t("desktop.uncovered", { path: String(uncovered) }), "emergency");
  }
  const shared = { desktop, room, log: new ActionLog(), checkCovers };
  const startedAt = new Date().toISOString();

  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  const isInUse = (): boolean => room.connections + room.people.size > 0 || panel.hasRuntime;
  function restartIdleTimer(): void {
    clearTimeout(idleTimer);
    if (idleMs === undefined || isInUse()) return;
    idleTimer = setTimeout(async () => {
      if ((await desktop.windows.ids()).length === 0 && !isInUse()) stop.resolve();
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
      chatSocket: sockets.chat,
      chatting: panel.hasRuntime,
    };
  }

  /** The proxy learns which port to refuse before anyone holds a token for it. */
  async function panelAddress(): Promise<string | undefined> {
    const address = await panel.newAddress();
    if (address) await monitor.ask("panelPort", Number(new URL(address).port));
    return address;
  }

  async function servePerson(socket: Deno.Conn, isOwner: boolean): Promise<void> {
    const channel = new JsonChannel(socket, MAX_OWNER_LINE);
    let person: Person | undefined;
    await channel.receive(async (message) => {
      const request = OwnerRequest.parse(message);
      if (isOwner) {
        if (request.op === "status") return await channel.send({ ...await status(), panel: await panelAddress() });
        if (request.op === "glance") return await channel.send(await status());
        if (request.op === "stop") return stop.resolve();
      }
      person ??= room.join((view) => channel.send(view));
      if (request.op === "take") room.take(person);
      if (request.op === "release") room.release(person);
      if (request.op === "answer") room.answer(request.prompt, request.answer);
    }, (error) => ({ error })).finally(() => person && room.leave(person));
  }

  using clients = listenPrivately(sockets.mcp);
  using owners = listenPrivately(sockets.owner);
  restartIdleTimer();
  monitor.tell("ready");
  await Promise.race([
    stop.promise,
    desktop.failed,
    promptForHosts(room, monitor),
    acceptAll(clients, serveClient),
    acceptAll(owners, (socket) => servePerson(socket, true)),
    acceptAll(pages, (socket) => servePerson(socket, false)),
  ]).finally(() => closeSystem().finally(() => programs.close()));
});

/** The steward connects once, before anything else runs in the sandbox. */
async function meetSteward(path: string, monitor: Monitor): Promise<Programs> {
  using listener = Deno.listen({ transport: "unix", path });
  await monitor.ask("boot");
  return new Programs(await listener.accept());
}
