import type { Bill } from "../../agent/bill.ts";
import type { RunEvent } from "../../agent/events.ts";
import { Entries } from "../../faces/entries.ts";
import { Tally } from "../../faces/meter.ts";
import type { Content } from "../../mcp/outcome.ts";
import type { Receipt } from "../../trail/writer.ts";

/** `Progress` tells one image from another by its end. */
const KEPT_OF_IMAGE = 40;

/** The live conversation: what its next run carries on, and what a face shows of it. */
export class Thread {
  readonly entries: Entries = new Entries();
  readonly tally: Tally = new Tally();
  readonly events: RunEvent[] = [];
  /** Its latest run. */
  id?: number;
  wantsFold = false;
  #images: Extract<Content, { type: "image" }>[] = [];
  readonly #toldOnce = new Set<string>();

  add(event: RunEvent, receipt: Receipt, bill: Bill): void {
    this.id = receipt.run;
    this.events.push(event);
    this.tally.add(event, bill);
    this.entries.recorded(event, receipt, bill);
    if (event.kind === "result") {
      this.#images.push(...[...event.content, ...event.shown ?? []].filter((block) => block.type === "image"));
    }
    if ((event.kind === "folded" || event.kind === "shed") && event.agent === undefined) {
      this.wantsFold &&= event.kind === "shed";
      this.#releaseImages();
    }
  }

  /** For what every run would say again. False only the first time. */
  wasTold(text: string): boolean {
    return this.#toldOnce.size === this.#toldOnce.add(text).size;
  }

  /** Those that no request will hold again. The trail has them, and a long conversation would fill the memory. */
  #releaseImages(): void {
    const { messages } = this.tally.conversation;
    const sent = new Set(messages.flatMap((message) => message.role === "tool" ? message.content : []));
    for (const image of this.#images) {
      // A mere slice would keep the whole text alive.
      if (!sent.has(image)) image.data = structuredClone(image.data.slice(-KEPT_OF_IMAGE));
    }
    this.#images = this.#images.filter((image) => sent.has(image));
  }
}
