import type { Compartment } from "../base/compartment.ts";
import type { CommandLine } from "./flags.ts";
import { mainOf } from "./operation.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<number | void> {
  const run = line.has("receipt") || line.has("key") ? (await import("./verify_receipt.ts")).main : mainOf("verify");
  return await run(line, compartment);
}
