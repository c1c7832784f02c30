import assert from "node:assert/strict";
import { ratesFor } from "../src/providers/prices.ts";
import { streamed } from "./support/fake_model.ts";
import { FakeResponses } from "./support/fake_openai.ts";
import { changing, denied, FakeServer, gated, NEVER, reading, text } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const USAGE = { input: 1000, cacheRead: 20_000, cacheWrite: 4000, output: 500 };
const near = (actual, expected) => assert.equal(actual.toFixed(9), expected.toFixed(9));

Deno.test("pricing.json is written once, and correcting it re-prices all history", async () => {
  await using s = new Scratch();
  const { run } = await withModel(s, [reading("look")], [{ calls: [call("look")], usage: USAGE }, {
    text: "done",
    usage: USAGE,
  }]);
  near((await run()).ended.dollars, 2 * (2000 + 2000 + 10_000 + 5000) / 1e6);
  await run("--model", "unheard-of-9");
  const [known, unknown] = await s.json(["costs"]);
  assert.deepEqual([known.runs, known.turns, known.calls, known.usage.cacheRead, unknown.dollars], [
    1,
    2,
    1,
    40_000,
    null,
  ]);
  assert(known.toolShare > 0.05 && known.toolShare < 1);
  assert.match((await s.warrant(["costs"])).stdout, /unheard-of-9 .*% +\$\?\nTotal: at least \$0\.0380/);

  const corrected =
    '{ // mine\n"claude-sonnet-5-6": {"input": 1, "output": 0, "cache_read": 0, "cache_write": 0}, "unheard": {"input": 1, "output": 0}}';
  const path = s.file("user/.warrant/pricing.json", corrected);
  await run();
  assert.deepEqual((await s.json(["history"])).map(({ dollars }) => dollars), [0.001, 0.025, 0.002]);
  assert.equal((await s.json(["export", "1"])).dollars, 0.002);
  assert.equal(Deno.readTextFileSync(path), corrected);

  s.file("user/.warrant/pricing.json", '{"x": {"input": 1, "output": 1, "cache_raed": 1}}');
  assert.match((await s.warrant(["costs"])).stderr, /pricing\.json.*cache_raed/);
  assert.equal((await s.warrant(["audit"])).code, 0);
});

Deno.test("a rate is found by exact name or by family, and a new version borrows no old one's", () => {
  const table = { "claude-sonnet-5": "5", "claude-opus-5-5": "5.5", opus: "family", "openrouter/x-1": "routed" };
  const cases = {
    "claude-sonnet-5-20261001": "5",
    "anthropic/claude-opus-5.5": "5.5",
    "claude-opus-9": "family",
    "claude-sonnet-5-7": undefined,
    "x-1": "routed",
    constructor: undefined,
  };
  for (const [model, expected] of Object.entries(cases)) {
    assert.equal(ratesFor(table, "openrouter", model), expected, model);
  }
});

Deno.test("a long prompt raises the price of its own request only", async () => {
  await using s = new Scratch();
  const usage = (input) => ({ input, cacheRead: 0, cacheWrite: 0, output: 1000 });
  const { run } = await withModel(s, [reading("look")], [{ calls: [call("look")], usage: usage(200_000) }, {
    text: "done",
    usage: usage(300_000),
  }], FakeResponses);
  await run();
  near((await s.json(["costs"]))[0].dollars, 0.4 + 0.01 + 2 * 0.6 + 1.5 * 0.01);
});

Deno.test("--max-cost and --max-time end a run cleanly", async () => {
  await using s = new Scratch();
  const { server, model, run } = await withModel(s, [reading("look"), gated("slow", () => NEVER)], [{
    calls: [call("look")],
    usage: USAGE,
  }]);
  const { code, ended, results } = await run("--max-cost", "$0.05");
  assert.deepEqual([code, ended.turns, results.length, model.requests.length], [1, 3, 3, 3]);
  assert.match(ended.reason, /limit of \$0\.05/);
  assert.match((await run("--max-cost", "1", "--model", "unheard-of-9")).stderr, /cannot be kept/);

  const timed = await s.run([...server.flags, "--max-time", "2s", ...s.script([call("slow"), call("slow")])]);
  assert.deepEqual([timed.code, timed.denials, server.holder], [1, ["cancelled", "skipped"], ""]);
  await eventually(() => server.cancelled.length > 0);
  for (const flags of [["--max-cost", "1,5"], ["--max-cost", "0"], ["--max-time", "soon"]]) {
    assert.equal((await run(...flags)).code, 2);
  }
});

Deno.test("a model that repeats itself is told, and is stopped only over a failing or changing call that gets nowhere", async () => {
  await using s = new Scratch();
  let count = 0;
  let isScreenMoving = true;
  const server = await FakeServer.start(s, [
    reading("look"),
    reading("failing", () => denied("tool_error")),
    changing("change"),
    changing("undo"),
    changing("counter", () => text(`${++count}`)),
    gated("key"),
    reading("screenshot", () => imageResult(png(8, 8, { shade: isScreenMoving ? ++count : 0 }))),
  ]);
  const play = async (...cycle) => {
    const turns = Array.from({ length: 12 }, (_, turn) => cycle[turn % cycle.length].map((name) => call(name)));
    const { code, ended, events } = await s.run([...server.flags, ...s.script(...turns, "done")]);
    return [code, ended.turns, events.some(({ kind, text }) => kind === "note" && /same call/.test(text))];
  };
  assert.deepEqual(await play(["look"]), [0, 13, true]);
  assert.deepEqual(await play(["counter"]), [5, 14, false]);
  assert.deepEqual(await play(["change", "change", "change", "counter"]), [5, 14, false]);
  assert.deepEqual(await play(["key"]), [5, 14, false]);
  assert.deepEqual(await play(["failing"]), [1, 6, true]);
  assert.deepEqual(await play(["change"]), [1, 6, true]);
  assert.deepEqual(await play(["change"], ["undo"]), [1, 12, true]);
  isScreenMoving = false;
  assert.deepEqual(await play(["key"]), [1, 6, true]);
});

Deno.test("a resumed run keeps its ceiling and its model", async () => {
  await using s = new Scratch();
  const { model, run } = await withModel(s, [reading("look")], [{ calls: [call("look")], usage: USAGE }]);
  await run("--max-cost", "0.001", "--model", "claude-haiku-5-5");
  assert.match((await run("--resume", "0")).ended.reason, /limit of \$0\.001/);
  assert.deepEqual(model.requests.map((body) => body.model), ["claude-haiku-5-5", "claude-haiku-5-5"]);
});

Deno.test("tokens that a broken reply reported are paid for, and an unknown cost is never 0", async () => {
  await using s = new Scratch();
  const broken = (body) =>
    streamed(model.events(body, { usage: { input: 500_000 } })[0] + model.errorEvent("Overloaded"));
  const { model, run } = await withModel(s, [], [broken]);
  const { ended } = await run("--max-cost", "0.10");
  assert.deepEqual([model.requests.length, ended.dollars.toFixed(2)], [1, "1.00"]);
  model.steps = [() => model.error(400, "no")];
  assert.equal((await run("--model", "unheard-of-9")).ended.dollars, null);
  await s.warrant(["history", "forget", "1"]);
  assert.deepEqual((await s.json(["history"])).map(({ dollars, turns }) => [dollars, turns]), [[null, 0], [
    ended.dollars,
    0,
  ]]);
  s.file("user/.warrant/pricing.json", '{"a": {"input": 1, "output": 1},\n "a": {"input": 2, "output": 2}}');
  assert.match((await s.warrant(["costs"])).stderr, /line 2.*given twice/);
});
