// `warrant desktop snapshot`, and the commands that go with it.
import type { Compartment } from "../base/compartment.ts";
import type { CommandLine } from "./flags.ts";

export const SNAPSHOT_COMMANDS = new Map<
  string | undefined,
  (line: CommandLine, compartment: Compartment) => Promise<void>
>();
