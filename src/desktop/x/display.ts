// The one connection to the X server, with promises in place of the library's callbacks.
import type { Buffer } from "node:buffer";
import { createConnection } from "node:net";
import x11 from "x11";

export interface XEvent {
  name: string;
  wid?: number;
  atom?: number;
  state?: number;
  time?: number;
  x?: number;
  data?: number[];
  owner?: number;
  requestor?: number;
  selection?: number;
  target?: number;
  property?: number;
  damage?: number;
  area?: { x: number; y: number; w: number; h: number };
}

export interface Property {
  type: number;
  format: number;
  data: Buffer;
}

type Request = (...args: unknown[]) => unknown;
type Client = Record<string, Request>;
export type Extension = Record<string, Request>;

/** What the library's own extensions use to make a request. */
interface Wire {
  seq_num: number;
  replies: Record<number, unknown>;
  pack_stream: { put(bytes: Buffer): void; submit(hasReply: boolean): void };
  /** Of the latest request that is awaited and has no reply. */
  _last_void_seq: number;
  _sweepVoid(upTo: number): void;
}

interface Setup {
  client: Client;
  min_keycode: number;
  max_keycode: number;
  screen: { root: number }[];
}

export const EVENT_MASK: Record<string, number> = x11.eventMask;
const FAKE_EVENTS = { keyDown: 2, keyUp: 3, buttonDown: 4, buttonUp: 5, motion: 6 };
/** In units of four bytes. A client decides how long its own properties are. */
const MAX_PROPERTY = 4096;
const INPUT_ONLY = 2;

/** At every reply the library lists all open requests, for those that get none. That is quadratic in a burst. */
function sweepOnlyWhenOwed(wire: Wire): void {
  const sweep = wire._sweepVoid.bind(wire);
  let swept = 0;
  wire._sweepVoid = (upTo): void => {
    if (wire._last_void_seq > swept) sweep(swept = upTo);
  };
}

export class Display {
  readonly root: number;
  readonly #client: Client;
  readonly #listeners = new Set<(event: XEvent) => void>();
  /** The library remembers atoms too, and takes a turn of the event loop to give one. */
  readonly #atoms = new Map<string, Promise<number>>();
  #xtest!: Extension;
  #askedAt?: number;
  #lastInput: Promise<unknown> = Promise.resolve();

  private constructor(readonly setup: Setup) {
    this.#client = setup.client;
    sweepOnlyWhenOwed(this.#client as unknown as Wire);
    this.root = setup.screen[0]!.root;
    this.send("on", "event", (event: XEvent) => this.#listeners.forEach((listener) => listener(event)));
  }

  static async open(path: string): Promise<Display> {
    const { promise, resolve, reject } = Promise.withResolvers<Setup>();
    // The requests made in the same turn leave in one write.
    const options = { stream: createConnection(path), display: ":0", bufferRequests: { flushOnReply: false } };
    // After set-up, an error without a callback is about a window that has just gone, and nobody waits for it.
    x11.createClient(options, (error: unknown, setup: Setup) => error ? reject(error) : resolve(setup)).on(
      "error",
      reject,
    );
    const display = new Display(await promise);
    display.#xtest = await display.extension("xtest");
    return display;
  }

  /** A request whose reply, or whose success, is awaited. */
  ask<Reply>(request: string, ...args: unknown[]): Promise<Reply> {
    return new Promise((resolve, reject) =>
      this.#client[request]!(...args, (error: unknown, reply: Reply) => {
        if (error) reject(error);
        else resolve(reply);
        return true; // Tells the library that the error was handled.
      })
    );
  }

  send(request: string, ...args: unknown[]): unknown {
    return this.#client[request]!(...args);
  }

  /** A request that the library does not know. */
  sendRaw(request: Buffer, onReply?: (error: unknown, reply: Buffer) => void): void {
    const wire = this.#client as unknown as Wire;
    wire.seq_num++;
    if (onReply) wire.replies[wire.seq_num] = [(reply: Buffer) => reply, onReply];
    wire.pack_stream.put(request);
    wire.pack_stream.submit(Boolean(onReply));
  }

