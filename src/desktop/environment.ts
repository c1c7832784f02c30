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
  ...ACCESSIBILITY_ENVIRONMENT,
  ...PROXY_ENVIRONMENT,
};
