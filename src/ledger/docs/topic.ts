// A topic's words, and where a text has them.
import { DOCS, LIMITS } from "./rules.ts";

const ENDING = /(?<=\p{L}{4})(?:ies|ing|ed|es|(?<!s)s|e|y)$/u;
/** What an occurrence is worth when it is only the start of a word, or a part of an identifier. */
const PARTIAL = 0.6;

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
    this.#stems = this.words.map((word) => word.replace(ENDING, ""));
    this.#pattern = new RegExp(this.#stems.toSorted((a, b) => b.length - a.length).join("|"), "gi");
    this.phrase = new RegExp(this.#stems.join("[a-z]{0,3}[\\W_]{0,3}"), "i");
  }

  /** Calls `found` in the text's order. An occurrence in the middle of a word is none. */
  scan(text: string, found: (at: number, word: number, strength: number) => void): void {
    for (const { 0: match, index: at } of text.matchAll(this.#pattern)) {
      const before = text[at - 1] ?? "";
      if (/[a-z]/i.test(before) && !/^[a-z][A-Z]|^[A-Z]{2}[a-z]/.test(before + match)) continue;
      const token = /^[\p{L}\p{N}_]*/u.exec(text.slice(at, at + match.length + 8))![0].toLowerCase();
      this.#stems.forEach((stem, word) => {
        if (!match.toLowerCase().startsWith(stem)) return;
        const isWhole = !/\w/.test(before) && (token === this.words[word] || token.replace(ENDING, "") === stem);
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
