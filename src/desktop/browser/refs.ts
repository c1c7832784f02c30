// The short names of elements. A name is never given twice.

const MAX_REFS = 20_000;

/** A node's number means something only in one load of one frame. */
export interface Place {
  frame: string;
  load: string;
  node: number;
}

export class Refs {
  readonly #names = new Map<string, string>();
  readonly #places = new Map<string, Place>();
  #count = 0;

  nameOf(place: Place): string {
    const name = this.#names.get(keyOf(place)) ?? `e${++this.#count}`;
    this.#names.set(keyOf(place), name);
    // Put last, so that the first is the one shown longest ago.
    this.#places.delete(name);
    this.#places.set(name, place);
    if (this.#places.size > MAX_REFS) {
      const [oldest, itsPlace] = this.#places.entries().next().value!;
      this.#places.delete(oldest);
      this.#names.delete(keyOf(itsPlace));
    }
    return name;
  }

  placeOf(name: string): Place | undefined {
    return this.#places.get(name);
  }
}

/** The ref that a selector is, however a model has dressed it. */
export function refIn(selector: string): string | undefined {
  return /^\[?(?:ref=|@)?(e\d+)\]?$/.exec(selector.trim())?.[1];
}

function keyOf({ frame, load, node }: Place): string {
  return `${frame} ${load} ${node}`;
}
