// @ts-types="@types/ws"
import type { WebSocket } from "ws";
import { decodeFrame, encodeFrame, type Frame, topicOf } from "../base/phoenix.ts";
import { Hello, type Scope } from "./shapes.ts";

const JOIN_MS = 10_000;
/** A controller sends a heartbeat every 30 seconds. */
const SILENCE_MS = 75_000;
const MAX_UNSENT_BYTES = 4 << 20;
const ANSWERS = ["chunk", "session", "exit", "refused", "probe_result", "probe_refused"];

export interface LinkOwner {
  onHello(link: Link, scope: Scope): void;
  onAnswer(event: string, payload: Frame["payload"]): void;
  onClose(link: Link): void;
}

/** The server's end of one socket, whose token has been checked. */
export class Link {
  canAttach = false;
  readonly #socket: WebSocket;
  readonly #topic: string;
  readonly #owner: LinkOwner;
  #state: "open" | "joined" | "greeted" | "closed" = "open";
  #joinRef: string | null = null;
  #deadline = setTimeout(() => this.close(), JOIN_MS);

  constructor(socket: WebSocket, machineId: string, owner: LinkOwner) {
    this.#socket = socket;
    this.#topic = topicOf(machineId);
    this.#owner = owner;
    socket.on("error", () => this.close()).on("close", () => this.close()).on("message", (data, isBinary) => {
      const frame = isBinary ? undefined : decodeFrame(data.toString());
      if (frame && this.#state !== "closed") this.#receive(frame);
    });
  }

  push(event: string, payload: Frame["payload"]): void {
    this.#send({ joinRef: this.#joinRef, ref: null, topic: this.#topic, event, payload });
  }

  /** Does not wait for the machine, which may be gone. */
  close(): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    clearTimeout(this.#deadline);
    this.#socket.terminate();
    this.#owner.onClose(this);
  }

  #receive(frame: Frame): void {
    const { topic, event, payload } = frame;
    if (topic === "phoenix" && event === "heartbeat") this.#reply(frame, "ok", {});
    else if (event === "phx_join") this.#join(frame);
    else if (topic !== this.#topic || this.#state === "open") {
      this.#reply(frame, "error", { reason: "unmatched topic" });
    } else if (event === "phx_leave") this.close();
    else if (event === "hello") this.#greet(frame);
    else if (ANSWERS.includes(event)) this.#owner.onAnswer(event, payload);
    else this.#reply(frame, "error", { reason: "unknown_event" });

    if (this.#state !== "joined" && this.#state !== "greeted") return;
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.close(), SILENCE_MS);
  }

  #join(frame: Frame): void {
    if (frame.topic !== this.#topic) return this.#reply(frame, "error", { reason: "machine_mismatch" });
    if (this.#state === "open") this.#state = "joined";
    this.#joinRef = frame.joinRef;
    this.#reply(frame, "ok", { protocol: "openagents.computer.v1" });
  }

  #greet(frame: Frame): void {
    const hello = Hello.safeParse(frame.payload).data;
    if (!hello) return this.#reply(frame, "error", { reason: "invalid_hello" });
    if (this.#state !== "joined") return;
    this.#state = "greeted";
    this.canAttach = hello.features.includes("attach");
    this.#owner.onHello(this, hello);
  }

  #reply(frame: Frame, status: "ok" | "error", response: object): void {
    this.#send({ ...frame, event: "phx_reply", payload: { status, response } });
  }

  #send(frame: Frame): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) this.close();
    else this.#socket.send(encodeFrame(frame));
  }
}
