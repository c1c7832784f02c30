// Which provider a run uses, from flags, config and environment. Runs in the monitor, and dials nothing.
import type { Config } from "../base/config.ts";
import { EXIT, failure } from "../base/failure.ts";
import { absolute, variable } from "../base/home.ts";
import { isLoopback, parseUrl } from "../base/url.ts";
import { findKey } from "./keys.ts";
import { keyVariable, KINDS, PROVIDER_NAMES, type ProviderName } from "./kinds.ts";
import { MODELS } from "./models.ts";
import type { ProviderChoice } from "./provider.ts";

const OLLAMA_PORT = "11434";

export interface Wishes {
  provider?: string;
  model?: string;
  idleSeconds?: number;
  offline?: boolean;
}

export function chooseProvider(wishes: Wishes, config: Config): ProviderChoice {
  const named = wishes.provider ?? config.provider;
  if (named !== undefined && !PROVIDER_NAMES.includes(named as ProviderName)) {
    throw failure("provider.unknown", { name: named, known: PROVIDER_NAMES.join(", ") }, EXIT.usage);
  }
  // A model in the config belongs to the provider in the config.
  const model = wishes.model ?? (named === config.provider ? config.model : undefined);
  const name = named as ProviderName | undefined ?? guessProvider(model, config, wishes.offline);
  const choice = { ...settingsFor(name, config, wishes.idleSeconds), isGuess: !named };
  choice.model = model ?? choice.model;

  if (name === "script" && !model) throw failure("script.unnamed", {}, EXIT.usage);
  if (name === "script") choice.model = absolute(model!);
  if (wishes.offline && choice.remoteHost) throw failure("provider.offline", { host: choice.remoteHost });
  if (name === "openai-compatible" && !choice.url) throw failure("provider.noUrl", {}, EXIT.noProvider);
  if (KINDS[name].type === "apikey" && !choice.key) {
    throw failure("provider.noKey", { name, variable: keyVariable(name) }, EXIT.noProvider);
  }
  return choice;
}

/** One provider as the config and the environment set it up, whether or not that is enough to use it. */
export function settingsFor(name: ProviderName, config: Config, idleSeconds?: number): ProviderChoice {
  const kind = KINDS[name];
  const settings = config.providers?.[name];
  const fromVariable = kind.urlVariable && variable(kind.urlVariable)?.trim();
  const address = settings?.baseUrl ??
    (fromVariable && name === "ollama" ? ollamaUrl(fromVariable) : fromVariable || kind.url);
  const url = address
    ? parseUrl(settings?.baseUrl ? `providers.${name}.baseUrl` : kind.urlVariable!, address)
    : undefined;
  // OpenAI's key goes to another server only where the environment pairs the two.
  const sharesOpenAiKey = name === "openai-compatible" && !settings?.baseUrl;
  const found = findKey(name, config, sharesOpenAiKey ? keyVariable("openai") : kind.otherKeyVariable);
  const isLocal = url !== undefined && isLoopback(url);
  if (found && url?.protocol === "http:" && !isLocal) throw failure("provider.plainHttp", { url: url.origin });
  return {
    name,
    model: kind.defaultModel,
    url: url?.href.replace(/\/+$/, "") ?? "",
    remoteHost: kind.isAlwaysRemote ? url?.host ?? name : isLocal ? undefined : url?.host,
    idleMs: 1000 * (idleSeconds ?? settings?.idleSeconds ?? kind.idleSeconds),
    key: found?.key.reveal(),
    keySource: found?.source,
    context: settings?.context,
    hasVision: settings?.vision,
  };
}

export function hostedProviderOf(model: string | undefined): ProviderName | undefined {
  return MODELS.find(({ id, provider }) =>
    id === model && provider !== "ollama-cloud" && KINDS[provider].type === "apikey"
  )?.provider;
}

/** The one that the model's name points to, else the first with a key, else a local Ollama. */
function guessProvider(model: string | undefined, config: Config, isOffline = false): ProviderName {
  if (model?.endsWith(".json")) throw failure("script.unnamed", {}, EXIT.usage);
  const listed = hostedProviderOf(model);
  if (listed) return listed;
  if (isOffline || /^[^/]+:[^/]+$/.test(model ?? "")) return "ollama";
  const hasKey = (name: ProviderName): boolean => Boolean(findKey(name, config, KINDS[name].otherKeyVariable));
  return PROVIDER_NAMES.find((name) => KINDS[name].type === "apikey" && hasKey(name)) ?? "ollama";
}

/** OLLAMA_HOST may be a URL, a host, `host:port` or `:port`, and is often the address that the server listens on. */
function ollamaUrl(given: string): string {
  const hasScheme = given.includes("://");
  const url = parseUrl("OLLAMA_HOST", hasScheme ? given : `http://${given.replace(/^(?=:\d+$)/, "127.0.0.1")}`);
  if (!hasScheme && !/:\d+(\/|$)/.test(given)) url.port = OLLAMA_PORT;
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return url.href;
}
