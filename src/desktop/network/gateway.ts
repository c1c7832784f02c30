// The supervisor's side of the proxy: starts it at first use, and answers what it and the server ask.
import * as z from "zod/mini";
import type { Compartment } from "../../base/compartment.ts";
import { readConfig } from "../../base/config.ts";
import { failure } from "../../base/failure.ts";
import { HOST } from "../../base/host_pattern.ts";
import type { MonitoredWorker, RequestTable } from "../../base/monitored_worker.ts";
import { listenPrivately } from "../../base/socket.ts";
import { Turnstile } from "../../base/waiting.ts";
import type { Layout } from "../layout.ts";
import { HostLog } from "./host_log.ts";
import type { ProxyJob } from "./worker.ts";

export class Gateway {
  #doorbell?: Deno.Listener;
  #proxy?: MonitoredWorker;
  #panelPort?: number;
  readonly #prompts = new Turnstile();
  #host = Promise.withResolvers<string>();
  #answer = Promise.withResolvers<unknown>();

  /** A monitor cannot ask its Worker anything, so the server waits in `nextHost` for what to put to the room. */
  readonly serversRequests: RequestTable = {
    nextHost: () => this.#host.promise,
    hostAnswer: (answer) => {
      this.#host = Promise.withResolvers();
      this.#answer.resolve(answer);
    },
    panelPort: (port) => this.#panelPort = z.int().parse(port),
  };

  constructor(private readonly home: string, private readonly layout: Layout) {}

  /** Most desktops never dial out, so the Worker waits for the doorbell, from which nothing is ever read. */
  open(compartment: Compartment, sharesFolders: boolean): void {
    this.#doorbell = listenPrivately(this.layout.sockets.doorbell);
    this.#doorbell.accept().then(async (caller) => {
      using _caller = caller;
      await this.#startProxy(compartment, { socket: this.layout.sockets.proxy, sharesFolders });
    }).catch(() => {});
  }

  [Symbol.dispose](): void {
    this.#doorbell?.[Symbol.dispose]();
    this.#proxy?.end(failure("desktop.stuck"));
  }

  /** Resolves when it listens or has failed. A fault of the proxy's costs only the network. */
  #startProxy(compartment: Compartment, job: ProxyJob): Promise<void> {
    const proxy = this.#proxy = compartment.startWorker("proxy", { socket: [job.socket] });
    compartment.settle();
    const log = new HostLog(this.layout.hostLog);
    return new Promise((resolve) => {
      proxy.run(job, {
        listening: () => resolve(),
        rules: () => readConfig(this.home).then((config) => config.desktop?.network ?? {}, () => undefined),
        consent: (host) => this.#askRoom(z.string().check(z.regex(HOST)).parse(host)),
        panelPort: () => this.#panelPort,
        log: (visit) => log.add(visit),
      }).catch((error) => proxy.end(error)).finally(resolve);
    });
  }

  async #askRoom(host: string): Promise<unknown> {
    using _turn = await this.#prompts.enter();
    this.#answer = Promise.withResolvers();
    this.#host.resolve(host);
    return await this.#answer.promise;
  }
}
