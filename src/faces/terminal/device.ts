// The terminal, as pi-tui wants it. Its modes are the monitor's business.
import { StdinBuffer, type Terminal } from "@earendil-works/pi-tui";
import { ScreenOutput } from "../../base/screen_output.ts";
import type { Size, TerminalJob } from "./job.ts";

export const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
export const BACKGROUND_QUERY = "\x1b]11;?\x07";

export function pasted(text: string): string {
  return PASTE_START + text + PASTE_END;
}

export function textOfPaste(key: string): string | undefined {
  return key.startsWith(PASTE_START) ? key.slice(PASTE_START.length, -PASTE_END.length) : undefined;
}

/** Undefined unless `key` is the terminal's answer to `BACKGROUND_QUERY`. */
export function isLightBackground(key: string): boolean | undefined {
  const channels = key.startsWith("\x1b]11;rgb") ? /:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/.exec(key) : null;
  return channels ? channels.slice(1).reduce((sum, pair) => sum + parseInt(pair, 16), 0) > 3 * 128 : undefined;
}

export function deviceFor(job: TerminalJob): Terminal & Size {
  const screen = new ScreenOutput(job.screen);
  const unused = (): void => {};
  return {
    ...job.size,
    kittyProtocolActive: false,
    // The monitor has entered the alternate screen. Entering it again would lose the place of the shell's cursor.
    write: (text) => screen.draw(text.replace("\x1b[?1049h", "")),
    drainInput: () => Promise.resolve(),
    start: unused,
    stop: unused,
    moveBy: unused,
    hideCursor: unused,
    showCursor: unused,
    clearLine: unused,
    clearFromCursor: unused,
    clearScreen: unused,
    setTitle: unused,
    setProgress: unused,
    setProgramStatus: unused,
  };
}

/** Gives each key, and each paste as one key. Resolves when the terminal is gone. */
export async function readKeys(onKey: (key: string) => void): Promise<void> {
  const splitter = new StdinBuffer();
  splitter.on("data", (key) => key && onKey(key));
  splitter.on("paste", (text) => onKey(pasted(text)));
  const [bytes, decoder] = [new Uint8Array(65_536), new TextDecoder()];
  for (;;) {
    const count = await Deno.stdin.read(bytes).catch(() => null);
    if (count === null) return;
    splitter.process(decoder.decode(bytes.subarray(0, count), { stream: true }));
  }
}
