// Reduces an agent's session updates to the few that are passed on.
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isRecord } from "../../base/shape.ts";
import type { ToolCall, Update } from "./messages.ts";

const MAX_OPEN_CALLS = 256;

interface OpenCall {
  call: ToolCall;
  output: string;
  isAnnounced: boolean;
}

export class Updates {
  /** An update names only what changed. */
  readonly #open = new Map<string, OpenCall>();
  #hasBegun = false;

  constructor(private readonly pass: (update: Update) => void) {}

  /** What came before the prompt was a loaded session's past. */
  begin(): void {
    this.#hasBegun = true;
  }

  hear(update: SessionUpdate): void {
    if (!this.#hasBegun) return;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.pass({ type: "text", text: update.content.text });
        return;
      case "plan":
        return this.pass({ type: "plan", steps: update.entries.map(({ status, content }) => `${status}: ${content}`) });
      case "tool_call":
      case "tool_call_update":
        return this.#hearTool(update);
    }
  }

  /** All that is known of a call for which permission is asked. */
  asked(update: ToolCallUpdate): ToolCall {
    return this.#merged(update).call;
  }

  #hearTool(update: ToolCallUpdate): void {
    const open = this.#merged(update);
    const { call, output } = open;
    this.#open.set(call.id, open);
    if (this.#open.size > MAX_OPEN_CALLS) this.#open.delete(this.#open.keys().next().value!);
    const { status } = update;
    const isOver = status === "completed" || status === "failed";
    // Claude announces a call with an empty input, and fills that in as its model writes it.
    const isUnwritten = isRecord(call.input) && Object.keys(call.input).length === 0 && status === "pending";
    if (!open.isAnnounced && !isUnwritten) {
      open.isAnnounced = true;
      this.pass({ type: "tool", call, phase: "started", output: "" });
    }
    if (!isOver) return;
    this.#open.delete(call.id);
    this.pass({ type: "tool", call, phase: status, output });
  }

  #merged({ toolCallId: id, kind, title, rawInput, rawOutput, locations, content }: ToolCallUpdate): OpenCall {
    const before = this.#open.get(id);
    const diffs = content?.filter((item) => item.type === "diff") ?? [];
    const paths = [...locations ?? [], ...diffs].map(({ path }) => path);
    const texts = content?.flatMap((item) =>
      item.type === "content" && item.content.type === "text" ? [item.content.text] : []
    );
    return {
      call: {
        id,
        kind: kind ?? before?.call.kind ?? "other",
        title: title ?? before?.call.title ?? "",
        input: rawInput ?? before?.call.input,
        paths: paths.length > 0 ? paths : before?.call.paths ?? [],
      },
      output: texts?.join("\n") || textOf(rawOutput) || before?.output || "",
      isAnnounced: before?.isAnnounced ?? false,
    };
  }
}

function textOf(output: unknown): string {
  return typeof output === "string" ? output : output ? JSON.stringify(output) : "";
}
