// @ts-types="@types/ws"
import type { WebSocket } from "ws";
import {
  type Job,
  type Machine,
  type MachineListing,
  type Machines,
  MAX_PAYLOAD_BYTES,
  type Refusal,
} from "../base/machine_protocol.ts";
import { byteLength } from "../base/text.ts";
import { type Ending, Exchange, type Order } from "./exchange.ts";
import { Link } from "./link.ts";
import { Peer } from "./peer.ts";
import { refusal } from "./refusals.ts";
import type { AskStore } from "./requests.ts";

/** Results that are kept for a client that dropped and asks again. */
const MOST_FINISHED = 64;

/** Every paired machine. */
export class Fleet implements Machines {
  readonly #askStore: AskStore;
  readonly #peers = new Map<string, Peer>();
  readonly #finished: { peer: Peer; id: string }[] = [];
  #listed: MachineListing[] = [];

  constructor(askStore: AskStore) {
    this.#askStore = askStore;
  }

  admit(id: string, socket: WebSocket): void {
    const peer = this.#peer(id);
    peer.admit(new Link(socket, id, peer));
  }

  /** Catches up with the store, which other processes write to, and drops the machines that were revoked. */
  async refresh(): Promise<void> {
    const changed = await this.#askStore("machinesIfChanged");
    if (!changed) return;
    this.#listed = changed;
    const paired = new Set(changed.map(({ id }) => id));
    for (const peer of this.#peers.values()) {
      if (paired.has(peer.id)) continue;
      this.#peers.delete(peer.id);
      peer.revoke();
    }
  }

  async list(): Promise<MachineListing[]> {
    await this.refresh();
    return this.#listed;
  }

  reach(id: string, isRepeat: boolean): Machine {
    // An exchange parses its ending by the event that it sent.
    const ask = <Result extends Ending>(
      event: Order["event"],
      request: Order["request"],
      job: Job,
    ): Promise<Result | Refusal> =>
      this.#ask(this.#peer(id), { id: job.id, event, request, isRepeat }, job) as Promise<Result | Refusal>;
    return {
      probe: (job) => ask("probe", {}, job),
      run: (request, job) => ask("run", request, job),
      delegate: (request, job) => ask("agent", request, job),
    };
  }

  async #ask(peer: Peer, order: Order, job: Job): Promise<Ending> {
    if (byteLength(JSON.stringify({ ...order.request, request_id: order.id })) > MAX_PAYLOAD_BYTES) {
      return refusal("payload_too_large", { limit: MAX_PAYLOAD_BYTES });
    }
    const known = peer.exchanges.get(order.id);
    if (known) return known.order.event === order.event ? await known.follow(job) : refusal("request_id_taken");
    const exchange = new Exchange(peer, order);
    peer.exchanges.set(order.id, exchange);
    return await exchange.follow(job).finally(() => this.#keepFinished(peer, order.id));
  }

  #keepFinished(peer: Peer, id: string): void {
    if (this.#finished.push({ peer, id }) <= MOST_FINISHED) return;
    const oldest = this.#finished.shift()!;
    oldest.peer.exchanges.delete(oldest.id);
  }

  #peer(id: string): Peer {
    if (!this.#peers.has(id)) this.#peers.set(id, new Peer(id, this.#askStore));
    return this.#peers.get(id)!;
  }
}
