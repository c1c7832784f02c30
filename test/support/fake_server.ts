// An MCP server whose tools and room a test controls.
import { once } from "node:events";
import { createServer } from "node:net";
import { jsonSocket } from "./json_socket.ts";

export const text = (text) => ({ content: [{ type: "text", text }] });
export const denied = (kind, words = kind) => ({
  ...text(words),
  isError: true,
  _meta: { "sentineldesk/denial": kind },
});
export const NEVER = new Promise(() => {});

const annotated = (readOnlyHint, requiresControl, visibility) => (name, run = () => text("ok"), rest = {}) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint, "sentineldesk/requiresControl": requiresControl, "sentineldesk/visibility": visibility },
  run,
  ...rest,
});
export const reading = annotated(true, false, "hidden");
export const changing = annotated(false, false, "hidden");
export const gated = annotated(false, true, "injects");
export const plain = (name, run, rest) => changing(name, run, { annotations: undefined, ...rest });

export class FakeServer {
  /** The params of every tools/call, in order. */
  calls = [];
  cancelled = [];
  /** "", "agent" or "person". */
  holder = "";
  /** May answer any call in the tool's place. */
  intercept = () => undefined;
  policies = [];
  /** Says yes to any policy, and enforces none. */
  answerPolicy = ({ level, deny }) => ({ level, deny: deny ? deny.split(",") : null, allow: null });
  #sockets = new Set();
  #subscribers = new Set();

  /** `room: false` leaves out the desktop's extensions. `listed` filters what tools/list shows. */
  static async start(scratch, tools, { room = true, pageSize = Infinity, listed = () => true, path } = {}) {
    const fake = new FakeServer();
    const all = [...tools, ...room ? fake.#roomTools() : []];
    Object.assign(fake, { tools: all, listed: all.filter(listed), pageSize });
    fake.path = path ?? `${scratch.dir}/${crypto.randomUUID().slice(0, 6)}.sock`;
    fake.flags = ["--sock", fake.path];
    fake.server = createServer((socket) => fake.#serve(socket)).listen(fake.path);
    await once(fake.server, "listening");
    return scratch.use(fake);
  }

  get names() {
    return this.calls.map(({ name }) => name);
  }

  personTakes() {
    const change = this.holder === "agent" ? "taken_from_you" : "moved";
    this.holder = "person";
    this.#publish({ change, controller: "u1", controller_name: "Viewer 1" });
  }

  personReleases() {
    this.holder = "";
    this.#publish({ change: "released", controller: "" });
  }

  hangUp() {
    for (const socket of this.#sockets) socket.destroy();
  }

  async [Symbol.asyncDispose]() {
    this.hangUp();
    await new Promise((resolve) => this.server.close(resolve));
  }

  #publish(fields) {
    const event = { method: "notifications/sentineldesk/event", params: { topic: "control", ...fields } };
    for (const send of this.#subscribers) send(event);
  }

  #roomTools() {
    return [
      reading("subscribe_events", (_, { send }) => {
        this.#subscribers.add(send);
        return text('{"subscribed":["control"]}');
      }),
      reading("unsubscribe_events", (_, { send }) => text(String(this.#subscribers.delete(send)))),
      reading(
        "room_state",
        () => text(JSON.stringify({ controller_id: this.holder, you_have_control: this.holder === "agent" })),
      ),
      changing("request_control", () => {
        if (this.holder === "person") return denied("tool_error", '{"granted":false,"reason":"refused"}');
        this.holder = "agent";
        this.#publish({ change: "granted_to_you", controller: "agent" });
        return text("granted");
      }),
      changing("release_control", () => {
        if (this.holder === "agent") this.personReleases();
        return text("released");
      }),
    ];
  }

  #serve(socket) {
    this.#sockets.add(socket);
    const send = jsonSocket(socket, async ({ id, method, params }) => {
      if (method === "notifications/cancelled") {
        this.cancelled.push(this.calls.findLast((call) => call.id === params.requestId)?.name);
        return send({ id: params.requestId, result: denied("cancelled") });
      }
      if (id === undefined) return;
      const result = await this.#answer(id, method, params, send);
      send(result ? { id, result } : { id, error: { code: -32601, message: "method not found" } });
    });
  }

  async #answer(id, method, params, send) {
    if (method === "initialize") {
      return { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo: { name: "fake", version: "1" } };
    }
    if (method === "tools/list") {
      const start = Number(params?.cursor ?? 0);
      const end = start + this.pageSize;
      return { tools: this.listed.slice(start, end), nextCursor: end < this.listed.length ? String(end) : undefined };
    }
    if (method === "sentineldesk/policy") return this.policies.push(params) && this.answerPolicy(params);
    if (method !== "tools/call") return undefined;
    this.calls.push({ id, ...params });
    const tool = this.tools.find(({ name }) => name === params.name);
    const intercepted = this.intercept(params);
    if (intercepted) return intercepted;
    if (!tool) return denied("unknown_tool");
    if (tool.annotations?.["sentineldesk/requiresControl"] && this.holder !== "agent") return denied("room");
    const progress = (message) =>
      send({
        method: "notifications/progress",
        params: { progressToken: params._meta.progressToken, progress: 1, message },
      });
    return await tool.run(params.arguments, { send, progress });
  }
}
