import { Bell } from "../base/waiting.ts";
import type { Push } from "./link_messages.ts";

/** Several times what a full load of jobs can print. */
const MAX_BYTES = 32 << 20;

interface Letter {
  push: Push;
  bytes: number;
  onAcknowledged?(): void;
}

/** Keeps each push until the server has acknowledged it, on whichever connection that is. */
export class Outbox {
  readonly #letters: Letter[] = [];
  readonly #bell = new Bell();
  #connection = new AbortController();
  #bytes = 0;
  /** How many of the letters this connection has been given. */
  #taken = 0;

  /** Only a server that keeps asking and never acknowledges gets this far. */
  get isFull(): boolean {
    return this.#bytes > MAX_BYTES;
  }

  add(letter: Letter): void {
    this.#letters.push(letter);
    this.#bytes += letter.bytes;
    this.#bell.ring();
  }

  /** Waits for something to send. If the connection ends first, it takes nothing. */
  async take(): Promise<Push[]> {
    const connection = this.#connection.signal;
    await this.#bell.until(() => this.#letters.length > this.#taken, Infinity, connection);
    if (connection.aborted) return [];
    const fresh = this.#letters.slice(this.#taken);
    this.#taken = this.#letters.length;
    return fresh.map(({ push }) => push);
  }

  acknowledge(count: number): void {
    for (const { bytes, onAcknowledged } of this.#letters.splice(0, Math.min(count, this.#taken))) {
      this.#taken--;
      this.#bytes -= bytes;
      onAcknowledged?.();
    }
    this.#bell.ring();
  }

  /** The next connection starts with all that is not acknowledged. */
  rewind(): void {
    this.#connection.abort();
    this.#connection = new AbortController();
    this.#taken = 0;
  }

  async drain(ms: number): Promise<void> {
    await this.#bell.until(() => this.#letters.length === 0, ms);
  }
}
