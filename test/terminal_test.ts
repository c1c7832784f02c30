// The terminal's face: a conversation, as a person has it.
import assert from "node:assert/strict";
import { joinAsPerson, startDesktop } from "./support/desktop.ts";
import { sse } from "./support/fake_anthropic.ts";
import { KEY } from "./support/fake_model.ts";
import { FakeChat, FakeResponses } from "./support/fake_openai.ts";
import { changing, denied, NEVER, reading, text } from "./support/fake_server.ts";
import { check, finish } from "./support/finishing.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";
import { ctrl, KEYS, paste, Screen } from "./support/screen.ts";
import { withModel } from "./support/with_model.ts";

const configOf = (s) =>
  exists(`${s.home}/config.json`) ? JSON.parse(Deno.readTextFileSync(`${s.home}/config.json`)) : {};
const lastMessage = (model) => JSON.stringify(model.requests.at(-1).messages.at(-1));

Deno.test("with no model it opens, and /connect checks a hidden key before it saves it", async () => {
  await using s = new Scratch();
  const { model, server } = await withModel(s, [], ["Connected."], FakeChat);
  delete s.env.OPENROUTER_API_KEY;
  const screen = await Screen.open(s, server.flags);
  await screen.shows("Type /connect", "no model");
  await screen.send("/connect made-up-argument");
  await screen.shows("so it was dropped", "Connect a provider", "Type to filter");
  await screen.send("openrouter");
  await screen.shows("Paste the API key");
  await screen.press(KEYS.escape);
  await screen.shows("Connect a provider");
  await screen.press(KEYS.enter, paste("a-wrong-key-0123456789"));
  await screen.shows("•".repeat(22));
  await screen.press(KEYS.enter);
  await eventually(() => model.refusals.length > 0);
  await screen.shows(/refuse/i, "Paste the API key");
  assert.equal(JSON.stringify(configOf(s)).includes("openrouter"), false);
  await screen.send(KEY);
  await screen.shows("Pick a model of openrouter", "as of this build");
  await screen.send("some/new-model");
  await screen.shows("auto · openrouter some/new-model");
  await screen.send("hello");
  await screen.shows("Connected.", "Run 1 finished");
  assert.deepEqual([model.requests[0].model, configOf(s).provider], ["some/new-model", "openrouter"]);
  assert.doesNotMatch(screen.raw, new RegExp(`${KEY}|a-wrong-key`));
  assert.doesNotMatch(model.raw.join() + screen.text, /made-up-argument/);
  assert.doesNotMatch(screen.text, /\d%/, "a model with no known window has no percentage");
});

Deno.test("a message with no model waits while a server is connected by its address", async () => {
  await using s = new Scratch();
  const { model, server } = await withModel(s, [], ["Served."], FakeChat);
  delete s.env.OPENROUTER_API_KEY;
  model.needsKey = false;
  const screen = await Screen.open(s, server.flags);
  await screen.shows("Type /connect");
  await screen.send("my goal");
  await screen.shows("Connect a provider", "Type to filter");
  await screen.send("compatible");
  await screen.send(`${model.url}/v1`);
  await screen.shows("if it needs none");
  await screen.press(KEYS.escape);
  await screen.shows(`› ${model.url}/v1`);
  await screen.press(KEYS.enter, KEYS.enter);
  await screen.shows("Pick a model");
  await screen.send("served-model");
  await screen.shows("auto · openai-compatible served-model", "› my goal");
  await screen.press(KEYS.enter);
  await screen.shows("Served.");
});

Deno.test("markdown shows as it streams, and Ctrl-C cancels the run and keeps the session", async () => {
  await using s = new Scratch();
  let push;
  const streaming = () =>
    new Response(
      new ReadableStream({
        start(controller) {
          const send = (event) => controller.enqueue(new TextEncoder().encode(event));
          send(
            sse("message_start", {
              message: { role: "assistant", content: [], usage: { input_tokens: 9, output_tokens: 1 } },
            }),
          );
          send(sse("content_block_start", { index: 0, content_block: { type: "text", text: "" } }));
          push = (text) => send(sse("content_block_delta", { index: 0, delta: { type: "text_delta", text } }));
        },
      }),
      { headers: { "content-type": "text/event-stream" } },
    );
  const { flags } = await withModel(s, [], [streaming, "Still here."]);
  const screen = await Screen.open(s, flags);
  await screen.send("write");
  await eventually(() => push);
  push("# A plan\n\nIt is **bold** to\n\n- go\n\n``");
  await screen.shows("● A plan", "It is bold to", "- go", "Working");
  push("`sh\nls *a* -l\n```\n\nafter\n");
  await screen.shows(/ sh\n +ls \*a\* -l\n\n +after/);
  await screen.press(ctrl("c"));
  await screen.shows("Run 1 interrupted", "Type a goal");
  await screen.send("again");
  await screen.shows("Still here.", "Run 2 finished");
});

