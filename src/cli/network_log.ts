// `warrant desktop log`: the hosts that the desktop asked for.
import { refuseNewerFolder } from "../base/format.ts";
import { authorityOf } from "../base/host_pattern.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { layoutOf } from "../desktop/layout.ts";
import { HostLog } from "../desktop/network/host_log.ts";
import { adviceFor } from "../desktop/network/refusals.ts";
import type { CommandLine } from "./flags.ts";

const USUAL_LIMIT = 50;

export function showNetworkLog(home: string, line: CommandLine): void {
  refuseNewerFolder(layoutOf(home).stored);
  const entries = new HostLog(layoutOf(home).hostLog).latest(line.count("limit", 1) ?? USUAL_LIMIT);
  if (line.has("json")) return printJson(entries);
  if (entries.length === 0) return narrate(t("network.noHosts"));
  print(table(entries.map((entry) => [entry.time.replace(/\.\d+/, ""), entry.outcome, authorityOf(entry)])));
  for (const outcome of new Set(entries.map(({ outcome }) => outcome))) {
    if (outcome !== "allowed") narrate(`${outcome}: ${adviceFor(outcome)}`, "dim");
  }
}
