import policy from "../../../policy/docs.json" with { type: "json" };

export const DOCS = policy;
export const LIMITS = policy.limits;
