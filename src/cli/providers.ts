import type { Compartment } from "../base/compartment.ts";
import { homePath } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson, table } from "../base/output.ts";
import { oneLine } from "../base/text.ts";
import { MODELS } from "../providers/models.ts";
import { readPrices } from "../providers/price_file.ts";
import { ratesFor } from "../providers/prices.ts";
import type { CommandLine } from "./flags.ts";
import { providerStates, statePhrase } from "./provider_states.ts";
import { openConfig } from "./settings.ts";

export async function main(line: CommandLine, compartment: Compartment): Promise<void> {
  line.endsAfter(0);
  const home = homePath();
  const config = await openConfig(home);
  const prices = readPrices(home);
  const providers = await providerStates(compartment, config, line.has("offline"));
  const models = MODELS.map((model) => ({ ...model, rates: ratesFor(prices, model.provider, model.id) }));
  if (line.has("json")) return printJson({ providers, models });

  const installed = providers.flatMap(({ name, models = [] }) =>
    models.map((model) => [name, oneLine(model.name, 50), "", model.callsTools ? "$0" : t("providers.noTools")])
  );
  const listed = models.map(({ provider, id, window, rates }) => [
    provider,
    providers.some(({ name, defaultModel }) => name === provider && defaultModel === id)
      ? t("providers.default", { id })
      : id,
    String(window ?? "?"),
    rates ? `$${rates.input} / $${rates.output}` : "?",
  ]);
  print(
    table([
      t("providers.columns").split("|"),
      ...providers.map((state) => [state.name, state.keySource ?? "-", statePhrase(state)]),
    ]),
  );
  print(`\n${t("providers.catalogue")}\n${table([t("providers.modelColumns").split("|"), ...listed, ...installed])}`);
}
