import { call } from "./scratch.ts";

/** A check of what the call `made` gives. */
export const check = (made, condition, claim = "the claim") => ({
  claim,
  tool: made.name,
  arguments: made.arguments,
  ...condition,
});

/** A turn that only finishes. */
export const finish = (...checks) => [call("finish", { answer: "done", checks })];
