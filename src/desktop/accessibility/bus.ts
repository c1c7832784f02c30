// The one connection to the accessibility bus. Calls are pipelined, and a peer that stops answering is given up on.
import { ToolError } from "../tool.ts";
import { MAX_MESSAGE } from "./daemon.ts";
import { type Argument, decode, encodeCall, FIXED_HEADER, KIND, lengthOf, type Message, type Request } from "./wire.ts";

const DAEMON = "org.freedesktop.DBus";
const ANSWER_MS = 3000;
const CHECK_MS = 250;
/** With no name given, the daemon goes by the socket's credentials, which it sees as the sandbox's user. */
const GREETING = "\0AUTH EXTERNAL\r\nDATA\r\nBEGIN\r\n";
const GREETING_REPLY = /^DATA\r\nOK \w+\r\n/;

/** The peer has no such object or method, or gave an answer of the wrong shape. */
export class Refused extends ToolError {
  constructor() {
    super("The widget has gone, or its application refused. Find it again with ui_find.");
  }
}

export class Silent extends ToolError {
  constructor() {
    super("The application is not answering: it is busy or stopped. Try again, or take a screenshot.");
  }
}

export class BusLost extends ToolError {
  constructor() {
    super("The accessibility bus has ended. Applications show their widgets again once they are restarted.");
  }
}

interface Pending extends Pick<PromiseWithResolvers<unknown>, "resolve" | "reject"> {
  peer: string;
  signature: string;
  checks: number;
}

export class Bus {
  isClosed = false;
  readonly #pending = new Map<unknown, Pending>();
  /** Peers that owe an answer to a ping. Nothing more is sent to them meanwhile. */
  readonly #silent = new Set<string>();
  #outbox: Uint8Array[] = [new TextEncoder().encode(GREETING)];
  #isWriting = false;
  #serial = 0;
  #watchdog?: ReturnType<typeof setTimeout>;

  /** `onNews` is called on every signal, when a silent peer answers again, and at the end. */
  private constructor(private readonly socket: Deno.Conn, private readonly onNews: () => void) {}

  static async open(path: string, onNews: () => void): Promise<Bus> {
    const bus = new Bus(await Deno.connect({ transport: "unix", path }), onNews);
    bus.#receive().catch(() => {}).finally(() => bus.#close());
    await bus.askDaemon("Hello").catch((error) => {
      bus.#close();
      throw error;
    });
    return bus;
  }

  askDaemon<Reply>(member: string, signature = "", ...args: Argument[]): Promise<Reply> {
    return this.call({ peer: DAEMON, path: "/org/freedesktop/DBus", interface: DAEMON, member, args }, signature);
  }

  processOf(peer: string): Promise<number> {
    return this.askDaemon("GetConnectionUnixProcessID", "u", ["s", peer]);
  }

  /** The reply must have `signature`, which is what makes it a `Reply`. */
  call<Reply>(request: Request, signature: string): Promise<Reply> {
    if (this.isClosed) return Promise.reject(new BusLost());
    if (this.#silent.has(request.peer)) return Promise.reject(new Silent());
    return new Promise<unknown>((resolve, reject) => {
      this.#serial = this.#serial % 0xffffffff + 1;
      this.#pending.set(this.#serial, { resolve, reject, peer: request.peer, signature, checks: 0 });
      this.#outbox.push(encodeCall(this.#serial, request));
      this.#watchdog ??= setTimeout(() => this.#check(), CHECK_MS);
      if (!this.#isWriting) this.#write().catch(() => this.#close());
    }) as Promise<Reply>;
  }

  async #write(): Promise<void> {
    this.#isWriting = true;
    // The calls made in the same turn leave in one write.
    await new Promise<void>(queueMicrotask);
    while (this.#outbox.length > 0) {
      const bytes = joined(this.#outbox.splice(0));
      for (let sent = 0; sent < bytes.length;) sent += await this.socket.write(bytes.subarray(sent));
    }
    this.#isWriting = false;
  }

  async #receive(): Promise<void> {
    const buffer = new Uint8Array(65_536);
    let unread: Uint8Array = new Uint8Array();
    let isGreeted = false;
    for (let count; (count = await this.socket.read(buffer)) !== null;) {
      unread = joined([unread, buffer.subarray(0, count)]);
      if (!isGreeted) {
        const reply = GREETING_REPLY.exec(new TextDecoder().decode(unread));
        if (!reply && unread.length > 100) return;
        if (!reply) continue;
        unread = unread.subarray(reply[0].length);
        isGreeted = true;
      }
      while (unread.length >= FIXED_HEADER) {
        const length = lengthOf(unread);
        if (length > 2 * MAX_MESSAGE) return;
        if (length > unread.length) break;
        if (unread[1] === KIND.signal) this.onNews();
        else if (unread[1] !== KIND.call) this.#settle(decode(unread.subarray(0, length)));
        unread = unread.subarray(length);
      }
    }
  }

  #settle({ kind, sender, replyTo, body }: Message): void {
    const call = this.#pending.get(replyTo);
    // One application may not answer for another.
    if (!call || (call.peer.startsWith(":") && sender !== call.peer && sender !== DAEMON)) return;
    this.#pending.delete(replyTo);
    try {
      if (kind === KIND.reply) return call.resolve(body(call.signature));
    } catch {
      // An answer of the wrong shape counts as a refusal.
    }
    call.reject(new Refused());
  }

  /** Counts checks instead of reading a clock, so that a pause of our own is not blamed on a peer. */
  #check(): void {
    const waiting = [...this.#pending].filter(([, { peer }]) => !this.#silent.has(peer));
    const late = new Set(
      waiting.filter(([, call]) => ++call.checks * CHECK_MS > ANSWER_MS).map(([, { peer }]) => peer),
    );
    for (const [serial, { peer, reject }] of waiting) {
      if (late.has(peer) && this.#pending.delete(serial)) reject(new Silent());
    }
    for (const peer of late) {
      const ping = this.call({ peer, path: "/", interface: `${DAEMON}.Peer`, member: "Ping", args: [] }, "");
      this.#silent.add(peer);
      ping.catch(() => {}).then(() => this.#silent.delete(peer)).then(this.onNews);
    }
    this.#watchdog = waiting.length > 0 ? setTimeout(() => this.#check(), CHECK_MS) : undefined;
  }

  #close(): void {
    this.isClosed = true;
    this.socket[Symbol.dispose]();
    for (const { reject } of this.#pending.values()) reject(new BusLost());
    this.#pending.clear();
    this.onNews();
  }
}

function joined(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/** For what a widget may simply lack. */
export function unlessRefused(error: unknown): undefined {
  if (!(error instanceof Refused)) throw error;
}
