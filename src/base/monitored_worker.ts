import { asFailure, EXIT, Failure, failure } from "./failure.ts";
import { chosenTexts } from "./language.ts";
import type { ToMonitor, ToWorker } from "./worker_messages.ts";

/** All that a Worker may ask for. Each handler parses its own payload. */
export type RequestTable = Record<string, (payload: unknown) => unknown>;

/** How a command gives up what it no longer needs, once its Worker has loaded. One that goes on keeps its rights. */
export type Settle = (() => void) | "keepsRights";

export function whenLoaded(settle: Settle): RequestTable {
  return settle === "keepsRights" ? {} : { loaded: settle };
}

/** The monitor's end of a Worker. */
export class MonitoredWorker {
  readonly #worker: Worker;
  readonly #done = Promise.withResolvers<unknown>();

  constructor(worker: Worker) {
    this.#worker = worker;
    this.#done.promise.catch(() => {}); // It may crash before anyone waits for it.
    worker.onerror = (event) => {
      event.preventDefault();
      this.#done.reject(failure("error.unexpected", { reason: event.message }));
    };
  }

  /**
   * Hands over the job and answers requests until it is done. A request outside the table ends the Worker.
   * Deno loads a Worker with its parent's rights. If the table has `loaded`, where those can go, the job waits for it.
   */
  run(job: unknown, requests: RequestTable = {}): Promise<unknown> {
    this.#worker.onmessage = ({ data }: MessageEvent<ToMonitor>) => {
      if (data.kind === "request" && Object.hasOwn(requests, data.name)) {
        this.#answer(() => requests[data.name]!(data.payload), data.id);
      } else if (data.kind !== "done") {
        this.end(failure("compartment.notGranted", { name: String(data.name) }));
      } else if (data.failure) {
        this.#done.reject(new Failure(String(data.failure.message), Number(data.failure.exit) || EXIT.failed));
      } else {
        this.#done.resolve(data.value);
      }
    };
    this.#send({ kind: "job", job, texts: chosenTexts(), mustReportLoaded: "loaded" in requests });
    return this.#done.promise;
  }

  /** Asks the job to wind up. */
  stop(): void {
    this.#send({ kind: "stop" });
  }

  /** Ends the Worker at once, and fails its job with `error`. */
  end(error: unknown): void {
    this.#worker.terminate();
    this.#done.reject(error);
  }

  async #answer(handle: () => unknown, id: number | undefined): Promise<void> {
    try {
      const value = await handle();
      if (id !== undefined) this.#send({ kind: "answer", id, value });
    } catch (error) {
      if (id === undefined) return this.end(error);
      const { message, exit } = asFailure(error);
      this.#send({ kind: "answer", id, failure: { message, exit } });
    }
  }

  #send(message: ToWorker): void {
    this.#worker.postMessage(message);
  }
}
