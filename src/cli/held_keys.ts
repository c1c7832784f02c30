// Every credential that a run's monitor can see, whether or not this run uses it.
import type { Config } from "../base/config.ts";
import { infoOf } from "../base/files.ts";
import { absolute, variable } from "../base/home.ts";
import { isRecord } from "../base/shape.ts";
import { KEYED_PROVIDERS, readKeyFile } from "../providers/keys.ts";
import { keyVariable } from "../providers/kinds.ts";

const NAMES_A_SECRET = /key|token|secret|passw|auth|credential|cookie|(^|_)pat$/i;

export function heldKeys(config: Config): string[] {
  const ofProviders = KEYED_PROVIDERS.flatMap((name) => [
    variable(keyVariable(name)),
    config.providers?.[name]?.key?.reveal(),
    keyInFile(variable(`${keyVariable(name)}_FILE`)),
  ]);
  const ofServers = Object.values(config.mcpServers ?? {}).filter(isRecord)
    .flatMap(({ env, headers }) => [env, headers]).filter(isRecord).flatMap(Object.entries)
    .filter(([name, value]) => NAMES_A_SECRET.test(name) && !/^(\/|~\/|\.\/|https?:)/.test(String(value)))
    .map(([, value]) => String(value).replace(/^(bearer|basic|token) +/i, ""));
  return [...ofProviders, ...ofServers, variable("CLAUDE_CODE_OAUTH_TOKEN")].flatMap((key) => key?.trim() ?? []);
}

/** A pipe could wait for ever. A fault is for a run that uses this key to report. */
function keyInFile(path: string | undefined): string | undefined {
  try {
    return path && infoOf(absolute(path))?.isFile ? readKeyFile(absolute(path)).reveal() : undefined;
  } catch {
    return undefined;
  }
}