Deno.test("a call shows its progress and time, typing steers, and refusals and proof are shown", async () => {
  await using s = new Scratch();
  const built = Promise.withResolvers();
  const tools = [
    changing("build", (_, { progress }) => (progress("linking 3 of 9"), built.promise)),
    changing("deploy", () => denied("policy", "not on this desktop")),
    reading("look", () => text("version 7")),
  ];
  const proof = finish(check(call("look"), { contains: "version 7" }, "version 7 is built"));
  const { flags, model } = await withModel(s, tools, [[call("build")], [call("deploy")], proof]);
  const screen = await Screen.open(s, flags);
  await screen.send("build it");
  await screen.shows(/[⠋-⠿] build +\d+\.\ds\n +└ linking 3 of 9/);
  await screen.send("use the small target");
  await screen.shows("› use the small target", "Type to steer");
  built.resolve(text("built"));
  await screen.shows(
    /✓ build +[\d.]+m?s\n +└ built/,
    /✗ deploy.*\n +└ \[policy\] not on this desktop/,
    "Run 1 finished",
  );
  await screen.shows("Proven by the model's check", "version 7 is built");
  assert.match(model.raw[1], /use the small target/);
});

Deno.test("an approval shows the whole call, and keys typed before it do not answer it", async () => {
  await using s = new Scratch();
  const reply = Promise.withResolvers();
  const lines = Array.from({ length: 60 }, (_, index) => `item ${index}`);
  const tools = [changing("erase", undefined, { inputSchema: { type: "object" } })];
  const { flags, server, model } = await withModel(s, tools, [
    () => reply.promise,
    [call("erase", { lines: [] })],
    NEVER,
  ]);
  const screen = await Screen.open(s, flags);
  await screen.press(KEYS.shiftTab);
  await screen.shows("asks before changes");
  assert.equal(configOf(s).mode, "ask");
  await screen.send("tidy up");
  await eventually(() => model.requests.length === 1);
  await screen.press("y");
  await screen.shows("› y");
  reply.resolve([call("erase", { lines })]);
  await screen.shows("The agent wants to call", '"item 0"', "Allow it? [y/N]");
  await screen.press(KEYS.end);
  await screen.shows('"item 59"');
  await screen.press(KEYS.enter);
  await screen.shows(/✗ erase/, '"lines": []', "Allow it? [y/N]");
  assert.equal(server.names.includes("erase"), false);
  await screen.send("y");
  await screen.shows(/✓ erase/, "› y");
  assert.deepEqual(server.calls.filter(({ name }) => name === "erase").map((made) => made.arguments), [{ lines: [] }]);
});

Deno.test("the agent's questions are answered with an option or in one's own words", async () => {
  await using s = new Scratch();
  const ask = (question) => [call("ask_human", { question, options: ["red", "green"] })];
  const { model } = await withModel(s, [], [ask("Which wall?"), ask("Which door?"), "Noted."]);
  const screen = await Screen.open(s, [...model.flags, "--no-desktop", "--root", s.folder("project")]);
  await screen.send("paint");
  await screen.shows("┃ Which wall?", "→ red");
  await screen.press(KEYS.down, KEYS.enter);
  await screen.shows("┃ Which door?", "→ red");
  assert.match(lastMessage(model), /green/);
  await screen.send("dark red");
  await screen.shows("Noted.");
  assert.match(lastMessage(model), /dark red/);
});

