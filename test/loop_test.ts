import assert from "node:assert/strict";
import { changing, denied, FakeServer, gated, NEVER, plain, reading, text } from "./support/fake_server.ts";
import { check, finish } from "./support/finishing.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";

const POINT = {
  inputSchema: { type: "object", properties: { x: { type: "integer" }, y: { type: "integer" } }, required: ["x", "y"] },
};

Deno.test("the answer goes to stdout, and narration and cost to stderr", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [reading("look", () => text("two windows"))]);
  const { code, stdout, stderr } = await s.warrant([
    "run",
    "look",
    ...server.flags,
    ...s.script([call("look")], "Saw {{output}}"),
  ]);
  assert.deepEqual([code, stdout], [0, "Saw two windows\n"]);
  assert.match(stderr, /> look\n {2}two windows\nRun 1 finished\. Turns: 2\. Calls: 1\..* Cost: \$0\./);
});

Deno.test("the runtime subscribes, asks for the controls before the first gated call, and releases them", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [reading("look", () => text("a menu")), gated("click")]);
  const { code, ended } = await s.run([
    ...server.flags,
    ...s.script([call("look"), call("click")], [call("click")], finish(check(call("look"), { contains: "menu" }))),
  ]);
  assert.deepEqual([code, ended.turns], [0, 3]);
  assert.deepEqual(server.names, [
    "subscribe_events",
    "look",
    "request_control",
    "click",
    "click",
    "look",
    "release_control",
  ]);
  assert.equal(new Set(server.calls.map(({ _meta }) => _meta["sentineldesk/taskId"])).size, 1);
  assert(server.calls.every(({ _meta }) => _meta["sentineldesk/goal"] === "the goal" && _meta["sentineldesk/taskId"]));
});

Deno.test("a run that only reads never asks for the controls", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [reading("look")]);
  await s.run([...server.flags, ...s.script([call("look")], "done")]);
  assert.deepEqual(server.names, ["subscribe_events", "look"]);
});

Deno.test("the model cannot switch events off, directly or through call_tool", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, []);
  const wrapped = call("call_tool", { name: "call_tool", arguments: { name: "unsubscribe_events" } });
  const script = s.script(
    [call("unsubscribe_events"), call("subscribe_events"), call("release_control"), wrapped],
    "done",
  );
  const { denials, events } = await s.run([...server.flags, ...script]);
  assert.deepEqual(denials, ["policy", "policy", "policy", "policy"]);
  assert.deepEqual(server.names, ["subscribe_events"]);
  assert.doesNotMatch(JSON.stringify(events.find(({ kind }) => kind === "offered").tools), /subscribe|request_control/);
});

Deno.test("arguments are checked before sending, and every call gets exactly one result", async () => {
  await using s = new Scratch();
  const otherDialect = { type: "object", properties: { s: { type: "string", pattern: "(?P<x>a)" } }, required: ["s"] };
  const server = await FakeServer.start(s, [
    changing("move", undefined, POINT),
    changing("odd", undefined, { inputSchema: otherDialect }),
  ]);
  const calls = [
    call("move"),
    call("move", { x: "1", y: 2 }),
    call("nope"),
    call("move", { x: 1, y: 2 }),
    call("odd", { s: "a" }),
    call("odd"),
  ];
  const { denials, results } = await s.run([...server.flags, ...s.script(calls, "done")]);
  assert.deepEqual(denials, ["bad_arguments", "bad_arguments", "unknown_tool", undefined, undefined, "bad_arguments"]);
  assert.match(results[1].shown[0].text, /arguments\/x: .*integer/);
  assert.deepEqual(server.names, ["subscribe_events", "move", "odd"]);
});

