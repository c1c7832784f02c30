import type { Compartment } from "../base/compartment.ts";
import { EXIT, failure } from "../base/failure.ts";
import type { Bindings } from "../base/grants.ts";
import { type Settle, whenLoaded } from "../base/monitored_worker.ts";
import { onStopSignal } from "../base/waiting.ts";
import type { Inspections } from "./inspector.ts";
import type { Probes } from "./prober.ts";

type Looks = Inspections & Probes;

/** Has a Worker look at what `bindings` grant it. */
export function inspect<Name extends keyof Looks>(
  compartment: Compartment,
  name: Name,
  argument: Parameters<Looks[Name]>[0],
  bindings: Bindings,
  settle: Settle = () => compartment.settle(),
): ReturnType<Looks[Name]> {
  const worker = compartment.startWorker(name === "reach" || name === "served" ? "prober" : "inspector", bindings);
  // Ctrl-C becomes an error, so that the caller ends the programs that it started.
  const watch = onStopSignal(() => worker.end(failure("run.stoppedByUser", {}, EXIT.interrupted)));
  return worker.run({ name, argument }, whenLoaded(settle)).finally(() => {
    watch[Symbol.dispose]();
    worker.end(undefined);
  }) as ReturnType<
    Looks[Name]
  >;
}
