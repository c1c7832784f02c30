import type { Usage } from "./provider.ts";

/** US dollars per million tokens. */
type Rates = Usage;

export interface Model {
  provider: string;
  id: string;
  rates: Rates;
  /** Above this many prompt tokens the whole request costs `factor` times as much. */
  longPrompt?: { above: number; factor: number };
}

function claude(name: string, input: number, cacheRead: number, cacheWrite: number, output: number): Model {
  return { provider: "anthropic", id: `claude-${name}`, rates: { input, cacheRead, cacheWrite, output } };
}

/** List prices as of January 2027. */
export const MODELS: Model[] = [
  claude("sonnet-5-6", 2, 0.1, 2.5, 10),
  claude("sonnet-5-5", 2, 0.1, 2.5, 10),
  claude("sonnet-5", 2, 0.2, 2.5, 10),
  claude("opus-5-6", 4, 0.2, 5, 20),
  claude("opus-5-5", 4, 0.2, 5, 20),
  claude("opus-5", 5, 0.5, 6.25, 25),
  claude("fable-5-2", 8, 0.2, 10, 40),
  claude("fable-5-1", 10, 0.25, 12.5, 50),
  { ...claude("haiku-5-5", 0.1, 0.01, 0.125, 0.5), longPrompt: { above: 100_000, factor: 5 } },
  claude("haiku-4-5", 1, 0.1, 1.25, 5),
];

export const NO_TOKENS: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

export function promptTokens({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input: a.input + b.input,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    output: a.output + b.output,
  };
}

function findModel(provider: string, id: string): Model | undefined {
  return MODELS.find((model) => model.provider === provider && model.id === id.replace(/-\d{8}$/, ""));
}

/** Whether a prompt of this many tokens is billed at the model's ordinary rate. */
export function isFlatRate(provider: string, id: string, prompt: number): boolean {
  return prompt <= (findModel(provider, id)?.longPrompt?.above ?? Infinity);
}

/** The dollars for `usage`, at the rate for a prompt of `prompt` tokens. Undefined when there is no known rate. */
export function priceOf(provider: string, id: string, usage: Usage, prompt = promptTokens(usage)): number | undefined {
  const model = findModel(provider, id);
  if (!model) return undefined;
  const factor = isFlatRate(provider, id, prompt) ? 1 : model.longPrompt!.factor;
  const kinds = Object.keys(model.rates) as (keyof Usage)[];
  return factor * kinds.reduce((sum, kind) => sum + usage[kind] * model.rates[kind], 0) / 1e6;
}
