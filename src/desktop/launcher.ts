// Paints the background, shows the bar, and opens the browser for whoever asks from inside.
import { Turnstile } from "../base/waiting.ts";
import type { Desktop } from "./desktop.ts";
import { INSIDE } from "./layout.ts";
import { HELPER } from "./system/processes.ts";

const BACKGROUND = 0x3b4a5f;
const MAX_REQUEST = 8192;
const MAX_WAITING = 4;

const BAR = `[ ! -e ${INSIDE.assets}/tint2 ] || exec tint2 -c ${INSIDE.assets}/tint2 >/dev/null 2>&1`;
const REQUESTS = `mkfifo "$XDG_RUNTIME_DIR/browse" && exec -a ${HELPER} cat <> "$XDG_RUNTIME_DIR/browse"`;

/** It does not hold up the desktop's start. */
export function startLauncher({ programs, windows: { display }, browser }: Desktop): void {
  display.send("ChangeWindowAttributes", display.root, { backgroundPixel: BACKGROUND });
  display.send("ClearArea", display.root, 0, 0, 0, 0, 0);
  const turnstile = new Turnstile();
  let waiting = 0;

  async function browse(target: string): Promise<void> {
    waiting++;
    using _turn = await turnstile.enter();
    waiting--;
    await browser.open(addressOf(target));
  }

  programs.start(`(${BAR}) & ${REQUESTS}`, {
    keep: 2,
    onOutput(text): void {
      for (const [, target] of text.slice(0, MAX_REQUEST).matchAll(/^open (.*)\n/gm)) {
        if (waiting < MAX_WAITING) browse(target!).catch(() => {});
      }
    },
  });
}

/** Any program in the sandbox can ask, so only a page or a file is opened. */
function addressOf(target: string): string | undefined {
  if (target.startsWith("/")) return `file://${target.split("/").map(encodeURIComponent).join("/")}`;
  return /^(https?|file):\/\//.test(target) ? target : undefined;
}
