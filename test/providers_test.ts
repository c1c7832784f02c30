import assert from "node:assert/strict";
import { MODELS } from "../src/providers/models.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { KEY, streamed } from "./support/fake_model.ts";
import { FakeOllama } from "./support/fake_ollama.ts";
import { FakeChat, FakeCompatible, FakeResponses } from "./support/fake_openai.ts";
import { FakeServer, reading } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { call, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

Deno.test("`providers` shows what is reachable, where each key comes from, and the catalogue", async () => {
  await using s = new Scratch();
  const [openai, router, ollama] = [new FakeResponses(s, []), new FakeChat(s, []), new FakeOllama(s, [])];
  Object.assign(s.env, openai.env, ollama.env, { OPENROUTER_BASE_URL: router.env.OPENROUTER_BASE_URL });
  s.config({ providers: { openrouter: { key: "wrong-key" } } });
  const { providers, models } = await s.json(["providers"]);
  assert.deepEqual(providers.map(({ name, state, keySource }) => [name, state, keySource]), [
    ["anthropic", "noKey", undefined],
    ["openai", "reachable", "OPENAI_API_KEY"],
    ["openrouter", "keyRefused", "config.json"],
    ["ollama-cloud", "noKey", undefined],
    ["ollama", "reachable", undefined],
    ["openai-compatible", "reachable", "OPENAI_API_KEY"],
    ["claude-code", "notInstalled", undefined],
  ]);
  assert.deepEqual(models.map(({ id }) => id), MODELS.map(({ id }) => id));
  for (const { name, defaultModel } of providers) {
    assert(!defaultModel || models.some(({ provider, id }) => provider === name && id === defaultModel));
  }
  const { stdout } = await s.warrant(["providers"]);
  assert.match(stdout, /refuses the key from config\.json.*claude-sonnet-5-6 \(default\).*local:8b/s);
  assert(!stdout.includes(KEY) && !stdout.includes("wrong-key"));
});

Deno.test("--offline refuses whatever would leave the machine, before anything is sent", async () => {
  await using s = new Scratch();
  const { model, run } = await withModel(s, [], ["done"], FakeCompatible);
  Object.assign(s.env, {
    ANTHROPIC_API_KEY: KEY,
    OPENROUTER_API_KEY: KEY,
    OPENROUTER_BASE_URL: model.url,
    OLLAMA_API_KEY: KEY,
  });
  const leaving = [...["anthropic", "openrouter", "ollama-cloud", "claude-code"].map((name) => ["--provider", name]), [
    "--model",
    "big:120b-cloud",
  ]];
  for (const flags of leaving) assert.match((await run("--offline", ...flags)).stderr, /has --offline/);
  assert.deepEqual(model.requests, []);
  const { code, events } = await run("--offline");
  assert.deepEqual([code, model.requests[0].model], [0, "served-model"]);
  assert.match(events.find(({ kind }) => kind === "notice").text, /may be online/);
});

Deno.test("a run on a local model says whether the built-in desktop is offline", async () => {
  await using s = new Scratch();
  const model = new FakeOllama(s, ["done", "done"]);
  const run = async (...flags) => (await s.warrant(["run", "goal", ...flags], { env: model.env })).stderr;
  assert.match(await run(), /desktop is online.*--offline/);
  await s.warrant(["desktop", "stop"]);
  assert.match(await run("--offline"), /the desktop is offline/);
  assert.deepEqual(model.requests.map((request) => JSON.stringify(request).includes("has no network")), [false, true]);
});

Deno.test("a compatible server from the config is not sent OpenAI's key, and its quirks are taken", async () => {
  await using s = new Scratch();
  const piece = (id, n) => ({ index: 0, id, function: { name: "look", arguments: { n } } });
  const chunks = [{ tool_calls: [piece("a", 1)] }, { tool_calls: [piece("b", 2)] }].map((delta) => ({
    choices: [{ delta }],
  }));
  const withoutClosingMark = [...chunks, { choices: [{ finish_reason: "stop" }] }].map((chunk) =>
    `data: ${JSON.stringify(chunk)}`
  ).join("\r\n\r\n");
  const model = Object.assign(new FakeCompatible(s, [() => streamed(withoutClosingMark), "done"]), { needsKey: false });
  const server = await FakeServer.start(s, [reading("look")]);
  s.config({
    provider: "openai-compatible",
    model: "mine",
    providers: { "openai-compatible": { baseUrl: `${model.url}/v1/` } },
  });
  const { code, ended } = await s.run(server.flags, { env: { OPENAI_API_KEY: KEY } });
  assert.deepEqual([code, ended.uncounted, ended.dollars], [0, 1, null]);
  assert.deepEqual(server.calls.slice(1).map((sent) => sent.arguments), [{ n: 1 }, { n: 2 }]);
  assert.deepEqual(model.headers.map((headers) => headers.get("authorization")), [null, null]);
});

Deno.test("OpenRouter is asked to cache Claude, and its own cost figure is kept", async () => {
  await using s = new Scratch();
  const steps = [{ calls: [call("look")], cost: 0.25 }, { text: "done", cost: 0.5 }];
  const { model, run } = await withModel(s, [reading("look")], steps, FakeChat);
  assert.equal((await run()).ended.dollars, 0.75);
  assert.equal((await s.json(["costs"]))[0].dollars, 0.75);
  const [first, second] = model.requests;
  assert(first.cache_control && first.messages[0].content[0].cache_control && first.session_id === second.session_id);
});

Deno.test("an account with no credit is not retried", async () => {
  for (const [Model, status, code] of [[FakeResponses, 429, "insufficient_quota"], [FakeChat, 402, 402]]) {
    await using s = new Scratch();
    const { model, run } = await withModel(s, [], [() => model.error(status, "no money", { code })], Model);
    assert.match((await run()).ended.reason, /will not bill/);
    assert.equal(model.requests.length, 1);
  }
});

Deno.test("a model's name picks its provider, and claude-code is never picked unasked", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, []);
  s.program("claude", `touch ${s.dir}/ran`);
  assert.equal((await s.run(server.flags)).code, 3);
  for (const Model of [FakeAnthropic, FakeResponses, FakeOllama]) Object.assign(s.env, new Model(s, ["done"]).env);
  for (const [model, provider] of [["gpt-6-luna", "openai"], ["local:8b", "ollama"], ["anything", "anthropic"]]) {
    assert.equal((await s.run([...server.flags, "--model", model])).events[0].provider, provider);
  }
});

