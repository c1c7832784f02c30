// `warrant serve` against a strict stand-in for a desktop's chat socket.
import assert from "node:assert/strict";
import { apiError } from "./support/fake_anthropic.ts";
import { FakeChat } from "./support/fake_chat.ts";
import { KEY } from "./support/fake_model.ts";
import { changing, denied, FakeServer, NEVER, reading, text } from "./support/fake_server.ts";
import { check, finish } from "./support/finishing.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const LOOK = reading("look", () => text("2 windows"));
const OTHER_KEY = ["sk", "ant", "api03", "MadeUp0123456789abcdefghijKLMNOP"].join("-");

async function serving(s, tools, steps, { features, more = [] } = {}) {
  const rest = await withModel(s, tools, steps);
  const chat = await new FakeChat(s, { features }).listen();
  const serve = s.use(s.spawn(["serve", ...rest.flags, ...more]));
  await serve.prints("Connected to the chat");
  return { ...rest, chat, serve };
}

/** A tool that goes on until the test lets it end. */
function slowTool() {
  const [started, ended] = [Promise.withResolvers(), Promise.withResolvers()];
  const tool = reading("slow", () => (started.resolve(), ended.promise));
  return { tool, started: started.promise, end: () => ended.resolve(text("at last")) };
}

const drawn = ({ seen }) =>
  seen.filter(({ t }) => !["hello", "status"].includes(t)).map(({ t, kind, tool, detail, text }) =>
    [kind ?? tool ?? t, detail ?? text].join(": ")
  );

Deno.test("an exchange is steps, one delta a turn and a done, and only a new chat id starts afresh", async () => {
  await using s = new Scratch();
  const steps = [{ text: "Looking.", calls: [call("look")], usage: { cacheRead: 50 } }, "Two.", "Still two.", "Hello."];
  const { chat, model, serve } = await serving(s, [LOOK], steps);
  const [hello] = chat.seen;
  assert.deepEqual([hello.protocol, hello.ready, hello.provider, hello.mode], [1, true, "anthropic", "auto"]);
  assert.deepEqual(hello.commands.map(({ name, kind }) => [name, kind]), [
    ...["model", "compact", "memory", "language"].map((kind) => [`/${kind}`, kind]),
    ["/stop", undefined],
  ]);
  for (const junk of ["", "{", "[]", '{"t":"later"}', '{"t":"say","text":7}', '{"t":"pty.data"}']) chat.write(junk);

  const done = await chat.ask("c-1", "which windows?");
  assert.deepEqual(drawn(chat), ["delta: Looking.", "look: ", "result: 2 windows", "delta: Two.", "done: Two."]);
  assert.deepEqual([done.turns, done.calls, done.in_toks, done.out_toks, done.stopped_by], [2, 1, 250, 20, undefined]);
  assert.deepEqual([done.outcome, done.run, done.cost[0]], ["finished", 1, "$"]);

  await chat.ask("c-1", "and now?");
  await chat.ask("c-2", "greet me");
  await chat.ask("c-1", "back to it");
  assert.deepEqual(model.raw.slice(2).map((raw) => [raw.includes("which windows?"), raw.includes("greet me")]), [
    [true, false],
    [false, true],
    [true, false],
  ]);
  const { code, stdout, stderr } = await serve.kill("SIGTERM");
  assert.deepEqual([code, stdout, chat.connections], [0, "", 1]);
  assert.match(stderr, /Goal: which windows\?\n(.*\n)*Run 1 finished/);
});

