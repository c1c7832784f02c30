import type { Config } from "./config_shape.ts";
import { failure } from "./failure.ts";
import { infoUnlessAbsent } from "./files.ts";
import { refuseNewerFolder } from "./format.ts";

export type { Config };

export const MAX_CONFIG_BYTES = 1 << 20;

export function configPath(home: string): string {
  return `${home}/config.json`;
}

export async function readConfig(home: string): Promise<Config> {
  refuseNewerFolder(home);
  const path = configPath(home);
  const info = infoUnlessAbsent(path);
  if (!info) return {};
  if (info.mode! & 0o066) throw failure("config.exposed", { path });
  const { parseConfig } = await import("./config_shape.ts");
  return parseConfig(path);
}
