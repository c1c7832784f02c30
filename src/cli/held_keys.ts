// Every credential that a run's monitor can see, whether or not this run uses it.
import type { Config } from "../base/config.ts";
import { infoOf } from "../base/files.ts";
import { absolute, variable } from "../base/home.ts";
import { isRecord } from "../base/shape.ts";
import { KEYED_PROVIDERS, readKeyFile } from "../providers/keys.ts";
import { keyVariable, KINDS } from "../providers/kinds.ts";

/** Only a name's last word says what it holds: `TOKENIZER_MODEL` and `KEY_FOLDER` are no secrets. */
const NAMES_A_SECRET = /(key|token|secret|password|passwd|credentials?|authorization|cookie|_pat|_pass|_auth)$/i;
/** As in `--api-key X`, `?token=X` and `Bearer X`. */
const LABELLED = /(?:\b(?:bearer|basic) |(?:key|token|secret|password)["']?[ =:]+["']?)([^\s"'&]+)/gi;

export function heldKeys(config: Config): string[] {
  const ofProviders = KEYED_PROVIDERS.flatMap((name) => [
    variable(keyVariable(name)),
    KINDS[name].otherKeyVariable && variable(KINDS[name].otherKeyVariable),
    config.providers?.[name]?.key?.reveal(),
    keyInFile(variable(`${keyVariable(name)}_FILE`)),
  ]);
  const ofServers = Object.values(config.mcpServers ?? {}).flatMap(secretsOfServer);
  return [...ofProviders, ...ofServers, variable("CLAUDE_CODE_OAUTH_TOKEN")].flatMap((key) => key?.trim() || []);
}

/** Of an entry in `mcpServers`, usable or not. */
export function secretsOfServer(entry: unknown): string[] {
  if (!isRecord(entry)) return [];
  const named = [entry.env, entry.headers].filter(isRecord).flatMap(Object.entries);
  const texts = [[entry.args].flat().join(" "), entry.url, ...named.map(([, value]) => value)];
  return [
    ...named.filter(([name]) => NAMES_A_SECRET.test(name))
      .map(([, value]) => String(value).replace(/^(bearer|basic|token) +/i, "")),
    ...texts.flatMap((text) => Array.from(String(text).matchAll(LABELLED), ([, value]) => value!)),
  ].filter((value) => !/^(~\/|\.\/|--|https?:)/.test(value) && !(value.startsWith("/") && infoOf(value)));
}

/** A pipe could wait for ever. A fault is for a run that uses this key to report. */
function keyInFile(path: string | undefined): string | undefined {
  try {
    return path && infoOf(absolute(path))?.isFile ? readKeyFile(absolute(path)).reveal() : undefined;
  } catch {
    return undefined;
  }
}
