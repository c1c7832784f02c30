import assert from "node:assert/strict";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { FakeOllama } from "./support/fake_ollama.ts";
import { reading } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { call, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const setUp = (s, tools, steps) => withModel(s, tools, steps, FakeOllama);
const declared = (body) => body.tools.map((tool) => tool.function.name);

Deno.test("the context is 16k unless configured, and truncation is forbidden", async () => {
  await using s = new Scratch();
  const { model, run } = await setUp(s, [], ["done"]);
  assert.equal((await run()).ended.dollars, 0);
  s.config({ providers: { ollama: { context: 40_000 } } });
  await run();
  assert.deepEqual(model.requests.map(({ options, truncate, shift }) => [options.num_ctx, truncate, shift]), [
    [16_384, false, false],
    [40_000, false, false],
  ]);
});

Deno.test("a prompt that cannot fit is said to be so, and is not retried", async () => {
  const noUserQuery = () => Response.json({ error: "no user query found in messages" }, { status: 500 });
  for (const [goal, step] of [["long ".repeat(15_000), "done"], ["short", noUserQuery]]) {
    await using s = new Scratch();
    const { run } = await setUp(s, [], [step]);
    const { code, ended, events } = await run(goal);
    assert.deepEqual([code, events.filter(({ kind }) => kind === "retry")], [1, []]);
    assert.match(ended.reason, /does not fit the model's context of 16384 tokens.*providers\.ollama\.context/);
  }
});

Deno.test("a dropped call is retried, and a tool that a search finds is declared", async () => {
  await using s = new Scratch();
  const tools = Array.from({ length: 40 }, (_, n) => reading(`thing_${n}`, undefined, { description: "x" }));
  const steps = [[call("thing_39")], [call("tool_search", { query: "thing_39" })], [call("thing_39")], "done"];
  const { server, model, run } = await setUp(s, tools, steps);
  assert.equal((await run()).code, 0);
  assert.deepEqual(server.names, ["subscribe_events", "thing_39"]);
  assert.match(model.requests[1].messages.at(-1).content, /reply was empty/);
  assert.deepEqual(model.requests.map((body) => declared(body).includes("thing_39")), [false, false, true, true]);
});

Deno.test("a model that only ever replies with nothing fails the run", async () => {
  await using s = new Scratch();
  const { model, run } = await setUp(s, [], [""]);
  assert.deepEqual([(await run()).code, model.requests.length], [1, 3]);
});

Deno.test("a model without vision is steered to text tools, and one with vision gets the image", async () => {
  await using s = new Scratch();
  const data = png(64, 64);
  const tools = [reading("screenshot"), reading("chart", () => imageResult(data))];
  const { model, run } = await setUp(s, tools, [[call("chart")], "done", [call("chart")], "done"]);
  await run();
  model.models["local:8b"].capabilities.push("vision");
  await run();
  const [, blind, , seeing] = model.requests;
  assert(!declared(blind).includes("screenshot") && !JSON.stringify(blind).includes(data));
  assert.match(JSON.stringify(blind.messages), /cannot see images/);
  assert(declared(seeing).includes("screenshot"));
  assert.deepEqual(seeing.messages.at(-1).images, [data]);
});

Deno.test("capabilities are checked before the first request", async () => {
  await using s = new Scratch();
  const { model, run } = await setUp(s, [], ["done"]);
  model.models.plain = { capabilities: ["completion"] };
  assert.match((await run("--model", "plain")).stderr, /plain cannot call tools/);
  const missing = await run("--model", "absent");
  assert.deepEqual([missing.code, model.requests], [3, []]);
  assert.match(missing.stderr, /ollama pull absent/);
});

Deno.test("with nothing configured, a local model that can call tools is used and named", async () => {
  await using s = new Scratch();
  const { server, model } = await setUp(s, [], ["done"]);
  const cloud = { capabilities: ["tools"], remote_host: "https://ollama.com" };
  model.models = { plain: { capabilities: ["completion"] }, "big-cloud": cloud, ...model.models };
  assert.match((await s.warrant(["run", "goal", ...server.flags])).stderr, /Run 1, with ollama local:8b/);
  const offline = await s.warrant(["run", "goal", ...server.flags, "--model", "big-cloud", "--offline"]);
  assert.deepEqual([offline.code, model.requests.length], [1, 1]);
});

Deno.test("a slow local model is waited for, and the wait is shown", async () => {
  await using s = new Scratch();
  const { server, model } = await setUp(s, [], [() => run.prints("Waiting for the model: 10 s").then(() => "done")]);
  const run = s.spawn(["run", "goal", ...server.flags, ...model.flags]);
  assert.deepEqual([(await run.done).code, model.requests.length], [0, 1]);
});

Deno.test("a local conversation does not go through a proxy", async () => {
  await using s = new Scratch();
  const { model, run } = await setUp(s, [], ["done"]);
  const proxy = new FakeOllama(s, ["from the proxy"]);
  Object.assign(s.env, { HTTP_PROXY: proxy.url, http_proxy: proxy.url, ALL_PROXY: proxy.url, no_proxy: "other" });
  assert.equal((await run()).ended.answer, "done");
  assert.deepEqual([model.requests.length, proxy.requests], [1, []]);
});

Deno.test("a resumed run keeps its model, its socket and --offline, whatever keys are at hand", async () => {
  await using s = new Scratch();
  const { model, run } = await setUp(s, [reading("look")], [[call("look")], "done"]);
  const hosted = new FakeAnthropic(s, ["leaked"]);
  Object.assign(s.env, hosted.env);
  assert.equal((await run("--offline", "--max-turns", "1")).code, 1);
  for (const _again of [1, 2]) assert.equal((await s.warrant(["run", "--resume", "0"])).stdout, "done\n");
  const { goal, flags } = (await s.json(["history", "3"])).events[0];
  assert.deepEqual([hosted.requests, model.requests.length, goal, flags.offline], [[], 3, "Carry on with: the goal", [
    "true",
  ]]);
});
