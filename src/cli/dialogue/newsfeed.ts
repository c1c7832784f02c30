import type { News, State } from "../../base/dialogue.ts";
import { Bell } from "../../base/waiting.ts";

/** What a face has not fetched yet. A slow face gets fewer and larger pieces. */
export class Newsfeed {
  readonly #bell = new Bell();
  #waiting: News[] = [];
  #lastState = "";

  add(news: News): void {
    const last = this.#waiting.at(-1);
    const both = last && merged(last, news);
    if (both) this.#waiting.pop();
    this.#waiting.push(both ?? news);
    this.#bell.ring();
  }

  /** Only a state that differs is news. */
  addState(state: State): void {
    const text = JSON.stringify(state);
    if (text !== this.#lastState) this.add({ kind: "state", state });
    this.#lastState = text;
  }

  async next(): Promise<News[]> {
    while (this.#waiting.length === 0) await this.#bell.next(Infinity);
    return this.#waiting.splice(0);
  }
}

function merged(first: News, second: News): News | undefined {
  if (first.kind === "state" && second.kind === "state") {
    return first.state.isBusy === second.state.isBusy ? second : undefined;
  }
  if (first.kind === "entry" && second.kind === "entry") {
    // A face may tell of a step's start and of its end, so only progress is passed over.
    const isProgress = [first, second].every(({ entry }) => entry.kind === "step" && entry.ms === undefined);
    return isProgress && first.entry.key === second.entry.key ? second : undefined;
  }
  if (second.kind !== "text") return undefined;
  if (first.kind === "text" && first.key === second.key) return { ...first, text: first.text + second.text };
  if (first.kind === "entry" && first.entry.kind === "agent" && first.entry.key === second.key) {
    return { ...first, entry: { ...first.entry, text: first.entry.text + second.text } };
  }
}
