// A server for the controller, written from the protocol's description. It knows none of Warrant's additions.
import assert from "node:assert/strict";
import { eventually } from "./scratch.ts";

const EVENTS = ["hello", "probe_result", "probe_refused", "chunk", "session", "refused", "exit"];
const TERMINAL = ["probe_result", "probe_refused", "refused", "exit"];
const bytesOf = (value) => new TextEncoder().encode(JSON.stringify(value)).length;

export class FakeSarah {
  token = `smct_${crypto.randomUUID()}+/=`;
  machineId = crypto.randomUUID();
  /** The address of every HTTP request, and the bodies of those that asked to pair. */
  asked = [];
  applications = [];
  /** What it accepted, and what a real server would have turned away. */
  pushes = [];
  faults = [];
  heartbeats = 0;
  joins = 0;
  isApproved = true;
  /** A test's own answers, which come before the usual ones. */
  intercept = () => undefined;
  joinErrors = [];
  #link;
  #server;

  /** `tls` is `{cert, key}`. */
  constructor(scratch, tls) {
    const options = { hostname: "127.0.0.1", port: 0, onListen() {}, ...tls };
    this.#server = Deno.serve(options, (request) => this.#answer(request));
    this.endpoint = `${tls ? "https://localhost" : "http://127.0.0.1"}:${this.#server.addr.port}`;
    scratch.use(this);
  }

  async #answer(request) {
    const url = new URL(request.url);
    this.asked.push(url.pathname);
    const own = this.intercept(request);
    if (own) return own;
    if (request.method === "POST" && url.pathname === "/controller/pairings") {
      const body = await request.json();
      const isValid = ["name", "platform", "agent_version"].every((key) => typeof body[key] === "string") &&
        ["probe", "curated", "shell"].includes(body.tier) && body.roots.every((root) => root.startsWith("/"));
      if (!isValid) return Response.json({ error: "invalid_pairing" }, { status: 422 });
      this.applications.push(body);
      return Response.json({ pairing_id: "p1", code: "ABCD-2345", poll_secret: "hush", interval_seconds: 0.1 });
    }
    if (url.pathname === "/controller/pairings/p1" && request.headers.get("x-pairing-secret") === "hush") {
      const approval = { status: "approved", token: this.token, machine_id: this.machineId, name: "laptop" };
      return Response.json(this.isApproved ? approval : { status: "pending" });
    }
    if (url.pathname !== "/controller/socket/websocket") return new Response(null, { status: 404 });
    if (url.searchParams.get("vsn") !== "2.0.0" || url.searchParams.get("token") !== this.token) {
      return new Response(null, { status: 403 });
    }
    const { socket, response } = Deno.upgradeWebSocket(request);
    const link = this.#link = { socket, lastRef: 0 };
    socket.onmessage = ({ data }) => link.isDeaf || this.#receive(link, JSON.parse(data));
    return response;
  }

  #receive(link, [joinRef, ref, topic, event, payload]) {
    const reply = (status, response = {}) =>
      link.socket.readyState === WebSocket.OPEN &&
      link.socket.send(JSON.stringify([joinRef, ref, topic, "phx_reply", { status, response }]));
    const fault = (reason) => (this.faults.push(reason), reply("error", { reason }));
    if (topic === "phoenix" && event === "heartbeat") return this.heartbeats++, reply("ok");
    if (topic !== `computer:${this.machineId}`) return reply("error", { reason: "machine_mismatch" });
    if (Number(ref) !== ++link.lastRef || joinRef !== "1") return fault("wrong_ref");
    if (event === "phx_join") {
      if (this.joinErrors.length > 0) return reply("error", { reason: this.joinErrors.shift() });
      link.isJoined = true;
      return reply("ok", { protocol: "openagents.computer.v1" });
    }
    if (!link.isJoined || (event === "hello") !== (ref === "2")) return fault("out_of_order");
    if (!EVENTS.includes(event)) return fault("unknown_event");
    if (bytesOf(payload) > 65_536 || bytesOf(payload.probe ?? "") > 32_768) return fault("payload_too_large");
    if (Object.values(payload).some((value) => value?.isWellFormed?.() === false)) return fault("invalid_json");
    if (event === "hello") this.joins++;
    this.pushes.push({ event, ...payload });
  }

  joined(times = 1) {
    return eventually(() => this.joins >= times, () => `join number ${times}`);
  }

  sendRaw(data) {
    this.#link.socket.send(data);
  }

  send(event, payload, topic = `computer:${this.machineId}`) {
    this.sendRaw(JSON.stringify([null, null, topic, event, payload]));
  }

  framesOf(id) {
    return this.pushes.filter(({ request_id }) => request_id === id);
  }

  textOf(id) {
    return this.framesOf(id).map(({ text }) => text ?? "").join("");
  }

  sees(id, text) {
    return eventually(() => this.textOf(id).includes(text), () => `"${text}" in ${JSON.stringify(this.framesOf(id))}`);
  }

  endOf(id) {
    return eventually(() => this.framesOf(id).find(({ event }) => TERMINAL.includes(event)), () => `the end of ${id}`);
  }

  /** Sends a request, and gives its last frame with all of its text. */
  async ask(event, fields = {}, id = crypto.randomUUID()) {
    this.send(event, { request_id: id, ...fields });
    return { ...await this.endOf(id), text: this.textOf(id) };
  }

  /** The link stays open, and all that the controller sends on it is lost. */
  goDeaf() {
    this.#link.isDeaf = true;
  }

  drop() {
    this.goDeaf();
    this.#link.socket.close();
  }

  async [Symbol.asyncDispose]() {
    if (this.#link) this.drop();
    await this.#server.shutdown();
    assert.deepEqual(this.faults, []);
  }
}

/** Stores what `pair` would have, with a project as the one root. */
export function pairWith(s, server, settings = {}) {
  const { endpoint, machineId, token } = server;
  s.config({ controller: { endpoint, machineId, tier: "curated", roots: [s.folder("project")], ...settings } });
  s.file("user/.warrant/controller.token", token);
}

/** A controller that is connected to a new server. */
export async function connected(s, settings) {
  const server = new FakeSarah(s);
  pairWith(s, server, settings);
  const up = s.use(s.spawn(["up"]));
  await up.prints("Connected to");
  await server.joined();
  return { server, up };
}
