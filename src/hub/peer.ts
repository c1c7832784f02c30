import type { Frame } from "../base/phoenix.ts";
import { Bell } from "../base/waiting.ts";
import type { Exchange } from "./exchange.ts";
import type { Link, LinkOwner } from "./link.ts";
import type { AskStore } from "./requests.ts";
import type { Scope } from "./shapes.ts";

const MOST_SOCKETS = 4;
const MOST_CANCELS = 64;

/** One paired machine, through the links that come and go. */
export class Peer implements LinkOwner {
  /** The link that requests go out on. */
  link?: Link;
  isRevoked = false;
  /** Rings when either of those changes. */
  readonly changed = new Bell();
  /** Its own requests, and so the only ones that it can answer. */
  readonly exchanges = new Map<string, Exchange>();
  readonly #sockets = new Set<Link>();
  /** Requests that were cancelled, as far as we know without the machine hearing of it. */
  #cancelled: string[] = [];

  constructor(readonly id: string, readonly askStore: AskStore) {}

  admit(link: Link): void {
    this.#sockets.add(link);
    if (this.isRevoked || this.#sockets.size > MOST_SOCKETS) link.close();
  }

  /** The newer link wins, since the older may be half open. */
  onHello(link: Link, scope: Scope): void {
    const older = this.link;
    this.link = link;
    older?.close();
    for (const request_id of this.#cancelled.splice(0)) link.push("cancel", { request_id });
    this.changed.ring();
    this.askStore("markOnline", this.id, scope).then((isPaired) => isPaired || this.revoke(), () => link.close());
  }

  onAnswer(event: string, payload: Frame["payload"]): void {
    const id = payload.request_id;
    if (typeof id !== "string") return;
    if (event === "exit") this.#cancelled = this.#cancelled.filter((other) => other !== id);
    this.exchanges.get(id)?.receive(event, payload);
  }

  onClose(link: Link): void {
    this.#sockets.delete(link);
    if (link !== this.link) return;
    this.link = undefined;
    this.changed.ring();
    this.askStore("markOffline", this.id).catch(() => {});
  }

  cancel(request_id: string): void {
    this.link?.push("cancel", { request_id });
    this.#cancelled = [...this.#cancelled, request_id].slice(-MOST_CANCELS);
  }

  revoke(): void {
    this.isRevoked = true;
    for (const link of this.#sockets) {
      link.push("phx_close", {});
      link.close();
    }
    this.changed.ring();
  }
}
