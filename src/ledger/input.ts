// What a caller may say to the ledger. Every shape is strict: a class, an executor or a result is not the caller's to set.
import * as z from "zod/mini";
import { Criteria, Id, Path, Text } from "./criterion.ts";
import { type ClaimKind, PROOF, type TaskKind } from "./rules.ts";

const listOf = <Item extends z.ZodMiniType>(item: Item, most: number): z.ZodMiniOptional<z.ZodMiniArray<Item>> =>
  z.optional(z.array(item).check(z.maxLength(most)));

export const OPERATIONS = ["assess", "checkpoint", "verify", "close"] as const;
export const GATES = ["signoff", "high-risk"] as const;

/** A new claim has `text` and `kind`. A known one is named by `id`. */
const Claim = z.strictObject({
  id: z.optional(Id),
  text: z.optional(Text),
  kind: z.optional(z.enum(Object.keys(PROOF.claims.supportedBy) as ClaimKind[])),
  materiality: z.optional(z.enum(["critical", "material", "minor"])),
  status: z.optional(z.enum(["open", "supported", "refuted", "waived"])),
  reason: z.optional(Text),
});

const about = { claim: z.optional(Id), note: z.optional(Text) };
const judged = { ...about, stance: z.optional(z.enum(["supports", "refutes"])), excerpt: z.optional(Text) };
const Evidence = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("check"), criterion: Id, ...about }),
  z.strictObject({ kind: z.literal("file"), path: z.optional(Path), ...judged }),
  z.strictObject({ kind: z.literal("log"), path: z.optional(Path), ...judged }),
  z.strictObject({ kind: z.literal("docs"), id: Id, ...judged }),
  z.strictObject({ kind: z.literal("page"), url: Path, ...judged }),
  z.strictObject({ kind: z.literal("receipt"), path: Path, ...about }),
  z.strictObject({ kind: z.literal("assertion"), text: Text, ...judged }),
]);

const Remarks = listOf(z.union([Text, z.record(z.string(), z.unknown())]), 50);
const Risk = z.strictObject({ action: Text, intent: Text, blast_radius: Text, safety_case: Text });
const run_id = z.optional(Id);

export const INPUTS = {
  assess: z.strictObject({
    summary: Text,
    task_kind: z.enum(Object.keys(PROOF.tasks.kinds) as TaskKind[]),
    claims: listOf(Claim, PROOF.limits.claims),
    criteria: z.optional(Criteria),
  }),
  checkpoint: z.strictObject({
    run_id,
    claims: listOf(Claim, PROOF.limits.claims),
    criteria: z.optional(Criteria),
    run_checks: listOf(Id, PROOF.limits.criteria),
    evidence: listOf(Evidence, PROOF.limits.evidence),
    decisions: Remarks,
    failures: Remarks,
    risk: z.optional(Risk),
  }),
  verify: z.strictObject({ run_id, gate: z.optional(z.enum(GATES)), action: z.optional(Text) }),
  close: z.strictObject({ run_id }),
};

export type Operation = typeof OPERATIONS[number];
export type Input<Name extends Operation> = z.infer<typeof INPUTS[Name]>;
export type GivenClaim = z.infer<typeof Claim>;
export type GivenEvidence = z.infer<typeof Evidence>;
export type Risk = z.infer<typeof Risk>;
