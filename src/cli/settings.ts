// Opens the config for a command that depends on it.
import { type Config, configPath, readConfig } from "../base/config.ts";
import { asFailure, failure } from "../base/failure.ts";
import { infoOf, infoUnlessAbsent, namesIn } from "../base/files.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { KEYED_PROVIDERS, readKeyFile } from "../providers/keys.ts";
import { KINDS } from "../providers/kinds.ts";
import { checkLanguage } from "./choose_language.ts";

export const FIRST_SETTINGS = { language: "en", mode: "auto" };

/** Writes the first config if there is none, and moves in any key that was dropped into the home. */
export async function openConfig(home: string): Promise<Config> {
  const isFirst = (): boolean => !infoUnlessAbsent(configPath(home));
  if (isFirst()) {
    const { updateConfig } = await import("../base/config_update.ts");
    await updateConfig(
      home,
      () => isFirst() ? Object.entries(FIRST_SETTINGS).map(([key, value]) => [[key], value]) : [],
    );
  }
  for (const file of droppedKeyFiles(home)) {
    await readConfig(home); // A broken config stops the command, and a bad key file does not.
    await moveKeyIn(home, file).catch((error) => narrate(asFailure(error).message, "yellow"));
  }
  const config = await readConfig(home);
  checkLanguage(config);
  return config;
}

export function droppedKeyFiles(home: string): string[] {
  return namesIn(home).filter((name) => name.endsWith(".key") && name !== "trail.key");
}

/** The file is deleted only after the key has been read back from the config. */
async function moveKeyIn(home: string, file: string): Promise<void> {
  const path = `${home}/${file}`;
  const name = KEYED_PROVIDERS.find((provider) => file === `${provider}.key`);
  if (!name) throw failure("config.strayKey", { path, known: KEYED_PROVIDERS.join(", ") });
  const { updateConfig } = await import("../base/config_update.ts");
  let key: string | undefined;
  let earlier: string | undefined;
  const stored = await updateConfig(home, (config) => {
    key = infoOf(path) && readKeyFile(path).reveal(); // Another process may have moved it meanwhile.
    earlier = config.providers?.[name]?.key?.reveal();
    return key ? [[["providers", name, "type"], KINDS[name].type], [["providers", name, "key"], key]] : [];
  });
  if (!key) return;
  if (stored.providers?.[name]?.key?.reveal() !== key) throw failure("config.keyNotStored", { path });
  await Deno.remove(path).catch((error) => infoOf(path) && Promise.reject(error));
  narrate(t(earlier && earlier !== key ? "config.keyReplaced" : "config.keyMoved", { path, config: configPath(home) }));
}
