import MiniSearch from "minisearch";
import type { Tool } from "../mcp/catalogue.ts";

/** A tool says what it is for in its first sentences, and indexing is on the way to the first request. */
const INDEXED_LENGTH = 120;
const MAX_QUERY_LENGTH = 2000;

/** Orders a catalogue by how well each tool suits a goal or a search. */
export class Ranking {
  readonly #index = new MiniSearch({
    fields: ["name", "description"],
    tokenize: (text) => text.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().match(/[a-z0-9]{2,}/g) ?? [],
    processTerm: (word) => word.replace(/(?<=...)(ing|ed|es|s|e)$/, ""),
  });

  constructor(private readonly tools: Tool[]) {
    this.#index.addAll(
      tools.map(({ name, description }, id) => ({ id, name, description: description.slice(0, INDEXED_LENGTH) })),
    );
  }

  /** Best first. A tool that is named outright leads. */
  rank(query: string): Tool[] {
    const words = query.slice(0, MAX_QUERY_LENGTH);
    const named = new Set(words.split(/[\s,]+/));
    const scored = this.#index.search(words, { boost: { name: 3 } }).map(({ id }) => this.tools[id]!);
    return [...new Set([...this.tools.filter(({ name }) => named.has(name)), ...scored])];
  }
}
