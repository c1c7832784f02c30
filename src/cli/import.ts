// `warrant import`: copies from SentinelDesk's agent and the Sarah controller. It changes nothing there, and
// overwrites nothing that the user set here.
import * as z from "zod/mini";
import { configPath, MAX_CONFIG_BYTES } from "../base/config.ts";
import { parseConfig, unknownKeys } from "../base/config_shape.ts";
import { type Edit, updateConfig } from "../base/config_update.ts";
import { replaceFile } from "../base/durable.ts";
import { EXIT, failure } from "../base/failure.ts";
import { allNamesIn, infoOf, parentOf } from "../base/files.ts";
import { FOLDER_MARK, markFolder, refuseNewerFolder } from "../base/format.ts";
import { absolute, homePath, makePrivateFolder, variable } from "../base/home.ts";
import { t } from "../base/language.ts";
import { print, printJson } from "../base/output.ts";
import { readStoredJson, readUserJson } from "../base/user_json.ts";
import { KEYED_PROVIDERS, readKeyFile } from "../providers/keys.ts";
import { KINDS, PROVIDER_NAMES, type ProviderName } from "../providers/kinds.ts";
import { listPrices, MAX_PRICE_BYTES, pricePath, readPrices, writePrices } from "../providers/price_file.ts";
import { type PriceTable, ratesFor } from "../providers/prices.ts";
import { languageNamed } from "./choose_language.ts";
import type { CommandLine } from "./flags.ts";
import { copyController, isSarahFolder, sarahFolder } from "./import_controller.ts";
import { Report } from "./import_report.ts";
import { FIRST_SETTINGS, openConfig } from "./settings.ts";

const SETTINGS = ["language", "mode", "provider", "model"] as const;
const FOLDERS = ["memory", "skills"];
const MAX_FILE_BYTES = 16 << 20;
const Amount = z.number().check(z.nonnegative());
/** There, cache rates are multiples of the input rate, and zero stands for the usual multiple. */
const TheirPrices = z.record(
  z.string(),
  z.object({
    input: Amount,
    output: Amount,
    cache_read_multiplier: z.optional(Amount),
    cache_write_multiplier: z.optional(Amount),
  }),
);

export async function main(line: CommandLine): Promise<number> {
  line.endsAfter(1);
  const home = homePath();
  const named = line.words[0];
  const places = (named ? [named] : [`${variable("HOME")}/.sentineldesk`, sarahFolder()]).map(absolute);
  const folders = places.filter((path) => infoOf(path)?.isDirectory);
  if (folders.length === 0) throw failure("import.nothing", { path: places.join(", ") });
  const own = infoOf(home) && folders.find((from) => Deno.realPathSync(home) === Deno.realPathSync(from));
  if (own) throw failure("import.sameFolder", { path: own });
  folders.forEach(refuseNewerFolder);
  await openConfig(home);

  const reports: Report[] = [];
  for (const from of folders) {
    const report = new Report(from);
    await (isSarahFolder(from) ? copyController : copyAgent)(from, home, report);
    reports.push(report);
  }
  printReports(reports, line.has("json"));
  return reports.some(({ hasFaults }) => hasFaults) ? EXIT.failed : EXIT.finished;
}

function printReports(reports: Report[], asJson: boolean): void {
  if (asJson) {
    const folders = reports.map(({ from }) => from);
    const [copied, left] = [reports.flatMap(({ copied }) => copied), reports.flatMap(({ left }) => left)];
    return printJson({ from: folders[0], folders, copied, left });
  }
  print(
    reports.flatMap(({ from, copied, left }) => [
      t("import.from", { path: from }),
      ...copied.map((name) => t("import.copied", { name })),
      ...left.map((item) => t("import.left", item)),
    ]).join("\n"),
  );
}

async function copyAgent(from: string, home: string, report: Report): Promise<void> {
  for (const name of allNamesIn(from)) {
    const provider = KEYED_PROVIDERS.find((provider) => name === `${provider}.key`);
    await report.attempt(name, () => {
      if (name === "config.json") return copySettings(configPath(from), home, report);
      if (name === "pricing.json") return copyPrices(from, home, report);
      if (provider) {
        return updateConfig(home, (ours) =>
          keyEdits(
            provider,
            readKeyFile(`${from}/${name}`).reveal(),
            name,
            ours.providers?.[provider]?.key?.reveal(),
            report,
          ));
      }
      return FOLDERS.includes(name) ? copyFolder(from, home, name, report) : report.leave(name, "import.notUsed");
    });
  }
}

