// Raw writes to the terminal, for the full-screen session. Whoever draws has made its text harmless.

/** The alternate screen, no wrapping, bracketed paste, and the wheel as arrow keys. */
const ENTER = "\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?1007h";
/** It also ends a frame that was cut short. */
const LEAVE = "\x1b[?2026l\x1b[0m\x1b[?1007l\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h";
const [CLOSED, OPEN, DRAWING] = [0, 1, 2];
const LONGEST_FRAME_MS = 1000;

function write(text: string): void {
  const bytes = new TextEncoder().encode(text);
  for (let written = 0; written < bytes.length;) written += Deno.stdout.writeSync(bytes.subarray(written));
}

function unlessHungUp(action: () => void): void {
  try {
    action();
  } catch {
    // The terminal is gone, and the end of its input ends the session.
  }
}

/**
 * The monitor opens and closes the screen, and a Worker draws on it, so a key never waits for the monitor's disk. They
 * share one word of memory, by which no frame can follow the closing.
 */
export class ScreenOutput {
  readonly #state: Int32Array;

  constructor(readonly shared: SharedArrayBuffer = new SharedArrayBuffer(4)) {
    this.#state = new Int32Array(shared);
  }

  open(): void {
    Deno.stdin.setRaw(true);
    Atomics.store(this.#state, 0, OPEN);
    write(ENTER);
  }

  draw(text: string): void {
    if (Atomics.compareExchange(this.#state, 0, OPEN, DRAWING) !== OPEN) return;
    unlessHungUp(() => write(text));
    Atomics.compareExchange(this.#state, 0, DRAWING, OPEN);
    Atomics.notify(this.#state, 0);
  }

  close(): void {
    if (Atomics.load(this.#state, 0) === CLOSED) return;
    while (Atomics.compareExchange(this.#state, 0, OPEN, CLOSED) === DRAWING) {
      if (Atomics.wait(this.#state, 0, DRAWING, LONGEST_FRAME_MS) === "timed-out") {
        Atomics.store(this.#state, 0, CLOSED);
      }
    }
    unlessHungUp(() => write(LEAVE));
    unlessHungUp(() => Deno.stdin.setRaw(false));
  }
}
