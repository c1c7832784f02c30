import { LineSplitter } from "./lines.ts";
import { jsonOrUndefined } from "./shape.ts";
import { within } from "./waiting.ts";

const LAST_WORDS_MS = 1000;

/** One JSON value a line, both ways, over a socket. */
export class JsonChannel {
  readonly #socket: Deno.Conn;
  readonly #lines: LineSplitter;
  #lastWrite: Promise<void> = Promise.resolve();

  constructor(socket: Deno.Conn, maxLineLength: number) {
    this.#socket = socket;
    this.#lines = new LineSplitter(maxLineLength);
  }

  /** Resolves once written. A broken socket closes the channel, which is how the reader learns of it. */
  send(value: unknown): Promise<void> {
    const bytes = new TextEncoder().encode(JSON.stringify(value) + "\n");
    return this.#lastWrite = this.#lastWrite.then(async () => {
      for (let sent = 0; sent < bytes.length;) sent += await this.#socket.write(bytes.subarray(sent));
    }).catch(() => this.close());
  }

  /**
   * Hands over each value until the socket closes, skipping lines that are not JSON. Rejects on an overlong line, after
   * sending what `refusal` makes of that.
   */
  async receive(
    handle: (value: unknown) => void | Promise<void>,
    refusal?: (reason: string) => unknown,
  ): Promise<void> {
    const buffer = new Uint8Array(65_536);
    try {
      for (let count; (count = await this.#socket.read(buffer).catch(() => null)) !== null;) {
        for (const line of this.#lines.push(buffer.subarray(0, count))) {
          const value = jsonOrUndefined(line);
          if (value !== undefined) await handle(value);
        }
      }
    } catch (error) {
      if (refusal && error instanceof RangeError) await within(LAST_WORDS_MS, this.send(refusal(error.message)));
      throw error;
    } finally {
      this.close();
    }
  }

  /** Resolves when all that was sent so far is written. */
  flushed(): Promise<void> {
    return this.#lastWrite;
  }

  close(): void {
    this.#socket[Symbol.dispose]();
  }
}
