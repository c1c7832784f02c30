import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { absolute } from "../base/home.ts";
import { type CommandLine, usageError } from "./flags.ts";

/** Refuses a flag that is for a desktop when there is none, and the other way round. */
export function checkDesktopFlags(line: CommandLine, hasDesktop: boolean): void {
  const stray = (hasDesktop ? ["allow"] as const : ["sock", "container", "read"] as const).find((flag) =>
    line.has(flag)
  );
  if (stray) throw usageError(hasDesktop ? "usage.needsNoDesktop" : "usage.needsDesktop", { flag: `--${stray}` });
}

/** What `--root`, `--read` and `--offline` ask of the built-in desktop. Refuses a folder that may not be shared. */
export async function settingsFrom(line: CommandLine, home: string): Promise<DesktopSettings> {
  const offline = line.has("offline");
  if (line.has("no-desktop") || (!line.has("root") && !line.has("read"))) return { roots: [], reads: [], offline };

  const { approvedRoots } = await import("../guard/root_rules.ts");
  const roots = approvedRoots(line.all("root").map(absolute), true, home);
  const reads = approvedRoots(line.all("read").map(absolute), false, home);
  const both = roots.find((root) => reads.includes(root));
  if (both) throw usageError("usage.rootAndRead", { path: both });
  return { roots, reads, offline };
}
