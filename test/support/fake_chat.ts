// A desktop's end of the chat link. What a real one would drop in silence fails the test when this is disposed of.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { eventually } from "./scratch.ts";

const MAX_LINE = 4 << 20;
const IGNORED_PROGRESS = ["", "text", "call", "turn", "usage", "done"];
const OF_AN_EXCHANGE = ["stream", "delta", "step", "done", "failed"];
const ANYTIME = ["hello", "status", "progress", "sessions", "transcript", "export", "pty.close", "image"];
const each = (type, names) => Object.fromEntries(names.split(" ").map((name) => [name, type]));
/** The real daemon decodes every message into one structure. */
const ENVELOPE = {
  ...each("string", "t version why provider model mode chat text tool detail kind stopped_by format document term"),
  ...each("integer", "protocol at turn turns calls in_toks out_toks elapsed_ms cache_read cache_write session"),
  ...each("boolean", "ready all"),
  providers: ["string"],
  models: [each("string", "provider id note")],
  commands: [{ ...each("string", "name kind id what"), local: "boolean" }],
  list: [{ ...each("integer", "id turns"), ...each("string", "title at"), live: "boolean" }],
  messages: [{ ...each("string", "role text at"), steps: [each("string", "tool detail")] }],
};

function hasType(value, type) {
  if (value === undefined || value === null) return true;
  if (type === "integer") return Number.isSafeInteger(value);
  if (Array.isArray(type)) return Array.isArray(value) && value.every((item) => hasType(item, type[0]));
  const found = typeof value;
  if (typeof type === "string") return found === type;
  return found === "object" && Object.entries(type).every(([name, inner]) => hasType(value[name], inner));
}

export class FakeChat {
  /** All that browsers were shown. */
  seen = [];
  connections = 0;
  problems = [];
  /** The chat ids that a browser is waiting on. */
  open = new Set();
  /** While false, a `hello` gets no answer. */
  welcomes = true;
  #read = 0;
  #socket;
  #server;

  constructor(scratch, { path = `${scratch.dir}/sentineldesk-agent.sock`, features } = {}) {
    Object.assign(this, { path, features });
    scratch.use(this);
  }

  async listen() {
    this.#server = createServer((socket) => this.#serve(socket)).listen(this.path);
    await once(this.#server, "listening");
    return this;
  }

  /** Leaves out zero values. */
  send(message) {
    const fields = Object.entries({ ...message, at: Date.now() }).filter(([, value]) => value);
    this.write(JSON.stringify(Object.fromEntries(fields)));
  }

  write(line) {
    this.#socket.write(`${line}\n`);
  }

  welcome() {
    this.#socket.isWelcome = true;
    this.send({ t: "welcome", protocol: 1, features: this.features });
  }

  say(chat, text) {
    this.open.add(chat);
    this.send({ t: "say", chat, text });
  }

  /** The first message, since the last that was waited for, that `wanted` names by its type or accepts. */
  async next(wanted) {
    const accepts = typeof wanted === "string" ? ({ t }) => t === wanted : wanted;
    this.#read += await eventually(
      () => this.seen.slice(this.#read).findIndex(accepts) + 1,
      () => `${wanted} in: ${JSON.stringify([this.problems, this.seen.slice(this.#read)]).slice(0, 3000)}`,
    );
    return this.seen[this.#read - 1];
  }

  ending(chat) {
    return this.next((message) => message.chat === chat && ["done", "failed"].includes(message.t));
  }

  ask(chat, text) {
    this.say(chat, text);
    return this.ending(chat);
  }

  request(message, answer = message.t) {
    this.#read = this.seen.length;
    this.send(message);
    return this.next(answer);
  }

  async command(kind, text) {
    return (await this.request({ t: "command", kind, text }, "progress")).detail;
  }

  of(type) {
    return this.seen.filter(({ t }) => t === type);
  }

  /** As when another runtime connects. */
  evict() {
    this.#socket?.destroy();
  }

  async shutDown() {
    this.evict();
    if (this.#server?.listening) await new Promise((resolve) => this.#server.close(resolve));
    await Deno.remove(this.path).catch(() => {});
  }

  async [Symbol.asyncDispose]() {
    await this.shutDown();
    assert.deepEqual(this.problems, []);
  }

  #serve(socket) {
    this.evict();
    this.#socket = socket;
    this.connections++;
    socket.on("error", () => {});
    socket.on("end", () => socket.hasGreeted || this.problems.push("the socket was opened only to test it"));
    createInterface({ input: socket }).on("error", () => {}).on("line", (line) => {
      if (socket.destroyed) return;
      const message = JSON.parse(line);
      const problem = this.#problemWith(message, line, socket);
      if (problem) return this.problems.push(`${problem}: ${line.slice(0, 300)}`);
      this.seen.push(message);
      if (["done", "failed"].includes(message.t)) this.open.delete(message.chat);
      socket.hasGreeted = true;
      if (message.t === "hello" && this.welcomes) this.welcome();
    });
  }

  #problemWith(message, line, socket) {
    const { t, chat, kind = "" } = message;
    const isOfExchange = OF_AN_EXCHANGE.includes(t) || (t === "progress" && "turn" in message);
    if (new TextEncoder().encode(line).length >= MAX_LINE) return "too long";
    if (!hasType(message, ENVELOPE)) return "a field of the wrong type";
    if (!isOfExchange && !ANYTIME.includes(t)) return "an unknown type";
    if (!socket.hasGreeted && t !== "hello") return "before hello";
    if (t === "progress" && IGNORED_PROGRESS.includes(kind)) return "progress that is not shown";
    if (isOfExchange && !socket.isWelcome) return "work before welcome";
    if (isOfExchange && !this.open.has(chat)) return "for an exchange that is not open";
    if (!this.features && (["stream", "image"].includes(t) || line.includes('"images":'))) return "not asked for";
  }
}