Deno.test("a panel of ours is also sent streams, outcomes, proof and images", async () => {
  await using s = new Scratch();
  const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const shown = Promise.withResolvers();
  const tools = [
    LOOK,
    reading("picture", async (_, { progress }) => {
      progress("half way");
      await shown.promise;
      // So long a text is an attachment too, and comes first among them.
      return {
        content: [{ type: "text", text: "ab ".repeat(400_000) }, { type: "image", mimeType: "image/png", data }],
      };
    }),
    changing("locked", () => denied("policy", "not here")),
  ];
  const steps = [
    { text: "One moment.", calls: [call("picture")] },
    [call("locked")],
    finish(check(call("look"), { contains: "2 windows" })),
  ];
  const { chat } = await serving(s, tools, steps, { features: ["warrant"] });
  chat.say("c-1", "take a picture");
  assert.equal((await chat.next("stream")).text, "One moment.");
  const { step } = await chat.next("step");
  const running = await chat.next("progress");
  assert.deepEqual([running.kind, running.step, running.detail], ["running", step, "half way"]);
  shown.resolve();
  const result = await chat.next("progress");
  assert.deepEqual([result.step, result.images.length, Number.isInteger(result.ms)], [step, 1, true]);
  assert.equal((await chat.next(({ denial }) => denial)).denial, "policy");
  const { claims } = await chat.next(({ kind }) => kind === "proof");
  assert.deepEqual(claims.map(({ claim, passed }) => [claim, passed]), [["the claim", true]]);
  assert.equal((await chat.ending("c-1")).text, "done");
  assert.equal(chat.of("delta").at(-1).text, "done");
  assert.equal((await chat.next(({ busy }) => busy === false)).meter.models[0].turns, 3);

  assert.equal((await chat.request({ t: "image", digest: result.images[0] })).data, data);
  assert.equal((await chat.request({ t: "image", digest: "0".repeat(64) })).data, undefined);
  const { messages } = await chat.request({ t: "transcript" });
  assert.deepEqual(messages.flatMap(({ steps = [] }) => steps)[0].images, result.images);
  assert.deepEqual(messages.flatMap(({ claims = [] }) => claims), claims);
});

Deno.test("a message during a run steers it, and every chat id is closed", async () => {
  await using s = new Scratch();
  const slow = slowTool();
  const { chat, model, serve } = await serving(s, [slow.tool], [[call("slow")], "In blue."]);
  chat.say("c-1", "paint it");
  await slow.started;
  chat.say("c-2", "make it blue");
  await serve.prints("Steered: make it blue");
  slow.end();
  assert.deepEqual([(await chat.ending("c-1")).run, (await chat.ending("c-2")).run], [1, 1]);
  assert.match(model.raw.at(-1), /make it blue/);
  await chat.ask("c-2", "thanks");
  assert.match(model.raw.at(-1), /paint it/);

  // These race with the ends of the runs that they start.
  for (let count = 0; count < 8; count++) {
    chat.say(`c-race-${count}`, `message ${count}`);
    await eventually(() => model.raw.some((raw) => raw.includes(`message ${count}`)));
  }
  await eventually(() => chat.open.size === 0);
});

Deno.test("a stop, a person's hand and a failure each end the exchange with their reason", async () => {
  await using s = new Scratch();
  const steps = [[call("slow")], [call("slow")], () => apiError(400, "invalid_request_error", "no such luck")];
  const { chat, server } = await serving(s, [changing("slow", () => NEVER)], steps);
  const started = (count) => eventually(() => server.names.filter((name) => name === "slow").length === count);
  chat.say("c-1", "wait");
  await started(1);
  chat.send({ t: "cancel", chat: "c-1" });
  assert.equal((await chat.ending("c-1")).stopped_by, "stopped");
  chat.send({ t: "cancel", chat: "c-1" });

  chat.say("c-2", "wait again");
  await started(2);
  server.holder = "agent";
  server.personTakes();
  assert.match((await chat.next(({ tool }) => tool === "interrupted")).detail, /took the controls/);
  assert.equal((await chat.ending("c-2")).stopped_by, "interrupted");
  server.personReleases();

  const failed = await chat.ask("c-3", "once more");
  assert.match(failed.text, /no such luck/);
  assert.deepEqual([failed.t, chat.of("delta").at(-1).text], ["failed", failed.text]);

  chat.open.add("c-inherited");
  assert.equal((await chat.request({ t: "cancel", chat: "c-inherited" }, "done")).stopped_by, "stopped");
});

