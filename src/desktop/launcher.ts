// Paints the background, shows the bar, and opens the browser for whoever asks from inside.
import type { Desktop } from "./desktop.ts";
import { INSIDE } from "./layout.ts";
import { HELPER } from "./system/processes.ts";

const BACKGROUND = 0x3b4a5f;
const MAX_REQUEST = 8192;

const BAR = `[ ! -e ${INSIDE.assets}/tint2 ] || exec tint2 -c ${INSIDE.assets}/tint2 >/dev/null 2>&1`;
const REQUESTS = `mkfifo "$XDG_RUNTIME_DIR/browse" && exec -a ${HELPER} cat <> "$XDG_RUNTIME_DIR/browse"`;

/** It does not hold up the desktop's start. */
export function startLauncher({ programs, windows: { display }, browser }: Desktop): void {
  display.send("ChangeWindowAttributes", display.root, { backgroundPixel: BACKGROUND });
  display.send("ClearArea", display.root, 0, 0, 0, 0, 0);
  let isOpening = false;
  programs.start(`(${BAR}) & ${REQUESTS}`, {
    keep: 2,
    onOutput(text): void {
      const [request, target] = /^open (.*)$/m.exec(text.slice(0, MAX_REQUEST)) ?? [];
      if (!request || isOpening) return;
      isOpening = true;
      Promise.try(() => browser.open(addressOf(target!))).catch(() => {}).finally(() => isOpening = false);
    },
  });
}

/** Any program in the sandbox can ask, so only a page or a file is opened. */
function addressOf(target: string): string | undefined {
  if (target.startsWith("/")) return `file://${target.split("/").map(encodeURIComponent).join("/")}`;
  return /^(https?|file):\/\//.test(target) ? target : undefined;
}
