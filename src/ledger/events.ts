// What a project's ledger records, and the run that its events add up to.
import type { CheckSpec, Origin, OwnedCriterion } from "./criterion.ts";
import type { GivenClaim, Risk } from "./input.ts";
import type { ClaimKind, Source, TaskKind } from "./rules.ts";
import type { Baseline } from "./worktree/worktree.ts";

export type Author = "agent" | "operator";
export type ClaimStatus = NonNullable<GivenClaim["status"]> | "stale";

export interface Claim {
  id: string;
  text: string;
  kind: ClaimKind;
  materiality: NonNullable<GivenClaim["materiality"]>;
}

/** What a caller said of a claim. Its status is judged from this and the evidence. */
export interface Statement {
  id: string;
  status: NonNullable<GivenClaim["status"]>;
  reason?: string;
  /** The evidence that was already stale when this was said. */
  despite?: string[];
}

/** What Warrant saw, and what that is bound to. */
export interface Observation {
  source: Source;
  /** A path from the root, a criterion's id, an address or the like. */
  ref: string;
  sha256?: string;
  /** Whatever else its observer needs to tell that it still holds, such as a locked version. */
  binding?: Record<string, string>;
}

export interface Evidence extends Observation {
  id: string;
  claim?: string;
  /** A check has none: its result decides. */
  stance?: "supports" | "refutes";
  /** The caller's own words. */
  context?: string;
}

export type CheckOutcome = "passed" | "failed" | "timed_out" | "cancelled" | "not_started";

/** What a check's result is bound to. */
export interface Conditions {
  worktree: string;
  inputs: string;
}

export interface CheckResult {
  criterion: string;
  spec: CheckSpec;
  outcome: CheckOutcome;
  exit_code?: number;
  duration_ms: number;
  network: boolean;
  before: Conditions;
  after: Conditions;
  /** Some of the files that the check itself changed. */
  changed?: string[];
}

export interface BaseTrial {
  criterion: string;
  spec: CheckSpec;
  commit: string;
  /** `failed` only when it failed there, and passed in the same copy with the change applied. */
  outcome: "failed" | "passed" | "inconclusive";
  detail?: string;
}

export interface Signoff {
  by: Author;
  worktree: string;
  claims: (Claim & { status: ClaimStatus; reason?: string })[];
  checks: { id: string; origin: Origin; spec: CheckSpec; counts: boolean }[];
}

export interface Additions {
  by: Author;
  claims: Claim[];
  statements: Statement[];
  criteria: OwnedCriterion[];
}

export interface Assessment {
  root: string;
  summary: string;
  task_kind: TaskKind;
  baseline: Baseline;
  worktree: string;
}

export interface Checkpoint extends Additions {
  evidence: Evidence[];
  decisions: unknown[];
  failures: unknown[];
  risk?: Risk;
}

/** A `check` or a `base_trial` has its output attached. */
export type LedgerEvent =
  | { kind: "assess"; data: Assessment & Additions }
  | { kind: "checkpoint"; data: Checkpoint }
  | { kind: "check_started"; data: { criterion: string; spec: CheckSpec; place: "worktree" | "base" } }
  | { kind: "check"; data: CheckResult }
  | { kind: "base_trial"; data: BaseTrial }
  | { kind: "risk_used"; data: { action: string } }
  | { kind: "signoff"; data: Signoff };

/** An event's place in the chain. */
export interface Place {
  seq: number;
  at: string;
  hash: string;
}

export interface Run extends Assessment {
  id: string;
  startedAt: string;
  last: Place;
  claims: Claim[];
  statements: Map<string, Statement>;
  criteria: OwnedCriterion[];
  evidence: Evidence[];
  results: (CheckResult & { at: string })[];
  trials: BaseTrial[];
  decisions: unknown[];
  failures: unknown[];
  /** Those that have not yet opened the gate. */
  risks: Risk[];
  /** Absent again once more work is recorded. */
  signoff?: Signoff & Place;
}

export function startRun(id: string, data: Assessment & Additions, place: Place): Run {
  const { root, summary, task_kind, baseline, worktree } = data;
  const lists = { claims: [], criteria: [], evidence: [], results: [], trials: [], decisions: [], failures: [] };
  const assessment = { root, summary, task_kind, baseline, worktree };
  const run: Run = { id, ...assessment, ...lists, risks: [], statements: new Map(), startedAt: place.at, last: place };
  add(run, data);
  return run;
}

export function applyEvent(run: Run, { kind, data }: LedgerEvent, place: Place): void {
  run.last = place;
  if (kind !== "risk_used") run.signoff = kind === "signoff" ? { ...data, ...place } : undefined;
  if (kind === "check") run.results.push({ ...data, at: place.at });
  else if (kind === "base_trial") run.trials.push(data);
  else if (kind === "risk_used") run.risks = run.risks.filter(({ action }) => action !== data.action);
  else if (kind === "checkpoint") {
    add(run, data);
    run.evidence.push(...data.evidence);
    run.decisions.push(...data.decisions);
    run.failures.push(...data.failures);
    if (data.risk) run.risks.push(data.risk);
  }
}

function add(run: Run, { claims, statements, criteria }: Additions): void {
  run.claims.push(...claims);
  run.criteria.push(...criteria);
  for (const statement of statements) run.statements.set(statement.id, statement);
}
