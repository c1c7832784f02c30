// An MCP host that delegates through `warrant mcp`.
import { eventually } from "./scratch.ts";

export class Delegating {
  lastId = 0;

  /** `controller` is that part of config.json. The root is the scratch folder `project`. */
  constructor(s, controller, { allow = ["curated"], env, wrap } = {}) {
    this.s = s;
    this.root = s.folder("project");
    s.config({ controller });
    const flags = allow.flatMap((word) => ["--allow", word]);
    this.running = s.use(s.spawn(["mcp", ...flags, "--root", this.root], { env, wrap }));
    const clientInfo = { name: "test", version: "1" };
    this.#send({
      id: 0,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    });
    this.#send({ method: "notifications/initialized" });
  }

  #send(message) {
    this.running.type(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  async call(name, args = {}) {
    const id = ++this.lastId;
    this.#send({ id, method: "tools/call", params: { name, arguments: args } });
    const { result: { content: [{ text }], structuredContent } } = await eventually(
      () =>
        this.running.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line)).find((reply) => reply.id === id),
      () => `an answer to ${name}: ${this.running.stderr}`,
    );
    return structuredContent ?? (text.startsWith("{") ? JSON.parse(text) : { error: text });
  }

  delegate(agent_id, prompt, more) {
    return this.call("machine_delegate", { agent_id, prompt, ...more });
  }

  /** Starts a delegation whose answer is not awaited, and gives the way to cancel it. */
  begin(agent_id, prompt) {
    const id = ++this.lastId;
    this.#send({ id, method: "tools/call", params: { name: "machine_delegate", arguments: { agent_id, prompt } } });
    return () => this.#send({ method: "notifications/cancelled", params: { requestId: id } });
  }

  async inventory() {
    return (await this.call("machine_probe")).acp_agents;
  }

  journal() {
    return this.s.json(["journal"]);
  }
}
