// The catalogue as one text. A ranking is asked once or twice, so searching the text is cheaper than indexing it.
import type { Tool } from "../../mcp/catalogue.ts";
import { corrections, folded, lettersAt, sharedPrefixLength, splitCamelCase, wordStarts } from "./words.ts";

const MAX_DESCRIPTION_LENGTH = 600;
const MAX_PARAMETERS_LENGTH = 200;
const IN_NAME = 1.4;
/** A description says what the tool is for, and goes on to details and other tools. A word this far in counts half. */
const HALF_WEIGHT_DEPTH = 120;
const REPEATED = 0.15;
const MIN_COGNATE_PREFIX = 5;

const ENGLISH_ENDING = /^(?:[eys]|e[sdr]|ie[sd]|ers|.?ing|ings|.ed|ions?|ations?|ments?)?$/;

/** How strongly each tool, by its place in the catalogue, speaks of a term. */
type Matches = Map<number, number>;

export class Corpus {
  readonly size: number;
  readonly #text: string;
  /** Where each tool's name starts, then its description, and so on in turn. */
  readonly #starts: number[] = [];
  readonly #matches = new Map<string, Matches>();

  constructor(tools: Tool[]) {
    const fields = tools.flatMap(({ name, description, inputSchema }) => {
      const parameters = Object.keys(inputSchema.properties ?? {}).join(" ").slice(0, MAX_PARAMETERS_LENGTH);
      return [splitCamelCase(name), `${description.slice(0, MAX_DESCRIPTION_LENGTH)} ${splitCamelCase(parameters)}`];
    }).map(folded);
    let start = 0;
    for (const field of fields) {
      this.#starts.push(start);
      start += field.length + 1;
    }
    this.#text = fields.join("\n");
    this.size = tools.length;
  }

  /** The tools that hold an English term in any inflection. */
  matches(term: string): Matches {
    let matches = this.#matches.get(term);
    if (!matches) this.#matches.set(term, matches = this.#search(term));
    return matches;
  }

  /** The catalogue's words that a word may be a misspelling or a Latin cognate of. */
  lookalikes(word: string): string[] {
    const root = word.replace(/^es(?=[cpt])/, "s").replace(/c(?:ion|ao|oe)/, "tion");
    const needed = Math.max(MIN_COGNATE_PREFIX, root.length - 4);
    const similar = wordStarts(this.#text, root.slice(0, MIN_COGNATE_PREFIX)).map((at) => lettersAt(this.#text, at));
    const cognates = [...new Set(similar)].filter((other) => sharedPrefixLength(root, other) >= needed);
    return [...cognates, ...corrections(this.#text, word)];
  }

  #search(term: string): Matches {
    const stem = stemOf(term);
    const matches = new Map<number, number>();
    for (const at of wordStarts(this.#text, stem)) {
      const ending = lettersAt(this.#text, at + stem.length);
      if (stem + ending !== term && !isInflection(stem, ending)) continue;
      const field = this.#fieldAt(at);
      const isInName = field % 2 === 0;
      const strength = isInName ? IN_NAME : HALF_WEIGHT_DEPTH / (HALF_WEIGHT_DEPTH + at - this.#starts[field]!);
      const earlier = matches.get(field >> 1);
      matches.set(field >> 1, earlier ? earlier + REPEATED * strength / Math.max(1, earlier) : strength);
    }
    return matches;
  }

  #fieldAt(at: number): number {
    let low = 0;
    for (let high = this.#starts.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (this.#starts[middle]! <= at) low = middle;
      else high = middle;
    }
    return low;
  }
}

/** A short stem takes few endings, or "car" would find "care". */
function isInflection(stem: string, ending: string): boolean {
  if (ending === "s" || ending === "d" && stem.endsWith("e")) return true;
  return stem.length + ending.length > 4 && stem.length > 2 && ENGLISH_ENDING.test(ending);
}

/** Short words keep their last letter, or "note" would find "not". */
export function stemOf(term: string): string {
  return term.replace(/(?<=....)(?:ie[sd]|ing|e[sd]|[ey])$|(?<=..[^su])s$/, "");
}