Deno.test("it waits for a desktop, and a run's end is told after the link comes back", async () => {
  await using s = new Scratch();
  const slow = slowTool();
  const { flags } = await withModel(s, [slow.tool], [[call("slow")], "All done."]);
  const chat = new FakeChat(s, { path: `${s.folder("elsewhere")}/chat.sock` });
  const serve = s.use(s.spawn(["serve", ...flags], { env: { AGENT_SOCK: chat.path } }));
  await serve.prints("Waiting for a desktop");
  await chat.listen();
  await serve.prints("Connected to the chat");
  chat.say("c-1", "wait");
  await slow.started;
  await chat.shutDown();
  await serve.prints("The chat link dropped");
  slow.end();
  await serve.prints("Run 1 finished");

  chat.welcomes = false;
  await chat.listen();
  await eventually(() => chat.of("hello").length === 2);
  await chat.request({ t: "sessions" });
  chat.welcome();
  assert.equal((await chat.ending("c-1")).text, "All done.");
  assert.deepEqual([chat.of("delta").length, chat.connections], [1, 2]);
});

Deno.test("a second serve is refused, and one that is evicted twice gives way until the desktop restarts", async () => {
  await using s = new Scratch();
  const { chat, serve, flags } = await serving(s, [], ["Hello."]);
  for (const env of [{}, { WARRANT_HOME: `${s.dir}/other` }]) {
    const { code, stderr } = await s.warrant(["serve", ...flags], { env });
    assert.match(stderr, new RegExp(`Process ${serve.child.pid} is already serving`));
    assert.deepEqual([code, chat.connections], [1, 1]);
  }
  chat.evict();
  await eventually(() => chat.of("hello").length === 2);
  chat.evict();
  await serve.prints("The next try is in 10 s");
  await chat.shutDown();
  await chat.listen();
  await eventually(() => chat.of("hello").length === 3);
});

Deno.test("SIGTERM stops the run, tells the room and records the end", async () => {
  await using s = new Scratch();
  const slow = slowTool();
  const { chat, serve } = await serving(s, [slow.tool], [[call("slow")]]);
  chat.say("c-1", "wait");
  await slow.started;
  assert.equal((await serve.kill("SIGTERM")).code, 0);
  assert.equal((await chat.ending("c-1")).stopped_by, "stopped");
  assert.equal((await s.json(["history"]))[0].outcome, "interrupted");
  assert.equal(exists(`${chat.path}.driver`), false);
});

Deno.test("with no model it says why, and comes alive when another process sets one", async () => {
  await using s = new Scratch();
  const { server, model } = await withModel(s, [], ["Hello."]);
  delete s.env.ANTHROPIC_API_KEY;
  const chat = await new FakeChat(s).listen();
  s.use(s.spawn(["serve", ...server.flags]));
  const { ready, why } = await chat.next("hello");
  assert.equal(ready, false);
  assert.match(why, /model/);
  await eventually(() => chat.seen.some(({ why }) => why?.includes("/connect")));
  const refusal = await chat.ask("c-1", "anyone?");
  assert.equal(refusal.t, "failed");
  assert.match(refusal.text, /^No model is set up.*\/connect/);

  s.config({ providers: { anthropic: { type: "apikey", key: KEY } } });
  const status = await chat.next(({ ready, models }) => ready && models.length > 0);
  assert.deepEqual([status.why, status.providers.includes("anthropic"), status.commands.length], [undefined, true, 5]);
  assert.equal((await chat.ask("c-1", "and now?")).text, "Hello.");
  assert.equal(model.requests.length, 1);
});

