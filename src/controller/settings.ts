// The part of config.json under `controller`.
import * as z from "zod/mini";
import { type Config, configPath } from "../base/config.ts";
import { failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { TIERS } from "../base/machine_protocol.ts";
import { narrate } from "../base/output.ts";

const Name = z.string().check(z.regex(/^[a-z0-9][a-z0-9._-]{0,63}$/));
const Words = z.array(z.string());

const AgentSettings = z.looseObject({
  argv: Words.check(z.minLength(1)),
  env: z._default(Words, []),
  model: z.optional(z.string().check(z.regex(/^[A-Za-z0-9][\w.:/-]{0,127}$/))),
  reasoningEffort: z.optional(z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"])),
  mode: z.optional(z.enum(["read-only", "agent", "agent-full-access"])),
});

export const ControllerSettings = z.looseObject({
  endpoint: z.optional(z.string()),
  pin: z.optional(z.string()),
  tier: z._default(z.enum(TIERS), "probe"),
  roots: z._default(Words, []),
  preApproved: z._default(Words, []),
  machineName: z.optional(z.string()),
  machineId: z.optional(z.string()),
  agents: z._default(z.record(Name, AgentSettings), {}),
  registryAgents: z._default(z.boolean(), false),
  curatedExecute: z.optional(Words),
  curatedRun: z._default(z.record(Name, Words), {}),
  probePath: z.optional(z.string()),
  // Checked where they are used.
  claudeEnv: z.optional(z.unknown()),
  registryUrl: z.optional(z.unknown()),
  heartbeatSeconds: z.optional(z.unknown()),
});

export type ControllerSettings = z.infer<typeof ControllerSettings>;

export function controllerSettings(config: Config, home: string): ControllerSettings {
  const { data, error } = ControllerSettings.safeParse(config.controller ?? {});
  // A misspelt limit would leave its default in force.
  const unknown = Object.keys(data ?? {}).filter((key) => !Object.hasOwn(ControllerSettings.shape, key));
  if (unknown.length > 0) narrate(t("controller.unknownKeys", { keys: unknown.join(", ") }), "yellow");
  if (data) return data;
  const place = ["controller", ...error.issues[0]!.path].join(".");
  throw failure("controller.badSetting", { path: configPath(home), place });
}
