import { adviceFor } from "../mcp/denials.ts";
import type { Content } from "../mcp/outcome.ts";
import type { Message, Request, ToolCall, ToolSpec } from "../providers/provider.ts";
import type { RunEvent } from "./events.ts";

const IMAGE_REMOVED: Content = { type: "text", text: "[An older image was removed to save space.]" };
const NEVER_ANSWERED: Content = { type: "text", text: adviceFor("unanswered") };

/** What the model is sent. It changes only through events, so any request can be rebuilt from the trail. */
export class Conversation implements Request {
  system = "";
  readonly tools: ToolSpec[] = [];
  readonly messages: Message[] = [];
  /** The length of each image in the messages, oldest first. */
  readonly imageSizes: number[] = [];
  #awaitingResults: ToolCall[] = [];

  apply(event: RunEvent): void {
    switch (event.kind) {
      case "started":
        // A crash leaves calls open. They are closed, and never run again unasked.
        while (this.#awaitingResults.length > 0) this.#addResult([NEVER_ANSWERED], true);
        return void this.messages.push({ role: "user", text: event.goal });
      case "offered":
        this.system = event.system ?? this.system;
        return void this.tools.push(...event.tools);
      case "turn":
        this.#awaitingResults = [...event.reply.calls];
        return void this.messages.push({ role: "assistant", reply: event.reply });
      case "result":
        return event.by === "model" ? this.#addResult(event.shown ?? event.content, Boolean(event.denial)) : undefined;
      case "note":
        return void this.messages.push({ role: "user", text: event.text });
      case "shed":
        return this.#shedImages(event.keep);
    }
  }

  /** Results are recorded in the order of their calls, so a model that reuses an id cannot confuse them. */
  #addResult(content: Content[], isError: boolean): void {
    this.messages.push({ role: "tool", call: this.#awaitingResults.shift()!, content, isError });
    for (const block of content) if (block.type === "image") this.imageSizes.push(block.data.length);
  }

  #shedImages(keep: number): void {
    let surplus = this.imageSizes.splice(0, this.imageSizes.length - keep).length;
    for (const message of this.messages) {
      if (message.role !== "tool") continue;
      message.content = message.content.map((block) => block.type === "image" && surplus-- > 0 ? IMAGE_REMOVED : block);
    }
  }
}