Deno.test("commands change the model, the memory and the language, and compacting is asked for twice", async () => {
  await using s = new Scratch();
  const long = reading("long", () => text("a line of output\n".repeat(400)));
  const { chat, model } = await serving(s, [long], [[call("long")], "Read."]);
  await chat.ask("c-1", "read it");
  assert.match(await chat.command("compact"), /\$.* Send \/compact again/);
  assert.match(await chat.command("compact"), /will be compacted/);
  await chat.ask("c-1", "go on");
  assert.ok(chat.seen.some(({ kind }) => kind === "compacting"));

  for (const wrong of ["", "haiku"]) {
    assert.match(await chat.command("model", wrong), /PROVIDER/);
  }
  assert.match(await chat.command("model", "nobody/x"), /anthropic, openai/);
  assert.match(await chat.command("model", `script/${s.dir}/x.json`), /A script|a script/);
  const other = chat.of("status").at(-1).models.findLast(({ provider }) => provider === "anthropic").id;
  assert.match(await chat.command("model", `anthropic/${other}`), /from the next turn/);
  assert.match(await chat.command("memory", "the cat is called Miso"), /Remembered/);
  await chat.ask("c-2", "who is the cat?");
  assert.deepEqual([model.requests.at(-1).model, chat.of("status").at(-1).model], [other, other]);
  assert.match(model.raw.at(-1), /Miso/);

  assert.match(await chat.command("language"), /^Language: en\. .*en, es, pt/);
  assert.match(await chat.command("language", "es"), /^Idioma: es\./);
  assert.equal(chat.of("status").at(-1).commands[0].what, "cambia el modelo");
});

Deno.test("no key is taken from the room, and there is no console", async () => {
  await using s = new Scratch();
  const { chat, model, serve } = await serving(s, [], ["Hello.", "In."]);
  for (const [kind, given] of [["connect.key", "anthropic plain-secret"], ["connect", ""], ["memory", OTHER_KEY]]) {
    assert.match(await chat.command(kind, given), /Keys are never taken/);
  }
  for (const kind of ["setMode", "constructor", ""]) assert.match(await chat.command(kind, "ask"), /no such command/);
  for (
    const said of ["/key anthropic plain-secret", "/CONNECT plain-secret", `/token ${OTHER_KEY}`, `use ${OTHER_KEY}.`]
  ) {
    assert.match((await chat.ask("c-1", said)).text, /Keys are never taken/);
  }
  assert.equal(model.requests.length, 0);
  assert.equal((await chat.ask("c-1", "/keys/old.txt is too big")).text, "Hello.");
  assert.equal((await chat.ask("c-1", "sign in to task-runner-for-the-whole-TEAM, password: Tr0ub4dor")).t, "done");

  const closed = await chat.request({ t: "pty.open", term: "term-1", cols: 100, rows: 30, remote: true }, "pty.close");
  assert.deepEqual([closed.term, (await chat.next("progress")).detail], ["term-1", closed.text]);
  assert.match(closed.text, /\/connect/);

  const { stderr } = await serve.kill("SIGTERM");
  assert.doesNotMatch(stderr + JSON.stringify(chat.seen), /plain-secret|MadeUp|Tr0ub4dor/);
  assert.equal(new Deno.Command("grep", { args: ["-rE", "plain-secret|MadeUp", s.home] }).outputSync().code, 1);
});

Deno.test("an ask rule goes to the room, where silence is a no, and the mode is ignored", async () => {
  await using s = new Scratch();
  s.config({ mode: "ask", rules: { ask: ["wipe"] } });
  const answers = [text('{"answered":true,"answer":"yes"}'), denied("tool_error", '{"answered":false}')];
  const tools = [changing("wipe"), changing("tidy"), reading("ask_human", () => answers.shift())];
  const steps = [[call("tidy")], [call("wipe", { disk: 1 })], [call("wipe", { disk: 2 })], "Over."];
  const { chat, server, serve } = await serving(s, tools, steps, { more: ["--mode", "ask"] });
  const done = await chat.ask("c-1", "clean up");
  const made = server.calls.filter(({ name }) => tools.some((tool) => tool.name === name));
  assert.deepEqual(made.map(({ name }) => name), ["tidy", "ask_human", "wipe", "ask_human"]);
  assert.match(JSON.stringify(made[1].arguments), /wipe.*disk/);
  assert.deepEqual([made[2].arguments, done.stopped_by], [{ disk: 1 }, "unproven"]);
  assert.match(serve.stderr, /ignores --mode/);
});

