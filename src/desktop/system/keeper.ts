// The monitor's share of the system's tools.
import type { Compartment } from "../../base/compartment.ts";
import { findPrograms } from "./installed.ts";

export function systemRequests(
  _compartment: Compartment,
  _home: string,
): Record<string, (payload: unknown) => unknown> {
  return { programs: findPrograms };
}
