// The limits in force: those that are stored, under those on the command line.
import { configPath, readConfig } from "../base/config.ts";
import { asFailure, failure } from "../base/failure.ts";
import { absolute, variable } from "../base/home.ts";
import { REGISTRY_AGENTS, type Tier, TIERS } from "../base/machine_protocol.ts";
import { type ControllerSettings, controllerSettings } from "../controller/settings.ts";
import { approvedRoots } from "../guard/root_rules.ts";
import { checkLanguage } from "./choose_language.ts";
import type { CommandLine } from "./flags.ts";

export async function storedSettings(home: string): Promise<ControllerSettings> {
  const config = await readConfig(home);
  checkLanguage(config);
  return controllerSettings(config, home);
}

/** `fallbackRoots` apply when neither the line nor the settings name one. The roots that come out are approved. */
export function withFlags(
  stored: ControllerSettings,
  line: CommandLine,
  home: string,
  fallbackRoots: string[] = [],
): ControllerSettings {
  const allowed = line.allOf("allow", [...TIERS, REGISTRY_AGENTS]);
  const tier = allowed.findLast((word): word is Tier => word !== REGISTRY_AGENTS) ?? stored.tier;
  const named = [line.all("root"), stored.roots, fallbackRoots].find((roots) => roots.length > 0) ?? [];
  const approve = (root: string): string[] => {
    const path = root.replace(/^~(?=\/|$)/, () => variable("HOME") ?? "~");
    try {
      // It would mean another folder wherever Warrant is started.
      if (named === stored.roots && !path.startsWith("/")) throw failure("controller.relativeRoot", { path });
      return approvedRoots([absolute(path)], tier === "shell", home);
    } catch (error) {
      if (named !== stored.roots) throw error;
      throw failure("controller.storedRoot", { reason: asFailure(error).message, path: configPath(home) });
    }
  };
  // The first root is the default working directory, so their order is kept.
  const roots = [...new Set(named.flatMap(approve))];
  return { ...stored, tier, roots, registryAgents: stored.registryAgents || allowed.includes(REGISTRY_AGENTS) };
}
