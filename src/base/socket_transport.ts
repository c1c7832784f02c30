import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types";
import type { JsonChannel } from "./json_channel.ts";
import { isRecord } from "./shape.ts";

const invalidRequest = (message: string): object => ({ jsonrpc: "2.0", id: null, error: { code: -32600, message } });

/** MCP over a unix socket, for clients and servers. The SDK checks the shape of each message. */
export class SocketTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** Why the connection ended, when it was not simply closed. */
  fault?: unknown;

  constructor(readonly channel: JsonChannel) {}

  start(): Promise<void> {
    this.channel
      .receive((message) => isRecord(message) ? this.onmessage?.(message as JSONRPCMessage) : undefined, invalidRequest)
      .catch((error) => this.fault = error)
      .then(() => this.onclose?.());
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    return this.channel.send(message);
  }

  close(): Promise<void> {
    return Promise.resolve(this.channel.close());
  }
}
