// Where the desktop's parts are, outside the sandbox and inside it.
import { CHAT_SOCKET_NAME } from "../base/chat_protocol.ts";
import { builtInSocket } from "../base/home.ts";
import { byteLength } from "../base/text.ts";

export const SCREEN = { width: 1280, height: 800 };

export const INSIDE = {
  home: "/home/desktop",
  assets: "/run/warrant/assets",
  program: ["/run/warrant/warrant", "/run/warrant/lib"],
  sockets: "/tmp/.X11-unix",
  stewardSocket: "/tmp/.X11-unix/s",
  vncSocket: "/tmp/.X11-unix/v",
  busSocket: "/tmp/.X11-unix/a",
  proxySocket: "/run/warrant/assets/p",
  doorbellSocket: "/run/warrant/assets/d",
};

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

export interface Sockets {
  mcp: string;
  /** For the owner's own commands: status, stop and join. */
  owner: string;
  x: string;
  steward: string;
  /** Where Xvnc makes its socket, and where that is then kept, out of the sandbox's reach. */
  vnc: string;
  screen: string;
  /** The same two for the accessibility bus. */
  busInside: string;
  bus: string;
  /** The sandbox's only way out, and where it asks for that to be opened. Both are read-only to it. */
  proxy: string;
  doorbell: string;
  /** For the panel, which may join the room and no more. */
  room: string;
  /** Absent when its path would be too long. The protocol fixes its name. */
  chat?: string;
}

export interface Layout {
  run: string;
  lock: string;
  /** Lists the writable shared folders, for tidying up after a kill. */
  state: string;
  assets: string;
  /** All that lasts: the home, its snapshots and the logs. */
  stored: string;
  home: string;
  /** How the paths of the proxy's log files start. */
  hostLog: string;
  /** The only part of `run` that the sandbox can write to. */
  sharedSockets: string;
  sockets: Sockets;
}

export function fitsSocket(path: string): boolean {
  return byteLength(path) <= 107;
}

/** The names are short, and none of ours is longer than the MCP socket's, because the whole path must fit. */
export function layoutOf(warrantHome: string): Layout {
  const run = `${warrantHome}/run`;
  const chat = `${run}/${CHAT_SOCKET_NAME}`;
  return {
    run,
    lock: `${run}/desktop.lock`,
    state: `${run}/desktop.json`,
    assets: `${run}/assets`,
    stored: `${warrantHome}/desktop`,
    home: `${warrantHome}/desktop/home`,
    hostLog: `${warrantHome}/desktop/hosts`,
    sharedSockets: `${run}/x`,
    sockets: {
      mcp: builtInSocket(warrantHome),
      owner: `${run}/own.sock`,
      x: `${run}/x/X0`,
      steward: `${run}/x/s`,
      vnc: `${run}/x/v`,
      screen: `${run}/rfb.sock`,
      busInside: `${run}/x/a`,
      bus: `${run}/bus.sock`,
      proxy: `${run}/assets/p`,
      doorbell: `${run}/assets/d`,
      room: `${run}/pan.sock`,
      ...fitsSocket(chat) && { chat },
    },
  };
}
