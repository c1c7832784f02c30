// Which provider a run uses, from flags, config and environment. Runs in the monitor, and dials nothing.
import type { Config } from "../base/config.ts";
import { EXIT, failure } from "../base/failure.ts";
import { absolute, variable } from "../base/home.ts";
import { Secret } from "../base/secret.ts";
import { readUserFile } from "../base/user_file.ts";
import type { Endpoint, ProviderChoice } from "./provider.ts";

const PROVIDERS = ["anthropic", "ollama", "script"];
const DEFAULT_CLAUDE = "claude-sonnet-5-6";
const OLLAMA_CONTEXT = 16_384;
const OLLAMA_PORT = "11434";
/** A local model can be silent for minutes while it loads and reads the prompt. */
const IDLE_SECONDS = { anthropic: 90, ollama: 600 };

export interface Wishes {
  provider?: string;
  model?: string;
  idleSeconds?: number;
}

export interface FoundKey {
  key: Secret;
  source: string;
}

/** `keySource` is set when nothing named the provider, and it was chosen for having a key. */
export function chooseProvider(wishes: Wishes, config: Config): { choice: ProviderChoice; keySource?: string } {
  const named = wishes.provider ?? config.provider;
  if (named !== undefined && !PROVIDERS.includes(named)) {
    throw failure("provider.unknown", { name: named, known: PROVIDERS.join(", ") }, EXIT.usage);
  }
  const found = (named ?? "anthropic") === "anthropic" ? findKey("anthropic", config) : undefined;
  const name = named ?? (found ? "anthropic" : "ollama");
  // A model in the config belongs to the provider in the config.
  const model = wishes.model ?? (named === config.provider ? config.model : undefined);
  const settings = config.providers?.[name];
  const idleMs = (fallback: number): number => 1000 * (wishes.idleSeconds ?? settings?.idleSeconds ?? fallback);

  if (name === "script") {
    if (!model) throw failure("script.unnamed", {}, EXIT.usage);
    return { choice: { name, path: absolute(model) } };
  }
  if (name === "ollama") {
    const endpoint = toEndpoint(ollamaUrl(), idleMs(IDLE_SECONDS.ollama));
    return { choice: { name, model, endpoint, context: settings?.context ?? OLLAMA_CONTEXT, isGuess: !named } };
  }
  if (!found) throw failure("provider.noKey", { name, variable: "ANTHROPIC_API_KEY" }, EXIT.noProvider);
  const url = parseUrl("ANTHROPIC_BASE_URL", variable("ANTHROPIC_BASE_URL") ?? "https://api.anthropic.com");
  const endpoint = toEndpoint(url, idleMs(IDLE_SECONDS.anthropic));
  if (url.protocol === "http:" && !endpoint.isLocal) throw failure("provider.plainHttp", { url: endpoint.url });
  return {
    choice: { name: "anthropic", model: model ?? DEFAULT_CLAUDE, endpoint, key: found.key.reveal() },
    keySource: named ? undefined : found.source,
  };
}

export function findKey(provider: string, config: Config): FoundKey | undefined {
  const name = `${provider.toUpperCase().replaceAll("-", "_")}_API_KEY`;
  const file = variable(`${name}_FILE`);
  if (file) return checkedKey(readUserFile(absolute(file), 65_536), `${name}_FILE`);
  const stored = config.providers?.[provider]?.key;
  if (stored) return checkedKey(stored.reveal(), "config.json");
  const direct = variable(name);
  return direct?.trim() ? checkedKey(direct, name) : undefined;
}

/** The key goes into a header, and the error for a bad header would quote it. */
function checkedKey(text: string, source: string): FoundKey {
  if (!/^[!-~]+$/.test(text.trim())) throw failure("provider.badKey", { source });
  return { key: new Secret(text.trim()), source };
}

/** The one `host:port` that the engine may dial. */
export function hostAndPort({ url }: Endpoint): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** OLLAMA_HOST may be a URL, a host, `host:port` or `:port`, and is often the address that the server listens on. */
function ollamaUrl(): URL {
  const given = variable("OLLAMA_HOST")?.trim() ?? "";
  const hasScheme = given.includes("://");
  const url = parseUrl("OLLAMA_HOST", hasScheme ? given : `http://${given.replace(/^(?=:\d+$|$)/, "127.0.0.1")}`);
  if (!hasScheme && !/:\d+(\/|$)/.test(given)) url.port = OLLAMA_PORT;
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return url;
}

function parseUrl(name: string, text: string): URL {
  const url = URL.parse(text.trim());
  const isPlain = url && /^https?:$/.test(url.protocol) && !(url.username || url.password || url.search || url.hash);
  if (!isPlain || url.hostname.includes("*")) throw failure("provider.badUrl", { name }, EXIT.usage);
  return url;
}

function toEndpoint(url: URL, idleMs: number): Endpoint {
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  return { url: url.href.replace(/\/+$/, ""), isLocal, idleMs };
}
