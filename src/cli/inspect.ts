import type { Compartment } from "../base/compartment.ts";
import { EXIT, failure } from "../base/failure.ts";
import type { Bindings } from "../base/grants.ts";
import { onStopSignal } from "../base/waiting.ts";
import type { Inspections } from "./inspector.ts";

/** Has an inspector look at what `bindings` grant it. `loaded` is where a command gives up what it no longer needs. */
export function inspect<Name extends keyof Inspections>(
  compartment: Compartment,
  name: Name,
  argument: Parameters<Inspections[Name]>[0],
  bindings: Bindings,
  loaded: () => void = () => compartment.settle(),
): ReturnType<Inspections[Name]> {
  const inspector = compartment.startWorker("inspector", bindings);
  // Ctrl-C becomes an error, so that the caller ends the programs that it started.
  const watch = onStopSignal(() => inspector.end(failure("run.stoppedByUser", {}, EXIT.interrupted)));
  return inspector.run({ name, argument }, { loaded }).finally(() => {
    watch[Symbol.dispose]();
    inspector.end(undefined);
  }) as ReturnType<
    Inspections[Name]
  >;
}
