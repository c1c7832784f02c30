import assert from "node:assert/strict";
import * as fc from "fast-check";
import { keyOf } from "../src/ledger/criterion.ts";
import { judgeRun } from "../src/ledger/judgement.ts";

const spec = { argv: ["test"] };
const at = (worktree) => ({ worktree, inputs: "" });

/** A history is words such as `a:failed`. The run began at state `a`. */
function judged(history, now, origin = "agent") {
  const results = history.map((word) => word.split(":")).map(([state, outcome]) => (
    { spec, outcome, before: at(state), after: at(state) }
  ));
  const run = { task_kind: "bugfix", worktree: "a", results, trials: [], evidence: [], claims: [] };
  const criteria = [{ id: "t", check: spec, origin }];
  return judgeRun(run, { criteria, conditions: new Map([[keyOf(spec), at(now)]]), outdated: new Set() }).checks[0];
}

Deno.test("only a real failure before the change makes the agent's check count", () => {
  for (
    const [history, now, counts] of [
      ["a:failed b:passed", "b", true],
      ["a:passed b:failed c:passed", "c", true],
      ["a:failed b:passed b:cancelled", "b", true],
      ["b:passed", "b", false],
      ["b:failed b:passed", "b", false],
      ["b:passed c:failed b:passed", "b", false],
      ["b:failed a:passed", "a", false],
      ["a:timed_out b:passed", "b", false],
      ["a:not_started b:passed", "b", false],
      ["a:failed b:passed b:failed", "b", false],
    ]
  ) assert.equal(judged(history.split(" "), now).counts, counts, history);
  assert.equal(judged(["b:passed"], "b", "project").counts, true);
  assert.equal(judged(["b:passed"], "b", "unapproved").counts, false);
});

Deno.test("a check has passed exactly when its last result on the present files is a pass", async () => {
  const state = fc.constantFrom("a", "b", "c");
  const result = fc.tuple(state, fc.constantFrom("passed", "failed", "timed_out")).map((parts) => parts.join(":"));
  await fc.assert(
    fc.property(fc.array(result), state, (history, now) => {
      const { status, counts } = judged(history, now);
      assert.equal(status === "passed", history.findLast((word) => word[0] === now) === `${now}:passed`);
      assert(!counts || (status === "passed" && history.some((word) => word[0] !== now && word.endsWith("failed"))));
    }),
    { seed: 5, numRuns: 500 },
  );
});
