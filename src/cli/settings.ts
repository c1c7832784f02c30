// Opens the config for a command that depends on it.
import { type Config, configPath, readConfig } from "../base/config.ts";
import { failure } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { KEYED_PROVIDERS, readKeyFile } from "../providers/keys.ts";
import { KINDS, type ProviderName } from "../providers/kinds.ts";
import { languageNamed } from "./choose_language.ts";

export const FIRST_SETTINGS = { language: "en", mode: "auto" };

/** Writes the first config if there is none, and moves in any key that was dropped into the home. */
export async function openConfig(home: string): Promise<Config> {
  const dropped = KEYED_PROVIDERS.filter((name) => infoOf(`${home}/${name}.key`));
  const isFirst = (): boolean => !infoOf(configPath(home));
  if (isFirst()) {
    const { updateConfig } = await import("../base/config_update.ts");
    await updateConfig(
      home,
      () => isFirst() ? Object.entries(FIRST_SETTINGS).map(([key, value]) => [[key], value]) : [],
    );
  }
  for (const name of dropped) await moveKeyIn(home, name);
  const config = await readConfig(home);
  if (config.language) languageNamed(config.language);
  return config;
}

/** The file is deleted only after the key has been read back from the config. */
async function moveKeyIn(home: string, name: ProviderName): Promise<void> {
  const { updateConfig } = await import("../base/config_update.ts");
  const path = `${home}/${name}.key`;
  let key: string | undefined;
  const stored = await updateConfig(home, () => {
    key = infoOf(path) && readKeyFile(path).reveal(); // Another process may have moved it meanwhile.
    return key ? [[["providers", name, "type"], KINDS[name].type], [["providers", name, "key"], key]] : [];
  });
  if (!key) return;
  if (stored.providers?.[name]?.key?.reveal() !== key) throw failure("config.keyNotStored", { path });
  await Deno.remove(path).catch((error) => infoOf(path) && Promise.reject(error));
  narrate(t("config.keyMoved", { path, config: configPath(home) }));
}
