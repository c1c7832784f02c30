// The models that Warrant knows of. Any other name may be used too.
import type { ProviderName } from "./kinds.ts";
import type { Profile, ProviderChoice } from "./provider.ts";

/** US dollars per million tokens, under the names that pricing.json uses. */
export interface Rates {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
  /** Above this many prompt tokens, the whole request's input and output cost these multiples. */
  long_prompt?: { above: number; input_factor: number; output_factor: number };
}

export interface Model {
  provider: ProviderName;
  id: string;
  /** The most tokens that a prompt may have. */
  window?: number;
  /** The list price as of January 2027. It only seeds pricing.json. */
  rates?: Rates;
}

type Row = [name: string, window: number, input: number, cacheRead: number, cacheWrite: number, output: number];

function model(
  provider: ProviderName,
  [id, window, input, cache_read, cache_write, output]: Row,
  long_prompt?: Rates["long_prompt"],
): Model {
  return { provider, id, window, rates: { input, cache_read, cache_write, output, long_prompt } };
}

const GPT_LONG = { above: 272_000, input_factor: 2, output_factor: 1.5 };

const DIRECT: Model[] = [
  model("anthropic", ["claude-sonnet-5-6", 1e6, 2, 0.1, 2.5, 10]),
  model("anthropic", ["claude-sonnet-5-5", 1e6, 2, 0.1, 2.5, 10]),
  model("anthropic", ["claude-sonnet-5", 1e6, 2, 0.2, 2.5, 10]),
  model("anthropic", ["claude-opus-5-6", 1e6, 4, 0.2, 5, 20]),
  model("anthropic", ["claude-opus-5-5", 1e6, 4, 0.2, 5, 20]),
  model("anthropic", ["claude-opus-5", 1e6, 5, 0.5, 6.25, 25]),
  model("anthropic", ["claude-fable-5-2", 1e6, 8, 0.2, 10, 40]),
  model("anthropic", ["claude-fable-5-1", 1e6, 10, 0.25, 12.5, 50]),
  model("anthropic", ["claude-haiku-5-5", 1e6, 0.1, 0.01, 0.125, 0.5], {
    above: 100_000,
    input_factor: 5,
    output_factor: 5,
  }),
  model("anthropic", ["claude-haiku-4-5", 200_000, 1, 0.1, 1.25, 5]),
  model("openai", ["gpt-6.3-astra", 922_000, 8, 0.4, 10, 40], GPT_LONG),
  model("openai", ["gpt-6.2-astra", 922_000, 8, 0.4, 10, 40], GPT_LONG),
  model("openai", ["gpt-6.2-sol", 922_000, 2, 0.1, 2.5, 10], GPT_LONG),
  model("openai", ["gpt-6.1-sol", 922_000, 2, 0.1, 2.5, 10], GPT_LONG),
  model("openai", ["gpt-6.1-terra", 922_000, 1, 0.05, 1.25, 5], GPT_LONG),
  model("openai", ["gpt-6-luna", 922_000, 0.1, 0.01, 0.125, 0.5], GPT_LONG),
  model("openai", ["gpt-5.2", 272_000, 1.75, 0.175, 1.75, 14]),
];

export const MODELS: Model[] = [
  ...DIRECT,
  ...["anthropic/claude-sonnet-5.6", "anthropic/claude-opus-5.6", "openai/gpt-6.2-sol"]
    .map((id): Model => ({ provider: "openrouter", id, window: windowOf(id) })),
  { provider: "ollama-cloud", id: "gpt-oss:120b" },
  ...["sonnet", "opus", "haiku"].map((id): Model => ({ provider: "claude-code", id, window: 200_000 })),
];

/** One spelling for a model, whichever provider serves it: no vendor in front, no date behind, and no dots. */
export function canonicalName(id: string): string {
  return id.toLowerCase().replace(/^.*\//, "").replace(/-\d{4}-?\d\d-?\d\d$/, "").replaceAll(".", "-");
}

export function windowOf(id: string): number | undefined {
  return DIRECT.find((model) => canonicalName(model.id) === canonicalName(id))?.window;
}

/** For a provider that is not asked what its model can do. */
export function profileOf({ name, hasVision = true, context }: ProviderChoice, model: string): Profile {
  return { provider: name, model, hasVision, window: context ?? windowOf(model) };
}
