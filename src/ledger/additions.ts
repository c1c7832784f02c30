// Holds what a caller adds against what a run already has. Nothing that was recorded can be changed or taken back.
import { failure } from "../base/failure.ts";
import { type Criterion, keyOf, type OwnedCriterion } from "./criterion.ts";
import type { Author, Claim, Statement } from "./events.ts";
import type { GivenClaim } from "./input.ts";
import { PROOF } from "./rules.ts";

export function addedClaims(
  known: Claim[],
  given: GivenClaim[],
  by: Author,
): { claims: Claim[]; statements: Statement[] } {
  const all = new Map(known.map((claim) => [claim.id, claim]));
  const statements: Statement[] = [];
  for (const { id: named, text, kind, materiality, status, reason } of given) {
    let id = named;
    for (let number = all.size + 1; !id; number++) {
      if (!all.has(`c${number}`) && !given.some((other) => other.id === `c${number}`)) id = `c${number}`;
    }
    const claim = all.get(id);
    if (claim) {
      const fields = Object.entries({ text, kind, materiality });
      const [field] = fields.find(([name, value]) => value && value !== claim[name as keyof Claim]) ?? [];
      if (field) throw failure("ledger.claimFixed", { id, field });
    } else if (text && kind) all.set(id, { id, text, kind, materiality: materiality ?? "material" });
    else throw named && !text ? unknownId("claim", id, [...all.values()]) : failure("ledger.claimIncomplete");
    if (status === "waived" && by !== "operator") throw failure("ledger.waiverNeedsOperator", { id });
    if (status === "waived" && !reason) throw failure("ledger.waiverNeedsReason", { id });
    if (status) statements.push({ id, status, reason });
  }
  refuseOver("claims", all.size);
  return { claims: [...all.values()].slice(known.length), statements };
}

export function addedCriteria(known: OwnedCriterion[], given: Criterion[], origin: Author): OwnedCriterion[] {
  const added: OwnedCriterion[] = [];
  for (const criterion of given) {
    const earlier = [...known, ...added].find(({ id }) => id === criterion.id);
    if (!earlier) added.push({ ...criterion, origin });
    else if (keyOf(earlier.check) !== keyOf(criterion.check)) {
      throw failure(earlier.origin === "project" ? "ledger.criterionApproved" : "ledger.criterionFixed", {
        id: earlier.id,
      });
    }
  }
  refuseOver("criteria", known.filter(({ origin }) => origin === "agent").length + added.length);
  return added;
}

/**
 * The owner's come first. Another criterion with one of their ids is the same one, or else it stands under a longer id,
 * so that no edit of a policy lifts a criterion.
 */
export function mergedCriteria(...lists: OwnedCriterion[][]): OwnedCriterion[] {
  const merged = new Map<string, OwnedCriterion>();
  for (const criterion of lists.flat()) {
    let { id } = criterion;
    while (merged.has(id) && keyOf(merged.get(id)!.check) !== keyOf(criterion.check)) id += `.${criterion.origin}`;
    if (!merged.has(id)) merged.set(id, { ...criterion, id });
  }
  return [...merged.values()];
}

export function named<Item extends { id: string }>(what: "claim" | "criterion", id: string, among: Item[]): Item {
  const item = among.find((item) => item.id === id);
  if (!item) throw unknownId(what, id, among);
  return item;
}

function unknownId(what: "claim" | "criterion", id: string, among: { id: string }[]): Error {
  return failure(`ledger.unknown.${what}`, { id, known: among.slice(0, 30).map(({ id }) => id).join(", ") || "-" });
}

export function refuseOver(what: "claims" | "criteria" | "evidence", count: number): void {
  if (count > PROOF.limits[what]) throw failure("ledger.full", { what, limit: PROOF.limits[what] });
}
