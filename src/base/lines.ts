/** Cuts a byte stream into lines, looking at each byte once however long a line grows. */
export class LineSplitter {
  readonly #decoder = new TextDecoder();
  #pending = "";

  constructor(readonly maxLength: number) {}

  /** The lines that `chunk` completes. Throws a RangeError when one passes the limit. */
  push(chunk: Uint8Array): string[] {
    const lines = this.#decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = this.#pending + lines[0];
    if (lines[0].length > this.maxLength) throw new RangeError(`a line is longer than ${this.maxLength} characters`);
    this.#pending = lines.pop()!;
    return lines;
  }

  /** What followed the last line break. */
  get rest(): string {
    return this.#pending;
  }
}
