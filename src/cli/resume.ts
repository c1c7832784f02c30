// A resumed run keeps its model and its limits, so that carrying on cannot send a private conversation elsewhere.
import type { EventOf, RunEvent } from "../agent/events.ts";
import type { Guarded } from "../agent/prompt.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { absolute } from "../base/home.ts";
import { TIERS } from "../base/machine_protocol.ts";
import { hostedProviderOf } from "../providers/choice.ts";
import { KINDS, type ProviderName } from "../providers/kinds.ts";
import { type CommandLine, type FlagName, usageError } from "./flags.ts";

const CARRY_ON = "Carry on with: ";

export type LastingFlags = Record<string, string[]>;

/** Each group is inherited whole, unless one of its flags is given. Nothing lifts `--offline` or a denial. */
const GROUPS: FlagName[][] = [
  ["root", "read"],
  ["sock", "container", "no-desktop"],
  ["allow"],
  ["check"],
  ...(["offline", "role", "policy", "deny", "mode", "max-turns", "max-cost", "max-time", "tools", "language"] as const)
    .map((flag) => [flag]),
];

/** What a run records for one that carries it on. Paths are made absolute, and the model is added when it is known. */
export function lastingFlags(
  line: CommandLine,
  provider: string,
  { roots, reads }: DesktopSettings,
  guarded?: Guarded,
): LastingFlags {
  const given = Object.fromEntries(
    GROUPS.flat().map((flag) => [flag, line.all(flag).map(String)]),
  );
  const flags = { ...given, provider: [provider], root: roots, read: reads, sock: line.all("sock").map(absolute) };
  // The working directory and the default tier are written out, so that carrying on elsewhere does not move them.
  const instead = guarded &&
    {
      "no-desktop": ["true"],
      root: guarded.roots,
      allow: [...new Set(given.allow).difference(new Set(TIERS)), guarded.tier],
    };
  return Object.fromEntries(Object.entries({ ...flags, ...instead }).filter(([, values]) => values.length > 0));
}

/** Fills `line` in from the run that it carries on, and gives the goal to use when none is given. */
export function inheritFrom(events: RunEvent[], line: CommandLine): string {
  const starts = events.filter((event): event is EventOf<"started"> => event.kind === "started");
  const { flags, model } = starts.at(-1)!;
  const recorded = { ...flags };
  // Checks belong to a goal, so they last until it is met.
  const last = events.at(-1)!;
  if (last.kind === "ended" && last.outcome === "finished") delete recorded.check;
  const [provider = ""] = recorded.provider ?? [];
  // A script would start again from its first call.
  if (provider === "script" && !line.has("provider")) throw usageError("usage.resumeScript");
  line.fallBackTo("provider", [
    KINDS[provider as ProviderName].type === "apikey" && hostedProviderOf(line.text("model")) || provider,
  ]);
  if (line.text("provider") === provider && provider !== "script") line.fallBackTo("model", [model]);
  if (recorded.deny) line.add("deny", recorded.deny);
  // A root that the guard only reads would be writable on a desktop, so folders do not pass between the two.
  const changesKind = recorded["no-desktop"] ? line.has("sock") || line.has("container") : line.has("no-desktop");
  const inherited = GROUPS.filter((group) => !changesKind || !(group.includes("root") || group.includes("allow")));
  for (const flags of inherited.filter((group) => !group.some((flag) => line.has(flag)))) {
    for (const flag of flags) if (recorded[flag]) line.fallBackTo(flag, recorded[flag]);
  }
  return goalToCarryOn(starts.at(-1)!);
}

export function goalToCarryOn({ goal, parent }: EventOf<"started">): string {
  return parent && goal.startsWith(CARRY_ON) ? goal : CARRY_ON + goal;
}
