import policy from "../../policy/roles.json" with { type: "json" };
import { t } from "../base/language.ts";
import { print, printJson, table } from "../base/output.ts";
import type { CommandLine } from "./flags.ts";
import { DEFAULT_ROLE, ROLES } from "./rules.ts";

export function main(line: CommandLine): void {
  line.endsAfter(0);
  const roles = ROLES.map((name) => ({
    name,
    isDefault: name === DEFAULT_ROLE,
    policy: policy.roles[name].policy,
    swaps: policy.roles[name].usesTwins ? { [policy.twin.hidden]: policy.twin.visible } : {},
    description: t(`role.${name}`),
  }));
  if (line.has("json")) return printJson(roles);
  const rows = roles.map(({ name, policy, swaps, description }) => [
    name,
    policy,
    Object.entries(swaps).map((pair) => pair.join(" > ")).join(", ") || "-",
    description,
  ]);
  print(table([t("roles.columns").split("|"), ...rows]));
}
