// SKELETON (system). Gives the person a way to start a terminal, the browser, an editor and a file manager.
import type { Desktop } from "./desktop.ts";

/** It must not hold up the desktop's start. */
export function startLauncher(_desktop: Desktop): void {}
