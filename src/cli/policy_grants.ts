import { CLASSES, COMMAND_GRANTS, denoFlags, type Grant, UNSANDBOXED, WORKER_GRANTS } from "../base/grants.ts";
import { t } from "../base/language.ts";
import { table } from "../base/output.ts";

export function grantsAsJson(): object {
  return { commands: COMMAND_GRANTS, workers: WORKER_GRANTS, unsandboxed: UNSANDBOXED, flags: denoFlags() };
}

export function grantsAsText(): string {
  return [
    t("policy.commands"),
    ...Object.entries(COMMAND_GRANTS).map(describe),
    t("policy.workers"),
    ...Object.entries(WORKER_GRANTS).map(describe),
    t("policy.unsandboxed"),
    table(Object.entries(UNSANDBOXED).map((row) => ["", ...row])),
    t("policy.flags"),
    `  ${denoFlags().join(" ")}`,
  ].join("\n\n");
}

function describe([name, grant]: [string, Grant]): string {
  const rows = [...CLASSES, ...["workers", "keeps", "keepsWithPrograms", "keepsWithGuard", "keepsForWorker"] as const]
    .flatMap((kind) => grant[kind] ? [["", "", kind, grant[kind].join(" ")]] : []);
  return `  ${name}: ${grant.reason}\n${table(rows) || `    ${t("policy.nothing")}`}`;
}
