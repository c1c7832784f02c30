import assert from "node:assert/strict";
import * as fc from "fast-check";
import { foldOf } from "../src/agent/compaction.ts";
import { FakeOllama } from "./support/fake_ollama.ts";
import { changing, reading, text } from "./support/fake_server.ts";
import { call, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const page = reading("page", ({ n }) => text(`page ${n} says ${"words ".repeat(1200)}`));

Deno.test("a long run is folded before it hits the window, and keeps its goal, what was done and what failed", async () => {
  await using s = new Scratch();
  await s.warrant(["memory", "add", "I prefer vim"]);
  const broken = changing("build", () => text('{"exit_code": 2, "stderr": "no compiler"}'));
  const steps = [
    { text: "My plan is to read.", calls: [call("build")] },
    ...Array.from({ length: 20 }, (_, n) => [call("page", { n })]),
    "done",
  ];
  const { model, run } = await withModel(s, [page, broken], steps, FakeOllama);
  const { code, events } = await run();
  const folds = events.filter(({ kind }) => kind === "folded").map(({ fold }) => fold);
  assert.deepEqual([code, model.refusals, folds.length > 1], [5, [], true]);
  const { goals, done, failed, remarks } = folds.at(-1);
  assert.deepEqual([goals, remarks, failed.map((step) => step.call), done[0].call], [
    ["the goal"],
    ["My plan is to read."],
    ["build {}"],
    'page {"n":0}',
  ]);
  assert.match(model.raw.at(-1), /I prefer vim.*the goal.*page 0 says.*no compiler/);
  assert.match((await s.warrant(["history", "1"])).stdout, /was folded/);
  assert.equal((await s.warrant(["history", "1", "--request", `${model.raw.length}`])).stdout.trim(), model.raw.at(-1));
});

Deno.test("a run ends when folds bring no progress", async () => {
  await using s = new Scratch();
  const { run } = await withModel(s, [page], [[1, 2, 3].map((n) => call("page", { n }))], FakeOllama);
  const { code, ended } = await run("--max-turns", "100");
  assert.equal(code, 1);
  assert.match(ended.reason, /no new step/);
});

Deno.test("a conversation that never fits is given up after a few tries", async () => {
  await using s = new Scratch();
  const tooLong = () => model.error(400, "prompt is too long: 9 tokens > 8 maximum");
  const { model, run } = await withModel(s, [page], [[call("page", { n: 1 })], tooLong]);
  assert.match((await run()).ended.reason, /cannot be folded further/);
  assert(model.requests.length <= 7 && model.raw.at(-1).length < model.raw[1].length);
});

Deno.test("a fold stays within its budget and keeps the first and the last goal whole", async () => {
  const words = fc.string({ maxLength: 3000, size: "max" });
  const steps = fc.array(fc.record({ call: fc.string(), result: words, isFailure: fc.boolean() }), { maxLength: 40 });
  await fc.assert(
    fc.property(
      fc.array(words, { minLength: 1, maxLength: 4 }),
      steps,
      fc.array(words),
      fc.integer({ min: 0, max: 50_000 }),
      (goals, all, remarks, budget) => {
        const fold = foldOf({ goals, steps: new Map(all.entries()), remarks }, budget);
        assert.deepEqual([fold.goals[0], fold.goals.at(-1)], [goals[0], goals.at(-1)]);
        assert.equal(fold.done.length + fold.failed.length + fold.omitted, all.length);
        assert(JSON.stringify(fold).length <= budget + JSON.stringify([goals[0], goals.at(-1)]).length + 100);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});
