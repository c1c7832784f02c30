import type { Compartment } from "../../base/compartment.ts";
import { unionOf } from "../../base/grants.ts";
import { namedVariables } from "../../guard/executor.ts";

/** The values of `names` in our environment. The program that reads them is shown no provider's key but those named. */
export function readVariables(compartment: Compartment, names: string[]): Promise<Record<string, string>> {
  return namedVariables(compartment.program("printenv"), names, unionOf("env").filter((name) => name.endsWith("_KEY")));
}
