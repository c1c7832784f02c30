// Who is at the desktop, and who has the controls. All MCP connections together are one participant.
import { Bell, within } from "../base/waiting.ts";
import type { Prompt, View } from "./owner_messages.ts";

const AGENT = { id: "agent", name: "Agent" };
export const BUSY = "another prompt is open";

export interface Person {
  id: string;
  name: string;
  joinedAt: number;
  show(view: View): void;
}

export type Publish = (topic: string, fields: object) => void;
export type PromptResult = { answer: string } | { reason: string };

export class Room {
  readonly people = new Set<Person>();
  /** Hosts that were refused with nobody here to ask, until a result has told of them. */
  readonly unattendedHosts = new Set<string>();
  #holder?: Person | typeof AGENT;
  #agent = { connections: 0, joinedAt: 0 };
  #open?: { prompt: Prompt; settle(result: PromptResult): void };
  readonly #promptClosed = new Bell();
  #serial = 0;
  #agentsTurn = new AbortController();

  constructor(private readonly publish: Publish) {}

  get agentHolds(): boolean {
    return this.#holder === AGENT;
  }

  get personHolds(): boolean {
    return this.#holder !== undefined && !this.agentHolds;
  }

  get connections(): number {
    return this.#agent.connections;
  }

  /** Aborts when a person next takes the controls. */
  get untilTaken(): AbortSignal {
    return this.#agentsTurn.signal;
  }

  /** The agent stays until its last connection is disposed, and its controls are then freed. */
  admitAgent(): Disposable {
    if (this.#agent.connections++ === 0) this.#agent.joinedAt = Date.now();
    this.#announce();
    return {
      [Symbol.dispose]: () => {
        if (--this.#agent.connections === 0) this.release();
        this.#announce();
      },
    };
  }

  join(show: Person["show"]): Person {
    const number = ++this.#serial;
    const person = { id: `u${number}`, name: `Viewer ${number}`, joinedAt: Date.now(), show };
    this.people.add(person);
    this.#announce();
    return person;
  }

  leave(person: Person): void {
    this.people.delete(person);
    this.release(person);
    if (this.people.size === 0) this.#open?.settle({ reason: "everyone left" });
    this.#announce();
  }

  /** People take the controls without asking. */
  take(person: Person): void {
    const interrupted = this.#agentsTurn;
    this.#agentsTurn = new AbortController();
    this.#handTo(person);
    interrupted.abort();
  }

  /** Does nothing unless `who` has the controls. */
  release(who: Person | typeof AGENT = AGENT): void {
    if (this.#holder !== who) return;
    this.#handTo(undefined);
    if (this.#open?.prompt.kind === "controls") this.#open.settle({ answer: "yes" });
  }

  /** Gives the reason when the agent does not get them. */
  async requestControls(timeoutMs: number, signal: AbortSignal): Promise<string | undefined> {
    if (this.personHolds) {
      const result = await this.ask({ kind: "controls", text: "" }, timeoutMs, signal);
      if ("reason" in result) return result.reason;
      if (result.answer !== "yes") return "the person said no";
    }
    this.#handTo(AGENT);
  }

  async ask(question: Omit<Prompt, "id">, timeoutMs: number, signal: AbortSignal): Promise<PromptResult> {
    // A host's prompt comes whenever a program dials, so it neither fails the agent's nor is failed by it.
    while (this.#open && [this.#open.prompt.kind, question.kind].includes("host")) {
      if (!await this.#promptClosed.next(timeoutMs, signal)) return { reason: BUSY };
    }
    if (this.people.size === 0) {
      return { reason: "nobody is in the room, which the panel or `warrant desktop join` enters" };
    }
    if (this.#open) return { reason: BUSY };
    const { promise, resolve } = Promise.withResolvers<PromptResult>();
    this.#open = { prompt: { id: ++this.#serial, ...question }, settle: resolve };
    this.#show();
    const result = await within(timeoutMs, promise, signal);
    this.#open = undefined;
    this.#promptClosed.ring();
    this.#show();
    return result ?? { reason: "nobody answered in time" };
  }

  /** Waits out the prompt about a host. False if there is none, or the wait was cancelled. */
  async hostSettled(signal: AbortSignal): Promise<boolean> {
    return this.#open?.prompt.kind === "host" && await this.#promptClosed.next(Infinity, signal);
  }

  /** An answer names its prompt, so a late yes cannot approve the next one. */
  answer(promptId: number, answer: string): void {
    if (this.#open?.prompt.id === promptId) this.#open.settle({ answer });
  }

  state(): object {
    return {
      participants: this.#participants().map(({ id, name, joinedAt }) => ({
        id,
        name,
        controller: id === this.#holder?.id,
        agent: id === AGENT.id,
        seconds: Math.round((Date.now() - joinedAt) / 1000),
      })),
      humans_present: this.people.size > 0,
      controller: this.#holder?.name ?? "",
      controller_id: this.#holder?.id ?? "",
      you_have_control: this.agentHolds,
      may_inject: this.agentHolds,
      note: this.personHolds ? "A person has the controls, so every change is refused." : "",
    };
  }

  #participants(): Omit<Person, "show">[] {
    return [...this.connections > 0 ? [{ ...AGENT, joinedAt: this.#agent.joinedAt }] : [], ...this.people];
  }

  #handTo(holder: Person | typeof AGENT | undefined): void {
    const previous = this.#holder;
    if (previous === holder) return;
    this.#holder = holder;
    const toPerson = previous === AGENT ? "taken_from_you" : "moved";
    this.publish("control", {
      change: !holder ? "released" : holder === AGENT ? "granted_to_you" : toPerson,
      controller: holder?.id ?? "",
      controller_name: holder?.name ?? "",
      previous: previous?.id ?? "",
      you_have_it: this.agentHolds,
    });
    this.#announce();
  }

  #announce(): void {
    const members = this.#participants().map(({ id, name }) => ({ id, name, controller: id === this.#holder?.id }));
    this.publish("room", { members, count: members.length, humans: this.people.size > 0 });
    this.#show();
  }

  #show(): void {
    for (const person of this.people) {
      const other = this.agentHolds ? "agent" : this.personHolds ? "another" : "nobody";
      person.show({ controller: this.#holder === person ? "you" : other, prompt: this.#open?.prompt });
    }
  }
}
