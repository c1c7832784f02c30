// The panel without a browser: a visit, a page's two sockets, and a stand-in for the runtime.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { get } from "node:http";
import { createConnection } from "node:net";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { eventually } from "./scratch.ts";

export const panelAddress = async (scratch) => (await scratch.json(["desktop", "status"])).panel;

/** Unlike `fetch`, it sends any header. */
export async function request(url, headers = {}, method = "GET") {
  const [response] = await once(get(url, { headers, method, agent: false }), "response");
  const bytes = Buffer.concat(await Array.fromAsync(response));
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

/** Spends a token, as a browser would. */
export async function visit(scratch) {
  const address = await panelAddress(scratch);
  const reply = await request(address);
  const base = new URL(reply.text.match(/url=([^"]+)/)[1], address);
  const headers = { cookie: reply.headers["set-cookie"][0].split(";")[0], origin: base.origin };
  const dial = (path, changed = {}) =>
    new WebSocket(new URL(path, base).href.replace("http", "ws"), {
      headers: Object.fromEntries(Object.entries({ ...headers, ...changed }).filter(([, value]) => value)),
    });
  const pages = [];
  return {
    pages,
    address,
    reply,
    base,
    headers,
    dial,
    get: (path, changed) => request(new URL(path, base), { ...headers, ...changed }),
    async page() {
      const page = scratch.use(new Page(dial("room")));
      pages.push(page);
      await page.next("room");
      const { seat } = await page.next("seat");
      page.screen = () => scratch.use(new Viewer(dial(`screen?seat=${seat}`))).greet();
      return page;
    },
  };
}

class Listener {
  heard = [];
  #taken = new Set();

  /** The first such message that has not been given before. */
  async next(type, fits = () => true) {
    const message = await eventually(
      () => this.heard.find((message) => message.t === type && !this.#taken.has(message) && fits(message)),
      () => `${type} ${fits} in ${JSON.stringify(this.heard).slice(-2000)}`,
    );
    this.#taken.add(message);
    return message;
  }

  watch(socket) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  }

  async [Symbol.asyncDispose]() {
    this.socket.resume();
    if (this.socket.terminate) this.socket.terminate();
    else this.socket.destroy();
    await this.closed;
  }
}

class Page extends Listener {
  constructor(socket) {
    super();
    this.watch(socket.on("message", (data) => this.heard.push(JSON.parse(data))));
  }

  send(message) {
    this.socket.send(JSON.stringify(message));
  }

  sees(controller) {
    return eventually(() => this.heard.findLast(({ t }) => t === "room").controller === controller);
  }

  take() {
    this.send({ t: "take" });
    return this.sees("you");
  }
}

class Runtime extends Listener {
  constructor(socket) {
    super();
    this.watch(socket);
    createInterface({ input: socket }).on("error", () => {}).on("line", (line) => this.heard.push(JSON.parse(line)));
  }

  send(...messages) {
    const lines = messages.map((message) => `${JSON.stringify(message)}\n`).join("");
    return new Promise((resolve) => this.socket.write(lines, resolve));
  }
}

export async function connectRuntime(scratch, hello = {}) {
  const runtime = scratch.use(new Runtime(createConnection(`${scratch.home}/run/sentineldesk-agent.sock`)));
  runtime.send({ t: "hello", protocol: 1, version: "1", ready: true, ...hello });
  runtime.welcome = await runtime.next("welcome");
  return runtime;
}

const u16 = (value) => [value >> 8 & 255, value & 255];
const u32 = (value) => [...u16(value >> 16), ...u16(value)];

/** A viewer's messages, from RFC 6143 and its extensions. */
export const rfb = {
  key: (symbol, isDown) => [4, +isDown, 0, 0, ...u32(symbol)],
  scancodeKey: (symbol, code, isDown) => [255, 0, ...u16(+isDown), ...u32(symbol), ...u32(code)],
  pointer: (x, y, buttons = 0) => [5, buttons, ...u16(x), ...u16(y)],
  clipboard: (text) => [6, 0, 0, 0, ...u32(text.length), ...Buffer.from(text)],
  resize: (width, height) => {
    const size = [...u16(width), ...u16(height)];
    return [251, 0, ...size, 1, 0, ...u32(0), ...u32(0), ...size, ...u32(0)];
  },
  encodings: (...codes) => [2, 0, ...u16(codes.length), ...codes.flatMap(u32)],
  update: (width, height) => [3, 0, ...u32(0), ...u16(width), ...u16(height)],
};

class Viewer extends Listener {
  #unread = Buffer.alloc(0);

  constructor(socket) {
    super();
    this.watch(socket.on("message", (data) => this.#unread = Buffer.concat([this.#unread, data])));
  }

  send(...messages) {
    this.socket.send(Uint8Array.from(messages.flat()));
  }

  async read(length) {
    await eventually(() => this.#unread.length >= length);
    const bytes = this.#unread.subarray(0, length);
    this.#unread = this.#unread.subarray(length);
    return bytes;
  }

  /** It asks to be the only viewer. */
  async greet() {
    this.send([...await this.read(12)]);
    assert.deepEqual([...await this.read(2)], [1, 1]);
    this.send([1]);
    await this.read(4);
    this.send([0]);
    const init = await this.read(24);
    await this.read(init.readUint32BE(20));
    this.size = [init.readUint16BE(0), init.readUint16BE(2)];
    return this;
  }

  /** Resolves when the server has dealt with the messages, as it then sends the pixels that were asked for after them. */
  async says(...messages) {
    this.send(...messages, rfb.update(1, 1));
    const head = await this.read(4);
    assert.equal(head[0], 0);
    for (let left = head.readUint16BE(2); left > 0; left--) {
      const rectangle = await this.read(12);
      await this.read(rectangle.readUint16BE(4) * rectangle.readUint16BE(6) * 4);
    }
  }
}
