// Checks of Warrant's own home, store and sandbox, and of its providers.
import type { Compartment } from "../../base/compartment.ts";
import type { Config } from "../../base/config.ts";
import { unknownKeys } from "../../base/config_shape.ts";
import { asFailure, Failure, failure } from "../../base/failure.ts";
import { infoOf, namesIn } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import { proveBareSandbox } from "../../desktop/enclosure.ts";
import { chooseProvider } from "../../providers/choice.ts";
import { PROVIDER_NAMES } from "../../providers/kinds.ts";
import { SUGGESTED_MODEL } from "../../providers/ollama_models.ts";
import { readPrices } from "../../providers/price_file.ts";
import { askReader } from "../ask_reader.ts";
import { type ProviderState, statePhrase } from "../provider_states.ts";
import { attempt, type Check, check } from "./check.ts";

/** These hold keys or records. */
const PRIVATE =
  /^(config\.json|agent\..*|objects|memory|run|desktop|journal|stores|checks|controller\.token|sarah-journal\.log|.*\.key)$/;

/** Of each store. Reading them all can take a minute, and is what `audit` is for. */
const NEWEST_RUNS = 3;
/** What SQLite needs even to read a store. */
const LEAST_ROOM = 32_768;

export function checkHome(home: string): Promise<Check> {
  return attempt("home", () => {
    if (!infoOf(home)) return home;
    const paths = [home, ...namesIn(home).filter((name) => PRIVATE.test(name)).map((name) => `${home}/${name}`)];
    const exposed = paths.filter((path) => (infoOf(path)?.mode ?? 0) & 0o077);
    if (exposed.length > 0) throw failure("doctor.exposed", { paths: exposed.join(" ") });
    return home;
  });
}

export function checkDisk(home: string): Promise<Check> {
  return attempt("disk", () => {
    if (!infoOf(home)) return;
    const probe = Deno.makeTempFileSync({ dir: home });
    using _removal = { [Symbol.dispose]: (): void => Deno.removeSync(probe) };
    Deno.writeFileSync(probe, new Uint8Array(LEAST_ROOM));
  });
}

export function checkConfig(config: Config): Check {
  const unknown = unknownKeys(config, PROVIDER_NAMES);
  return unknown.length === 0
    ? check("config", "ok")
    : check("config", "warn", t("doctor.unknownKeys", { keys: unknown.join(", ") }));
}

export function checkPrices(home: string): Promise<Check> {
  return attempt("prices", () => void readPrices(home));
}

export function checkStore(compartment: Compartment): Promise<Check> {
  return attempt("store", async () => {
    const verdict = await askReader(compartment, "audit", NEWEST_RUNS, "keepsRights");
    if (!verdict.ok) throw new Failure(verdict.message);
    return t("doctor.storeCounts", { runs: verdict.runs });
  });
}

export function checkSandbox(compartment: Compartment, home: string): Promise<Check> {
  return attempt("sandbox", () => proveBareSandbox(compartment.program("bwrap"), home));
}

/** A provider that is set up and does not work is a failure. Having none is not, since the doctor needs no model. */
export function checkProviders(states: ProviderState[], config: Config): Check[] {
  const setUp = states.filter(({ name, state }) =>
    name === config.provider ||
    (name !== "ollama" && ["reachable", "keyRefused", "unreachable", "broken"].includes(state))
  );
  const works = ({ state }: ProviderState): boolean => ["reachable", "installed", "notAsked"].includes(state);
  const ollama = states.find(({ name }) => name === "ollama")!;
  const usable = ollama.models?.filter(({ callsTools }) => callsTools).map(({ name }) => name) ?? [];
  const ollamaDetail = usable.join(", ") || t("ollama.noModel", { url: ollama.url ?? "", model: SUGGESTED_MODEL });
  return [
    ...setUp.map((state) => check("provider", works(state) ? "ok" : "fail", `${state.name}: ${statePhrase(state)}`)),
    ollama.models
      ? check("ollama", usable.length > 0 ? "ok" : "warn", ollamaDetail)
      : check("ollama", "skip", statePhrase(ollama)),
    checkChoice(config, usable),
  ];
}

function checkChoice(config: Config, localModels: string[]): Check {
  try {
    const { name, model = localModels[0] } = chooseProvider({}, config);
    const isMissing = name === "ollama" && !localModels.some((local) => local === model || local === `${model}:latest`);
    return isMissing ? check("model", "warn", model) : check("model", "ok", [name, model].filter(Boolean).join(" "));
  } catch (error) {
    return check("model", "fail", asFailure(error).message);
  }
}
