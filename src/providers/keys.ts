import type { Config } from "../base/config.ts";
import { failure } from "../base/failure.ts";
import { infoOf } from "../base/files.ts";
import { absolute, variable } from "../base/home.ts";
import { Secret } from "../base/secret.ts";
import { readUserFile } from "../base/user_file.ts";
import { keyVariable, PROVIDER_NAMES, type ProviderName } from "./kinds.ts";

const MAX_KEY_FILE_BYTES = 65_536;

export const KEYED_PROVIDERS: ProviderName[] = PROVIDER_NAMES.filter((name) =>
  !["ollama", "claude-code", "script"].includes(name)
);

export interface FoundKey {
  key: Secret;
  source: string;
}

/** A key file may be a pipe, which can be read only once. */
const readKeyFiles = new Map<string, Secret>();

export function findKey(provider: ProviderName, config: Config, otherVariable?: string): FoundKey | undefined {
  if (!KEYED_PROVIDERS.includes(provider)) return undefined;
  const name = keyVariable(provider);
  const file = variable(`${name}_FILE`);
  if (file) {
    // What neither is a file nor looks like a path may be the key itself, so it is not quoted.
    if (!/^[/.~]/.test(file) && !infoOf(absolute(file))) {
      throw failure("provider.noKeyFile", { source: `${name}_FILE`, name });
    }
    const key = readKeyFiles.getOrInsertComputed(file, () => readKeyFile(absolute(file), `${name}_FILE`));
    return { key, source: `${name}_FILE` };
  }
  const stored = config.providers?.[provider]?.key;
  if (stored) return { key: checkedKey(stored.reveal(), "config.json"), source: "config.json" };
  const source = [name, otherVariable].find((candidate) => candidate && variable(candidate)?.trim());
  return source ? { key: checkedKey(variable(source)!, source), source } : undefined;
}

export function readKeyFile(path: string, source: string = path): Secret {
  return checkedKey(readUserFile(path, MAX_KEY_FILE_BYTES), source);
}

/** The key goes into a header, and the error for a bad header would quote it. */
function checkedKey(text: string, source: string): Secret {
  if (!/^(?!["']|[A-Z_]+=.)[!-~]+$/.test(text.trim())) throw failure("provider.badKey", { source });
  return new Secret(text.trim());
}
