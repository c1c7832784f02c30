// An MCP host for a server on stdio, written without the code under test.
import { eventually } from "./scratch.ts";

export class StdioClient {
  lastId = 0;

  static async start(s, args, options) {
    const client = Object.assign(new StdioClient(), { running: s.use(s.spawn(args, options)) });
    const clientInfo = { name: "test", version: "1" };
    await client.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    await client.send({ method: "notifications/initialized" });
    return client;
  }

  /** Throws if anything but MCP was written to stdout. */
  get messages() {
    return this.running.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));
  }

  send(message) {
    return this.running.type(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  /** Gives the request's id, without waiting for its answer. */
  async begin(method, params) {
    const id = ++this.lastId;
    await this.send({ id, method, params });
    return id;
  }

  async request(method, params) {
    const id = await this.begin(method, params);
    const { result, error } = await eventually(
      () => this.messages.find((message) => message.id === id),
      () => `an answer to ${method}: ${this.running.stderr}`,
    );
    return result ?? error;
  }

  async call(name, args = {}, _meta = undefined) {
    const result = await this.request("tools/call", { name, arguments: args, _meta });
    return { ...result, text: result.content?.[0].text, denial: result._meta?.["sentineldesk/denial"] };
  }
}