Deno.test("commands complete, a mistyped one is not sent, and choices are saved", async () => {
  await using s = new Scratch();
  const { flags, model } = await withModel(s, [], ["An answer."], FakeResponses);
  const screen = await Screen.open(s, flags, { rows: 40 });
  await screen.send("/modle x");
  await screen.shows("no such command", "› /modle x");
  await screen.press(ctrl("c"), "/me", KEYS.tab, "the printer is upstairs", KEYS.enter);
  await eventually(async () => JSON.stringify(await s.json(["memory"])).includes("printer is upstairs"));
  await screen.send("/etc/hosts is odd");
  await screen.shows("Run 1 finished");
  assert.equal(model.requests.length, 1);
  assert.doesNotMatch(model.raw[0], /modle/);

  await screen.send("/model");
  await screen.shows("as of this build", "Reachable", "current");
  await screen.press("claude");
  await screen.shows("Needing a key");
  await screen.press(ctrl("u"), "gpt-made-up", KEYS.enter);
  await screen.shows("auto · openai gpt-made-up");
  await screen.send("more");
  await screen.shows("Run 2 finished");
  assert.deepEqual([model.requests[1].model, configOf(s).model], ["gpt-made-up", "gpt-made-up"]);

  await screen.send("/new");
  await screen.hides("An answer.");
  await screen.send("/resume");
  await screen.shows("→ /etc/hosts is odd");
  await screen.press(KEYS.enter);
  await screen.shows("An answer.", "› more");

  await screen.press(ctrl("p"), "help", KEYS.enter);
  await screen.shows("/compact", "Shift+Tab");
  await screen.send("/language xx");
  await screen.shows(/no language "xx". There are: en, es, pt.$/m);
  await screen.send("/language es");
  await screen.shows("Escribe un objetivo", "Teclas");
  assert.equal(configOf(s).language, "es");
  await screen.send("/exit");
  await screen.shows("warrant --resume 2", "[exit 0, settings restored]");
});

Deno.test("/compact says what it costs, and folds only after a yes", async () => {
  await using s = new Scratch();
  const looks = Array.from({ length: 8 }, (_, page) => [call("look", { page })]);
  const tools = [reading("look", ({ page }) => text(`page ${page} `.repeat(900)), { inputSchema: { type: "object" } })];
  const { flags, model } = await withModel(s, tools, [...looks, "Read."]);
  const screen = await Screen.open(s, flags);
  const sizeAfter = async (answer, run) => {
    await screen.send("/compact");
    await screen.shows("Compact the conversation?", /cache/, "→ No");
    await screen.press(...answer, KEYS.enter);
    await screen.hides("Compact the conversation?");
    if (answer.length > 0) await screen.shows("will be compacted before the next request");
    await screen.send("go on");
    await screen.shows(`Run ${run} finished`, "Type a goal");
    return model.raw.at(-1).length;
  };
  await screen.send("read it all");
  await screen.shows("Run 1 finished", "Type a goal");
  const whole = model.raw.at(-1).length;
  assert.ok(await sizeAfter([], 2) > whole);
  assert.ok(await sizeAfter([KEYS.down], 3) < whole);
});

Deno.test("the side panel agrees with the footer, and waits for 100 columns", async () => {
  await using s = new Scratch();
  const { flags } = await withModel(s, [], [{ text: "Yes.", usage: { input: 20_000, cacheRead: 30_000, output: 70 } }]);
  const screen = await Screen.open(s, flags, { columns: 99 });
  await screen.send("count");
  await screen.shows("Run 1 finished", /context 50k \(\d+%\)/);
  await screen.press(ctrl("b"));
  await screen.shows("will show once the window has 100 columns");
  await eventually(() => configOf(s).terminal?.showsPanel);
  assert.doesNotMatch(screen.text, /Measured/);
  await screen.resize(100, 30);
  await screen.shows(/Measured +50,000/, /Estimated +\+~\d+ this turn/, /Cache read +30,000/, /Output +70/);
  const [cost] = /\$[\d.]+$/.exec(screen.rows.at(-1));
  assert.match(screen.text, new RegExp(`Cost +\\${cost}`));
  assert.ok((await s.warrant(["history"])).stdout.includes(cost));
  await screen.send("/cost");
  await screen.hides("Measured");
});

Deno.test("on the real desktop a window appears, taking the controls stops the run, and history has it", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const script = s.script([call("terminal_open")], [call("terminal_run", { command: "sleep 50" })], "Too late.");
  const screen = await Screen.open(s, script);
  await screen.send("open a terminal");
  await screen.shows("✓ terminal_open", "terminal_run", /Watch: http:\/\/(127\.0\.0\.1|localhost):\d+/);
  assert.equal((await desktop.ok("list_windows")).length, 1);
  await joinAsPerson(s, ["--take"]);
  await screen.shows("took the controls", "Run 1 interrupted", "Type a goal");
  const [{ goal, outcome }] = await s.json(["history"]);
  assert.deepEqual([goal, outcome], ["open a terminal", "interrupted"]);
});
