import { ACCESSIBILITY_ENVIRONMENT } from "./accessibility/environment.ts";
import { INSIDE, SYSTEM_PATH } from "./layout.ts";
import { PROXY_ENVIRONMENT } from "./network/environment.ts";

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
  XDG_CONFIG_DIRS: `${INSIDE.assets}/config:/etc/xdg`,
  XDG_DATA_DIRS: `${INSIDE.assets}/data:/usr/local/share:/usr/share`,
  XENVIRONMENT: `${INSIDE.assets}/xterm`,
  GTK2_RC_FILES: `${INSIDE.assets}/gtk2:${INSIDE.home}/.gtkrc-2.0`,
  // No service mounts volumes here, and an application must not wait for one.
  GIO_USE_VFS: "local",
  GIO_USE_VOLUME_MONITOR: "unix",
  ...ACCESSIBILITY_ENVIRONMENT,
  ...PROXY_ENVIRONMENT,
};
