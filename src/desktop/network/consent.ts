// A person's yes for a host, asked so that no page can wear them down.
import policy from "../../../policy/network.json" with { type: "json" };
import { Turnstile } from "../../base/waiting.ts";
import type { Reason } from "./refusals.ts";

const { limits } = policy;

export type Answer = "yes" | "no" | "silence" | "nobody" | "busy";

export class Consent {
  /** Only a prompt that somebody was shown stays here, so the person's patience bounds it. */
  readonly #verdicts = new Map<string, Promise<Reason | undefined>>();
  readonly #turns = new Turnstile();
  #waiting = 0;
  #silences = 0;
  #refusedAt: number[] = [];

  constructor(private readonly ask: (host: string) => Promise<Answer>, private readonly now = Date.now) {}

  /** Undefined when the host is approved. */
  refusalOf(host: string): Promise<Reason | undefined> {
    if (!this.#verdicts.has(host)) {
      if (this.#waiting >= limits.waitingHosts) return Promise.resolve("flooded");
      this.#waiting++;
      this.#verdicts.set(host, this.#askInTurn(host).finally(() => this.#waiting--));
    }
    return this.#verdicts.get(host)!;
  }

  async #askInTurn(host: string): Promise<Reason | undefined> {
    const silences = this.#silences;
    using _turn = await this.#turns.enter();
    this.#refusedAt = this.#refusedAt.filter((time) => this.now() - time < limits.refusedPromptsMs);
    const isSpent = this.#refusedAt.length >= limits.refusedPrompts;
    // Whoever let one prompt pass is away, and those behind it need not wait their minute each.
    const answer = isSpent ? "busy" : silences < this.#silences ? "nobody" : await this.ask(host);
    if (answer === "yes") return undefined;
    if (answer === "nobody" || answer === "busy") {
      this.#verdicts.delete(host);
      return answer === "busy" ? "flooded" : "unattended";
    }
    if (answer === "silence") this.#silences++;
    this.#refusedAt.push(this.now());
    return "declined";
  }
}