Deno.test("history lists, shows, renames, resumes and forgets, but never the live conversation", async () => {
  await using s = new Scratch();
  const { chat, model } = await serving(s, [LOOK], [[call("look")], "Two.", "Hello."]);
  assert.deepEqual((await chat.request({ t: "transcript" })).messages, []);
  for (const goal of ["count windows", "second", "third"]) await chat.ask(`c-${goal}`, goal);
  const titles = async (message) =>
    (await chat.request(message, "sessions")).list.map(({ id, title, live }) => `${id} ${title}${live ? "*" : ""}`);
  assert.deepEqual(await titles({ t: "sessions" }), ["3 third*", "2 second", "1 count windows"]);
  assert.match(chat.of("sessions")[0].list[0].at, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  assert.equal((await titles({ t: "rename", session: 1, text: "Windows" }))[2], "1 Windows");
  assert.equal((await titles({ t: "rename", session: 1 }))[2], "1 count windows");

  const past = await chat.request({ t: "transcript", session: 1 });
  assert.deepEqual(past.messages.map(({ role, text, steps }) => [role, text, steps?.map(({ tool }) => tool)]), [
    ["human", "count windows", undefined],
    ["agent", "Two.", ["look"]],
    ["system", `Run 1 finished. Cost: ${chat.of("done")[0].cost}.`, undefined],
  ]);
  assert.deepEqual([past.session, past.chat, (await chat.request({ t: "transcript" })).chat], [
    1,
    undefined,
    "c-third",
  ]);
  assert.match((await chat.request({ t: "transcript", session: 99 }, "progress")).detail, /99/);

  const resumed = await chat.request({ t: "command", kind: "resume", text: "1" }, "transcript");
  assert.deepEqual([resumed.session, resumed.messages], [0, past.messages]);
  await chat.ask(resumed.chat, "and now?");
  assert.match(model.raw.at(-1), /count windows/);

  const all = ["4 count windows*", "3 third", "2 second"];
  for (const session of [0, 4]) {
    assert.deepEqual(await titles({ t: "forget", session }), all);
    await chat.next("progress");
  }
  assert.deepEqual(await titles({ t: "forget", session: 2 }), all.slice(0, 2));
  assert.deepEqual(await titles({ t: "forget", all: true }), all.slice(0, 1));
});

Deno.test("an export is the command line's, and the same as that of a run made by `run`", async () => {
  await using s = new Scratch();
  // With a room, the runtime's own calls overlap the model's, in no fixed order.
  const server = await FakeServer.start(s, [LOOK], { room: false });
  const flags = [...server.flags, ...s.script({ text: "Looking.", calls: [call("look")] }, "Two \u202e.")];
  const chat = await new FakeChat(s).listen();
  await s.use(s.spawn(["serve", ...flags])).prints("Connected to the chat");
  await chat.ask("c-1", "count windows");
  const printed = async (...args) => (await s.warrant(["export", ...args])).stdout;
  for (const [session, format] of [[0, ""], [1, "text"], [1, "json"]]) {
    const answer = await chat.request({ t: "export", session, format });
    assert.deepEqual([answer.session, answer.format], [session, format || "md"]);
    assert.equal(answer.document, await printed("1", "--conversation", "--format", answer.format));
  }
  assert.match((await chat.request({ t: "export", format: "pdf" }, "progress")).detail, /md, text, json/);

  await s.warrant(["run", "count windows", ...flags]);
  const [served, ran] = [await printed("1"), await printed("2")].map((document) =>
    document.replace(/\d{4}-\d\d-\d\d[T ][\d:.]+Z?|[\d.]+ m?s\b|[Rr]un \d/g, "")
  );
  assert.match(served, /2 windows/);
  assert.equal(served, ran);
});

Deno.test("what would not fit a line is clipped, trimmed or explained", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [LOOK]);
  const chat = await new FakeChat(s).listen();
  const wordy = { text: "語".repeat(190_000), calls: [call("look")] };
  const turns = Array.from({ length: 8 }, (_, at) => ({ ...wordy, calls: [call("look", { at })] }));
  s.use(s.spawn(["serve", ...server.flags, ...s.script(...turns, `${"語".repeat(1_500_000)} The end.`)]));
  await chat.next("hello");
  assert.match((await chat.ask("c-1", "talk")).text, /\[…\][^]* The end\.$/);
  const { messages } = await chat.request({ t: "transcript" });
  assert.match(messages[0].text, /do not fit here/);
  assert.match(messages.at(-2).text, /The end\.$/);
  assert.match((await chat.request({ t: "export" }, "progress")).detail, /warrant export 1 --conversation --format md/);
  assert.equal(chat.connections, 1);
});

