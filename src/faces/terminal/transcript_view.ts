// The scrolling transcript. It never counts its rows: a view is a place and the rows that follow it.
import type { Block } from "./block.ts";

/** Part -1 is the blank row before a block. */
interface Place {
  block: number;
  part: number;
  row: number;
}

const START: Place = { block: 0, part: 0, row: 0 };

export class TranscriptView {
  #keys: string[] = [];
  #blocks = new Map<string, Block>();
  /** The first row in view. There is none while the view follows the end. */
  #top: Place | undefined;
  #width = 80;
  #height = 1;
  #edition = 0;

  get isFollowing(): boolean {
    return !this.#top;
  }

  get height(): number {
    return this.#height;
  }

  get(key: string): Block | undefined {
    return this.#blocks.get(key);
  }

  /** Adds a block at the end, or puts it in place of the one with its key. */
  put(key: string, block: Block): void {
    if (!this.#blocks.has(key)) this.#keys.push(key);
    this.#blocks.set(key, block);
  }

  drop(key: string): void {
    if (!this.#blocks.delete(key)) return;
    const index = this.#keys.lastIndexOf(key);
    this.#keys.splice(index, 1);
    if (this.#top && this.#top.block > index) this.#top.block--;
  }

  clear(): void {
    this.#keys = [];
    this.#blocks.clear();
    this.follow();
  }

  layOutAfresh(): void {
    this.#edition++;
  }

  follow(): void {
    this.#top = undefined;
  }

  /** Shows a block from its first row. With no key, the first block. */
  showFrom(key?: string): void {
    this.#top = { ...START, block: key ? this.#keys.lastIndexOf(key) : 0 };
  }

  scroll(rows: number): void {
    this.#top = this.#moved(this.#settledTop() ?? this.#lastTop(), rows);
  }

  /** Exactly `height` rows. */
  render(width: number, height: number): string[] {
    [this.#width, this.#height] = [width, height];
    const rows: string[] = [];
    let place: Place | undefined = this.#settledTop() ?? this.#lastTop();
    for (; place && rows.length < height; place = this.#next(place)) rows.push(this.#rowsAt(place)[place.row] ?? "");
    return [...rows, ...Array(height - rows.length).fill("")];
  }

  /** A view that has reached the end follows it again. */
  #settledTop(): Place | undefined {
    let top = this.#top;
    // Its row may be gone after a resize.
    if (top && top.row >= this.#rowsAt(top).length) top = this.#next(top);
    return this.#top = top && this.#next(this.#moved(top, this.#height - 1)) && top;
  }

  #lastTop(): Place {
    return this.#moved({ block: this.#keys.length, part: -1, row: 0 }, -this.#height);
  }

  #moved(place: Place, rows: number): Place {
    for (let left = Math.abs(rows); left > 0; left--) {
      const neighbour = rows > 0 ? this.#next(place) : this.#previous(place);
      if (!neighbour) break;
      place = neighbour;
    }
    return place;
  }

  #next(place: Place): Place | undefined {
    if (place.row + 1 < this.#rowsAt(place).length) return { ...place, row: place.row + 1 };
    for (let { block, part } = place; block < this.#keys.length; block++, part = -2) {
      while (++part < this.#blockAt(block)!.parts.length) {
        if (this.#rowsAt({ block, part }).length > 0) return { block, part, row: 0 };
      }
    }
  }

  #previous(place: Place): Place | undefined {
    if (place.row > 0) return { ...place, row: place.row - 1 };
    for (let { block, part } = place; block >= 0; part = this.#blockAt(--block)?.parts.length ?? 0) {
      while (--part >= -1) {
        const { length } = this.#rowsAt({ block, part });
        if (length > 0) return { block, part, row: length - 1 };
      }
    }
  }

  #blockAt(index: number): Block | undefined {
    return this.#blocks.get(this.#keys[index]!);
  }

  #rowsAt({ block: index, part }: Omit<Place, "row">): string[] {
    const [block, before] = [this.#blockAt(index), this.#blockAt(index - 1)];
    if (part >= 0) return block?.parts[part]?.rows(this.#width, this.#edition) ?? [];
    return before && block?.parts.length && !(before.isTight && block.isTight) ? [""] : [];
  }
}
