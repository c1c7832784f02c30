import assert from "node:assert/strict";
import { observationOf } from "../src/agent/proof/observation.ts";
import { steps, testAgent } from "./support/acp_agent.ts";
import { KEY } from "./support/fake_model.ts";
import { changing, denied, FakeServer, NEVER, reading, text } from "./support/fake_server.ts";
import { check, finish } from "./support/finishing.ts";
import { imageResult, png } from "./support/pictures.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const json = (value) => text(JSON.stringify(value));
const write = (content) => call("write_file", { content });
const READ = call("read_file", { path: "note" });
const holds = (contains, claim) => check(READ, { contains }, claim);
const own = (given) => ["--check", JSON.stringify(given)];
const sh = (command) => call("run_command", { command });
const proofsIn = ({ events }) => events.filter(({ kind }) => kind === "proof").map(({ checks }) => checks);
const problemsIn = (result) => proofsIn(result).map((checks) => checks.map(({ problem }) => problem));
const notesIn = ({ events }) => events.filter(({ kind }) => kind === "note");

/** A desktop with one file, and a real shell in the scratch folder. */
function toolsFor(s) {
  let file = "nothing yet";
  return [
    reading("read_file", () => text(file)),
    changing("write_file", ({ content }) => (file = content, text("ok"))),
    changing("run_command", async ({ command }) => {
      const { code, stdout } = await new Deno.Command("sh", { args: ["-c", command], cwd: s.dir }).output();
      return json({ exit_code: code, stdout: new TextDecoder().decode(stdout), stderr: "" });
    }),
  ];
}

async function setUp(s, more = [], options = {}) {
  const server = await FakeServer.start(s, [...toolsFor(s), ...more], options);
  return { server, play: (turns, ...flags) => s.run([...server.flags, ...s.script(...turns), ...flags]) };
}