async function copySettings(path: string, home: string, report: Report): Promise<void> {
  const theirs = parseConfig(path);
  const unknown = unknownKeys(theirs, PROVIDER_NAMES);
  const isKnown = (name?: string): boolean => name === undefined || PROVIDER_NAMES.includes(name as ProviderName);
  await updateConfig(home, (ours) => {
    const edits: Edit[] = [];
    for (const key of Object.keys(readUserJson(path, z.optional(z.looseObject({})), MAX_CONFIG_BYTES) ?? {})) {
      const value = theirs[key];
      const isOfProvider = key === "provider" || key === "model";
      const isOurs = ours[key] !== undefined && ours[key] !== FIRST_SETTINGS[key as "mode"];
      if (key === "providers" || value === undefined || value === ours[key]) continue;
      if (!SETTINGS.includes(key as "mode") || (isOfProvider && !isKnown(theirs.provider))) {
        report.leave(`config.json: ${key}`, "import.notUsed");
      } else if (isOurs || (key === "model" && ours.provider && ours.provider !== theirs.provider)) {
        report.leave(`config.json: ${key}`, "import.alreadySet");
      } else {
        edits.push([[key], key === "language" ? languageNamed(String(value)) : value]);
        report.copied.push(`config.json: ${key}`);
      }
    }
    for (const [name, { key, type: _type, ...others }] of Object.entries(theirs.providers ?? {})) {
      const label = `config.json: providers.${name}`;
      for (const [field, value] of isKnown(name) ? Object.entries(others) : []) {
        const own = ours.providers?.[name]?.[field];
        if (unknown.includes(`providers.${name}.${field}`)) report.leave(`${label}.${field}`, "import.notUsed");
        else if (own === undefined) {
          edits.push([["providers", name, field], value]);
          report.copied.push(`${label}.${field}`);
        } else if (own !== value) report.leave(`${label}.${field}`, "import.alreadySet");
      }
      if (!isKnown(name)) report.leave(label, "import.notUsed");
      else if (key) {
        edits.push(
          ...keyEdits(name as ProviderName, key.reveal(), label, ours.providers?.[name]?.key?.reveal(), report),
        );
      }
    }
    return edits;
  });
}

function keyEdits(
  provider: ProviderName,
  key: string,
  label: string,
  ours: string | undefined,
  report: Report,
): Edit[] {
  if (ours && ours !== key) report.leave(label, "import.alreadySet");
  if (ours) return [];
  report.copied.push(label);
  return [[["providers", provider, "type"], KINDS[provider].type], [["providers", provider, "key"], key]];
}

/** A marked folder is another home of Warrant's, whose rates need no converting. */
function pricesIn(from: string): PriceTable {
  if (infoOf(`${from}/${FOLDER_MARK}`)) return readPrices(from);
  return Object.fromEntries(
    Object.entries(readStoredJson(pricePath(from), TheirPrices, MAX_PRICE_BYTES)).map(
      ([name, { input, output, ...multipliers }]) => {
        const times = (factor: number): number => Number((input * factor).toPrecision(12));
        const cache = {
          cache_read: times(multipliers.cache_read_multiplier || 0.1),
          cache_write: times(multipliers.cache_write_multiplier || 1.25),
        };
        return [name, { input, output, ...cache }];
      },
    ),
  );
}

/** The user's own rates take the place of each list price that they cover. */
function copyPrices(from: string, home: string, report: Report): void {
  const theirs = pricesIn(from);
  const merged = {
    ...Object.fromEntries(Object.entries(listPrices()).filter(([id]) => !ratesFor(theirs, "", id))),
    ...theirs,
  };
  const form = (table: object): string =>
    JSON.stringify(
      table,
      (_, value) => typeof value === "object" && !Array.isArray(value) ? Object.entries(value).sort() : value,
    );
  const ours = form(readPrices(home));
  if (ours === form(merged)) return;
  if (ours !== form(listPrices())) return report.leave("pricing.json", "import.alreadySet");
  writePrices(home, merged);
  report.copied.push("pricing.json");
}

function copyFolder(from: string, home: string, name: string, report: Report): void {
  if (!Deno.statSync(`${from}/${name}`).isDirectory) return report.leave(name, "import.notUsed");
  refuseNewerFolder(`${from}/${name}`);
  markFolder(`${home}/${name}`);
  for (const inner of allNamesIn(`${from}/${name}`)) {
    if (inner !== FOLDER_MARK) copyTree(from, home, `${name}/${inner}`, report);
  }
}

/** A link is copied as a link to the same place. */
function copyTree(from: string, home: string, name: string, report: Report): void {
  const [source, target] = [`${from}/${name}`, `${home}/${name}`];
  const kind = Deno.lstatSync(source);
  if (kind.isDirectory) return allNamesIn(source).forEach((inner) => copyTree(from, home, `${name}/${inner}`, report));
  const isLink = kind.isSymlink && infoOf(source) !== undefined;
  if (!isLink && (!kind.isFile || kind.size > MAX_FILE_BYTES)) return report.leave(name, "import.notFile");
  if (infoOf(target)) {
    const content = (path: string): string => isLink ? Deno.realPathSync(path) : Deno.readFileSync(path).toBase64();
    return content(source) === content(target) ? undefined : report.leave(name, "import.alreadySet");
  }
  makePrivateFolder(parentOf(target));
  if (isLink) Deno.symlinkSync(Deno.realPathSync(source), target);
  else replaceFile(target, Deno.readFileSync(source), 0o600 | kind.mode! & 0o100);
  report.copied.push(name);
}
