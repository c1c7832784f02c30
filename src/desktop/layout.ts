// Where the desktop's parts are, outside the sandbox and inside it.
import { builtInSocket } from "../base/home.ts";

export const SCREEN = { width: 1280, height: 800 };

export const INSIDE = {
  home: "/home/desktop",
  assets: "/run/warrant/assets",
  program: ["/run/warrant/warrant", "/run/warrant/lib"],
  sockets: "/tmp/.X11-unix",
  stewardSocket: "/tmp/.X11-unix/s",
};

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/** The whole environment of every program in the sandbox. */
export const ENVIRONMENT: Record<string, string> = {
  HOME: INSIDE.home,
  USER: "desktop",
  LOGNAME: "desktop",
  SHELL: "/bin/bash",
  PATH: `${SYSTEM_PATH}:${INSIDE.home}/.local/bin`,
  DISPLAY: ":0",
  LANG: "C.UTF-8",
  XDG_RUNTIME_DIR: "/tmp/runtime",
};

export interface Sockets {
  mcp: string;
  /** For the owner's own commands: status, stop and join. */
  owner: string;
  x: string;
  steward: string;
}

export interface Layout {
  run: string;
  lock: string;
  /** Lists the writable shared folders, for tidying up after a kill. */
  state: string;
  assets: string;
  home: string;
  /** The only part of `run` that the sandbox sees. */
  sharedSockets: string;
  sockets: Sockets;
}

/** The names are short because a socket's whole path must fit in 107 bytes. */
export function layoutOf(warrantHome: string): Layout {
  const run = `${warrantHome}/run`;
  return {
    run,
    lock: `${run}/desktop.lock`,
    state: `${run}/desktop.json`,
    assets: `${run}/assets`,
    home: `${warrantHome}/desktop/home`,
    sharedSockets: `${run}/x`,
    sockets: { mcp: builtInSocket(warrantHome), owner: `${run}/own.sock`, x: `${run}/x/X0`, steward: `${run}/x/s` },
  };
}