Deno.test("flags that cannot work are refused", async () => {
  await using s = new Scratch();
  for (
    const [flags, complaint] of [
      [["--no-desktop"], /no chat to answer.*--chat-sock/],
      [["--no-desktop", "--sock", `${s.dir}/mcp.sock`], /--sock is for a desktop/],
      [["--container", "desk"], /--chat-sock/],
      [["--allow", "full"], /--allow/],
      [["--chat-sock", s.file("notes.txt", "")], /is not a socket/],
      [["--chat-sock", `${s.dir}/${"x".repeat(120)}`], /longer than/],
      [["--sock", `${s.dir}/mcp.sock`, "--max-turns", "none"], /--max-turns/],
    ]
  ) {
    const { code, stderr } = await s.warrant(["serve", ...flags]);
    assert.match(stderr, complaint);
    assert.equal(code, 2);
  }
});

Deno.test("--no-desktop gives the guarded tools and says so, and the room cannot widen them", async () => {
  await using s = new Scratch();
  const [mine, other] = [s.file("project/a.txt", "mine"), s.file("other/b.txt", "private")];
  const command = (...argv) => call("machine_run", { argv });
  const reads = s.script([command("cat", mine), command("cat", other)], "Read.");
  await s.run(["--no-desktop", "--allow", "shell", "--root", `${s.dir}/other`, ...reads]);
  const chat = await new FakeChat(s, { features: ["warrant"] }).listen();
  const results = () => chat.of("progress").filter(({ kind }) => kind === "result").slice(-2);
  const start = async (flags, env) => {
    const serve = s.use(s.spawn(["serve", "--no-desktop", ...flags], { cwd: `${s.dir}/project`, env }));
    await serve.prints("Connected to the chat");
    return serve;
  };

  const serve = await start(["--chat-sock", chat.path, ...reads]);
  const attached = `at the curated tier, within ${s.dir}/project.`;
  await chat.ask("c-1", "read both");
  assert.equal(chat.seen[0].mode, "no-desktop");
  assert(serve.stderr.includes(attached) && chat.of("progress")[0].detail.includes(attached));
  assert.deepEqual(results().map(({ denial }) => denial).sort(), ["policy", undefined]);
  const resumed = await chat.request({ t: "command", kind: "resume", text: "1" }, "transcript");
  await chat.ask(resumed.chat, "again");
  assert.deepEqual(results().map(({ denial }) => denial).sort(), ["policy", undefined]);
  assert.match(results().find(({ denial }) => !denial).detail, /mine/);
  await serve.kill("SIGTERM");

  const desktop = await FakeServer.start(s, [], { path: `${s.dir}/mcp.sock` });
  await start(["--allow", "shell", ...s.script([command("touch", "made")], "Over.")], { MCP_SOCK: desktop.path });
  await chat.ask("c-2", "make a file");
  assert.match(JSON.stringify(chat.seen), /needs the owner's yes is refused, because this chat does not say who/);
  assert.deepEqual([results().at(-1).denial, exists(`${s.dir}/project/made`), desktop.calls], ["approval", false, []]);
});

Deno.test("a desktop that is expected is waited for, and a named chat socket leads to its MCP socket", async () => {
  await using s = new Scratch();
  const path = `${s.dir}/mcp.sock`;
  const script = s.script([call("look")], "{{output}}");
  const first = s.use(s.spawn(["serve", ...script], { env: { MCP_SOCK: path } }));
  await first.prints("Waiting for it");
  const chat = await new FakeChat(s).listen();
  await FakeServer.start(s, [LOOK], { path });
  await first.prints("Connected to the chat");
  await first.kill("SIGTERM");

  await s.use(s.spawn(["serve", "--chat-sock", chat.path, ...script])).prints("Connected to the chat");
  assert.equal((await chat.ask("c-1", "look")).text, "2 windows");
  assert.equal(exists(`${s.home}/run/desktop.lock`), false);
});

Deno.test("with --container, each run goes through docker and the chat through its own socket", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [LOOK]);
  const bridge = `const c = await Deno.connect({transport: "unix", path: "${server.path}"});
    Deno.stdin.readable.pipeTo(c.writable); await c.readable.pipeTo(Deno.stdout.writable);`;
  s.program("docker", `exec ${Deno.execPath()} eval '${bridge}'`);
  const chat = await new FakeChat(s).listen();
  const flags = ["--container", "desk", "--chat-sock", chat.path, ...s.script([call("look")], "{{output}}")];
  await s.use(s.spawn(["serve", ...flags])).prints("Connected to the chat");
  for (const id of ["c-1", "c-2"]) assert.equal((await chat.ask(id, "look")).text, "2 windows");
});