Deno.test("on the real desktop, Warrant looks for itself, and every face shows what was proven and by whom", async () => {
  await using s = new Scratch();
  const read = call("read_file", { path: "todo.txt" });
  const count = call("terminal_run", { command: "wc -l todo.txt" });
  const script = s.script(
    [call("write_file", { path: "todo.txt", content: "milk\nbread\n" }), call("terminal_open")],
    [call("terminal_run", { command: "echo finished" })],
    finish(
      check(call("terminal_read"), { contains: "finished" }, "it ran"),
      check(call("read_file", { path: "todo.txt", max_bytes: 4 }), { absent: "bread" }, "no bread"),
    ),
    [count],
    finish(check(count, { matches: "^2 " }, "two lines"), check(read, { absent: "eggs" }, "no eggs")),
  );
  const run = await s.warrant(["run", "list", ...script, ...own(check(read, { contains: "milk" }, "has milk"))]);
  assert.deepEqual([run.code, run.stdout], [0, "done\n"], run.stderr);
  assert.deepEqual(problemsIn(await s.json(["history", "1"])), [
    ["echo", "clipped", undefined],
    [undefined, undefined, undefined],
  ]);

  const shown = async (...args) => (await s.warrant(args)).stdout;
  const exports = await Promise.all(["md", "text"].map((format) => shown("export", "1", "--format", format)));
  for (const face of [run.stderr, await shown("history", "1"), ...exports]) {
    assert.match(face, /Not proven by the model's check\W+(text\s+)?no bread/);
    assert.match(face, /Proven by the model's check\W+(text\s+)?two lines.*?Observed: 2 todo\.txt/s);
    assert.match(face, /Proven by your check\W+(text\s+)?has milk.*?contains "milk"\s+Observed: milk\s+bread/s);
  }
  assert.match(
    await shown("history"),
    /finished.*\n +Proven by the model's check: two lines\n.*\n.*your check: has milk\n$/,
  );
  const proof = [["two lines", "model"], ["no eggs", "model"], ["has milk", "user"]]
    .map(([claim, by]) => ({ claim, by, passed: true }));
  assert.deepEqual([(await s.json(["history"]))[0].proof, (await s.json(["export", "1"])).proof], [proof, proof]);
  assert.equal((await s.warrant(["audit"])).code, 0);
});

Deno.test("a model that stops without proof is asked once, and then the run is unproven", async () => {
  await using s = new Scratch();
  const { play } = await setUp(s);
  const looked = await play([[READ], "seen"]);
  assert.deepEqual([looked.code, looked.ended.turns, looked.ended.proof], [0, 2, []]);
  assert.equal((await play([[READ], finish()])).code, 0);

  for (const second of [["I did"], [{ text: "" }], []]) {
    const stubborn = await play([[write("a")], "I did", ...second]);
    const { outcome, answer, turns } = stubborn.ended;
    assert.deepEqual([stubborn.code, outcome, answer, turns, notesIn(stubborn).length], [5, "unproven", "I did", 3, 1]);
  }
  assert.match((await s.warrant(["history"])).stdout, /^5 .* unproven /m);
  assert.equal((await play([[write("b")], "I did", finish(holds("b"))])).code, 0);
});

Deno.test("a claim that failed is not made good by words, even when nothing changed", async () => {
  await using s = new Scratch();
  const { play } = await setUp(s);
  await play([[write("tea")], finish(holds("tea"))]);
  for (const after of [["It has milk."], [finish(), "It has milk."]]) {
    const { code, ended } = await play([finish(holds("milk")), ...after]);
    assert.deepEqual([code, ended.outcome, ended.proof.map(({ passed }) => passed)], [5, "unproven", [false]]);
    assert.match(ended.reason, /own check failed/);
  }
  assert.equal((await play(["It has milk."], "--resume", "0")).code, 5);
  assert.equal((await play([finish(holds("milk")), "It has tea.", finish(holds("tea"))])).code, 0);
});

Deno.test("a failed check goes back to the model, five times at most", async () => {
  await using s = new Scratch();
  const steps = [[write("draft")], finish(holds("final")), [write("final")], finish(holds("final"))];
  const { model, run } = await withModel(s, toolsFor(s), steps);
  const mended = await run();
  assert.deepEqual([mended.code, model.refusals, problemsIn(mended)], [0, [], [["missing"], [undefined]]]);
  assert.match(JSON.stringify(model.requests[2].messages.at(-1)), /\[unproven\].*the claim.*draft/);
  const [{ call: id, ...finding }] = proofsIn(mended)[1];
  assert.deepEqual(finding, { ...holds("final"), by: "model", passed: true, observed: "final" });
  assert.deepEqual(mended.events.filter((event) => event.id === id).map(({ kind, by }) => [kind, by]), [
    ["call", "runtime"],
    ["result", "runtime"],
  ]);

  const { play } = await setUp(s);
  const misspelt = finish({ ...holds("a"), absnet: "b" });
  const tries = [finish(), misspelt, [call("finish")], finish(holds("b")), finish(holds("c")), finish(holds("a"))];
  const { code, denials, ended } = await play([[write("a")], ...tries]);
  assert.deepEqual([code, denials.slice(1)], [5, [
    "unproven",
    "bad_arguments",
    "bad_arguments",
    "unproven",
    "unproven",
  ]]);
  assert.deepEqual(ended.proof, [{ claim: "the claim", by: "model", passed: false }]);
});

Deno.test("a check that could prove nothing fails, and a pattern cannot hang the run", async () => {
  await using s = new Scratch();
  const { server, play } = await setUp(s, [
    reading("blank", () => text(" \n")),
    reading("broken", () => denied("tool_error", "no such file")),
    reading("secret", () => text("hidden")),
    reading("ping", () => json({ ok: true })),
    reading("cut", () => json({ text: "the start", truncated: true })),
    reading("parrot", (args) => json(args)),
    reading("find", ({ query }) => text(`Nothing found for ${query}`)),
    reading("shot", () => imageResult(png(8, 8))),
    reading("action_log", () => text("write_file worked")),
  ]);
  const content = `${"a".repeat(50)}!`;
  const cases = [
    ["noCondition", READ, {}],
    ["noCondition", READ, { contains: "" }],
    ["noCondition", READ, { matches: "x*" }],
    ["badPattern", READ, { matches: "(" }],
    ["slowPattern", READ, { matches: "^(a+)+$" }],
    ["unmatched", READ, { matches: "\\b" }],
    ["present", READ, { contains: "a", absent: "!" }],
    ["empty", call("blank"), { absent: "x" }],
    ["empty", call("shot"), { absent: "x" }],
    ["failed", call("broken"), { absent: "x" }],
    ["refused", call("secret"), { absent: "x" }],
    ["clipped", call("cut"), { absent: "end" }],
    ["bareOk", call("ping"), { contains: "true" }],
    ["echo", call("parrot", { say: "all done" }), { absent: "x" }],
    ["echo", call("find", { query: "the report" }), { contains: "report" }],
    ["notReadOnly", write(content), { contains: "ok" }],
    ["notObserver", call("action_log"), { contains: "worked" }],
    ["notObserver", call("call_tool", READ), { contains: "a" }],
    ["notObserver", call("tool_search", { query: "read" }), { contains: "file" }],
    ["unknownTool", call("nope"), { absent: "x" }],
  ];
  const checks = cases.map(([, made, condition]) => check(made, condition));
  const result = await play([[write(content)], finish(...checks)], "--deny", "secret,finish");
  assert.deepEqual([result.code, problemsIn(result)], [5, [cases.map(([problem]) => problem)]]);
  assert.deepEqual(server.names.filter((name) => /write|secret/.test(name)), ["write_file"]);
});

Deno.test("a command's recorded output counts while nothing has changed since, and is never an echo", async () => {
  await using s = new Scratch();
  s.file("log", "3 passed\n");
  const { server, play } = await setUp(s);
  const [tests, echo, failing] = [
    sh("grep passed log"),
    sh("touch x && printf 'all %s\\n' good"),
    sh("cat log; false"),
  ];
  const passed = check(tests, { contains: "passed" });
  const result = await play([
    [tests, write("later"), ...finish(passed, check(sh("touch never"), { absent: "x" }))],
    [echo, ...finish(check(echo, { contains: "all good" }))],
    [failing, ...finish(check(failing, { contains: "passed" }))],
    [tests, ...finish(check(tests, { contains: "exit_code" }))],
    [READ, call("write_file_twice"), ...finish(passed)],
  ]);
  assert.deepEqual([result.code, problemsIn(result)], [0, [["notLatest", "notLatest"], ["echo"], ["failed"], [
    "missing",
  ], [undefined]]]);
  assert.equal(server.names.filter((name) => name === "run_command").length, 4);

  await play([[tests], "done"]);
  assert.deepEqual(problemsIn(await play([finish(passed)], "--resume", "0")), [["notLatest"]]);
});

Deno.test("a change after finish, or one that may have partly run, still needs proof", async () => {
  await using s = new Scratch();
  const { play } = await setUp(s, [changing("fail", ({ kind }) => denied(kind)), changing("ask_human")]);
  const after = await play([[write("good")], [...finish(holds("good")), write("spoilt")], "done"]);
  assert.deepEqual([after.code, after.denials], [5, [undefined, "skipped", undefined]]);
  const outdated = await play([[write("good")], finish(holds("good"), holds("best")), [write("spoilt")], "done"]);
  assert.deepEqual([outdated.code, outdated.ended.proof], [5, []]);
  for (const [kind, exit] of [["tool_error", 5], ["cancelled", 5], ["brand_new", 5], ["policy", 0]]) {
    assert.equal((await play([[call("fail", { kind }), call("ask_human")], "done"])).code, exit, kind);
  }
});

Deno.test("a sub-agent's changes need proof, which it cannot give itself", async () => {
  await using s = new Scratch();
  const { play } = await setUp(s);
  const task = [[call("delegate", { task: "write" })], [write("theirs")], finish(holds("theirs")), "written"];
  const result = await play([...task, "done"]);
  assert.deepEqual([result.code, result.denials], [5, [undefined, "policy", undefined]]);
  assert.equal((await play([...task, finish(holds("theirs"))])).code, 0);
});

Deno.test("a command's output does not count when another change ran beside it", async () => {
  await using s = new Scratch();
  const tests = sh("until [ -e written ]; do sleep 0.01; done; date");
  const touch = sh("touch written");
  const plans = {
    "the goal": [
      [call("delegate", { task: "test" }), call("delegate", { task: "touch" })],
      finish(check(tests, { matches: "\\d" })),
      "no",
    ],
    test: [[tests], "tested"],
    touch: [[touch], "touched"],
  };
  const { server, run } = await withModel(s, toolsFor(s), [async ({ messages }) => {
    const task = Object.keys(plans).find((task) => messages[0].content.some(({ text }) => text === task));
    if (task === "touch") await eventually(() => server.names.includes("run_command"));
    return plans[task].shift() ?? "no";
  }]);
  assert.deepEqual(problemsIn(await run()), [["notLatest"]]);
});

Deno.test("changes and the user's checks last through --resume, until a run finishes", async () => {
  await using s = new Scratch();
  const { server, play } = await setUp(s, [changing("hang", () => NEVER)]);
  const crashing = s.spawn(["run", "goal", ...server.flags, ...s.script([call("hang")]), ...own(holds("milk"))]);
  await eventually(() => server.names.includes("hang"));
  await crashing.kill();
  const resume = (...turns) => play(turns, "--resume", "0");
  const unproven = await resume("done");
  assert.deepEqual([unproven.code, problemsIn(unproven)], [5, [["missing"], ["missing"]]]);
  assert.match(notesIn(unproven)[0].text, /owner's check.*end with finish/s);
  assert.equal((await resume([write("milk")], finish(holds("milk")))).code, 0);
  const later = await resume("anything else");
  assert.deepEqual([later.code, proofsIn(later)], [0, []]);
});

Deno.test("the user's checks must pass however the run ends, and do not stand in for the model's", async () => {
  await using s = new Scratch();
  const { play } = await setUp(s);
  const flags = [...own(holds("milk", "has milk")), ...own(check(READ, { absent: "eggs" }, "no eggs"))];
  const idle = await play(["nothing to do"], ...flags);
  assert.deepEqual([idle.code, notesIn(idle).length, idle.ended.proof.map(({ passed }) => passed)], [5, 1, [
    false,
    true,
  ]]);
  assert.match(idle.events.find(({ kind }) => kind === "briefed").items.checks, /has milk.*no eggs/);

  const dropped = await play([[write("milk, eggs")], finish(holds("milk", "no eggs")), "done"], ...flags);
  assert.deepEqual([dropped.code, problemsIn(dropped)[0]], [5, [undefined, undefined, "present"]]);
  assert.equal((await play([[write("milk")], finish(), "done"], ...flags)).code, 5);
  assert.equal((await play(["it is there already"], ...flags)).code, 0);
});

Deno.test("a bad --check is a usage error, before the model is asked or a run is recorded", async () => {
  await using s = new Scratch();
  const needsId = { inputSchema: { type: "object", required: ["id"] } };
  const { model, run } = await withModel(s, [...toolsFor(s), reading("window", undefined, needsId)], ["done"]);
  for (
    const [flags, message] of [
      [["--check", "{claim"], /is not JSON/],
      [own({ ...holds("a"), absnet: "b" }), /absnet/],
      [own(check(READ, {})), /needs contains, absent or matches/],
      [own(check(READ, { matches: "(" })), /regular expression/],
      [own(check(call("nope"), { contains: "a" })), /no tool named nope/],
      [own(check(sh("ls"), { contains: "a" })), /run_command may change things/],
      [own(check(call("window"), { contains: "a" })), /required property "id"/],
      [[...own(holds("a")), "--deny", "read_file"], /read_file is refused/],
    ]
  ) {
    const { code, stderr } = await run(...flags);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual([model.requests, await s.json(["history"])], [[], []]);
});

Deno.test("a user's check may name a tool that the desktop keeps out of its list", async () => {
  await using s = new Scratch();
  const search = reading("tool_search", () => json({ tools: [{ name: "read_file", risk: "read" }] }));
  const { play } = await setUp(s, [search], { listed: ({ name }) => ["tool_search", "room_state"].includes(name) });
  assert.equal((await play([[write("milk")], finish(holds("mil"))], ...own(holds("milk")))).code, 0);
});

Deno.test("with no desktop, a curated command changes nothing and can observe, and a shell command is a change", async () => {
  await using s = new Scratch();
  s.file("project/a.txt", "release 4\n");
  s.config({ controller: { preApproved: ["cp", "cat"] } });
  const command = (...argv) => call("machine_run", { argv });
  const play = (turns, ...flags) =>
    s.run(["--no-desktop", "--root", `${s.dir}/project`, ...s.script(...turns), ...flags]);
  const released = own(check(command("grep", "release", "a.txt"), { contains: "release 4" }));
  const curated = await play([[command("cat", "a.txt")], "seen"], ...released);
  assert.deepEqual([curated.code, problemsIn(curated)], [0, [[undefined]]]);

  const [copy, read] = [command("cp", "a.txt", "b.txt"), command("cat", "b.txt")];
  const copied = finish(check(read, { contains: "release" }));
  const shell = await play([[copy], copied, [read], copied], "--allow", "shell");
  assert.deepEqual([shell.code, problemsIn(shell)], [0, [["notLatest"], [undefined]]]);
  assert.equal((await play(["done"], "--allow", "shell", ...released)).code, 2);
});

Deno.test("a masked secret is not proven gone, a cut text is not called whole, and a BOM hides nothing", async () => {
  await using s = new Scratch();
  s.file("project/keyed.js", `const key = "ghp_${"aB3dE6gH9jK2".repeat(3)}";\n`);
  s.file("project/marked.txt", "\uFEFFmilk\r\n");
  s.file("project/long.txt", `${"a line\n".repeat(400_000)}needle\n${"a line\n".repeat(400_000)}`);
  const cases = [
    ["masked", "keyed.js", { absent: "ghp_" }],
    ["masked", "keyed.js", { contains: "[redacted]" }],
    [undefined, "keyed.js", { contains: "const key" }],
    [undefined, "marked.txt", { matches: "^milk$" }],
    ["notInPart", "long.txt", { contains: "needle" }],
  ];
  const checks = cases.flatMap(([, file, wanted]) => own(check(call("machine_run", { argv: ["cat", file] }), wanted)));
  const result = await s.run(["--no-desktop", "--root", `${s.dir}/project`, ...s.script("done"), ...checks]);
  assert.deepEqual([result.code, problemsIn(result)[0]], [5, cases.map(([problem]) => problem)]);
});

Deno.test("an export shows no part of a secret that a check observed", async () => {
  await using s = new Scratch();
  const token = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
  const { play } = await setUp(s);
  const { events } = await play([
    [write(`${token} ${"word ".repeat(10)}saved ${"word ".repeat(99)}`)],
    finish(holds("saved")),
  ]);
  assert(events.find(({ kind }) => kind === "proof").checks[0].observed.includes(token.slice(-12)));
  for (const format of ["md", "json"]) {
    const { stdout } = await s.warrant(["export", "1", "--format", format]);
    assert(stdout.includes("the claim") && !stdout.includes(token.slice(-12)), format);
  }
});

Deno.test("what the desktop's tools say when they give only a part rules out absent", () => {
  const isClipped = (text, args = {}) => observationOf("a_tool", args, { content: [{ type: "text", text }] }).isClipped;
  for (
    const mark of [
      "[812 more characters: go on with offset 4000.]",
      "[3 more lines: go on with offset 90, or narrow with find.]",
      "4 more left out. Narrow with app or interactive, or raise limit or depth.",
      "… and 2 more",
      "More may be scrolled out of view.",
      "1 application(s) did not answer: busy or stopped.",
      "[Only the last 8000 bytes. More is in /tmp/jobs/j1/out]",
      "Only the newest 100 are listed. Use filter.",
    ]
  ) assert(isClipped(`text\n${mark}`), mark);
  assert.deepEqual([isClipped("3 more days"), isClipped("text", { offset: 5 })], [false, true]);
});

Deno.test("a coding agent that refuses, or loses its login, halfway through has made a change", async () => {
  await using s = new Scratch();
  s.config({ controller: { agents: { helper: testAgent() } } });
  for (const last of [{ logOut: true }, { stop: "refusal" }]) {
    const task = call("machine_delegate", { agent_id: "helper", prompt: steps({ say: "edited" }, last) });
    const { code, denials } = await s.run(["--no-desktop", "--root", s.folder("app"), ...s.script([task], "done")]);
    assert.deepEqual([code, denials], [5, ["tool_error"]]);
  }
});

Deno.test("a key that Warrant hid is not proven gone, and no excerpt ends inside it", async () => {
  await using s = new Scratch();
  s.env.OPENAI_API_KEY = KEY;
  s.file("app.conf", `key=${KEY}`);
  const { play } = await setUp(s, [reading("page", () => text(`${"x".repeat(382)}${KEY} and more`))]);
  const cat = sh("cat app.conf");
  const claims = [check(cat, { absent: KEY.slice(0, 8) }), check(call("page"), { contains: "milk" })];
  const result = await play([[cat], finish(...claims)]);
  assert.deepEqual([result.code, problemsIn(result)[0]], [5, ["masked", "missing"]]);
  assert(!JSON.stringify(result.events).includes(KEY.slice(0, 12)));
});