Deno.test("every page of a catalogue is read, and a tool that was not offered can be called by name", async () => {
  await using s = new Scratch();
  const tools = Array.from(
    { length: 60 },
    (_, n) => reading(`thing_${n}`, () => text(`ran ${n}`), { description: "x" }),
  );
  const server = await FakeServer.start(s, tools, { pageSize: 8 });
  const script = s.script([call("thing_59")], [call("call_tool", { name: "thing_58" })], [
    call("tool_search", { query: "thing_41" }),
  ], "done");
  const { events, results } = await s.run([...server.flags, ...script]);
  const offered = events.find(({ kind }) => kind === "offered");
  assert(!offered.tools.some(({ name }) => name === "thing_59"));
  assert.match(offered.system, /thing_59/);
  assert.deepEqual(results.slice(0, 2).map(({ content }) => content[0].text), ["ran 59", "ran 58"]);
  assert.match(results[2].content[0].text, /^Call these with call_tool.*\nthing_41 \{\}/);
});

Deno.test("a plain MCP server works, and is sent nothing but the model's calls", async () => {
  await using s = new Scratch();
  const tools = [
    plain("files.read", () => text("content")),
    plain("fail", () => ({ ...text("no"), isError: true })),
    plain("tool_search"),
  ];
  const server = await FakeServer.start(s, tools, { room: false });
  const script = s.script([call("files_read"), call("files.read"), call("fail"), call("tool_search_2")], "done");
  const { code, denials } = await s.run([...server.flags, ...script]);
  assert.deepEqual([code, denials], [5, [undefined, undefined, "tool_error", undefined]]);
  assert.deepEqual(server.names, ["files.read", "files.read", "fail", "tool_search"]);
});

Deno.test("a desktop that lists only some of its tools is searched, and still gives events and the controls", async () => {
  await using s = new Scratch();
  const found = { tools: [{ name: "drag", description: "Drags.", ...POINT }] };
  const tools = [reading("tool_search", () => text(JSON.stringify(found))), gated("drag")];
  const server = await FakeServer.start(s, tools, {
    listed: ({ name }) => ["tool_search", "room_state"].includes(name),
  });
  const script = s.script([call("tool_search", { query: "drag" }), call("drag"), call("drag", { x: 1, y: 1 })], "done");
  const { denials } = await s.run([...server.flags, ...script]);
  assert.deepEqual(denials, [undefined, "bad_arguments", undefined]);
  assert.deepEqual(server.names, [
    "subscribe_events",
    "tool_search",
    "drag",
    "request_control",
    "drag",
    "release_control",
  ]);
});

Deno.test("a room refusal is waited out and retried", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [gated("click")]);
  server.holder = "person";
  const running = s.spawn(["run", "goal", ...server.flags, ...s.script([call("click")], "done")]);
  await running.prints("A person has the controls");
  assert(!server.names.includes("click"));
  server.personReleases();
  assert.equal((await running.done).code, 5);
  assert.deepEqual(server.names.slice(-3), ["request_control", "click", "release_control"]);
});

Deno.test("the model is told whether a refusal was the room's or final, and only the room's is retried", async () => {
  await using s = new Scratch();
  const kinds = ["policy", "approval", "brand_new_kind"];
  const server = await FakeServer.start(s, [
    gated("click"),
    ...kinds.map((kind) => changing(kind, () => denied(kind))),
  ]);
  server.holder = "person";
  const script = s.script([call("click"), ...kinds.map((kind) => call(kind))], "done");
  const { denials, results } = await s.run([...server.flags, "--room-wait", "1", ...script]);
  assert.deepEqual(denials, ["room", ...kinds]);
  assert.match(results[0].shown[0].text, /^\[room\].*may work later/);
  assert.match(results[1].shown[0].text, /^\[policy\].*final/);
  assert.deepEqual(server.names.filter((name) => kinds.includes(name)), kinds);
  assert(server.names.filter((name) => name === "request_control").length > 1);
});

Deno.test("a person who takes the controls cancels the call, skips the batch and ends the run with 4", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [gated("type", () => (server.personTakes(), NEVER)), reading("look")]);
  const { code, denials, ended } = await s.run([
    ...server.flags,
    ...s.script([call("type"), call("look"), call("type")], "done"),
  ]);
  assert.deepEqual([code, ended.outcome, denials], [4, "interrupted", ["cancelled", "skipped", "skipped"]]);
  assert.match(ended.reason, /Viewer 1 took the controls/);
  await eventually(() => server.cancelled.length > 0);
  assert.deepEqual([server.cancelled, server.names], [["type"], ["subscribe_events", "request_control", "type"]]);
});

