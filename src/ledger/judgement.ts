// How a run's checks, evidence and claims stand. A pure function of the run and of the present.
import { isOwners, keyOf, type OwnedCriterion } from "./criterion.ts";
import type { BaseTrial, CheckOutcome, Claim, ClaimStatus, Conditions, Evidence, Run } from "./events.ts";
import { PROOF, rankOf } from "./rules.ts";

/** What Warrant has just looked at. */
export interface Present {
  criteria: OwnedCriterion[];
  /** By the key of a spec. Only a check that has run needs them. */
  conditions: Map<string, Conditions>;
  /** The ids of evidence whose subject has changed. */
  outdated: Set<string>;
}

export type CheckStatus = CheckOutcome | "not_run" | "stale" | "changed_worktree";

export interface JudgedCheck extends OwnedCriterion {
  status: CheckStatus;
  /** It has passed, and that pass is worth something for this kind of task. */
  counts: boolean;
  result?: Run["results"][number];
  trial?: BaseTrial;
}

export interface JudgedEvidence extends Evidence {
  trust: string;
  /** `idle` is context, or a check that has shown nothing yet. */
  effect: "supports" | "refutes" | "stale" | "idle";
}

export interface JudgedClaim extends Claim {
  status: ClaimStatus;
  /** Evidence would support it, were it said to be supported. */
  isBacked: boolean;
  reason?: string;
}

export interface Judgement {
  checks: JudgedCheck[];
  evidence: JudgedEvidence[];
  claims: JudgedClaim[];
}

export function judgeRun(run: Run, { criteria, conditions, outdated }: Present): Judgement {
  const checks = criteria.map((criterion) => judgeCheck(run, criterion, conditions.get(keyOf(criterion.check))));
  const evidence = run.evidence.map((item): JudgedEvidence => ({
    ...item,
    trust: PROOF.trust.of[item.source],
    effect: item.source === "check"
      ? effectOfCheck(checks.find(({ id }) => id === item.ref))
      : item.source === "assertion"
      ? "idle"
      : outdated.has(item.id)
      ? "stale"
      : item.stance!,
  }));
  const byClaim = Map.groupBy(evidence, ({ claim }) => claim);
  return { checks, evidence, claims: run.claims.map((claim) => judgeClaim(run, claim, byClaim.get(claim.id) ?? [])) };
}

export function isSame(a: Conditions, b: Conditions | undefined): boolean {
  return a.worktree === b?.worktree && a.inputs === b.inputs;
}

function judgeCheck(run: Run, criterion: OwnedCriterion, now: Conditions | undefined): JudgedCheck {
  const key = keyOf(criterion.check);
  const all = run.results.filter(({ spec }) => keyOf(spec) === key);
  const trials = run.trials.filter(({ spec }) => keyOf(spec) === key);
  const trial = trials.find(({ outcome }) => outcome === "failed") ?? trials.at(-1);
  // A cancelled run shows nothing, so it takes nothing away.
  const told = all.filter(({ outcome }) => outcome !== "cancelled");
  const result = told.findLast(({ before }) => isSame(before, now));
  const judged = { ...criterion, trial, result: result ?? all.at(-1), counts: false };
  if (!result) return { ...judged, status: statusWithoutResult(judged.result, now) };
  if (result.outcome !== "passed") return { ...judged, status: result.outcome };
  if (!isSame(result.before, result.after)) return { ...judged, status: "changed_worktree" };

  // A failure after this state's first pass, or on the way back to where the run began, is not one before the change.
  const firstPass = told.findIndex(({ outcome, before }) => outcome === "passed" && isSame(before, now));
  const failedBefore = now!.worktree !== run.worktree &&
    told.slice(0, firstPass).some(({ outcome, before }) => outcome === "failed" && before.worktree !== now!.worktree);
  const needsFailure = PROOF.tasks.kinds[run.task_kind].mustSeeFailure && !isOwners(criterion);
  return { ...judged, status: "passed", counts: !needsFailure || failedBefore || trial?.outcome === "failed" };
}

function statusWithoutResult(last: JudgedCheck["result"], now: Conditions | undefined): CheckStatus {
  if (!last || last.outcome === "cancelled") return last ? "cancelled" : "not_run";
  if (!isSame(last.after, now)) return last.outcome === "passed" ? "stale" : "not_run";
  return last.outcome === "passed" ? "changed_worktree" : last.outcome;
}

function effectOfCheck(check: JudgedCheck | undefined): JudgedEvidence["effect"] {
  if (check?.counts) return "supports";
  if (check?.status === "failed") return "refutes";
  return check?.status === "stale" ? "stale" : "idle";
}

/** A tie in trust settles nothing, so the claim is refuted until one side goes. */
function judgeClaim(run: Run, claim: Claim, evidence: JudgedEvidence[]): JudgedClaim {
  const { status: stated = "open", reason, despite = [] } = run.statements.get(claim.id) ?? {};
  const fitting = evidence.filter(({ source }) => PROOF.claims.supportedBy[claim.kind].includes(source));
  const best = (items: JudgedEvidence[], wanted: string): number =>
    Math.max(0, ...items.filter(({ effect }) => effect === wanted).map(({ source }) => rankOf(source)));
  const [support, doubt] = [best(fitting, "supports"), best(evidence, "refutes")];
  // A claim rests on all that was cited for it, until the same thing is cited again or the claim is stated without it.
  const lost = fitting.filter(({ effect, stance, ref }) =>
    effect === "stale" && stance !== "refutes" &&
    !fitting.some((other) => other.ref === ref && other.effect !== "stale")
  );
  const isBacked = support > doubt;
  const judged = { ...claim, reason, isBacked };
  if (stated === "waived" || stated === "refuted") return { ...judged, status: stated };
  if (doubt > 0 && !isBacked) return { ...judged, status: "refuted" };
  if (stated === "open") return { ...judged, status: "open" };
  if (isBacked && lost.every(({ id }) => despite.includes(id))) return { ...judged, status: "supported" };
  return { ...judged, status: lost.length > 0 ? "stale" : "open" };
}
