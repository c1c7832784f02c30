import policy from "../../policy/roles.json" with { type: "json" };
import type { Rules } from "../agent/limits.ts";
import type { Config } from "../base/config.ts";
import { failure } from "../base/failure.ts";
import { type Level, LEVELS, TOOL_PATTERN } from "../base/narrowing.ts";
import { type CommandLine, usageError } from "./flags.ts";

type Role = keyof typeof policy.roles;

export const ROLES = Object.keys(policy.roles) as Role[];
export const DEFAULT_ROLE: Role = "efficient";

/** The role, the flags and the config together. Where they differ, the narrowest holds. */
export function rulesFrom(line: CommandLine, config: Config): { role: Role; rules: Rules } {
  const misplaced = Object.keys(config).find((key) =>
    /^(deny|ask|allow|policy|roles?|rule|permissions?|limits?)$/i.test(key)
  );
  const miscased = Object.keys(config).find((key) => /^(mode|rules|desktop)$/i.test(key) && key !== key.toLowerCase());
  if (miscased) throw failure("config.miscasedLimit", { key: miscased, meant: miscased.toLowerCase() });
  if (misplaced) throw failure("config.misplacedLimit", { key: misplaced });
  if (new Set(line.all("role")).size > 1) throw usageError("usage.twoRoles");
  const role = line.oneOf("role", ROLES) ?? DEFAULT_ROLE;
  const { policy: roleLevel, usesTwins } = policy.roles[role];
  const levels = [roleLevel as Level, ...line.allOf("policy", LEVELS), config.rules?.policy];
  const denied = line.all("deny").flatMap((list) => list.split(",")).map((pattern) => pattern.trim());
  const malformed = denied.find((pattern) => !TOOL_PATTERN.test(pattern));
  if (malformed !== undefined) throw usageError("usage.badPattern", { pattern: malformed });
  return {
    role,
    rules: {
      level: LEVELS.findLast((level) => levels.includes(level))!,
      deny: [...new Set([...config.rules?.deny ?? [], ...denied])],
      ask: config.rules?.ask ?? [],
      allow: config.rules?.allow ?? [],
      asksBeforeChanges: (line.oneOf("mode", ["auto", "ask"]) ?? config.mode) === "ask",
      usesTwins,
    },
  };
}
