import { adviceFor } from "../mcp/denials.ts";
import type { Content } from "../mcp/outcome.ts";
import type { Message, Request, ToolCall, ToolSpec } from "../providers/provider.ts";
import { promptTokens } from "../providers/usage.ts";
import type { EventOf, RunEvent } from "./events.ts";
import { Progress } from "./progress.ts";

/** What an image counts for in a length: about its tokens, in characters. */
const IMAGE_LENGTH = 5000;
const IMAGE_REMOVED: Content = { type: "text", text: "[An older image was removed to save space.]" };
const NEVER_ANSWERED = { content: [{ type: "text", text: adviceFor("unanswered") } as const], isError: true };

/** What the model is sent. It changes only through events, so any request can be rebuilt from the trail. */
export class Conversation implements Request {
  id = "";
  system = "";
  tools: ToolSpec[] = [];
  messages: Message[] = [];
  firstChanged?: number;
  /** The base64 length of each image in the messages, oldest first. */
  imageSizes: number[] = [];
  /** By key, as `briefed` gave them. */
  briefing = new Map<string, string>();
  /** The tools that a message describes. */
  described: EventOf<"offered">["described"][] = [];
  /** The tokens of the last prompt that the provider counted, and that request's length. */
  measured?: { tokens: number; length: number };
  readonly progress = new Progress();
  #toolsLength = 0;
  #messagesLength = 0;
  #sentLength = 0;
  /** Results join the messages in the order of their calls, in whatever order they come. */
  #awaited: { index: number; call: ToolCall; result?: { content: Content[]; isError: boolean } }[] = [];

  /** The request's length in characters, and how much of it is about tools. */
  get lengths(): { length: number; toolsLength: number } {
    const described = this.described.reduce((sum, tools) => sum + tools!.text.length, 0);
    return {
      length: this.system.length + this.#toolsLength + this.#messagesLength,
      toolsLength: this.#toolsLength + described,
    };
  }

  /** A sub-agent's conversation starts as this one does, so the two share a cache. */
  branch(task: string): Conversation {
    const branch = new Conversation();
    branch.id = this.id;
    branch.apply({ kind: "offered", system: this.system, tools: this.tools });
    branch.apply({ kind: "briefed", items: Object.fromEntries(this.briefing) });
    branch.#addGoal(task);
    return branch;
  }

  apply(event: RunEvent): void {
    this.progress.apply(event);
    switch (event.kind) {
      case "started":
        this.id ||= event.task;
        this.measured = undefined; // The model may be another, which counts differently.
        // A crash leaves calls open. They are closed, and never run again unasked.
        for (const awaited of this.#awaited) awaited.result ??= NEVER_ANSWERED;
        this.#addResults();
        return this.#addGoal(event.goal);
      case "offered":
        this.system = event.system ?? this.system;
        this.tools.push(...event.tools);
        this.#toolsLength = JSON.stringify(this.tools).length;
        if (event.described) this.described.push(event.described);
        return this.#say(event.described?.text);
      case "briefed":
        for (const [key, text] of Object.entries(event.items)) this.briefing.set(key, text);
        return this.#say(Object.values(event.items).join("\n"));
      case "request":
        return void (this.#sentLength = event.length);
      case "turn": {
        const { reply } = event;
        this.firstChanged = undefined;
        if (reply.usage && promptTokens(reply.usage)) {
          this.measured = { tokens: promptTokens(reply.usage), length: this.#sentLength };
        }
        this.#awaited = reply.calls.map((call, index) => ({ index, call }));
        this.#messagesLength += reply.text.length + (reply.reasoning?.length ?? 0) + JSON.stringify(reply.calls).length;
        return void this.messages.push({ role: "assistant", reply });
      }
      case "result": {
        const awaited = this.#awaited.find(({ index }) => index === event.index);
        if (awaited) awaited.result = { content: event.shown ?? event.content, isError: Boolean(event.denial) };
        return this.#addResults();
      }
      case "steered":
        return this.#addGoal(event.text);
      case "note":
        return this.#say(event.text);
      case "shed":
        return this.#shedImages(event.keep);
      case "folded":
        Object.assign(this, {
          messages: [],
          imageSizes: [],
          described: this.described.slice(-1),
          firstChanged: undefined,
        });
        this.#messagesLength = 0;
        this.#say([...this.briefing.values()].join("\n"));
        this.#say(this.described[0]?.text);
        return this.#say(event.text);
    }
  }

  #addGoal(goal: string): void {
    this.progress.goals.push(goal);
    this.#say(goal);
  }

  #say(text: string | undefined): void {
    if (!text) return;
    this.messages.push({ role: "user", text });
    this.#messagesLength += text.length;
  }

  #addResults(): void {
    while (this.#awaited[0]?.result) {
      const { call, result } = this.#awaited.shift()!;
      this.messages.push({ role: "tool", call, ...result! });
      for (const block of result!.content) {
        this.#messagesLength += block.type === "text" ? block.text.length : IMAGE_LENGTH;
        if (block.type === "image") this.imageSizes.push(block.data.length);
      }
    }
  }

  #shedImages(keep: number): void {
    let surplus = this.imageSizes.splice(0, this.imageSizes.length - keep).length;
    this.#messagesLength -= surplus * IMAGE_LENGTH;
    for (const [place, message] of this.messages.entries()) {
      if (surplus <= 0 || message.role !== "tool" || !message.content.some(({ type }) => type === "image")) continue;
      this.firstChanged ??= place;
      message.content = message.content.map((block) => block.type === "image" && surplus-- > 0 ? IMAGE_REMOVED : block);
    }
  }
}

/** The main agent's conversation and its sub-agents'. */
export class Conversations {
  readonly main = new Conversation();
  readonly #branches = new Map<number, Conversation>();

  of(agent: number | undefined): Conversation {
    return agent === undefined ? this.main : this.#branches.get(agent)!;
  }

  apply(event: RunEvent): void {
    if (event.kind === "delegated") this.#branches.set(event.agent, this.main.branch(event.task));
    else this.of("agent" in event ? event.agent : undefined).apply(event);
  }
}
