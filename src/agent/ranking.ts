import type { Tool } from "../mcp/catalogue.ts";
import { Corpus } from "./ranking/corpus.ts";
import { sensesOf } from "./ranking/goal.ts";
import { candidatesFor } from "./ranking/score.ts";
import { varied } from "./ranking/variety.ts";

const READ_FROM_EACH_END = 1000;

/** Orders a catalogue by how well each tool suits a goal or a search, in English, Spanish or Portuguese. */
export class Ranking {
  readonly #corpus: Corpus;

  constructor(private readonly tools: Tool[]) {
    this.#corpus = new Corpus(tools);
  }

  /** Best first. A tool that is named outright leads. */
  rank(query: string): Tool[] {
    const goal = query.length > 2 * READ_FROM_EACH_END
      ? `${query.slice(0, READ_FROM_EACH_END)} ${query.slice(-READ_FROM_EACH_END)}`
      : query;
    const named = new Set([...goal.split(/[\s,]+/), ...goal.match(/\w+(?:[.-]+\w+)*/g) ?? []]);
    const candidates = varied(candidatesFor(sensesOf(goal, this.#corpus), this.#corpus));
    const scored = candidates.map(({ tool }) => this.tools[tool]!);
    return [...new Set([...this.tools.filter(({ name }) => named.has(name)), ...scored])];
  }
}
