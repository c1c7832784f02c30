// What a receipt says: an in-toto Statement v1, with one of three predicates. Unknown fields are passed over.
import * as z from "zod/mini";
import shapes from "../../../policy/secrets.json" with { type: "json" };
import { failure } from "../../base/failure.ts";
import { parseShape } from "../../base/shape.ts";
import { Mask } from "../../guard/mask.ts";
import { type CheckSpec, keyOf } from "../criterion.ts";
import type { Run } from "../events.ts";

const STATEMENT = "https://in-toto.io/Statement/v1";
export const SIGNOFF = "urn:warrant:signoff:v1";
export const AGENT_RUN = "urn:warrant:run:v1";
export const VERDICT = "urn:warrant:verdict:v1";

const Spec = z.object({
  argv: z.array(z.string()),
  cwd: z.optional(z.string()),
  timeout_ms: z.optional(z.number()),
  inputs: z.optional(z.array(z.string())),
  network: z.optional(z.boolean()),
});

const SignoffPredicate = z.object({
  run_id: z.string(),
  summary: z.string(),
  task_kind: z.string(),
  signed_off_at: z.string(),
  by: z.string(),
  /** The signoff's place in its chain. */
  chain: z.object({ events: z.number(), tip: z.string() }),
  baseline: z.object({ ignore: z.unknown(), commit: z.optional(z.string()) }),
  claims: z.array(z.object({
    id: z.string(),
    text: z.string(),
    kind: z.string(),
    materiality: z.string(),
    status: z.string(),
    reason: z.optional(z.string()),
  })),
  checks: z.array(z.object({ id: z.string(), origin: z.string(), spec: Spec, counts: z.boolean() })),
});

const RunPredicate = z.object({
  run: z.number(),
  goal: z.string(),
  outcome: z.string(),
  provider: z.string(),
  started_at: z.string(),
  ended_at: z.string(),
  chain: z.object({ events: z.number(), tip: z.string() }),
  /** `by` is whose check it was. */
  claims: z.array(z.object({ text: z.string(), proven: z.boolean(), by: z.string() })),
});

const VerdictPredicate = z.object({
  claim: z.string(),
  verdict: z.enum(["supported", "refuted"]),
  expires: z.optional(z.iso.datetime({ offset: true })),
});

const head = {
  _type: z.literal(STATEMENT),
  subject: z.array(z.object({ name: z.optional(z.string()), digest: z.record(z.string(), z.string()) }))
    .check(z.minLength(1)),
};
const Statement = z.discriminatedUnion("predicateType", [
  z.object({ ...head, predicateType: z.literal(SIGNOFF), predicate: SignoffPredicate }),
  z.object({ ...head, predicateType: z.literal(AGENT_RUN), predicate: RunPredicate }),
  z.object({ ...head, predicateType: z.literal(VERDICT), predicate: VerdictPredicate }),
]);

export type Statement = z.infer<typeof Statement>;
export type SignoffStatement = Extract<Statement, { predicateType: typeof SIGNOFF }>;
export type RunPredicate = z.infer<typeof RunPredicate>;

export function statementIn(payload: unknown, path: string): Statement {
  return parseShape(Statement, payload, (problem) => failure("receipt.malformed", { path, problem }));
}

export function runStatement(predicate: RunPredicate): Statement {
  const subject = [{ name: `run ${predicate.run}`, digest: { sha256: predicate.chain.tip } }];
  return { _type: STATEMENT, subject, predicateType: AGENT_RUN, predicate };
}

export function signoffStatement({ id, summary, task_kind, baseline, statements, signoff }: Run): Statement {
  if (!signoff) throw failure("receipt.notSignedOff", { id });
  const mask = new Mask(shapes);
  const predicate = {
    ...{ run_id: id, summary, task_kind, signed_off_at: signoff.at, by: signoff.by },
    chain: { events: signoff.seq, tip: signoff.hash },
    baseline,
    claims: signoff.claims.map((claim) => ({ ...claim, reason: statements.get(claim.id)?.reason })),
    checks: signoff.checks.map((check) => ({ ...check, spec: mask.value(check.spec) })),
  };
  const subject = [{ name: "worktree", digest: { sha256: signoff.worktree } }];
  return { _type: STATEMENT, subject, predicateType: SIGNOFF, predicate };
}

/** A receipt is made to be shared, so it holds its checks masked. */
export function hasCheck({ predicate }: SignoffStatement, wanted: CheckSpec): boolean {
  const key = keyOf(new Mask(shapes).value(wanted));
  return predicate.checks.some(({ spec }) => keyOf(spec) === key);
}

export function hasExpired(expires: string | undefined): boolean {
  return expires !== undefined && !(Date.parse(expires) > Date.now());
}
