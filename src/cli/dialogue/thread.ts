import type { Bill } from "../../agent/bill.ts";
import type { RunEvent } from "../../agent/events.ts";
import { Entries } from "../../faces/entries.ts";
import { Tally } from "../../faces/meter.ts";
import type { Receipt } from "../../trail/writer.ts";

/** The live conversation: what its next run carries on, and what a face shows of it. */
export class Thread {
  readonly entries: Entries = new Entries();
  readonly tally: Tally = new Tally();
  readonly events: RunEvent[] = [];
  /** Its latest run. */
  id?: number;
  wantsFold = false;
  readonly #toldOnce = new Set<string>();

  add(event: RunEvent, receipt: Receipt, bill: Bill): void {
    this.id = receipt.run;
    this.events.push(event);
    this.tally.add(event, bill);
    this.entries.recorded(event, receipt, bill);
    if (event.kind === "folded" && event.agent === undefined) this.wantsFold = false;
  }

  /** For what every run would say again. */
  noticeOnce(text: string, tone: "plain" | "warning"): void {
    if (!this.#toldOnce.has(text)) this.entries.notice(text, tone);
    this.#toldOnce.add(text);
  }
}
