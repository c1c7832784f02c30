import { SPINNER_MS } from "./rows.ts";

/** A short stretch of the transcript. It is laid out only when it comes into view, and then only once. */
export class Part {
  #rows: string[] = [];
  #stamp = "";

  constructor(private readonly layOut: (width: number) => string[], private readonly isMoving = false) {}

  /** `edition` changes with the theme and the language. */
  rows(width: number, edition: number): string[] {
    const stamp = `${width} ${edition} ${this.isMoving && Math.floor(Date.now() / SPINNER_MS)}`;
    if (stamp !== this.#stamp) [this.#rows, this.#stamp] = [this.layOut(width), stamp];
    return this.#rows;
  }
}

/** What one entry draws. */
export interface Block {
  readonly parts: Part[];
  /** Two of these in a row have no blank row between them. */
  readonly isTight?: boolean;
  append?(text: string): void;
}

export function blockOf(layOut: (width: number) => string[]): Block {
  return { parts: [new Part(layOut)] };
}
