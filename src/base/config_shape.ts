import * as z from "zod/mini";
import { MAX_CONFIG_BYTES } from "./config.ts";
import { parsePattern } from "./host_pattern.ts";
import { t } from "./language.ts";
import { LEVELS, TOOL_PATTERN } from "./narrowing.ts";
import { Secret } from "./secret.ts";
import { isRecord } from "./shape.ts";
import { readStoredJson } from "./user_json.ts";

const Text = z.optional(z.string());

/** Built only for a config that has such a part, since this is on the way to every run. */
const ProviderSettings = z.lazy(() =>
  z.looseObject({
    type: z.optional(z.enum(["apikey", "cli", "local"])),
    key: z.optional(z.pipe(z.string(), z.transform((key) => new Secret(key.trim())))),
    baseUrl: z.optional(z.string()),
    context: z.optional(z.int().check(z.gte(256))),
    vision: z.optional(z.boolean()),
    idleSeconds: z.optional(z.number().check(z.positive(), z.lte(86_400))),
  })
);

/** Strict, because a misspelt limit would be no limit. */
const Rules = z.lazy(() => {
  const Patterns = z.optional(z.array(z.string().check(z.regex(TOOL_PATTERN))));
  return z.strictObject({ policy: z.optional(z.enum(LEVELS)), allow: Patterns, ask: Patterns, deny: Patterns });
});

/** Strict for the same reason. */
const NetworkRules = z.lazy(() => {
  const Hosts = z.optional(z.array(z.string().check(z.refine(parsePattern, { error: () => t("network.notAHost") }))));
  return z.strictObject({ allow: Hosts, allowPrivate: Hosts, listedOnly: z.optional(z.boolean()) });
});

const ConfigShape = z.looseObject({
  language: Text,
  provider: Text,
  model: Text,
  mode: z.optional(z.enum(["auto", "ask"])),
  terminal: z.optional(z.lazy(() => z.looseObject({ showsPanel: z.optional(z.boolean()), theme: Text }))),
  providers: z.optional(z.record(z.string(), ProviderSettings)),
  rules: z.optional(Rules),
  desktop: z.optional(z.lazy(() => z.strictObject({ network: z.optional(NetworkRules) }))),
  // Checked by the commands that use them.
  controller: z.optional(z.unknown()),
  ledger: z.optional(z.unknown()),
  // Each entry is checked by itself, so that one pasted from elsewhere cannot stop every run.
  mcpServers: z.optional(z.record(z.string(), z.unknown())),
});

export type Config = z.infer<typeof ConfigShape>;
export type NetworkRules = z.infer<typeof NetworkRules>;

export function parseConfig(path: string): Config {
  return readStoredJson(path, ConfigShape, MAX_CONFIG_BYTES, (value) => withoutBlanks(value ?? {}));
}

/** Programs that write this file leave `""` or `null` where a person would leave nothing. A variable may be empty. */
function withoutBlanks(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, inner]) =>
    inner !== null && (typeof inner !== "string" || inner.trim())
  );
  return Object.fromEntries(kept.map(([key, inner]) => [key, key === "env" ? inner : withoutBlanks(inner)]));
}

/** The keys that Warrant keeps and does not use. */
export function unknownKeys(config: Config, providers: string[]): string[] {
  const unknownIn = (value: object, shape: object): string[] =>
    Object.keys(value).filter((key) => !Object.hasOwn(shape, key));
  const inProviders = Object.entries(config.providers ?? {}).flatMap(([name, settings]) =>
    providers.includes(name)
      ? unknownIn(settings, ProviderSettings.def.getter().shape).map((key) => `${name}.${key}`)
      : [name]
  );
  return [...unknownIn(config, ConfigShape.shape), ...inProviders.map((place) => `providers.${place}`)];
}
