import { failure } from "../base/failure.ts";
import { isRecord } from "../base/shape.ts";
import { clipMiddle } from "../base/text.ts";
import { hasFailed } from "../mcp/outcome.ts";
import type { MadeCall } from "./calls.ts";
import type { Agent } from "./run.ts";
import { LONGEST_TEXT } from "./shown.ts";

/** In turns with the same call and result. */
const TELL_AT = 3;
const STOP_AT = 6;
/** A longer cycle than this is not noticed. */
const REMEMBERED = 64;

/** Notices a model that goes round in circles. Anything new, in a result or on the screen, starts the count again. */
export class Repeats {
  readonly #seen = new Set<string>();
  readonly #counts = new Map<string, number>();
  #screen?: string;

  constructor(private readonly agent: Agent) {}

  /** `glance` gives the screen. Throws when the model should be stopped. */
  async review(made: MadeCall[], glance: () => Promise<string | undefined>): Promise<void> {
    // The same call many times in one reply is a plan, such as pressing a key ten times.
    const calls = new Map(made.map((call) => [signatureOf(call), call]));
    let isNew = calls.keys().some((signature) => !this.#seen.has(signature));
    if (!isNew && made.some(({ actsOnScreen }) => actsOnScreen)) {
      const before = this.#screen;
      this.#screen = await glance();
      isNew = before !== undefined && before !== this.#screen;
    }
    if (isNew) this.#counts.clear();

    const repeated: string[] = [];
    for (const [signature, { name, outcome, isChange }] of calls) {
      this.#remember(signature);
      const count = (this.#counts.get(signature) ?? 0) + 1;
      this.#counts.set(signature, count);
      if (count >= STOP_AT && (isChange || hasFailed(outcome))) throw failure("run.repeating", { name, count });
      // Reading the same thing again may be waiting, so it is only remarked on, and ever more rarely.
      if (Number.isInteger(Math.log2(count / TELL_AT)) && count >= TELL_AT) repeated.push(`${name} (${count} times)`);
    }
    if (repeated.length === 0) return;
    const text =
      `You keep making the same call with the same result: ${repeated.join(", ")}. Try another way, or say ` +
      "what is in the way. Repeating a call that fails or changes things will end the run.";
    this.agent.record({ kind: "note", text });
  }

  #remember(signature: string): void {
    this.#seen.delete(signature);
    if (this.#seen.add(signature).size > REMEMBERED) this.#seen.delete(this.#seen.values().next().value!);
  }
}

/** Signatures are kept, so a long text counts only as far as a model is shown it, and by its length. */
function signatureOf({ name, args, outcome: { denial, content } }: MadeCall): string {
  const compared = content.map((block) => block.type === "text" ? clipMiddle(block.text, LONGEST_TEXT, String) : block);
  return JSON.stringify([name, isRecord(args) ? Object.entries(args).sort() : args, denial, compared]);
}
