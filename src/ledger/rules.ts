import proof from "../../policy/proof.json" with { type: "json" };

export const PROOF = proof;

export type Source = keyof typeof proof.trust.of;
export type ClaimKind = keyof typeof proof.claims.supportedBy;
export type TaskKind = keyof typeof proof.tasks.kinds;
export type EvidenceGroup = keyof typeof proof.tasks.evidence;

/** Higher beats lower. What is only asserted has 0. */
export function rankOf(source: Source): number {
  return proof.trust.classes.length - 1 - proof.trust.classes.indexOf(proof.trust.of[source]);
}
