// A real hub, with an MCP client and a stand-in controller that are written without the code under test.
import { connect } from "node:net";
import { jsonSocket } from "./json_socket.ts";
import { eventually } from "./scratch.ts";

export const APPLICANT = {
  name: "laptop",
  tier: "curated",
  platform: "linux-x64",
  agent_version: "0.1.0",
  roots: ["/srv"],
};

export class Hub {
  static async start(s, listen = "127.0.0.1:0", flags = []) {
    const running = s.use(s.spawn(["hub", "--listen", listen, "--json", ...flags]));
    await eventually(() => (running.stdout + running.stderr).includes("\n"));
    if (!running.stdout) throw new Error(running.stderr);
    return Object.assign(new Hub(), { s, running, listen, flags }, JSON.parse(running.stdout));
  }

  get port() {
    return Number(new URL(this.endpoint).port);
  }

  /** The same hub on the same port, after it has ended. */
  startAgain() {
    return Hub.start(this.s, this.listen.replace(/\d+$/, this.port), this.flags);
  }

  async http(path, options) {
    const response = await fetch(this.endpoint + path, options);
    return { status: response.status, body: await response.json() };
  }

  apply(applicant = APPLICANT, headers = {}) {
    return this.http("/controller/pairings", { method: "POST", headers, body: JSON.stringify(applicant) });
  }

  poll({ pairing_id, poll_secret }) {
    return this.http(`/controller/pairings/${pairing_id}`, { headers: { "x-pairing-secret": poll_secret } });
  }

  async pair(name = APPLICANT.name) {
    const { body: offer } = await this.apply({ ...APPLICANT, name });
    await this.s.warrant(["hub", "approve", offer.code]);
    return (await this.poll(offer)).body;
  }

  /** Pairs a stand-in, and brings it online. */
  async machine(name, hello) {
    return await new StandIn(this.endpoint, await this.pair(name), hello).up();
  }

  client() {
    return this.s.use(new HubClient(this.s.home));
  }
}

export class HubClient {
  #waiting = new Map();
  lastId = 0;

  constructor(home) {
    this.socket = connect(`${home}/run/hub.sock`);
    this.send = jsonSocket(this.socket, ({ id, result, error }) => this.#waiting.get(id)?.(result ?? error));
    const clientInfo = { name: "test", version: "1" };
    this.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    this.send({ method: "notifications/initialized" });
  }

  request(method, params) {
    this.send({ id: ++this.lastId, method, params });
    return new Promise((resolve) => this.#waiting.set(this.lastId, resolve));
  }

  async call(name, args = {}, { id, isRepeat } = {}) {
    const _meta = { "warrant/request": id, "warrant/repeat": isRepeat };
    const { content: [{ text }], structuredContent, isError } = await this.request("tools/call", {
      name,
      arguments: args,
      _meta,
    });
    return structuredContent ?? (isError && !text.startsWith("{") ? { error: text } : JSON.parse(text));
  }

  [Symbol.dispose]() {
    this.socket.destroy();
  }
}

/** Speaks as the Sarah controller does, with no `seq` and no `features`, unless `hello` and the test add them. */
export class StandIn {
  constructor(endpoint, { token, machine_id }, hello = {}) {
    this.url = `${endpoint.replace("http", "ws")}/controller/socket/websocket?vsn=2.0.0&token=${
      encodeURIComponent(token)
    }`;
    this.id = machine_id;
    this.topic = `computer:${machine_id}`;
    this.hello = { agent_version: "0.1.0", tier: "curated", roots: ["/srv"], probe: {}, ...hello };
  }

  /** Whether the hub took the socket. */
  open() {
    const socket = this.socket = new WebSocket(this.url);
    const inbox = this.inbox = [];
    this.ref = 0;
    socket.onmessage = ({ data }) => {
      const [, ref, topic, event, payload] = JSON.parse(data);
      inbox.push({ ref, topic, event, payload });
      this.onFrame?.(event, payload);
    };
    this.closed = new Promise((resolve) => socket.onclose = resolve);
    return new Promise((resolve) => {
      socket.onopen = () => resolve(true);
      socket.onerror = () => resolve(false);
    });
  }

  async up() {
    if (!await this.open()) throw new Error("The hub refused the socket.");
    this.push("phx_join", {});
    this.joined = await this.next("phx_reply");
    this.push("hello", this.hello);
    await this.heartbeat();
    return this;
  }

  push(event, payload, topic = this.topic) {
    this.socket.send(JSON.stringify(["1", String(++this.ref), topic, event, payload]));
  }

  /** Once it is answered, the hub has read all that was sent before. */
  heartbeat() {
    this.socket.send(JSON.stringify([null, "heartbeat", "phoenix", "heartbeat", {}]));
    return this.#take(({ ref, topic, event }) => ref === "heartbeat" && topic === "phoenix" && event === "phx_reply");
  }

  next(wanted) {
    return this.#take(({ event }) => event === wanted);
  }

  async drop() {
    this.socket.close();
    await this.closed;
  }

  async #take(isWanted) {
    const frame = await eventually(
      () => this.inbox.find(isWanted),
      () => `that frame in ${JSON.stringify(this.inbox)}`,
    );
    return this.inbox.splice(this.inbox.indexOf(frame), 1)[0].payload;
  }
}
