import assert from "node:assert/strict";
import { allBlocks, imageSize, signatureAfter, withoutCacheMarks } from "./support/anthropic_rules.ts";
import { apiError } from "./support/fake_anthropic.ts";
import { KEY } from "./support/fake_model.ts";
import { changing, reading, text } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { call, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const ofType = (body, wanted) => allBlocks(body).filter(({ type }) => type === wanted);
const overloaded = () => apiError(529, "overloaded_error", "Overloaded", { "retry-after-ms": "1" });

Deno.test("thinking is replayed, nothing sent is edited, and the cache is marked", async () => {
  await using s = new Scratch();
  const thinks = { thinking: "hm é", text: " ", calls: [call("look", { what: "ñ" }), call("look")] };
  const { model, run } = await withModel(s, [reading("look")], [thinks, { ...thinks, thinking: "" }, "Done ✓"]);
  const { code, ended } = await run();
  assert.deepEqual([code, ended.answer, model.refusals], [0, "Done ✓", []]);

  const [first, second, third] = model.requests;
  const thought = { type: "thinking", thinking: "hm é", signature: signatureAfter(first, first.messages) };
  assert.deepEqual(second.messages[1].content.slice(0, 2), [thought, {
    type: "tool_use",
    id: "toolu_1_0",
    name: "look",
    input: { what: "ñ" },
  }]);
  assert.equal(third.messages[3].content[0].signature, signatureAfter(third, third.messages.slice(0, 3)));
  assert.equal(withoutCacheMarks(third.messages.slice(0, 3)), withoutCacheMarks(second.messages));
  assert(third.stream && third.system.at(-1).cache_control && third.messages.at(-1).content.at(-1).cache_control);
  assert.equal(third.model, "claude-sonnet-5-6");
});

Deno.test("tokens are recorded as reported, and each request is priced by itself", async () => {
  await using s = new Scratch();
  const usage = {
    input_tokens: 1000,
    output_tokens: 200,
    cache_read_input_tokens: 60_000,
    cache_creation_input_tokens: 4000,
    tier: "x",
  };
  const long = { ...usage, cache_read_input_tokens: 120_000 };
  const { run } = await withModel(s, [reading("look")], [{ calls: [call("look")], reported: usage }, {
    text: "done",
    reported: long,
  }]);
  const { events, ended } = await run("--model", "claude-haiku-5-5");
  assert.deepEqual(events.filter(({ kind }) => kind === "turn").map(({ reply }) => reply.reported), [usage, long]);
  const expected = ((100 + 100 + 600 + 500) + 5 * (100 + 100 + 1200 + 500)) / 1e6;
  assert.equal(ended.dollars.toFixed(9), expected.toFixed(9));
  assert.equal((await s.json(["history"]))[0].dollars, ended.dollars);
});

Deno.test("any model name is taken, and one with no known rate costs ?, never 0", async () => {
  await using s = new Scratch();
  const { model, flags } = await withModel(s, [], ["done"]);
  const { stderr } = await s.warrant(["run", "goal", ...flags, "--model", "my/own:model"]);
  assert.equal(model.requests[0].model, "my/own:model");
  assert.match(stderr, /Cost: \$\?/);
  assert.equal((await s.warrant(["run", "goal", ...flags, "--model", "claude-haiku-4-5"])).code, 0);
});

Deno.test("a huge result is clipped for the model and kept whole in the trail", async () => {
  await using s = new Scratch();
  const huge = `start${"😀".repeat(1_000_000)}end`;
  const { model, run } = await withModel(s, [reading("look", () => text(huge)), reading("silent", () => text(""))], [[
    call("look"),
    call("silent"),
  ], "done"]);
  assert.equal((await run()).code, 0);
  const shown = ofType(model.requests[1], "tool_result")[0].content[0].text;
  assert(shown.length < 31_000);
  assert.match(shown, /^start.*\[Clipped: \d+ characters.*end$/s);
  const { events } = await s.json(["history", "1"]);
  assert.equal(events.find(({ kind, name }) => kind === "result" && name === "look").content[0].text, huge);
  assert((await s.warrant(["history", "1"])).stdout.length < 5000);
});

Deno.test("retries are bounded and each is shown", async () => {
  await using s = new Scratch();
  const { model, flags } = await withModel(s, [], [overloaded]);
  const { code, stderr } = await s.warrant(["run", "goal", ...flags]);
  assert.deepEqual([code, model.requests.length, stderr.match(/^Retry \d of 4 .*Overloaded/gm).length], [1, 5, 4]);
});

Deno.test("errors that no retry can mend are shown at once", async () => {
  const cases = [
    [() => apiError(400, "invalid_request_error", "bad field"), /refused the request: HTTP 400: bad field/],
    [() => apiError(429, "billing_error", "no credit"), /will not bill.*no credit/],
    [() => apiError(500, "api_error", "final", { "x-should-retry": "false" }), /final/],
    [() => apiError(429, "rate_limit_error", "slow down", { "retry-after": "3600" }), /a wait of 3600 s/],
    [() => new Response(null, { status: 307, headers: { location: "/v1/messages" } }), /HTTP 307/],
    [{ text: "no", stop: "refusal" }, /declined/],
    [{ text: "hm", stop: "brand_new_reason" }, /brand_new_reason/],
  ];
  for (const [step, message] of cases) {
    await using s = new Scratch();
    const { model, run } = await withModel(s, [], [step]);
    const { code, ended } = await run();
    assert.deepEqual([code, model.requests.length], [1, 1]);
    assert.match(ended.reason, message);
  }
});

Deno.test("calls run whatever the stop reason, except when the reply was cut off", async () => {
  await using s = new Scratch();
  const cut = { calls: [call("change"), { name: "change", json: '{"path":"/tm' }], stop: "max_tokens" };
  const notObject = { calls: [{ name: "change", json: "[1]" }] };
  const { server, model, run } = await withModel(s, [changing("change")], [
    { calls: [call("change")], stop: "end_turn" },
    cut,
    notObject,
    { text: "" },
    "done",
  ]);
  const { code, denials } = await run();
  assert.deepEqual([code, denials, model.refusals], [5, [undefined, "skipped", "skipped", "bad_arguments"], []]);
  assert.deepEqual(server.names, ["subscribe_events", "change"]);
});

Deno.test("schemas that the API refuses are adapted, and a tool that cannot be is named", async () => {
  await using s = new Scratch();
  const branch = (key) => ({
    type: "object",
    properties: { [key]: { type: "string", nullable: true } },
    required: [key],
  });
  const tools = [
    reading("either", undefined, { inputSchema: { anyOf: [branch("a"), branch("b")] } }),
    reading("a.b/c", undefined, { inputSchema: { type: "object", properties: { self: { $ref: "#" } } } }),
    reading("hopeless", undefined, { inputSchema: branch("$odd key") }),
  ];
  const { model, run } = await withModel(s, tools, [
    [call("either", { b: "x" })],
    [call("either")],
    [call("a_b_c")],
    "done",
  ]);
  const { denials, events } = await run();
  assert.deepEqual([denials, model.refusals], [[undefined, "bad_arguments", undefined], []]);
  assert.match(events.findLast(({ kind }) => kind === "notice").text, /hopeless/);
});

Deno.test("an image reaches the model as an image, also beside structured content", async () => {
  await using s = new Scratch();
  const data = png(1280, 800);
  const broken = { content: [{ type: "image", mimeType: "image/gif", data: "AAAA" }] };
  const tools = [
    reading("shot", () => imageResult(data, { structuredContent: { width: 1280 } })),
    reading("broken", () => broken),
  ];
  const { model, run } = await withModel(s, tools, [[call("shot"), call("broken")], "done"]);
  await run();
  assert.deepEqual(ofType(model.requests[1], "image").map(({ source }) => source.data), [data]);
  assert.match(JSON.stringify(model.requests[1]), /width\\":1280.*damaged/);
});

Deno.test("a 4K capture is shrunk before its first send, with its scale, and kept whole", async () => {
  await using s = new Scratch();
  const data = png(3840, 2160);
  const { model, run } = await withModel(s, [reading("shot", () => imageResult(data))], [[call("shot")], "done"]);
  const { results } = await run();
  const { width, height } = imageSize(ofType(model.requests[1], "image")[0]);
  assert(width > 1280 && Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568);
  assert(JSON.stringify(model.requests[1]).includes(`by ${(3840 / width).toFixed(4)}`));
  assert.equal(results[0].content[0].data, data);
});

Deno.test("old images are shed before there are too many, and when a request is too large", async () => {
  await using s = new Scratch();
  const light = png(64, 64);
  const heavy = png(400, 400, { noise: true });
  const tools = [reading("light", () => imageResult(light)), reading("heavy", () => imageResult(heavy))];
  const { model, run } = await withModel(s, tools, [
    ...Array(22).fill([call("light")]),
    ...Array(3).fill([call("heavy")]),
    "done",
  ]);
  model.maxBytes = 2.5 * heavy.length;
  assert.equal((await run("--max-turns", "30")).code, 0);
  assert.equal(Math.max(...model.requests.map((body) => ofType(body, "image").length)), 8);
  const edits = model.raw.filter((raw, turn) =>
    turn > 0 && raw.split("was removed").length > model.raw[turn - 1].split("was removed").length
  );
  assert.equal(edits.length, 4);
  assert.deepEqual(model.refusals, ["Request exceeds the maximum size"]);
  assert.deepEqual(ofType(model.requests.at(-1), "image").map(({ source }) => source.data), [heavy]);
});

Deno.test("a key that the server echoes is in no output and no stored file", async () => {
  await using s = new Scratch();
  const wrongKey = `${KEY}-wrong`;
  const { flags } = await withModel(s, [], ["done"]);
  const { code, stdout, stderr } = await s.warrant(["run", "goal", ...flags], { env: { ANTHROPIC_API_KEY: wrongKey } });
  assert.equal(code, 1);
  assert.match(stderr, /refused the key.*\[redacted\]/);
  assert(!(stdout + stderr).includes(KEY));
  assert.equal((await new Deno.Command("grep", { args: ["-r", KEY, s.home] }).output()).code, 1);
});

Deno.test("an answer that is cut off at the length limit is printed whole", async () => {
  await using s = new Scratch();
  const { run } = await withModel(s, [], [{ text: "Part one, ", stop: "max_tokens" }, "and part two."]);
  assert.equal((await run()).ended.answer, "Part one, and part two.");
});
