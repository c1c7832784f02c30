// A topic's words, and where a text has them.
import { DOCS, LIMITS } from "./rules.ts";

const ENDING = /(?<=\p{L}{4})(?:ing|ed|es|(?<!s)s|e)$/u;
/** What an occurrence is worth when it is only the start of a word, or a part of an identifier. */
const PARTIAL = 0.6;

function stemOf(word: string): string {
  return word.replace(/(?<=\p{L}{3})ie[sd]$/u, "y").replace(ENDING, "");
}

/** As a pattern, in which `retry` also stands for `retries`. */
function formsOf(stem: string): string {
  return stem.replace(/(?<=\p{L}{3})y$/u, "(?:y|ie[sd])");
}

export class Topic {
  /** In lower case. */
  readonly words: string[];
  readonly #stems: string[];
  readonly #pattern: RegExp;
  /** All the words in a row, however they are joined: `safe parse`, `safe_parse` or `safeParse`. */
  readonly phrase: RegExp;

  /** `library` is in every file of its package, so it tells nothing. */
  constructor(text: string, library: string) {
    const all = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu))];
    const ignored = [...DOCS.topic.ignored.split(" "), library.toLowerCase()];
    const telling = all.filter((word) => word.length > 1 && !ignored.includes(word));
    this.words = (telling.length > 0 ? telling : all).slice(0, LIMITS.topicWords);
    this.#stems = this.words.map((word) => stemOf(word));
    this.#pattern = new RegExp(this.#stems.toSorted((a, b) => b.length - a.length).map(formsOf).join("|"), "gi");
    this.phrase = new RegExp(this.#stems.map(formsOf).join("[a-z]{0,3}[\\W_]{0,3}"), "i");
  }

  /** Calls `found` in the text's order. An occurrence in the middle of a word is none. */
  scan(text: string, found: (at: number, word: number, strength: number) => void): void {
    for (const { 0: match, index: at } of text.matchAll(this.#pattern)) {
      const before = text[at - 1] ?? "";
      if (/[a-z]/i.test(before) && !/^[a-z][A-Z]|^[A-Z]{2}[a-z]/.test(before + match)) continue;
      const token = /^[\p{L}\p{N}_]*/u.exec(text.slice(at, at + match.length + 8))![0].toLowerCase();
      this.#stems.forEach((stem, word) => {
        if (!token.startsWith(stem) && stemOf(match.toLowerCase()) !== stem) return;
        const isWhole = !/\w/.test(before) && stemOf(token) === stem;
        found(at, word, isWhole ? 1 : PARTIAL);
      });
    }
  }

  /** How many of the words a text has. */
  countIn(text: string): number {
    const seen = new Set<number>();
    this.scan(text, (_at, word) => seen.add(word));
    return seen.size;
  }
}
