// `warrant status`: the pairing as it is stored. It dials nothing.
import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson, table } from "../base/output.ts";
import { Catalogue } from "../controller/delegation/catalogue.ts";
import { readToken } from "../controller/token.ts";
import { isUp } from "../controller/up_lock.ts";
import { journalFolder } from "../guard/journal_store.ts";
import type { CommandLine } from "./flags.ts";
import { storedSettings } from "./machine_settings.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const home = homePath();
  const settings = await storedSettings(home);
  const { endpoint = null, pin = null, machineName = null, machineId = null, tier, roots, registryAgents } = settings;
  const local = new Catalogue(home, { ...settings, registryAgents: false }, compartment);
  const agents = (await local.inventory()).map(({ id }) => id);
  const [paired, up, journal] = [readToken(home, settings) !== undefined, isUp(home), journalFolder(home)];
  if (line.has("json")) {
    return printJson({
      paired,
      up,
      endpoint,
      pin,
      machineName,
      machineId,
      tier,
      roots,
      agents,
      registryAgents,
      journal,
    });
  }
  const none = t("status.none");
  print(t(!paired ? "up.notPaired" : up ? "status.up" : "status.down"));
  print(table([
    [t("status.endpoint"), endpoint ?? none],
    ...pin ? [[t("status.pin"), pin]] : [],
    [t("status.machine"), [machineName, machineId].filter(Boolean).join(" ") || none],
    [t("status.tier"), tier],
    [t("status.roots"), roots.join(", ") || none],
    [t("status.agents"), [...agents, ...registryAgents ? [t("status.registry")] : []].join(", ") || none],
    [t("status.journal"), journal],
  ]));
}
