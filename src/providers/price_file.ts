// pricing.json: written once, and then the user's. The trail holds tokens, so a correction re-prices all history.
import * as z from "zod/mini";
import { replaceFile } from "../base/durable.ts";
import { infoUnlessAbsent } from "../base/files.ts";
import { FORMAT_VERSION } from "../base/format.ts";
import { makePrivateFolder } from "../base/home.ts";
import { readStoredJson } from "../base/user_json.ts";
import { MODELS } from "./models.ts";
import type { PriceTable } from "./prices.ts";

export const MAX_PRICE_BYTES = 4 << 20;

const Amount = z.number().check(z.nonnegative());
/** Strict, because a misspelt rate would give a wrong bill. */
const Table = z.record(
  z.string().check(z.minLength(1)),
  z.strictObject({
    input: Amount,
    output: Amount,
    cache_read: z.optional(Amount),
    cache_write: z.optional(Amount),
    long_prompt: z.optional(z.strictObject({ above: Amount, input_factor: Amount, output_factor: Amount })),
  }),
);

export function pricePath(home: string): string {
  return `${home}/pricing.json`;
}

export function listPrices(): PriceTable {
  return JSON.parse(JSON.stringify(Object.fromEntries(MODELS.map(({ id, rates }) => [id, rates]))));
}

export function readPrices(home: string): PriceTable {
  return infoUnlessAbsent(pricePath(home)) ? readStoredJson(pricePath(home), Table, MAX_PRICE_BYTES) : listPrices();
}

export function writePrices(home: string, table: PriceTable): void {
  makePrivateFolder(home);
  const lines = Object.entries({ version: FORMAT_VERSION, ...table })
    .map(([name, value]) => `  ${JSON.stringify(name)}: ${JSON.stringify(value)}`);
  replaceFile(pricePath(home), `{\n${lines.join(",\n")}\n}\n`);
}

/** Writes the list prices first, if the user has no file yet. */
export function openPrices(home: string): PriceTable {
  if (!infoUnlessAbsent(pricePath(home))) writePrices(home, listPrices());
  return readPrices(home);
}