Deno.test("commands and history work during a run, which a new model carries on as one exchange", async () => {
  await using s = new Scratch();
  const slow = slowTool();
  const { chat, model } = await serving(s, [slow.tool], [[call("slow")], "Carried on."]);
  const { models } = await chat.next(({ models }) => models?.length);
  const other = models.findLast(({ provider }) => provider === "anthropic").id;
  chat.say("c-1", "wait");
  await slow.started;
  await chat.next("step");
  const live = await chat.request({ t: "transcript" });
  assert.deepEqual([live.chat, live.messages[1].steps[0].tool], ["c-1", "slow"]);
  chat.say("c-1", "/key anthropic plain-secret");
  assert.match((await chat.next("progress")).detail, /Keys are never taken/);
  assert.match(await chat.command("model", `anthropic/${other}`), /from the next turn/);
  slow.end();
  const done = await chat.ending("c-1");
  assert.deepEqual([done.text, done.stopped_by, model.requests.at(-1).model], ["Carried on.", undefined, other]);
  assert.deepEqual([done.run, done.turns, done.calls, done.in_toks], [2, 2, 1, 200]);
});

Deno.test("with no desktop it starts the built-in one, and prints a new address at each connection", async () => {
  await using s = new Scratch();
  const shared = ["--root", s.folder("shared")];
  const serve = s.use(s.spawn(["serve", ...shared]));
  const addresses = (count) => eventually(() => serve.stdout.split("\n").length > count, () => serve.stderr);
  await addresses(1);
  await s.warrant(["desktop", "stop"]);
  await serve.prints("Waiting for a desktop");
  await s.warrant(["desktop", "start", ...shared]);
  await addresses(2);
  assert.match(serve.stdout, /^(http:\/\/127\.0\.0\.1:\d+\/\S+\n){2}$/);
  assert.notEqual(...serve.stdout.split("\n", 2));

  const chat = await new FakeChat(s).listen();
  const differing = await s.warrant(["serve", "--sock", `${s.home}/run/mcp.sock`, "--chat-sock", chat.path]);
  assert.match(differing.stderr, /started with --root=.*desktop stop/);
  assert.deepEqual([differing.code, chat.connections], [1, 0]);
  const path = s.file("shared/note.txt", "from the real desktop");
  const flags = ["--sock", `${s.home}/run/mcp.sock`, "--chat-sock", chat.path, ...shared];
  await s.use(s.spawn(["serve", ...flags, ...s.script([call("read_file", { path })], "{{output}}")])).prints(
    "Connected",
  );
  assert.match((await chat.ask("c-1", "read the note")).text, /from the real desktop/);
});
