import { failure, unlessMissing } from "./failure.ts";
import type { Config } from "./config_shape.ts";

export type { Config };

export async function readConfig(home: string): Promise<Config> {
  const path = `${home}/config.json`;
  const info = unlessMissing(() => Deno.statSync(path));
  if (!info) return {};
  if (info.mode! & 0o066) throw failure("config.exposed", { path });
  const { parseConfig } = await import("./config_shape.ts");
  return parseConfig(path);
}
