import { asFailure, Failure } from "./failure.ts";
import { chooseTexts } from "./language.ts";
import type { ToMonitor, ToWorker } from "./worker_messages.ts";

/** A Worker's only way to anything outside its grant. */
export interface Monitor {
  /** Aborts when the monitor asks the job to wind up. */
  stopped: AbortSignal;
  ask(name: string, payload?: unknown): Promise<unknown>;
  /** A request whose answer is not awaited. */
  tell(name: string, payload?: unknown): void;
}

interface WorkerScope {
  onmessage(event: MessageEvent<ToWorker>): void;
  postMessage(message: ToMonitor): void;
}

/** Makes this Worker do one job for the monitor. */
export function serveJob<Job>(work: (job: Job, monitor: Monitor) => unknown): void {
  const scope = self as unknown as WorkerScope;
  const stop = new AbortController();
  const waiting = new Map<number, PromiseWithResolvers<unknown>>();
  let nextId = 0;

  const monitor: Monitor = {
    stopped: stop.signal,
    tell: (name, payload) => scope.postMessage({ kind: "request", name, payload }),
    ask(name, payload): Promise<unknown> {
      const answer = Promise.withResolvers();
      waiting.set(++nextId, answer);
      scope.postMessage({ kind: "request", name, payload, id: nextId });
      return answer.promise;
    },
  };

  // Node's modules warn on stderr, and throw if its reader has left, as a background desktop's launcher has.
  addEventListener("error", (event) => {
    if (event.error?.code === "EPIPE" && event.error.syscall === "write") event.preventDefault();
  });

  async function perform(job: Job, mustReportLoaded: boolean): Promise<void> {
    try {
      if (mustReportLoaded) await monitor.ask("loaded");
      scope.postMessage({ kind: "done", value: await work(job, monitor) });
    } catch (error) {
      const { message, exit } = asFailure(error);
      scope.postMessage({ kind: "done", failure: { message, exit } });
    }
  }

  scope.onmessage = ({ data }) => {
    if (data.kind === "job") {
      chooseTexts(data.texts);
      return void perform(data.job as Job, data.mustReportLoaded);
    }
    if (data.kind === "stop") return stop.abort();
    const answer = waiting.get(data.id);
    waiting.delete(data.id);
    if (data.failure) answer?.reject(new Failure(data.failure.message, data.failure.exit));
    else answer?.resolve(data.value);
  };
}
