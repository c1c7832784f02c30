// How each provider stands: its key, its address, and whether it answers. Only those that are set up are dialled.
import type { Compartment } from "../base/compartment.ts";
import type { Config } from "../base/config.ts";
import { asFailure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import type { Settle } from "../base/monitored_worker.ts";
import { hostAndPort, keepLoopbackDirect } from "../base/url.ts";
import { settingsFor } from "../providers/choice.ts";
import { keyVariable, type Kind, KINDS, PROVIDER_NAMES, type ProviderName } from "../providers/kinds.ts";
import type { ProviderChoice } from "../providers/provider.ts";
import type { Reach } from "../providers/reach.ts";
import { isClaudeInstalled } from "./claude_installed.ts";
import { inspect } from "./inspect.ts";

export interface ProviderState extends Omit<Reach, "state"> {
  name: ProviderName;
  type: Kind["type"];
  state: Reach["state"] | "noKey" | "noAddress" | "broken" | "notAsked" | "installed" | "notInstalled";
  url?: string;
  keySource?: string;
  defaultModel?: string;
}

export async function providerStates(
  compartment: Compartment,
  config: Config,
  isOffline: boolean,
  settle?: Settle,
  names: ProviderName[] = PROVIDER_NAMES,
): Promise<ProviderState[]> {
  const toAsk = new Map<ProviderState, ProviderChoice>();
  const states = names.filter((name) => name !== "script").map((name): ProviderState => {
    const { type, defaultModel } = KINDS[name];
    try {
      const choice = settingsFor(name, config);
      const known = stateWithoutDialling(choice, isOffline);
      const state = {
        name,
        type,
        state: known ?? "unreachable",
        url: choice.url || undefined,
        keySource: choice.keySource,
        defaultModel,
      };
      if (!known) toAsk.set(state, choice);
      return state;
    } catch (error) {
      return { name, type, state: "broken", reason: asFailure(error).message, defaultModel };
    }
  });
  const choices = [...toAsk.values()];
  keepLoopbackDirect();
  const reaches = await inspect(
    compartment,
    "reach",
    choices,
    { provider: choices.map(({ url }) => hostAndPort(url)) },
    settle,
  );
  [...toAsk.keys()].forEach((state, index) => Object.assign(state, reaches[index]));
  return states;
}

function stateWithoutDialling(
  { name, key, url, remoteHost }: ProviderChoice,
  isOffline: boolean,
): ProviderState["state"] | undefined {
  if (KINDS[name].type === "cli") return isClaudeInstalled() ? "installed" : "notInstalled";
  if (KINDS[name].type === "apikey" && !key) return "noKey";
  if (!url) return "noAddress";
  return isOffline && remoteHost ? "notAsked" : undefined;
}

export function statePhrase({ name, state, url = "", reason = "", keySource = "" }: ProviderState): string {
  return t(`providers.${state}`, { name, url, reason, keySource, variable: keyVariable(name) });
}
