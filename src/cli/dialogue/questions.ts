import type { Answer } from "../../agent/events.ts";
import type { Question } from "../../base/dialogue.ts";
import { Turnstile, within } from "../../base/waiting.ts";

/** Puts one question at a time to the person. No id is used twice, so a late yes cannot answer the next one. */
export class Questions {
  open?: Question;
  readonly #turns = new Turnstile();
  #reply?: (reply: { answer?: string }) => void;
  #asked = 0;

  constructor(private readonly onChange: () => void) {}

  /** Undefined when it was withdrawn. */
  async ask(question: Omit<Question, "id">, withdrawn: AbortSignal): Promise<{ answer?: string } | undefined> {
    using _turn = await this.#turns.enter();
    if (withdrawn.aborted) return undefined;
    const replied = new Promise<{ answer?: string }>((resolve) => this.#reply = resolve);
    this.open = { ...question, id: ++this.#asked };
    this.onChange();
    const reply = await within(Infinity, replied, withdrawn);
    this.open = undefined;
    this.onChange();
    return reply;
  }

  async approve(text: string, withdrawn: AbortSignal): Promise<Answer> {
    const reply = await this.ask({ kind: "approval", text }, withdrawn);
    return !reply ? "nobody" : reply.answer === "yes" ? "yes" : "no";
  }

  answer({ id, answer }: { id: number; answer?: string }): void {
    if (id === this.open?.id) this.#reply!({ answer });
  }
}
