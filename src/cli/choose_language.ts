import { type Config, configPath, MAX_CONFIG_BYTES } from "../base/config.ts";
import { homePath } from "../base/home.ts";
import { chooseTexts } from "../base/language.ts";
import { partUrl } from "../base/self.ts";
import { isRecord } from "../base/shape.ts";
import { readUserFile } from "../base/user_file.ts";
import { parseUserJson } from "../base/user_json.ts";
import { type CommandLine, usageError } from "./flags.ts";

/** The names of the files in lang/, which the build fills in. */
declare const LANGUAGES: string[];

let isFlagged = false;

/** For a command that depends on the config. The flag wins, even over a language that does not exist. */
export function checkLanguage({ language }: Config): void {
  if (language && !isFlagged) languageNamed(language);
}

/** Takes `pt`, `pt-BR` and `pt_BR.UTF-8` alike. */
export function findLanguage(given: string): string | undefined {
  return [given, given.trim().toLowerCase().split(/[-_.]/)[0]!].find((name) => LANGUAGES.includes(name));
}

export function languageNamed(given: string): string {
  const code = findLanguage(given);
  if (!code) throw usageError("usage.unknownLanguage", { given, known: LANGUAGES.join(", ") });
  return code;
}

export function languages(): string[] {
  return LANGUAGES;
}

/** Gives its code. A fault in the config is left to the commands that depend on it, so that `help` and `desktop stop` always work. */
export async function chooseLanguage(line: CommandLine): Promise<string> {
  const flag = line.text("language");
  isFlagged = flag !== undefined;
  const code = flag ? languageNamed(flag) : configuredLanguage();
  chooseTexts(
    code === "en" ? undefined : (await import(partUrl(`language-${code}`).href)).default,
  );
  return code;
}

/** Checking the whole config would cost 5 ms, and many commands need no more of it. */
function configuredLanguage(): string {
  try {
    const path = configPath(homePath());
    const config = parseUserJson(readUserFile(path, MAX_CONFIG_BYTES), path);
    return isRecord(config) && typeof config.language === "string" && findLanguage(config.language) || "en";
  } catch {
    return "en";
  }
}
