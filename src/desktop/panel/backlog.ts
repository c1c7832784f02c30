import type { ToPage } from "./messages.ts";

const LIMIT = { characters: 8 << 20, messages: 10_000 };

/** The live conversation as the messages that made it, for a page that comes later. The oldest give way. */
export class Backlog {
  #kept: { message: ToPage; size: number }[] = [];
  #size = 0;

  get messages(): ToPage[] {
    return this.#kept.map(({ message }) => message);
  }

  add(message: ToPage): void {
    if (message.t === "transcript" || (message.t === "said" && message.fresh)) [this.#kept, this.#size] = [[], 0];
    const size = JSON.stringify(message).length;
    const last = this.#kept.at(-1);
    if (last?.message.t === "stream" && last.message.text && message.t === "stream" && message.text) {
      last.message = { ...last.message, text: last.message.text + message.text };
      last.size += message.text.length;
      this.#size += message.text.length;
    } else {
      if (last && isOutdatedBy(last.message, message)) this.#size -= this.#kept.pop()!.size;
      this.#kept.push({ message, size });
      this.#size += size;
    }
    while (this.#size > LIMIT.characters || this.#kept.length > LIMIT.messages) this.#size -= this.#kept.shift()!.size;
  }
}

function isOutdatedBy(earlier: ToPage, later: ToPage): boolean {
  if (earlier.t === "stream") return later.t === "delta";
  return earlier.t === "progress" && earlier.kind === "running" && later.t === "progress" &&
    later.step === earlier.step;
}
