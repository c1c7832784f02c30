import * as z from "zod/mini";
import { Secret } from "./secret.ts";
import { readUserJson } from "./user_json.ts";

const MAX_BYTES = 1 << 20;

const ConfigShape = z.object({
  provider: z.optional(z.string()),
  model: z.optional(z.string()),
  providers: z.optional(z.record(
    z.string(),
    z.object({
      key: z.optional(z.pipe(z.string(), z.transform((key) => key.trim() ? new Secret(key.trim()) : undefined))),
      context: z.optional(z.int().check(z.gte(256))),
      idleSeconds: z.optional(z.number().check(z.positive(), z.lte(86_400))),
    }),
  )),
});

export type Config = z.infer<typeof ConfigShape>;

export function parseConfig(path: string): Config {
  return readUserJson(path, z.optional(ConfigShape), MAX_BYTES) ?? {};
}
