// The real built-in desktop, a bare MCP client for it, and ways of looking that do not go through its tools.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createConnection } from "node:net";
import x11 from "x11";
import { jsonSocket } from "./json_socket.ts";
import { eventually } from "./scratch.ts";

export async function startDesktop(scratch, flags = []) {
  const { code, stderr } = await scratch.warrant(["desktop", "start", ...flags]);
  assert.equal(code, 0, stderr);
  return await connect(scratch);
}

export async function connect(scratch) {
  const socket = createConnection(`${scratch.home}/run/mcp.sock`);
  await once(socket, "connect");
  return scratch.use(new Client(socket));
}

class Client {
  notifications = [];
  lastId = -1;
  #waiting = new Map();

  constructor(socket) {
    this.socket = socket;
    this.send = jsonSocket(
      socket,
      (message) => "id" in message ? this.#waiting.get(message.id)(message) : this.notifications.push(message),
    );
  }

  request(method, params) {
    this.send({ id: ++this.lastId, method, params });
    return new Promise((resolve) => this.#waiting.set(this.lastId, resolve));
  }

  async call(name, args = {}, _meta = undefined) {
    const { result } = await this.request("tools/call", { name, arguments: args, _meta });
    const text = result.content.find(({ type }) => type === "text").text;
    const value = /^[[{]/.test(text) ? JSON.parse(text) : text;
    return {
      value,
      text,
      image: result.content.find(({ type }) => type === "image"),
      denial: result._meta?.["sentineldesk/denial"],
    };
  }

  /** The value of a call that must succeed. */
  async ok(name, args) {
    const { value, text, denial } = await this.call(name, args);
    assert.equal(denial, undefined, `${name}: ${text}`);
    return value;
  }

  sh(command) {
    return this.ok("run_command", { command });
  }

  /** What a command prints, which must succeed. X's own programs make an independent witness. */
  async output(command) {
    const { exit_code, stdout, stderr } = await this.sh(command);
    assert.equal(exit_code, 0, `${command}: ${stderr}`);
    return stdout.trim();
  }

  event(topic, change) {
    return eventually(() =>
      this.notifications.find(({ params }) => params.topic === topic && params.change === change)?.params
    );
  }

  async [Symbol.asyncDispose]() {
    if (!this.socket.destroyed) await once(this.socket.destroy(), "close");
  }
}

/** A person at `warrant desktop join`. */
export async function joinAsPerson(scratch, flags = []) {
  const person = scratch.use(scratch.spawn(["desktop", "join", ...flags]));
  await person.prints(flags.includes("--take") ? "Controls: you" : "Controls:");
  return person;
}

/** The keys and buttons that are down, and the locks that are on, as X itself says. */
export async function inputState(scratch) {
  const stream = createConnection(`${scratch.home}/run/x/X0`);
  const { client, screen: [{ root }] } = await new Promise((resolve) =>
    x11.createClient({ stream, display: ":0", auth: { name: "", data: "" } }, (_, display) => resolve(display))
      .on("error", () => {})
  );
  const ask = (name, ...args) => new Promise((resolve) => client[name](...args, (_, value) => resolve(value)));
  const [keys, { keyMask }] = [await ask("QueryKeymap"), await ask("QueryPointer", root)];
  await once(stream.destroy(), "close");
  const buttons = [1, 2, 3].filter((button) => keyMask & 0x80 << button).map((button) => `button ${button}`);
  const down = keys.some(Boolean) ? ["a key", ...buttons] : buttons;
  return { down, capsLock: Boolean(keyMask & 2), group: keyMask >> 13 & 3 };
}

export const heldDown = async (scratch) => (await inputState(scratch)).down;

/** A process and all below it. */
export function processTree(pid) {
  const parents = new Map();
  for (const { name } of Deno.readDirSync("/proc")) {
    if (/^\d+$/.test(name)) parents.set(Number(name), statOf(name)?.parent);
  }
  const isBelow = (other) => other === pid || (parents.has(other) && isBelow(parents.get(other)));
  return [...parents.keys()].filter(isBelow);
}

export function isAlive(pid) {
  return !["Z", "X", undefined].includes(statOf(pid)?.state);
}

function statOf(pid) {
  try {
    const [state, parent] = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ").at(-1).split(" ");
    return { state, parent: Number(parent) };
  } catch {
    return undefined;
  }
}
