// A resumed run keeps its model and its limits, so that carrying on cannot send a private conversation elsewhere.
import type { EventOf, RunEvent } from "../agent/events.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { absolute } from "../base/home.ts";
import { hostedProviderOf } from "../providers/choice.ts";
import { KINDS, type ProviderName } from "../providers/kinds.ts";
import { type CommandLine, type FlagName, usageError } from "./flags.ts";

const CARRY_ON = "Carry on with: ";

export type LastingFlags = Record<string, string[]>;

/** Each group is inherited whole, unless one of its flags is given. Nothing lifts `--offline` or a denial. */
const GROUPS: FlagName[][] = [
  ["root", "read"],
  ["sock", "container"],
  ...(["offline", "role", "policy", "deny", "mode", "max-turns", "max-cost", "max-time", "tools", "language"] as const)
    .map((flag) => [flag]),
];

/** What a run records for one that carries it on. Paths are made absolute, and the model is added when it is known. */
export function lastingFlags(line: CommandLine, provider: string, { roots, reads }: DesktopSettings): LastingFlags {
  const given = Object.fromEntries(
    GROUPS.flat().map((flag) => [flag, line.all(flag).map(String)]),
  );
  const flags = { ...given, provider: [provider], root: roots, read: reads, sock: line.all("sock").map(absolute) };
  return Object.fromEntries(Object.entries(flags).filter(([, values]) => values.length > 0));
}

/** Fills `line` in from the run that it carries on, and gives the goal to use when none is given. */
export function inheritFrom(events: RunEvent[], line: CommandLine): string {
  const starts = events.filter((event): event is EventOf<"started"> => event.kind === "started");
  const { flags: recorded = {}, model, goal, parent } = starts.at(-1)!;
  const [provider = ""] = recorded.provider ?? [];
  // A script would start again from its first call.
  if (provider === "script" && !line.has("provider")) throw usageError("usage.resumeScript");
  line.fallBackTo("provider", [
    KINDS[provider as ProviderName].type === "apikey" && hostedProviderOf(line.text("model")) || provider,
  ]);
  if (line.text("provider") === provider && provider !== "script") line.fallBackTo("model", [model]);
  if (recorded.deny) line.add("deny", recorded.deny);
  for (const flags of GROUPS.filter((group) => !group.some((flag) => line.has(flag)))) {
    for (const flag of flags) if (recorded[flag]) line.fallBackTo(flag, recorded[flag]);
  }
  return parent && goal.startsWith(CARRY_ON) ? goal : CARRY_ON + goal;
}
