import { clipMiddle } from "../base/text.ts";
import { hasFailed, textOf } from "../mcp/outcome.ts";
import type { RunEvent } from "./events.ts";

const KEPT = { call: 400, result: 4000, remark: 1500 };

export interface Step {
  call: string;
  result: string;
  isFailure: boolean;
}

export function shortened(text: string, limit: number): string {
  return clipMiddle(text, limit, () => " … ");
}

/** What a conversation is for and what has come of it, kept beside its messages so that a fold can stand for them. */
export class Progress {
  readonly goals: string[] = [];
  /** Each distinct call and result once, oldest first. */
  readonly steps = new Map<string, Step>();
  /** What the model said along the way. */
  readonly remarks: string[] = [];
  /** How many folds in a row came with no step that was new. */
  barrenFolds = 0;
  #stepsAtLastFold = -1;
  readonly #openCalls = new Map<number | undefined, string>();

  apply(event: RunEvent): void {
    if (event.kind === "started" || event.kind === "steered") this.barrenFolds = 0;
    if (event.kind === "turn" && event.reply.text.trim()) this.remarks.push(shortened(event.reply.text, KEPT.remark));
    if (event.kind === "call" && event.by === "model") {
      this.#openCalls.set(event.index, shortened(`${event.name} ${JSON.stringify(event.arguments)}`, KEPT.call));
    }
    if (event.kind === "result" && event.by === "model") {
      const call = this.#openCalls.get(event.index) ?? event.name;
      const text = textOf(event.shown ?? event.content);
      // Two screenshots read alike, so their ends tell them apart. A PNG ends with a checksum.
      const images = event.content.map((block) => block.type === "image" ? block.data.slice(-40) : "").join("");
      const step = { call, result: shortened(text, KEPT.result), isFailure: hasFailed(event) };
      const key = `${call}\n${step.result}\n${text.length}${images}`;
      this.steps.delete(key);
      this.steps.set(key, step);
    }
    if (event.kind === "folded") {
      this.barrenFolds = this.steps.size > this.#stepsAtLastFold ? 0 : this.barrenFolds + 1;
      this.#stepsAtLastFold = this.steps.size;
    }
  }
}
