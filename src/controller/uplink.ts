// The monitor of the link. Each connection gets a new Worker, so nothing that a server did to one reaches the next.
import * as z from "zod/mini";
import type { Compartment } from "../base/compartment.ts";
import { asFailure, type Failure, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { Secret } from "../base/secret.ts";
import { oneLine } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { onAbort, sleep, within } from "../base/waiting.ts";
import { Jobs } from "./jobs.ts";
import { type ChannelJob, Ending, type Push, ServerEvent } from "./link_messages.ts";
import { Outbox } from "./outbox.ts";
import type { Pairing } from "./pairing.ts";
import { startLink } from "./server.ts";
import type { ThisMachine } from "./this_machine.ts";
import { readToken } from "./token.ts";

const BACKOFF_MS = { first: 250, longest: 30_000 };
/** A link that ends sooner does not reset the backoff. */
const STEADY_MS = 5000;
/** One such status may be a proxy's slip. This many in a row are the server's answer. */
const MOST_DENIALS = 4;
const STOP_MS = { jobs: 10_000, results: 2000, close: 500 };
const Count = z.int().check(z.nonnegative());

export class Uplink {
  readonly #outbox = new Outbox();
  readonly #jobs: Jobs;
  readonly #hangUp = new AbortController();
  /** Resolves, with a failure if there is one to report, when it is time to wind up. */
  readonly #over = Promise.withResolvers<Failure | void>();
  #linkedAt: number | undefined;

  constructor(
    private readonly home: string,
    private readonly pairing: Pairing,
    private readonly machine: ThisMachine,
    private readonly compartment: Compartment,
  ) {
    this.#jobs = new Jobs(machine, this.#outbox);
  }

  /** Serves until `stop` aborts or the pairing has ended. No job outlives it. */
  async serve(stop: AbortSignal): Promise<void> {
    const probe = await this.machine.report();
    if (stop.aborted) return;
    const { tier } = this.machine.guard.limits;
    const hello = { agent_version: VERSION, tier, roots: probe.roots, probe, features: ["attach"] };
    using _stop = onAbort(stop, () => this.#over.resolve());
    const redialling = this.#redial({ event: "hello", payload: hello }).catch(asFailure).then(this.#over.resolve);

    const problem = await this.#over.promise;
    await this.#jobs.stop(STOP_MS.jobs);
    if (this.#linkedAt !== undefined) await this.#outbox.drain(STOP_MS.results);
    this.#hangUp.abort();
    await within(STOP_MS.close, redialling);
    if (problem) throw problem;
  }

  async #redial(hello: Push): Promise<void> {
    const { signal } = this.#hangUp;
    const { endpoint } = this.pairing.server;
    for (let ceilingMs = BACKOFF_MS.first, denials = 0; !signal.aborted && this.#isStillPaired();) {
      const ending = await this.#connect(hello);
      if (performance.now() - (this.#linkedAt ?? Infinity) > STEADY_MS) ceilingMs = BACKOFF_MS.first;
      this.#linkedAt = undefined;
      if (signal.aborted) return;

      const reason = this.#withoutToken(ending.reason);
      denials = ending.kind === "denied" ? denials + 1 : 0;
      if (ending.kind === "disowned" || denials === MOST_DENIALS) throw failure("up.revoked", { endpoint, reason });
      // The jitter keeps a server's machines from all coming back at once.
      const waitMs = ceilingMs * (1 + Math.random()) / 2;
      narrate(t("up.dropped", { reason, seconds: (waitMs / 1000).toFixed(1) }), "yellow");
      await sleep(waitMs, signal);
      ceilingMs = Math.min(ceilingMs * 2, BACKOFF_MS.longest);
    }
  }

  async #connect(hello: Push): Promise<Ending> {
    const { server, token, machineId, heartbeatMs } = this.pairing;
    const job: ChannelJob = { kind: "channel", server, token: token.reveal(), machineId, heartbeatMs };
    const connection = new AbortController();
    const worker = startLink(this.compartment, server);
    using _stop = onAbort(this.#hangUp.signal, () => worker.stop());
    try {
      const ending = await worker.run(job, {
        joined: () => {
          this.#linkedAt = performance.now();
          this.#jobs.noteLink();
          narrate(t("up.linked", { endpoint: server.endpoint }));
          return hello;
        },
        event: (event) => {
          if (this.#outbox.isFull) throw failure("up.backlog");
          return this.#isStillPaired() && this.#jobs.receive(ServerEvent.parse(event));
        },
        pushes: () => this.#outbox.take(connection.signal),
        acknowledged: (count) => {
          this.#outbox.acknowledge(Count.parse(count));
          this.#isStillPaired();
        },
      });
      return Ending.parse(ending);
    } catch (error) {
      return { kind: "dropped", reason: asFailure(error).message };
    } finally {
      connection.abort();
      worker.end(undefined);
      this.#outbox.rewind();
      this.#jobs.noteDrop();
    }
  }

  /** `logout`, or a new pairing, winds up a link that is running. */
  #isStillPaired(): boolean {
    try {
      if (readToken(this.home)?.reveal() === this.pairing.token.reveal()) return true;
      this.#over.resolve(failure("up.loggedOut"));
    } catch (error) {
      this.#over.resolve(asFailure(error));
    }
    return false;
  }

  /** A server may echo the address that was dialled. */
  #withoutToken(text: string): string {
    const { token } = this.pairing;
    return oneLine(new Secret(encodeURIComponent(token.reveal())).scrub(token.scrub(text)), 200);
  }
}
