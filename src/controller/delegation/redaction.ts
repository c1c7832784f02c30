// Masks what an agent says: secret shapes, and the very secrets that it was handed.
import shapes from "../../../policy/secrets.json" with { type: "json" };
import { Secret } from "../../base/secret.ts";
import { Mask } from "../../guard/mask.ts";

const SHORTEST_SECRET = 8;
const LONGEST_WORD = 4_096;
const PLAIN_WORD = /^[\p{L}\p{P}]?[\p{Ll}\p{Lo}']*[^\w-]*$/u;

export class Redaction {
  readonly #mask = new Mask(shapes);
  readonly #stream = this.#mask.stream();
  readonly #secrets: string[];
  #held = "";

  constructor(secrets: string[]) {
    this.#secrets = secrets.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    return this.#mask.text(this.#scrub(text));
  }

  /** Takes a piece of prose, and gives what no later piece can turn into a secret. */
  push(piece: string): string {
    this.#held = this.#scrub(this.#held + piece);
    const tail = this.#held.slice(-LONGEST_WORD);
    const lastWord = tail.length - 1 - Math.max(tail.lastIndexOf(" "), tail.lastIndexOf("\n"));
    return this.#release(Math.max(lastWord, this.#begunSecret()));
  }

  /** Gives the prose so far, before something else is told. A last word that may be half a token still waits. */
  pause(): string {
    const isPlain = this.#held.length < LONGEST_WORD &&
      (PLAIN_WORD.test(this.#held) || !this.#mask.couldBegin(this.#held)) && this.#begunSecret() < 2;
    return this.#release(isPlain ? 0 : this.#held.length) + this.#stream.pause();
  }

  end(): string {
    return this.#release(0) + this.#stream.end();
  }

  #release(kept: number): string {
    const ready = this.#held.slice(0, this.#held.length - kept).replace(/[\ud800-\udbff]$/, "");
    this.#held = this.#held.slice(ready.length);
    return this.#stream.push(ready);
  }

  #scrub(text: string): string {
    return this.#secrets.reduce((text, value) => new Secret(value).scrub(text), text);
  }

  /** How much of the end of the held text is the start of a known secret. */
  #begunSecret(): number {
    const begun = (secret: string): number => {
      let length = Math.min(secret.length - 1, this.#held.length);
      while (length > 0 && !this.#held.endsWith(secret.slice(0, length))) length--;
      return length;
    };
    return Math.max(0, ...this.#secrets.map(begun));
  }
}
