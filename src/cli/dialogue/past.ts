// What a face may ask about recorded conversations. A reader Worker does the reading.
import type { Compartment } from "../../base/compartment.ts";
import type { Entry, PastConversation } from "../../base/dialogue.ts";
import { asFailure, failure } from "../../base/failure.ts";
import { narrate, printable } from "../../base/output.ts";
import { oneLine } from "../../base/text.ts";
import { Turnstile } from "../../base/waiting.ts";
import type { Recorded } from "../../faces/entries.ts";
import { Objects, sha256 } from "../../trail/objects.ts";
import { askReader } from "../ask_reader.ts";
import type { Questions } from "../reader.ts";
import { changeTitles, readTitles, type Titles } from "../titles.ts";
import type { Thread } from "./thread.ts";

const LONGEST_TITLE = 200;
/** How each kind begins, in hex. None can hold a script, and no other object of the trail begins so. */
const IMAGE_TYPES = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638/,
  "image/webp": /^52494646.{8}57454250/,
};

export class Past {
  /** One reader at a time, however many requests a face passes on. */
  readonly #turns = new Turnstile();

  constructor(
    private readonly home: string,
    private readonly compartment: Compartment,
    private readonly thread: () => Thread,
  ) {}

  chain(id: number): Promise<Recorded[]> {
    return this.#read("wholeChain", id);
  }

  async conversations(): Promise<PastConversation[]> {
    const found = await this.#read("conversations", this.thread().id);
    const titles = this.#titles();
    return found.map(({ first, ...conversation }) => ({ ...conversation, title: titles[first] ?? conversation.title }));
  }

  async transcript(id: number): Promise<Entry[]> {
    return id === 0 || id === this.thread().id ? this.thread().entries.all : await this.#read("entries", id);
  }

  async exported({ id, format }: { id: number; format: string }): Promise<string> {
    return `${printable(await this.#read("exported", { id: this.#orLive(id), format, withEarlier: true }))}\n`;
  }

  async image(digest: string): Promise<{ mimeType: string; data: string }> {
    const bytes = new Objects(this.home).read(digest);
    const start = bytes?.subarray(0, 12).toHex() ?? "";
    const [mimeType] = Object.entries(IMAGE_TYPES).find(([, pattern]) => pattern.test(start)) ?? [];
    if (!bytes || !mimeType || await sha256(bytes) !== digest) throw failure("dialogue.noImage");
    return { mimeType, data: bytes.toBase64() };
  }

  async rename({ id, title = "" }: { id: number; title?: string }): Promise<void> {
    const first = await this.#read("firstRun", this.#orLive(id));
    await changeTitles(this.home, { [first]: oneLine(title, LONGEST_TITLE) || undefined });
  }

  async forget(which: number | "all"): Promise<void> {
    const live = this.thread().id;
    if (which === 0 || which === live) throw failure("dialogue.forgetLive");
    const remnants = await this.#read("remnants", { which, live });
    if (remnants.length > 0) await (await import("../forget.ts")).forget(this.home, remnants);
  }

  #orLive(id: number): number {
    const run = id || this.thread().id;
    if (!run) throw failure("dialogue.notBegun");
    return run;
  }

  /** A broken file costs the titles, and not the list. */
  #titles(): Titles {
    try {
      return readTitles(this.home);
    } catch (error) {
      narrate(asFailure(error).message, "yellow");
      return {};
    }
  }

  async #read<Question extends keyof Questions>(
    question: Question,
    argument: Parameters<Questions[Question]>[1],
  ): Promise<Awaited<ReturnType<Questions[Question]>>> {
    using _turn = await this.#turns.enter();
    return await askReader(this.compartment, question, argument, "keepsRights");
  }
}
