// A resumed run keeps its model and its limits, so that carrying on cannot send a private conversation elsewhere.
import type { EventOf, RunEvent } from "../agent/events.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { absolute } from "../base/home.ts";
import { type CommandLine, type FlagName, usageError } from "./flags.ts";

const CARRY_ON = "Carry on with: ";

export type LastingFlags = Record<string, string[]>;

/** Each group is inherited whole, unless one of the flags that replace it is given. */
const GROUPS: { flags: FlagName[]; replacedBy?: FlagName[] }[] = [
  { flags: ["provider", "model", "offline"], replacedBy: ["provider"] },
  { flags: ["root", "read"] },
  { flags: ["sock", "container"] },
  ...(["role", "policy", "deny", "mode"] as const).map((flag) => ({ flags: [flag] })),
];

/** What a run records for one that carries it on. Paths are made absolute, and the model is added when it is known. */
export function lastingFlags(line: CommandLine, provider: string, { roots, reads }: DesktopSettings): LastingFlags {
  const given = Object.fromEntries(
    GROUPS.flatMap(({ flags }) => flags).map((flag) => [flag, line.all(flag).map(String)]),
  );
  const flags = { ...given, provider: [provider], root: roots, read: reads, sock: line.all("sock").map(absolute) };
  return Object.fromEntries(Object.entries(flags).filter(([, values]) => values.length > 0));
}

/** Fills `line` in from the run that it carries on, and gives the goal to use when none is given. */
export function inheritFrom(events: RunEvent[], line: CommandLine): string {
  const starts = events.filter((event): event is EventOf<"started"> => event.kind === "started");
  const { flags: recorded = {}, model, goal, parent } = starts.at(-1)!;
  // A script would start again from its first call.
  if (recorded.provider?.[0] === "script" && !line.has("provider")) throw usageError("usage.resumeScript");
  const inherited: LastingFlags = { ...recorded, model: [model] };
  for (const { flags, replacedBy = flags } of GROUPS) {
    if (replacedBy.some((flag) => line.has(flag))) continue;
    for (const flag of flags) if (inherited[flag]) line.fallBackTo(flag, inherited[flag]);
  }
  return parent && goal.startsWith(CARRY_ON) ? goal : CARRY_ON + goal;
}
