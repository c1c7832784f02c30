// The part of `warrant import` that copies a Sarah controller's folder.
import * as z from "zod/mini";
import { configPath, MAX_CONFIG_BYTES, readConfig } from "../base/config.ts";
import { type Edit, updateConfig } from "../base/config_update.ts";
import { replaceFile } from "../base/durable.ts";
import { allNamesIn, infoOf } from "../base/files.ts";
import { absolute, variable } from "../base/home.ts";
import { isRecord } from "../base/shape.ts";
import { readUserJson } from "../base/user_json.ts";
import { ControllerSettings } from "../controller/settings.ts";
import { readToken, tokenIn, tokenPath, writeToken } from "../controller/token.ts";
import type { Report } from "./import_report.ts";

const MAX_JOURNAL_BYTES = 16 << 20;
/** Each of their entries is copied or left by itself. */
const TABLES = ["agents", "curatedRun"];
/** These name a pairing. What was allowed to one must not be added to another. */
const IDENTITY = ["endpoint", "machineId"];

type Fields = Record<string, unknown>;

export function sarahFolder(): string {
  const settings = variable("XDG_CONFIG_HOME") ?? `${variable("HOME")}/.config`;
  return absolute(variable("SARAH_CONTROLLER_HOME") ?? `${settings}/sarah-controller`);
}

export function isSarahFolder(path: string): boolean {
  if (path === sarahFolder() || ["token", "journal.log"].some((name) => infoOf(`${path}/${name}`))) return true;
  try {
    return ["tier", ...IDENTITY].some((key) => key in fieldsIn(path));
  } catch {
    return false; // The import that follows says what is wrong with the file.
  }
}

export async function copyController(from: string, home: string, report: Report): Promise<void> {
  // In this order, the settings come before the token that depends on them.
  for (const name of allNamesIn(from)) {
    await report.attempt(name, () => {
      if (name === "config.json") return copySettings(fieldsIn(from), home, report);
      if (name === "token") return copyToken(from, home, report);
      if (name === "journal.log") return copyJournal(`${from}/${name}`, `${home}/sarah-journal.log`, report);
      return report.leave(name, "import.notUsed");
    });
  }
}

function fieldsIn(folder: string): Fields {
  return readUserJson(configPath(folder), z.optional(z.looseObject({})), MAX_CONFIG_BYTES) ?? {};
}

function asFields(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

async function copySettings(theirs: Fields, home: string, report: Report): Promise<void> {
  await updateConfig(home, (config) => {
    const ours = asFields(config.controller);
    const isPairedElsewhere = IDENTITY.some((key) => ours[key] !== undefined && ours[key] !== theirs[key]) ||
      (infoOf(tokenPath(home)) && ours.endpoint === undefined);
    if (isPairedElsewhere) return report.leave("config.json", "import.alreadySet") ?? [];

    const edits: Edit[] = [];
    const copy = (path: string[], value: unknown, own: unknown): void => {
      const label = `config.json: controller.${path.join(".")}`;
      const alone = path.reduceRight((inner, key) => ({ [key]: inner }), value);
      if (value === "" || value === null || JSON.stringify(value) === JSON.stringify(own)) return;
      if (!Object.hasOwn(ControllerSettings.shape, path[0]!)) return report.leave(label, "import.notUsed");
      if (own !== undefined) return report.leave(label, "import.alreadySet");
      if (!ControllerSettings.safeParse(alone).success) return report.leave(label, "import.notValid");
      edits.push([["controller", ...path], value]);
      report.copied.push(label);
    };
    for (const [key, value] of Object.entries(theirs)) {
      if (!TABLES.includes(key) || !isRecord(value)) copy([key], value, ours[key]);
      else for (const [name, entry] of Object.entries(value)) copy([key, name], entry, asFields(ours[key])[name]);
    }
    return edits;
  });
}

/** A token is copied only to where it will be sent to the server that issued it. */
async function copyToken(from: string, home: string, report: Report): Promise<void> {
  const [theirs, ours] = [fieldsIn(from), asFields((await readConfig(home)).controller)];
  const [token, own] = [tokenIn(`${from}/token`, theirs), readToken(home, ours)];
  if (own?.reveal() === token?.reveal()) return;
  if (!token || IDENTITY.some((key) => !theirs[key])) return report.leave("token", "import.noServer");
  if (own || IDENTITY.some((key) => ours[key] !== theirs[key])) return report.leave("token", "import.alreadySet");
  writeToken(home, token);
  report.copied.push("token");
}

/** It has no hash chain, so it stays a plain file beside ours. */
function copyJournal(source: string, target: string, report: Report): void {
  const info = infoOf(source);
  if (!info?.isFile || info.size > MAX_JOURNAL_BYTES) return report.leave("journal.log", "import.notFile");
  const content = Deno.readFileSync(source);
  if (!infoOf(target)) {
    replaceFile(target, content);
    report.copied.push("journal.log");
  } else if (content.toBase64() !== Deno.readFileSync(target).toBase64()) {
    report.leave("journal.log", "import.alreadySet");
  }
}
