import type { Job } from "../base/machine_protocol.ts";
import type { Push } from "./link_messages.ts";
import type { Outbox } from "./outbox.ts";
import { chunksOf, cut, jsonBytes } from "./payloads.ts";

/** A request that follows some work, from one of its frames on. That frame is its `seq` 0. */
export interface Follower {
  id: string;
  from: number;
}

/** What was started for one request, with every frame that it has made, so that they can be sent again. */
export class Work {
  readonly #frames: Push[] = [];
  readonly #cancel = new AbortController();
  readonly job: Job;
  follower: Follower;
  sessionId: string | undefined;
  endedAt: number | undefined;
  bytes = 0;
  /** How many frames the server is known to have. */
  #received = 0;
  #framesToSession = 0;
  /** Where the link dropped, if the server has not asked about this work since. */
  #gapStart: number | undefined;

  constructor(id: string, private readonly outbox: Outbox, readonly delegation?: { agentId: string; prompt: string }) {
    this.follower = { id, from: 0 };
    this.job = {
      id,
      signal: this.#cancel.signal,
      onOutput: (output) => chunksOf(output).forEach((text) => this.#add({ event: "chunk", payload: { text } })),
      onSession: (sessionId) => {
        this.sessionId = sessionId;
        this.#add({ event: "session", payload: { session_id: cut(sessionId, 512) } });
        this.#framesToSession = this.#frames.length;
      },
    };
  }

  get isRunning(): boolean {
    return this.endedAt === undefined;
  }

  get hasGap(): boolean {
    return this.#gapStart !== undefined;
  }

  cancel(): void {
    this.#cancel.abort();
  }

  end(last: Push): void {
    this.#add(last);
    this.endedAt = performance.now();
  }

  noteDrop(): void {
    if (this.isRunning || this.#received < this.#frames.length) this.#gapStart ??= this.#received;
  }

  /** A new request that starts where the server may have stopped hearing. It named the session, so it heard that. */
  successor(id: string): Follower {
    return { id, from: Math.max(this.#gapStart ?? this.#received, this.#framesToSession) };
  }

  /** Sends `follower` all of its frames so far, and makes it the one that gets the rest. */
  follow(follower: Follower): void {
    this.follower = follower;
    this.#gapStart = undefined;
    this.#received = follower.from;
    for (let index = follower.from; index < this.#frames.length; index++) this.#send(index);
  }

  #add(frame: Push): void {
    if (this.isRunning) this.bytes += this.#send(this.#frames.push(frame) - 1);
  }

  #send(index: number): number {
    const { follower } = this;
    const { event, payload } = this.#frames[index]!;
    const push = { event, payload: { request_id: follower.id, seq: index - follower.from, ...payload } };
    const bytes = jsonBytes(push);
    const onAcknowledged = (): void => {
      if (this.follower === follower && this.#received === index) this.#received++;
    };
    this.outbox.add({ push, bytes, onAcknowledged });
    return bytes;
  }
}
