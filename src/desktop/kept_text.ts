/** Collects output of any length in bounded memory, by keeping its start and its end. */
export class KeptText {
  readonly #half: number;
  #head = "";
  #tail = "";
  #length = 0;

  constructor(limit: number) {
    this.#half = Math.ceil(limit / 2);
  }

  add(text: string): void {
    const room = this.#half - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    // Trimmed only when it has doubled, so that the copying stays linear.
    if (this.#tail.length > 2 * this.#half) this.#tail = this.#tail.slice(-this.#half);
  }

  toString(): string {
    const tail = this.#tail.slice(-this.#half);
    const omitted = this.#length - this.#head.length - tail.length;
    return omitted === 0
      ? this.#head + tail
      : `${this.#head}\n[${omitted} characters left out]\n${tail}`.toWellFormed();
  }
}
