import { CLASSES, COMMAND_GRANTS, denoFlags, type Grant, UNSANDBOXED, WORKER_GRANTS } from "../base/grants.ts";
import { t } from "../base/language.ts";
import { print, printJson, table } from "../base/output.ts";
import type { CommandLine } from "./flags.ts";

export function main(line: CommandLine): void {
  line.endsAfter(0);
  const flags = denoFlags();
  if (line.has("json")) {
    return printJson({ commands: COMMAND_GRANTS, workers: WORKER_GRANTS, unsandboxed: UNSANDBOXED, flags });
  }
  print([
    t("policy.commands"),
    ...Object.entries(COMMAND_GRANTS).map(describe),
    t("policy.workers"),
    ...Object.entries(WORKER_GRANTS).map(describe),
    t("policy.unsandboxed"),
    table(Object.entries(UNSANDBOXED).map((row) => ["", ...row])),
    t("policy.flags"),
    `  ${flags.join(" ")}`,
  ].join("\n\n"));
}

function describe([name, grant]: [string, Grant]): string {
  const rows = [...CLASSES, "workers" as const, "keeps" as const, "keepsWithPrograms" as const]
    .flatMap((kind) => grant[kind] ? [["", "", kind, grant[kind].join(" ")]] : []);
  return `  ${name}: ${grant.reason}\n${table(rows) || `    ${t("policy.nothing")}`}`;
}
