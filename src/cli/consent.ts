// What the engine may ask the monitor to get a person's yes for.
import * as z from "zod/mini";
import { approvalQuestion } from "../agent/asking.ts";
import type { Answer, RunEvent } from "../agent/events.ts";
import { keepMemory } from "../agent/memory.ts";
import { REMEMBER } from "../agent/own_tools.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import type { Confirm } from "../guard/guard.ts";

const Proposal = z.object({ name: z.string(), args: z.record(z.string(), z.unknown()) });

/** In each of the languages that goals come in. */
const ASKS_TO_REMEMBER =
  /rememb|memor|in mind|forget|\bnote\b|from now on|recuerd|record[aáe]|acu[eé]rda|olvid|en cuenta|lembr|esque[cç]|\b(anot|guard)[aáe]/i;

export class Consent {
  #wasAsked = false;
  #hasRead = false;
  #openConfirmations = 0;
  /** Whether the model had seen any tool's result when it wrote its latest reply. */
  #wroteAfterReading = false;

  constructor(private readonly home: string, private readonly ask: Confirm) {}

  /** Is given every event of the conversation, those of earlier runs too. */
  observe(event: RunEvent): void {
    if (event.kind === "started") this.#wasAsked = ASKS_TO_REMEMBER.test(event.goal);
    if (event.kind === "steered") this.#wasAsked ||= ASKS_TO_REMEMBER.test(event.text);
    if (event.kind === "turn") this.#wroteAfterReading = this.#hasRead;
    if (event.kind === "result" && event.by === "model" && event.name !== REMEMBER.name) this.#hasRead = true;
  }

  approve(payload: unknown): Promise<Answer> {
    const { name, args } = Proposal.parse(payload);
    return this.ask(approvalQuestion(name, args));
  }

  get isConfirming(): boolean {
    return this.#openConfirmations > 0;
  }

  /** The guard's own question about a command at the shell tier. */
  async confirm(question: string, signal?: AbortSignal): Promise<Answer> {
    this.#openConfirmations++;
    return await this.ask(question, signal).finally(() => this.#openConfirmations--);
  }

  /** Only a fact that the goal asked for is kept unasked. Once the model has read a screen or a page, any fact may come from there. */
  async remember(payload: unknown): Promise<Answer> {
    const fact = z.string().parse(payload);
    const answer = this.#wroteAfterReading || !this.#wasAsked
      ? await this.ask(t("ask.memory", { fact: JSON.stringify(fact) }))
      : "yes";
    if (answer === "yes") narrate(await keepFact(this.home, fact));
    return answer;
  }
}

/** Gives the words that say so. */
export async function keepFact(home: string, fact: string): Promise<string> {
  return t("memory.kept", { name: await keepMemory(home, fact), fact: oneLine(fact, 200) });
}
