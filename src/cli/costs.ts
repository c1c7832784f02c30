import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate, print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { costPhrase } from "../faces/wording.ts";
import { openPrices, pricePath } from "../providers/price_file.ts";
import { askReader } from "./ask_reader.ts";
import type { CommandLine } from "./flags.ts";
import type { ModelCosts } from "./reading/all_runs.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const home = homePath();
  openPrices(home);
  const models = await askReader(compartment, "costs", undefined);
  if (line.has("json")) return printJson(models);
  if (models.length === 0) return narrate(t("history.empty"));
  print(table([t("costs.columns").split("|"), ...models.map(toRow)]));

  const priced = models.filter(({ dollars }) => dollars !== null);
  const uncounted = models.length - priced.length + models.filter((model) => model.uncounted > 0).length;
  const total = priced.length === 0 ? undefined : priced.reduce((sum, { dollars }) => sum + dollars!, 0);
  print(t("costs.total", { cost: costPhrase(total, { isFree: models.every(({ isFree }) => isFree), uncounted }) }));
  narrate(t("costs.rates", { path: pricePath(home) }), "dim");
}

function toRow(costs: ModelCosts): string[] {
  const { provider, model, runs, turns, calls, usage, dollars, toolShare } = costs;
  return [
    oneLine(`${provider} ${model}`, 50),
    ...[runs, turns, calls, usage.input, usage.cacheRead, usage.cacheWrite, usage.output].map(String),
    toolShare === null ? "?" : `${Math.round(toolShare * 100)}%`,
    costPhrase(dollars ?? undefined, costs),
  ];
}