Deno.test("without events, a person's taking the controls is noticed at the next refusal", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [gated("click", () => (server.holder = "person", text("ok")))]);
  server.intercept = ({ name }) => name === "subscribe_events" && text('{"subscribed":[],"unavailable":["control"]}');
  const { code } = await s.run([...server.flags, ...s.script([call("click"), call("click")], "done")]);
  assert.equal(code, 4);
  assert.equal(server.names.filter((name) => name === "request_control").length, 1);
});

Deno.test("Ctrl-C cancels the call on the server, gives the controls back and is recorded", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [gated("slow", (_, { progress }) => (progress("unpacking"), NEVER))]);
  const running = s.spawn(["run", "goal", ...server.flags, ...s.script([call("slow")], "done")]);
  await running.prints("unpacking");
  assert.equal((await running.kill("SIGINT")).code, 4);
  assert.deepEqual([server.cancelled, server.holder], [["slow"], ""]);
  assert.equal((await s.json(["history"]))[0].outcome, "interrupted");
});

Deno.test("an abort ends the run with 4 and a halt with 1, whichever call hears of it", async () => {
  for (const [hearer, words, exit] of [["subscribe_events", "INTERRUPTED. By a person", 4], ["look", "Halted", 1]]) {
    await using s = new Scratch();
    const server = await FakeServer.start(s, [reading("look"), changing("change")]);
    server.intercept = ({ name }) => name === hearer && denied("emergency", words);
    const { code, ended } = await s.run([...server.flags, ...s.script([call("look"), call("change")], "done")]);
    assert.equal(code, exit);
    assert(ended.reason.includes(words) && !server.names.includes("change"));
  }
});

Deno.test("a pause is waited out", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [changing("change")]);
  server.intercept = ({ name }) =>
    name === "change" && server.calls.length === 2 && denied("emergency", "PAUSED by Ana");
  const { code, denials, events } = await s.run([...server.flags, ...s.script([call("change")], "done")]);
  assert.deepEqual([code, denials, server.names], [5, [undefined], ["subscribe_events", "change", "change"]]);
  assert.equal(events.find(({ kind }) => kind === "refused").denial, "emergency");
});

Deno.test("a server that dies in mid-call fails the run, and the call still gets its result", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [changing("change", () => (server.hangUp(), NEVER))]);
  const { code, denials, ended } = await s.run([
    ...server.flags,
    ...s.script([call("change"), call("change")], "done"),
  ]);
  assert.deepEqual([code, ended.outcome, denials], [1, "failed", ["disconnected", "skipped"]]);
});

Deno.test("a run ends at --max-turns, which is 25 unless given", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [reading("look")]);
  const script = s.script(...Array(30).fill([call("look")]));
  for (const [flags, turns] of [[[], 25], [["-max-turns", "3"], 3]]) {
    const { code, ended, results } = await s.run([...server.flags, ...script, ...flags]);
    assert.deepEqual([code, ended.turns, results.length], [1, turns, turns]);
  }
});

Deno.test("what a tool or model says cannot drive the terminal", async () => {
  await using s = new Scratch();
  const hostile = "\x1b]0;title\x07\x1b[2J\x9b1m\u202e\rgone";
  const server = await FakeServer.start(s, [reading("look", () => text(hostile))]);
  const args = ["run", hostile, ...server.flags, ...s.script([call("look", { hostile })], hostile)];
  for (const command of [args, [...args, "--json"], ["history"], ["history", "1"], ["history", "1", "--json"]]) {
    const { stdout, stderr } = await s.warrant(command);
    assert.match(stdout, /title/);
    assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]|\u202e/u);
  }
});

Deno.test("a run stops when nobody reads its events any more", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [changing("change")]);
  const script = s.script(...Array.from({ length: 2000 }, (_, n) => [call("change", { n })]));
  await s.run([...server.flags, ...script, "--max-turns", "2000"], { wrap: ["sh", "-c", '"$@" | head -1', "sh"] });
  assert.equal((await s.json(["history"]))[0].outcome, "interrupted");
});
