import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types";
import { LineSplitter } from "../base/lines.ts";
import { isOutputRead, printJson } from "../base/output.ts";
import { isRecord, jsonOrUndefined } from "../base/shape.ts";
import { Bell } from "../base/waiting.ts";

/** How long a client that has closed its end still has to be answered, as one in a shell's pipe must be. */
const LAST_ANSWERS_MS = 1000;

/** MCP on this process's stdin and stdout. The SDK's own transport would load Node's streams. */
export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** Why the connection ended, when it was not simply closed. */
  fault?: unknown;
  readonly #unanswered = new Set<unknown>();
  readonly #answered = new Bell();

  constructor(private readonly maxLineLength: number) {}

  start(): Promise<void> {
    this.#receive().catch((error) => this.fault = error).then(() => this.close());
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    printJson(message);
    if (!("method" in message)) this.#unanswered.delete(message.id);
    this.#answered.ring();
    if (!isOutputRead()) await this.close();
  }

  close(): Promise<void> {
    return Promise.resolve(this.onclose?.());
  }

  async #receive(): Promise<void> {
    const lines = new LineSplitter(this.maxLineLength);
    for await (const chunk of Deno.stdin.readable) {
      for (const message of lines.push(chunk).map(jsonOrUndefined).filter(isRecord)) {
        if ("method" in message && "id" in message) this.#unanswered.add(message.id);
        this.onmessage?.(message as JSONRPCMessage);
      }
    }
    await this.#answered.until(() => this.#unanswered.size === 0, LAST_ANSWERS_MS);
  }
}
