// Turns a goal into the English terms to look for.
import type { Corpus } from "./corpus.ts";
import { impliedConcepts } from "./shapes.ts";
import {
  ENGLISH,
  raise,
  termsFor,
  VAGUE,
  VOCABULARIES,
  type Vocabulary,
  type Weights,
  type WordList,
} from "./vocabulary.ts";
import { folded, splitCamelCase, wordsOf } from "./words.ts";

/** A long goal says what it wants at one end or the other. */
const FIRST_WORDS = 60;
const LAST_WORDS = 30;
/** Each costs a pass over every text, and a pasted log is full of words that nobody knows. */
const MAX_GUESSES = 8;
const LONGEST_PHRASE = 5;
const OTHER_LANGUAGE = 0.5;
const TRANSLATED = 0.9;
const IMPLIED = 0.7;
const GUESSED = 0.7;

/** The terms that one word or shape of the goal may stand for. */
export type Sense = Weights;

/** Whatever it is about, a question is answered by a tool that looks something up. */
const QUESTION: Sense = new Map(["get", "list", "search", "read", "query", "status", "web"].map((term) => [term, 0.3]));

export function sensesOf(goal: string, corpus: Corpus): Sense[] {
  const words = wordsOf(splitCamelCase(goal));
  words.splice(FIRST_WORDS, words.length - FIRST_WORDS - LAST_WORDS);
  const spoken = languagesOf(words);
  const senses = impliedConcepts(folded(goal)).map((concepts) => {
    const sense: Sense = new Map();
    for (const concept of concepts) addConcept(sense, concept, IMPLIED);
    return sense;
  });
  const isListed = (list: WordList, word: string): boolean => spoken.some((language) => language.lists(list, word));
  if (goal.includes("?") || words.slice(0, 2).some((word) => isListed("asking", word))) senses.push(QUESTION);
  const seen = new Set<string>();
  let guesses = 0;
  for (const [at, word] of words.entries()) {
    if (word.length < 2 || seen.has(word) || /^\d+$/.test(word)) continue;
    seen.add(word);
    const isCommon = isListed("common", word);
    const sense = meaningOf(word, words.slice(at + 1, at + LONGEST_PHRASE + 1), isCommon, spoken);
    if (!isCommon) {
      const isUnknown = sense.size === 0 && /^[a-z]{4,24}$/.test(word) && corpus.matches(word).size === 0;
      if (isUnknown && guesses++ < MAX_GUESSES) addGuesses(sense, word, corpus, spoken);
      raise(sense, word, isListed("vague", word) ? VAGUE : 1);
    }
    senses.push(sense);
  }
  return senses;
}

/** "Red" is a colour or a network. The goal's common words tell which language to believe most. */
function languagesOf(words: string[]): Vocabulary[] {
  const counts = VOCABULARIES.map((vocabulary) => words.filter((word) => vocabulary.lists("common", word)).length);
  const most = Math.max(...counts);
  return VOCABULARIES.filter((_, at) => counts[at] === most);
}

function meaningOf(word: string, following: string[], isCommon: boolean, spoken: Vocabulary[]): Sense {
  const sense: Sense = new Map();
  const addFrom = (vocabulary: Vocabulary, belief: number): void =>
    vocabulary.concepts(word, following, isCommon).forEach((weight, concept) =>
      addConcept(sense, concept, weight * belief)
    );
  for (const vocabulary of spoken) addFrom(vocabulary, TRANSLATED);
  if (isCommon) return sense;
  // English names programs and commands in every language; other loans count only for a word that is still unknown.
  const isKnown = sense.size > 0;
  for (const vocabulary of VOCABULARIES.filter((other) => !spoken.includes(other))) {
    if (vocabulary === ENGLISH) addFrom(vocabulary, isKnown ? OTHER_LANGUAGE : TRANSLATED);
    else if (sense.size === 0) addFrom(vocabulary, OTHER_LANGUAGE);
  }
  return sense;
}

function addConcept(sense: Sense, concept: string, weight: number): void {
  for (const [term, closeness] of termsFor(concept)) raise(sense, term, weight * closeness);
}

/** An unknown word may be a cognate of one in the catalogue, or a slip of the finger. */
function addGuesses(sense: Sense, word: string, corpus: Corpus, spoken: Vocabulary[]): void {
  for (const term of corpus.lookalikes(word)) raise(sense, term, GUESSED);
  for (const vocabulary of new Set([...spoken, ENGLISH])) {
    for (const corrected of vocabulary.corrections(word)) {
      for (const [concept, weight] of vocabulary.concepts(corrected, [])) {
        addConcept(sense, concept, weight * GUESSED);
      }
    }
  }
}
