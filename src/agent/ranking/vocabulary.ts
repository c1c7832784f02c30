// Looks words up in lang/vocabulary/. A goal has a dozen words and the files thousands, so they are never parsed whole.
import en from "../../../lang/vocabulary/en.txt" with { type: "text" };
import es from "../../../lang/vocabulary/es.txt" with { type: "text" };
import pt from "../../../lang/vocabulary/pt.txt" with { type: "text" };
import { corrections, sharedPrefixLength } from "./words.ts";

const MIN_STEM_LENGTH = 3;
/** A stem this long is seldom another word's, so "contesting" may find "contested". */
const TELLING_STEM_LENGTH = 5;
const LONGEST_ENTRY = 40;
/** "Turn the lights off" holds the phrase "turn off". */
const PHRASE_GAP = 2;
const INFLECTED = 0.85;
const INFLECTED_BESIDE_EXACT = 0.5;
/** Also the worth of a word's own meaning when it opens a phrase. */
export const VAGUE = 0.55;
const SYNONYM = 0.85;
const RELATED = 0.55;

/** How strongly each concept or term is meant, from 0 to 1. */
export type Weights = Map<string, number>;

export function raise(weights: Weights, key: string, weight: number): void {
  if (weight > (weights.get(key) ?? 0)) weights.set(key, weight);
}

export type WordList = "common" | "vague" | "asking" | "endings";

export class Vocabulary {
  readonly #entries: string;
  readonly #lists: Record<WordList, string>;
  readonly #citationEndings: string[];

  constructor(text: string) {
    const entriesStart = text.indexOf("\n\n");
    const header = text.slice(0, entriesStart).split("\n");
    const listed = (key: string): string =>
      header.filter((line) => line.startsWith(key)).map((line) => line.slice(key.length)).join("") + " ";
    this.#entries = text.slice(entriesStart);
    this.#lists = {
      common: listed("@common"),
      vague: listed("@vague"),
      asking: listed("@asking"),
      endings: listed("@endings"),
    };
    this.#citationEndings = listed("@citation").split(" ");
  }

  lists(list: WordList, word: string): boolean {
    return this.#lists[list].includes(` ${word} `);
  }

  /** The concepts that a word stands for, in any inflection, alone or in a phrase with the words that follow it. */
  concepts(word: string, following: string[], phrasesOnly = false): Weights {
    const text = this.#entries;
    const stems = phrasesOnly ? [word] : this.#stems(word);
    const shared = Math.min(...stems.map((stem) => sharedPrefixLength(stem, word)));
    const prefix = phrasesOnly ? `${word}_` : word.slice(0, shared);
    const exact: Weights = new Map();
    const inflected = [];
    const phrases = [];
    for (let at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, at + 1)) {
      // A line opens with its concept's name, which is a word only in English.
      if (text[at - 1] !== " " && (text[at - 1] !== "\n" || this !== ENGLISH)) continue;
      const [first, ...rest] = entryAt(text, at).split("_") as [string, ...string[]];
      if (first !== word && !stems.some((stem) => this.#isFormOf(stem, first))) continue;
      const concept = this.#conceptAt(at);
      if (!concept || !continuesWith(following, rest)) continue;
      if (rest.length > 0) phrases.push(concept);
      else if (first === word) exact.set(concept, 1);
      else inflected.push(concept);
    }
    const weight = exact.size > 0 ? INFLECTED_BESIDE_EXACT : INFLECTED;
    for (const concept of inflected) raise(exact, concept, weight);
    if (phrases.length > 0 || this.lists("vague", word)) {
      exact.forEach((weight, concept) => exact.set(concept, weight * VAGUE));
    }
    for (const concept of phrases) exact.set(concept, 1);
    return exact;
  }

  corrections(typed: string): string[] {
    return corrections(this.#entries, typed);
  }

  /** With the spellings that an ending changes: "busque" of "buscar", "stopped" of "stop". */
  #stems(word: string): string[] {
    const stems = [word];
    for (let length = word.length - 1; length >= MIN_STEM_LENGTH; length--) {
      if (!this.lists("endings", word.slice(length))) continue;
      const stem = word.slice(0, length);
      stems.push(stem);
      if (length === MIN_STEM_LENGTH) break;
      if (stem.endsWith("qu")) stems.push(`${stem.slice(0, -2)}c`);
      else if (stem.endsWith("gu") || stem.at(-1) === stem.at(-2)) stems.push(stem.slice(0, -1));
      else if (stem.endsWith("c")) stems.push(`${stem.slice(0, -1)}z`);
    }
    return stems;
  }

  #isFormOf(stem: string, entry: string): boolean {
    if (!entry.startsWith(stem)) return false;
    const ending = entry.slice(stem.length);
    return this.#citationEndings.includes(ending) ||
      stem.length >= TELLING_STEM_LENGTH && this.lists("endings", ending);
  }

  /** Nothing for a word in a comment, or for one that is only related to the line's concept. */
  #conceptAt(at: number): string | undefined {
    const text = this.#entries;
    const start = text.lastIndexOf("\n", at) + 1;
    const before = text.slice(start, at);
    if (text[start] === "#" || before.includes(">") && !before.includes(":")) return undefined;
    return entryAt(text, start);
  }
}

function entryAt(text: string, at: number): string {
  return text.slice(at, at + LONGEST_ENTRY).split(/[\s:]/, 1)[0]!;
}

function continuesWith(following: string[], phrase: string[]): boolean {
  let next = 0;
  return phrase.every((word) => (next = following.indexOf(word, next) + 1) > 0 && next <= phrase.length + PHRASE_GAP);
}

export const ENGLISH = new Vocabulary(en);
export const VOCABULARIES = [ENGLISH, new Vocabulary(es), new Vocabulary(pt)];

/** The English words in which a tool may speak of a concept. */
export function termsFor(concept: string): Weights {
  const terms = new Map([[concept, 1]]);
  const start = en.indexOf(`\n${concept} `);
  if (start < 0) return terms;
  let weight = SYNONYM;
  for (const term of en.slice(start + 1, en.indexOf(":", start)).split(" ")) {
    if (term === ">") weight = RELATED;
    else raise(terms, term, weight);
  }
  return terms;
}
