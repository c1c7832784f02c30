// The providers that a person can pick from, and setting one up.
import type { Compartment } from "../../base/compartment.ts";
import type { Config } from "../../base/config.ts";
import type { Edit } from "../../base/config_update.ts";
import type { ProviderOffer } from "../../base/dialogue.ts";
import { Failure, failure } from "../../base/failure.ts";
import { variable } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import { Secret } from "../../base/secret.ts";
import { hostAndPort, parseUrl } from "../../base/url.ts";
import { chooseProvider, settingsFor } from "../../providers/choice.ts";
import { KEYED_PROVIDERS } from "../../providers/keys.ts";
import { keyVariable, KINDS, PROVIDER_NAMES, type ProviderName } from "../../providers/kinds.ts";
import { MODELS } from "../../providers/models.ts";
import { isCloudModel, OLLAMA_CLOUD_HOST } from "../../providers/ollama_models.ts";
import { inspect } from "../inspect.ts";
import { type ProviderState, providerStates, statePhrase } from "../provider_states.ts";

export async function offers(compartment: Compartment, config: Config, isOffline: boolean): Promise<ProviderOffer[]> {
  const states = await providerStates(compartment, config, isOffline, "keepsRights");
  return await Promise.all(states.map((state) => offerOf(compartment, state, config)));
}

/** Throws unless a run could use this model. */
export function checkModel(
  { provider, model }: { provider: string; model: string },
  config: Config,
  offline: boolean,
): void {
  const { name } = chooseProvider({ provider: providerNamed(provider), model, offline }, config);
  if (offline && name === "ollama" && isCloudModel(model)) {
    throw failure("provider.offline", { host: OLLAMA_CLOUD_HOST });
  }
}

/** Tries a key or an address with the provider, and gives the edits that would save them. Throws unless it accepts. */
export async function tryOut(
  compartment: Compartment,
  config: Config,
  isOffline: boolean,
  { provider, key, address }: { provider: string; key?: string; address?: string },
): Promise<{ offer: ProviderOffer; edits: Edit[] }> {
  const name = providerNamed(provider);
  const { type } = KINDS[name];
  if (key && !KEYED_PROVIDERS.includes(name)) throw failure("dialogue.takesNoKey", { name });
  if (address && type !== "local") throw failure("dialogue.takesNoAddress", { name });
  if (key && !/^(?!["']|[A-Z_]+=.)[!-~]+$/.test(key)) throw failure("dialogue.badKey");
  const fileVariable = `${keyVariable(name)}_FILE`;
  if (key && variable(fileVariable)) throw failure("dialogue.keyFromFile", { variable: fileVariable });
  if (address) parseUrl(t("dialogue.address"), address);

  // A stored key was given for the old address, so it does not go to a new one.
  const stored = config.providers?.[name];
  const keptKey = address && address !== stored?.baseUrl ? undefined : stored?.key;
  const settings = { ...stored, baseUrl: address || stored?.baseUrl, key: key ? new Secret(key) : keptKey };
  const trial = { ...config, providers: { ...config.providers, [name]: settings } };
  const state = (await providerStates(compartment, trial, isOffline, "keepsRights", [name]))[0]!;
  const offer = await offerOf(compartment, state, trial);
  if (key && state.state === "keyRefused") throw failure("dialogue.keyRefused", { name });
  if (state.state === "keyRefused" && !state.keySource) throw failure("dialogue.needsKey");
  if (!offer.isReachable) throw new Failure(t("dialogue.notConnected", { name, reason: offer.note }));

  const saved = { type, baseUrl: settings.baseUrl, key: settings.key?.reveal() };
  const edits = Object.entries(saved).map(([field, value]): Edit => [["providers", name, field], value]);
  return { offer, edits: key || address ? edits : [] };
}

function providerNamed(name: string): ProviderName {
  const known: string[] = PROVIDER_NAMES.filter((name) => name !== "script");
  if (name === "script") throw failure("dialogue.noScript");
  // What was given is not quoted, since a slip may have put a key there.
  if (!known.includes(name)) throw failure("dialogue.unknownProvider", { known: known.join(", ") });
  return name as ProviderName;
}

/** What is missing is asked for here, so no variable is advised. */
function noteOn(state: ProviderState): string {
  if (state.state === "noKey") return t("dialogue.offerNeedsKey");
  return state.state === "noAddress" ? t("dialogue.offerNeedsAddress") : statePhrase(state);
}

async function offerOf(compartment: Compartment, state: ProviderState, config: Config): Promise<ProviderOffer> {
  const { name, type } = state;
  const served = name === "openai-compatible" && state.state === "reachable"
    ? await inspect(
      compartment,
      "served",
      settingsFor(name, config),
      { provider: [hostAndPort(state.url!)] },
      "keepsRights",
    )
      .catch(() => [])
    : [];
  const models: ProviderOffer["models"] = [
    ...MODELS.filter(({ provider }) => provider === name).map(({ id, window }) => ({ id, window })),
    ...served.map((id) => ({ id })),
    ...(state.models ?? []).map(({ name: id, callsTools }) => ({
      id,
      note: callsTools ? undefined : t("providers.noTools"),
    })),
  ];
  const { model } = config;
  if (model && config.provider === name && !models.some(({ id }) => id === model)) models.unshift({ id: model });
  return {
    name,
    needs: type === "apikey" ? "key" : name === "openai-compatible" ? "address" : "nothing",
    isReachable: state.state === "reachable" || state.state === "installed",
    note: noteOn(state),
    models,
  };
}
