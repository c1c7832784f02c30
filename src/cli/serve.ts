// SKELETON (serve).
import type { Compartment } from "../base/compartment.ts";
import type { CommandLine } from "./flags.ts";

export function main(_line: CommandLine, _compartment: Compartment): Promise<number> {
  throw new Error("not built");
}
