import type { Compartment } from "../base/compartment.ts";
import type { Bindings } from "../base/grants.ts";
import type { MonitoredWorker } from "../base/monitored_worker.ts";
import type { Inspections } from "./inspector.ts";

/** Has an inspector look at what `bindings` grant it. `loaded` is where a command gives up what it no longer needs. */
export function inspect<Name extends keyof Inspections>(
  compartment: Compartment,
  name: Name,
  argument: Parameters<Inspections[Name]>[0],
  bindings: Bindings,
  loaded: (inspector: MonitoredWorker) => void = () => compartment.settle(),
): ReturnType<Inspections[Name]> {
  const inspector = compartment.startWorker("inspector", bindings);
  return inspector.run({ name, argument }, { loaded: () => void loaded(inspector) }) as ReturnType<Inspections[Name]>;
}
