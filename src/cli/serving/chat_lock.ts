// One `serve` to a chat socket, since each newcomer evicts the last.
import { failure } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { takeDesktop } from "../driver_lock.ts";

export class ChatLock implements Disposable {
  /** In the home, which works while the desktop is down. */
  readonly #atHome: Disposable;
  /** Beside the socket, where a `serve` with another home finds it. */
  #beside?: Disposable;

  constructor(private readonly home: string, private readonly socket: string) {
    this.#atHome = this.#take(`chat${socket}`);
  }

  /** Before each dial, since the socket's folder may have been made anew. Throws if another holds it. */
  claim(): void {
    this.#beside?.[Symbol.dispose]();
    this.#beside = undefined;
    if (infoOf(this.socket)) this.#beside = this.#take(this.socket);
  }

  [Symbol.dispose](): void {
    this.#beside?.[Symbol.dispose]();
    this.#atHome[Symbol.dispose]();
  }

  #take(name: string): Disposable {
    const lock = takeDesktop(this.home, name, "serve");
    if (lock.heldBy) throw failure("serve.taken", { pid: lock.pid!, socket: this.socket });
    return lock;
  }
}