  /** The reply comes without its first eight bytes. */
  askRaw(request: Buffer): Promise<Buffer> {
    return new Promise((resolve, reject) =>
      this.sendRaw(request, (error, reply) => error ? reject(error) : resolve(reply))
    );
  }

  /** Resolves once the server has carried out all that was sent. */
  async sync(): Promise<void> {
    await this.ask("GetInputFocus");
  }

  /** For how long the server has left a question unanswered. Each call asks one, unless the last is still open. */
  silence(): number {
    if (this.#askedAt === undefined) {
      this.#askedAt = performance.now();
      this.sync().catch(() => {}).finally(() => this.#askedAt = undefined);
    }
    return performance.now() - this.#askedAt;
  }

  extension(name: string): Promise<Extension> {
    return this.ask("require", name);
  }

  onEvent(listener: (event: XEvent) => void): Disposable {
    this.#listeners.add(listener);
    return { [Symbol.dispose]: () => void this.#listeners.delete(listener) };
  }

  /** A window of our own that is never shown. */
  createWindow(eventMask: number): number {
    const window = this.send("AllocID") as number;
    this.send("CreateWindow", window, this.root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, { eventMask });
    return window;
  }

  /** Its id is not used again, since a slow program may still write to it. */
  destroyWindow(window: number): void {
    this.send("DestroyWindow", window);
  }

  /** Tells a program which property holds what it asked for. 0 refuses. */
  answerSelection({ requestor, selection, target, time }: XEvent, property: number): void {
    this.send("SendEvent", requestor, 0, 0, { name: "SelectionNotify", requestor, selection, target, property, time });
  }

  atoms(names: string[]): Promise<number[]> {
    return Promise.all(names.map((name) => this.atom(name)));
  }

  atom(name: string): Promise<number> {
    return this.#atoms.getOrInsertComputed(name, () => this.ask("InternAtom", false, name));
  }

  atomName(atom: number): Promise<string> {
    return this.ask("GetAtomName", atom);
  }

  async property(window: number, name: string): Promise<Property> {
    return await this.ask("GetProperty", 0, window, await this.atom(name), 0, 0, MAX_PROPERTY);
  }

  async numbers(window: number, name: string): Promise<number[]> {
    const { data, format } = await this.property(window, name);
    return Array.from({ length: format === 32 ? data.length / 4 : 0 }, (_, index) => data.readUInt32LE(index * 4));
  }

  /** A text property may hold several texts, each ended by a zero byte. */
  async texts(window: number, name: string): Promise<string[]> {
    const [{ data, type }, latin1] = await Promise.all([this.property(window, name), this.atom("STRING")]);
    return data.toString(type === latin1 ? "latin1" : "utf8").split("\0").filter(Boolean);
  }

  /** Asks the window manager for something. */
  async message(window: number, name: string, data: number[]): Promise<void> {
    this.send("SendClientMessage", this.root, window, await this.atom(name), 32, data);
  }

  /** Sends a message to the program that made a window. */
  tell(window: number, type: number, data: number[]): void {
    this.send("SendClientMessage", window, window, type, 32, data, 0);
  }

  fake(event: keyof typeof FAKE_EVENTS, detail: number, x = 0, y = 0): void {
    this.#xtest.FakeInput!(FAKE_EVENTS[event], detail, 0, this.root, x, y);
  }

  /** Calls run side by side, and their keystrokes and clicks must not mix. */
  inTurn<T>(signal: AbortSignal | undefined, act: () => T | Promise<T>): Promise<T> {
    const turn = this.#lastInput.then(async () => {
      signal?.throwIfAborted();
      try {
        return await act();
      } finally {
        await this.sync();
      }
    });
    this.#lastInput = turn.catch(() => {});
    return turn;
  }
}
