// What stands between a judged run and a gate, and what would close each gap.
import { t } from "../base/language.ts";
import { commandText } from "../guard/arguments.ts";
import type { Run } from "./events.ts";
import type { JudgedCheck, JudgedClaim, Judgement } from "./judgement.ts";
import { normalisedCommand } from "./risk.ts";
import { type EvidenceGroup, PROOF } from "./rules.ts";

export interface Gap {
  kind: "no_run" | "tampered" | "claim" | "check" | "evidence" | "passing_checks" | "risk";
  id?: string;
  status?: string;
  reason: string;
  action: string;
}

export function signoffGaps(run: Run, { checks, evidence, claims }: Judgement): Gap[] {
  const needs = PROOF.tasks.kinds[run.task_kind];
  const task = run.task_kind;
  const gaps = [
    ...checks.filter(({ status }) => status !== "passed").map(checkGap),
    ...claims.filter(({ status, materiality }) =>
      PROOF.claims.blocking.includes(materiality) && status !== "supported" && status !== "waived"
    ).map(claimGap),
  ];
  for (const id of needs.evidence as EvidenceGroup[]) {
    if (evidence.some(({ source, effect }) => effect === "supports" && PROOF.tasks.evidence[id].includes(source))) {
      continue;
    }
    gaps.push({ kind: "evidence", id, reason: t(`gap.evidence.${id}`, { task }), action: t(`next.evidence.${id}`) });
  }
  // One command under two ids is one check.
  const commands = (among: JudgedCheck[]): number =>
    new Set(among.map(({ check: { argv, cwd = "." } }) => JSON.stringify([argv, cwd.replace(/^\.\/?|\/$/g, "")]))).size;
  const have = commands(checks.filter(({ counts }) => counts));
  const pending = checks.filter(({ status, counts }) => counts || status !== "passed");
  if (have < needs.checks && commands(pending) < needs.checks) {
    const idle = checks.filter(({ status, counts }) => status === "passed" && !counts);
    gaps.push(...idle.map(neverFailedGap), {
      kind: "passing_checks",
      reason: t("gap.passingChecks", { task, needed: needs.checks, have }),
      action: t("next.addCheck"),
    });
  }
  return gaps;
}

/** With no `action`, any risk that has not been used will do. */
export function openRisk({ risks }: Run, action: string | undefined): string | undefined {
  return risks.findLast((risk) => action === undefined || normalisedCommand(risk.action) === normalisedCommand(action))
    ?.action;
}

export function riskGaps(run: Run, action: string | undefined): Gap[] {
  if (openRisk(run, action) !== undefined) return [];
  const reason = action === undefined ? t("gap.risk") : t("gap.riskFor", { action });
  return [{ kind: "risk", reason, action: t("next.risk") }];
}

function checkGap({ id, status, check, result }: JudgedCheck): Gap {
  const values = { id, command: commandText(check.argv), code: result?.exit_code ?? "" };
  const reason = t(`gap.check.${status as Exclude<typeof status, "passed">}`, {
    ...values,
    files: result?.changed?.join(", ") ?? "",
  });
  const needsMending = status === "failed" || status === "timed_out" || status === "not_started";
  return { kind: "check", id, status, reason, action: t(needsMending ? "next.mendCheck" : "next.runCheck", values) };
}

function neverFailedGap({ id, trial }: JudgedCheck): Gap {
  const reason = t(`gap.neverFailed.${trial?.outcome === "passed" ? "passedOnBase" : "noTrial"}`, { id });
  const detail = trial?.detail ? ` ${trial.detail}` : "";
  return { kind: "check", id, status: "never_failed", reason: reason + detail, action: t("next.failingCheck") };
}

function claimGap({ id, status, kind, isBacked }: JudgedClaim): Gap {
  const gap = { kind: "claim", id, status } as const;
  if (status === "refuted") {
    return { ...gap, reason: t("gap.claim.refuted", { id }), action: t("next.refuted", { id }) };
  }
  if (status === "stale") return { ...gap, reason: t("gap.claim.stale", { id }), action: t("next.stale", { id }) };
  return isBacked
    ? { ...gap, reason: t("gap.claim.unstated", { id }), action: t("next.state", { id }) }
    : { ...gap, reason: t(`gap.claim.${kind}`, { id }), action: t(`next.claim.${kind}`, { id }) };
}
