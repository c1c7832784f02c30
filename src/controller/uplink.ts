// The monitor of the link. It holds all that must outlive a connection, and decides when the next is dialled.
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
  #ceilingMs = BACKOFF_MS.first;
  #denials = 0;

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
    const working = this.#keepWorker({ event: "hello", payload: hello });

    const problem = await this.#over.promise;
    await this.#jobs.stop(STOP_MS.jobs);
    if (this.#linkedAt !== undefined) await this.#outbox.drain(STOP_MS.results);
    this.#hangUp.abort();
    await within(STOP_MS.close, working);
    if (problem) throw problem;
  }

  /** Deno never gives back all of an ended Worker's memory, so one is replaced only when it has failed. */
  async #keepWorker(hello: Push): Promise<void> {
    while (!this.#hangUp.signal.aborted) {
      await this.#runWorker(hello).catch((error) =>
        this.#backOff({ kind: "dropped", reason: asFailure(error).message })
      );
    }
  }

  async #runWorker(hello: Push): Promise<void> {
    const { server, token, machineId, heartbeatMs } = this.pairing;
    const job: ChannelJob = { kind: "channel", server, token: token.reveal(), machineId, heartbeatMs };
    const worker = startLink(this.compartment, server);
    const done = worker.run(job, {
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
      pushes: () => this.#outbox.take(),
      acknowledged: (count) => {
        this.#outbox.acknowledge(Count.parse(count));
        this.#isStillPaired();
      },
      ended: (ending) => this.#backOff(Ending.parse(ending)),
    });
    using _stop = onAbort(this.#hangUp.signal, () => worker.stop());
    await done.finally(() => worker.end(undefined));
  }

  /** Returns when it is time to dial again, or to hang up. */
  async #backOff(ending: Ending): Promise<void> {
    const { signal } = this.#hangUp;
    this.#outbox.rewind();
    this.#jobs.noteDrop();
    if (performance.now() - (this.#linkedAt ?? Infinity) > STEADY_MS) this.#ceilingMs = BACKOFF_MS.first;
    this.#linkedAt = undefined;
    if (signal.aborted) return;

    const reason = this.#withoutToken(ending.reason);
    this.#denials = ending.kind === "denied" ? this.#denials + 1 : 0;
    if (ending.kind === "disowned" || this.#denials === MOST_DENIALS) {
      this.#over.resolve(failure("up.revoked", { endpoint: this.pairing.server.endpoint, reason }));
      return await sleep(Infinity, signal);
    }
    // The jitter keeps a server's machines from all coming back at once.
    const waitMs = this.#ceilingMs * (1 + Math.random()) / 2;
    this.#ceilingMs = Math.min(this.#ceilingMs * 2, BACKOFF_MS.longest);
    narrate(t("up.dropped", { reason, seconds: (waitMs / 1000).toFixed(1) }), "yellow");
    await sleep(waitMs, signal);
    if (!this.#isStillPaired()) await sleep(Infinity, signal);
  }

  /** `logout`, or a new pairing, winds up a link that is running. */
  #isStillPaired(): boolean {
    try {
      if (readToken(this.home, this.pairing.name)?.reveal() === this.pairing.token.reveal()) return true;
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
