// The providers, in the order in which one is looked for when none is named.

export interface Kind {
  type: "apikey" | "cli" | "local";
  url?: string;
  /** Overrides the address. */
  urlVariable?: string;
  /** Also holds this provider's key, after its own `<NAME>_API_KEY`. */
  otherKeyVariable?: string;
  /** Absent when the server is asked for one. */
  defaultModel?: string;
  /** How long it may stay silent. A local model can be silent for minutes while it loads and reads the prompt. */
  idleSeconds: number;
  /** It passes requests on, whatever its own address. */
  isAlwaysRemote?: boolean;
}

const TABLE = {
  anthropic: {
    type: "apikey",
    url: "https://api.anthropic.com",
    urlVariable: "ANTHROPIC_BASE_URL",
    defaultModel: "claude-sonnet-5-6",
    idleSeconds: 90,
  },
  // It sends nothing while it reasons.
  openai: {
    type: "apikey",
    url: "https://api.openai.com/v1",
    urlVariable: "OPENAI_BASE_URL",
    defaultModel: "gpt-6.2-sol",
    idleSeconds: 300,
  },
  openrouter: {
    type: "apikey",
    url: "https://openrouter.ai/api/v1",
    urlVariable: "OPENROUTER_BASE_URL",
    defaultModel: "anthropic/claude-sonnet-5.6",
    idleSeconds: 300,
    isAlwaysRemote: true,
  },
  "ollama-cloud": {
    type: "apikey",
    url: "https://ollama.com",
    urlVariable: "OLLAMA_CLOUD_BASE_URL",
    otherKeyVariable: "OLLAMA_API_KEY",
    defaultModel: "gpt-oss:120b",
    idleSeconds: 300,
    isAlwaysRemote: true,
  },
  ollama: { type: "local", url: "http://127.0.0.1:11434", urlVariable: "OLLAMA_HOST", idleSeconds: 600 },
  "openai-compatible": { type: "local", urlVariable: "OPENAI_BASE_URL", idleSeconds: 600 },
  "claude-code": { type: "cli", defaultModel: "sonnet", idleSeconds: 300, isAlwaysRemote: true },
  script: { type: "local", idleSeconds: 0 },
} satisfies Record<string, Kind>;

export type ProviderName = keyof typeof TABLE;
export const KINDS: Record<ProviderName, Kind> = TABLE;
export const PROVIDER_NAMES = Object.keys(KINDS) as ProviderName[];

export function keyVariable(provider: ProviderName): string {
  return `${provider.toUpperCase().replaceAll("-", "_")}_API_KEY`;
}