Deno.test("a claude program that starts with tools of its own is stopped, and one that is silent is given up", async () => {
  await using s = new Scratch();
  const flags = [...(await FakeServer.start(s, [])).flags, "--provider", "claude-code", "--idle-timeout", "1"];
  s.program("claude", `echo '{"type":"system","subtype":"init","tools":["Bash"],"mcp_servers":[]}'; exec sleep 100`);
  const { ended, stderr } = await s.run(flags);
  assert.match(ended.reason, /tools or servers of its own.*Bash/);
  assert.match(stderr, /your own login.*terms/);
  s.program("claude", "exec sleep 100");
  assert.match((await s.run(flags)).ended.reason, /nothing arrived/);
});

Deno.test("a model that refuses images goes on without them, and another error that names an image is only retried", async () => {
  await using s = new Scratch();
  const pullFailed = () =>
    model.error(500, "failed to pull image server:latest", { headers: { "retry-after-ms": "1" } });
  const unlessBlind = (step) => (body) =>
    JSON.stringify(body).includes("image_url") ? model.error(404, "No endpoints found that support image input") : step;
  const steps = [[call("shot")], pullFailed, unlessBlind(), unlessBlind([call("shot")]), unlessBlind("done")];
  const { model, run } = await withModel(s, [reading("shot", () => imageResult(png(8, 8)))], steps, FakeChat);
  const { ended, events } = await run();
  assert.deepEqual([ended.answer, model.requests.length, events.some(({ kind }) => kind === "folded")], [
    "done",
    5,
    false,
  ]);
  assert.match(model.raw.at(-1), /cannot see images/);
});

Deno.test("a reply is whole only with a finish reason, whether it is streamed or not", async () => {
  await using s = new Scratch();
  const unfinished = () => streamed('data:\n\ndata: {"choices":[{"delta":{"content":"Half a"}}]}\n\ndata: [DONE]\n\n');
  const unstreamed = () => Response.json({ choices: [{ message: { content: "Whole." }, finish_reason: "eos" }] });
  const { run } = await withModel(s, [], [unfinished, unstreamed], FakeCompatible);
  const { code, ended } = await run();
  assert.deepEqual([code, ended.answer], [0, "Whole."]);
});
