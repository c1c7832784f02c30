// What stands between a judged run and a gate, and what would close each gap.
import { t } from "../base/language.ts";
import { commandText } from "../guard/arguments.ts";
import type { Run } from "./events.ts";
import type { JudgedCheck, JudgedClaim, JudgedEvidence, Judgement } from "./judgement.ts";
import { normalisedCommand } from "./risk.ts";
import { type EvidenceGroup, PROOF } from "./rules.ts";

export interface Gap {
  kind: "no_run" | "tampered" | "claim" | "check" | "evidence" | "passing_checks" | "risk";
  id?: string;
  status?: string;
  reason: string;
  /** Absent when closing another gap may close this one too. */
  action?: string;
}

export function signoffGaps(run: Run, { checks, evidence, claims }: Judgement): Gap[] {
  const needs = PROOF.tasks.kinds[run.task_kind];
  const task = run.task_kind;
  const unpassed = checks.filter(({ status }) => status !== "passed");
  const idle = checks.filter(({ status, counts }) => status === "passed" && !counts);
  const cited = (among: JudgedCheck[], items: JudgedEvidence[]): JudgedCheck[] =>
    among.filter(({ id }) => items.some(({ source, ref }) => source === "check" && ref === id));
  const gaps: Gap[] = [];
  const wanted = new Set<JudgedCheck>();
  // A check that has been cited needs to pass, or to be seen failing, and not to be cited again.
  const add = (gap: Gap, items: JudgedEvidence[]): void => {
    for (const check of cited(idle, items)) wanted.add(check);
    gaps.push(cited(unpassed, items).length > 0 ? { ...gap, action: undefined } : gap);
  };
  for (const claim of claims) {
    const { id, status, kind, materiality, isBacked } = claim;
    if (!PROOF.claims.blocking.includes(materiality) || status === "supported" || status === "waived") continue;
    const awaitsCheck = kind === "behavioral_fact" && status !== "refuted" && !isBacked;
    add(claimGap(claim), awaitsCheck ? evidence.filter(({ claim }) => claim === id) : []);
  }
  for (const id of needs.evidence as EvidenceGroup[]) {
    const fitting = evidence.filter(({ source }) => PROOF.tasks.evidence[id].includes(source));
    if (fitting.some(({ effect }) => effect === "supports")) continue;
    add({ kind: "evidence", id, reason: t(`gap.evidence.${id}`, { task }), action: t(`next.evidence.${id}`) }, fitting);
  }
  // One command under two ids is one check.
  const commands = (among: JudgedCheck[]): number =>
    new Set(among.map(({ check: { argv, cwd = "." } }) => JSON.stringify([argv, cwd.replace(/^\.\/?|\/$/g, "")]))).size;
  const have = commands(checks.filter(({ counts }) => counts));
  const pending = checks.filter(({ status, counts }) => counts || status !== "passed");
  if (have < needs.checks && commands(pending) < needs.checks) {
    for (const check of idle) wanted.add(check);
    gaps.push({
      kind: "passing_checks",
      reason: t("gap.passingChecks", { task, needed: needs.checks, have }),
      action: t("next.addCheck"),
    });
  }
  return [...unpassed.map(checkGap), ...[...wanted].map(neverFailedGap), ...gaps];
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

function checkGap({ id, status, origin, check, result }: JudgedCheck): Gap {
  const values = { id, command: commandText(check.argv), code: result?.exit_code ?? "" };
  const reason = t(`gap.check.${status as Exclude<typeof status, "passed">}`, {
    ...values,
    files: result?.changed?.join(", ") ?? "",
  });
  const needsMending = status === "failed" || status === "timed_out" || status === "not_started";
  const next = status === "changed_worktree" ? "next.settleCheck" : needsMending ? "next.mendCheck" : "next.runCheck";
  const wayOut = needsMending && origin === "agent" ? ` ${t("next.mistakenCheck")}` : "";
  return { kind: "check", id, status, reason, action: t(next, values) + wayOut };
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
