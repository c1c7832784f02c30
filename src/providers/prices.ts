import { canonicalName, type Rates } from "./models.ts";
import { promptTokens, type Usage } from "./usage.ts";

/** The content of pricing.json. */
export type PriceTable = Record<string, Rates>;

/** A key with a digit in it names one model, so a new version never borrows an old one's rate. Any other names a family. */
export function ratesFor(table: PriceTable, provider: string, model: string): Rates | undefined {
  const name = canonicalName(model);
  const keys = Object.keys(table);
  const families = keys.filter((key) => !/\d/.test(key) && name.includes(key.toLowerCase()));
  const key = [`${provider}/${model}`, model].find((exact) => Object.hasOwn(table, exact)) ??
    keys.find((key) => !key.includes("/") && canonicalName(key) === name) ??
    families.sort((a, b) => b.length - a.length)[0];
  return key === undefined ? undefined : table[key];
}

export function isLongPrompt(rates: Rates | undefined, tokens: number): boolean {
  return tokens > (rates?.long_prompt?.above ?? Infinity);
}

/** The dollars for `usage`, at the rate for a prompt of `prompt` tokens. */
export function priceOf(rates: Rates, usage: Usage, prompt: number = promptTokens(usage)): number {
  const { input, output, cache_read = input, cache_write = input } = rates;
  const { input_factor = 1, output_factor = 1 } = isLongPrompt(rates, prompt) ? rates.long_prompt! : {};
  const forPrompt = usage.input * input + usage.cacheRead * cache_read + usage.cacheWrite * cache_write;
  return (forPrompt * input_factor + usage.output * output * output_factor) / 1e6;
}
