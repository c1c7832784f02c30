import { estimatedTokens, foldPreview } from "../../agent/compaction.ts";
import { failure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import type { Tally } from "../../faces/meter.ts";
import { dollarsPhrase } from "../../faces/wording.ts";
import { priceOf, type PriceTable, ratesFor } from "../../providers/prices.ts";
import { NO_TOKENS } from "../../providers/usage.ts";

/** The prompt's tokens now and after a fold. Throws when there is nothing to fold. */
export function foldSizes({ conversation, latestStart }: Tally): { before: number; after: number } {
  const after = latestStart && foldPreview(conversation, latestStart.window);
  if (after === undefined) throw failure("dialogue.nothingToFold");
  // A provider that counts too few tokens would take the estimate below nothing.
  return { before: Math.round(estimatedTokens(conversation)), after: Math.max(0, after) };
}

/** `next` is the model that the next request goes to. */
export function foldCost(tally: Tally, prices: PriceTable, next: { provider: string; model: string }): string {
  const sizes = foldSizes(tally);
  const isLocal = tally.isOn(next) ? tally.latestStart!.isFree : next.provider === "ollama";
  const rates = ratesFor(prices, next.provider, next.model);
  if (isLocal) return t("dialogue.foldFree", sizes);
  if (!rates) return t("dialogue.foldUnknown", { ...sizes, model: next.model });
  const price = (tokens: object): string => dollarsPhrase(priceOf(rates, { ...NO_TOKENS, ...tokens }));
  const { before, after } = sizes;
  const costs = { anew: price({ cacheWrite: after }), cached: price({ cacheRead: before }) };
  return t("dialogue.foldCost", { ...sizes, ...costs, later: price({ cacheRead: after }) });
}
