// A criterion, as an agent, the operator or a project's policy gives it.
import * as z from "zod/mini";
import { PROOF } from "./rules.ts";

export const Text = z.string().check(z.trim(), z.minLength(1), z.maxLength(PROOF.limits.textCharacters));
export const Id = z.string().check(z.regex(/^\w[\w.:-]{0,63}$/));
export const Path = z.string().check(z.minLength(1), z.maxLength(4096));

const CheckSpec = z.strictObject({
  argv: z.array(z.string().check(z.maxLength(65_536))).check(z.minLength(1), z.maxLength(1000)),
  /** From the project's root. */
  cwd: z.optional(Path),
  timeout_ms: z.optional(z.int().check(z.positive(), z.lte(PROOF.limits.longestCheckMs))),
  /** Ignored files that the result depends on. */
  inputs: z.optional(z.array(Path).check(z.maxLength(100))),
  network: z.optional(z.boolean()),
});

export const Criterion = z.strictObject({ id: Id, text: z.optional(Text), check: CheckSpec });
export const Criteria = z.array(Criterion).check(z.maxLength(PROOF.limits.criteria));

export type CheckSpec = z.infer<typeof CheckSpec>;
export type Criterion = z.infer<typeof Criterion>;

/** Whose it is. `unapproved` is in the project's policy file, which an agent can write, and not in the pinned copy. */
export type Origin = "project" | "operator" | "unapproved" | "agent";
export type OwnedCriterion = Criterion & { origin: Origin };

export function isOwners({ origin }: OwnedCriterion): boolean {
  return origin === "project" || origin === "operator";
}

/** A result counts for the criteria whose spec has this key, whatever their ids. */
export function keyOf({ argv, cwd = ".", timeout_ms = 0, inputs = [], network = false }: CheckSpec): string {
  return JSON.stringify([argv, cwd, timeout_ms, inputs, network]);
}
