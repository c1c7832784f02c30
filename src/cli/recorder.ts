import type { Bill } from "../agent/bill.ts";
import type { LiveEvent, RunEvent } from "../agent/events.ts";
import { agentStore, type RunSummary, toTrailEvent } from "../agent/record.ts";
import { failure } from "../base/failure.ts";
import type { Face } from "../faces/print.ts";
import { RunWriter } from "../trail/writer.ts";

/** Writes a run's events to the trail, and shows each only once it is on disk. */
export class Recorder implements AsyncDisposable {
  hasStarted = false;
  readonly #opening: Promise<RunWriter<RunSummary>>;
  #writer?: RunWriter<RunSummary>;
  /** Keeps live events in order with those that wait for the disk. */
  #lastShown: Promise<unknown> = Promise.resolve();

  constructor(home: string, private readonly face: Face, private readonly bill: Bill) {
    this.#opening = RunWriter.open(agentStore(home));
    this.#opening.catch(() => {}); // Reported by `ready`, since having no model is the more useful error.
  }

  async ready(): Promise<void> {
    this.#writer = await this.#opening;
  }

  /** A run starts once, and before anything else. */
  record(event: RunEvent): Promise<unknown> {
    if (!this.#writer || this.hasStarted === (event.kind === "started")) {
      throw failure("compartment.notGranted", { name: event.kind });
    }
    this.hasStarted = true;
    return this.#lastShown = Promise.all([this.#writer.append(toTrailEvent(event)), this.#lastShown]).then(
      ([receipt]) => {
        this.bill.add(event, receipt.at);
        this.face.recorded(event, receipt, this.bill);
      },
    );
  }

  show(event: LiveEvent): void {
    this.#lastShown = this.#lastShown.then(() => this.face.live(event), () => {});
  }

  /** Resolves when all that came before is on disk and shown. */
  async caughtUp(): Promise<void> {
    await this.#lastShown;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#opening.catch(() => undefined))?.[Symbol.asyncDispose]();
    await this.caughtUp().catch(() => {});
  }
}
