// The terminal's face when things change under a conversation: its key, its model, its mode, another session.
import assert from "node:assert/strict";
import { startDesktop } from "./support/desktop.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { KEY } from "./support/fake_model.ts";
import { changing, FakeServer, reading, text } from "./support/fake_server.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";
import { ctrl, KEYS, paste, Screen } from "./support/screen.ts";
import { withModel } from "./support/with_model.ts";

/** It quotes a key that it refuses. */
class ListsModels extends FakeAnthropic {
  handle(request) {
    if (new URL(request.url).pathname !== "/v1/models") return super.handle(request);
    const key = request.headers.get("x-api-key");
    return key === KEY ? Response.json({ data: [] }) : this.error(this.refusesWith, `invalid x-api-key ${key}`);
  }
}

function filesHolding(folder, secret) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory, isFile }) => {
    if (isDirectory) return filesHolding(`${folder}/${name}`, secret);
    return isFile && Deno.readTextFileSync(`${folder}/${name}`).includes(secret) ? [name] : [];
  });
}

Deno.test("a key is on no screen, in no error and in no file but the config", async () => {
  await using s = new Scratch();
  const wrong = "a-wrong-key-0123456789";
  const quoting = () => model.error(400, `no credit on ${KEY}`);
  const { model, flags } = await withModel(s, [], ["Connected.", quoting], ListsModels);
  delete s.env.ANTHROPIC_API_KEY;
  const screen = await Screen.open(s, flags);
  await screen.shows("Type /connect");
  await screen.send("a goal");
  await screen.shows("Connect a provider", /anthropic +needs a key/, /compatible +needs an address/);
  await screen.press(KEYS.enter);
  for (const [status, problem] of [[401, "refused this key"], [400, "nothing was saved"]]) {
    model.refusesWith = status;
    await screen.shows("Paste the API key");
    await screen.send(paste(wrong));
    await screen.shows(problem);
  }
  await screen.send(paste(`${KEY}\n`));
  await screen.shows("Pick a model of anthropic");
  await screen.press(KEYS.enter);
  await screen.shows("auto · anthropic", "› a goal");
  await screen.press(KEYS.enter);
  await screen.shows("Connected.", "Run 1 finished");
  await screen.send("more");
  await screen.shows("no credit", "Run 2 failed");
  await screen.send("/exit");
  await screen.shows("[exit 0");
  assert.doesNotMatch(screen.raw, new RegExp(`${KEY}|${wrong}`));
  assert.deepEqual([filesHolding(s.home, KEY), filesHolding(s.home, wrong)], [["config.json"], []]);
});

Deno.test("/model during a run applies from the next turn, and both runs show their figures", async () => {
  await using s = new Scratch();
  const looked = Promise.withResolvers();
  const { flags, model } = await withModel(
    s,
    [reading("look", () => looked.promise)],
    [[call("look")], "Seen."],
    ListsModels,
  );
  const screen = await Screen.open(s, flags);
  await screen.send("have a look");
  await screen.shows(/[⠋-⠿] look/);
  await screen.send("/model claude-haiku-5-5");
  await screen.shows("From the next turn");
  looked.resolve(text("a red door"));
  await screen.shows("Run 1 interrupted · turns 1 · calls 1", "Another model carries on", "Seen.", "Run 2 finished");
  assert.deepEqual(model.requests.map(({ model }) => model), ["claude-sonnet-5-6", "claude-haiku-5-5"]);
  assert.match(model.raw[1], /a red door/);
});

Deno.test("Shift+Tab during a run holds from the next call, and never answers an open approval", async () => {
  await using s = new Scratch();
  const reply = Promise.withResolvers();
  const tools = ["first", "second", "third"].map((name) => changing(name));
  const steps = [[call("first")], () => reply.promise, [call("third")], "Done."];
  const { flags, model, server } = await withModel(s, tools, steps);
  const screen = await Screen.open(s, flags);
  await screen.send("change things");
  await eventually(() => model.requests.length === 2);
  await screen.press(KEYS.shiftTab);
  await screen.shows("asks before changes");
  reply.resolve([call("second")]);
  await screen.shows("Allow it?");
  await screen.press(KEYS.shiftTab);
  await screen.shows("auto ·", "Allow it?");
  await screen.press(KEYS.enter);
  await screen.shows("✓ first", "✗ second", "✓ third", "Run 1");
  assert.deepEqual(server.names.filter((name) => name !== "subscribe_events"), ["first", "third"]);
});

Deno.test("with the real desktop the agent's question comes to the terminal, and may be declined or cancelled", async () => {
  await using s = new Scratch();
  await startDesktop(s);
  const ask = (question) => [call("ask_human", { question })];
  const model = new FakeAnthropic(s, [ask("Which wall?"), ask("Which door?"), ask("Which roof?")]);
  const screen = await Screen.open(s, model.flags, { env: model.env });
  await screen.send("paint");
  await screen.shows("┃ Which wall?", "Your answer");
  await screen.send("the north one");
  await screen.shows("┃ Which door?", "Your answer");
  assert.match(model.raw[1], /the north one/);
  await screen.press(KEYS.escape);
  await screen.shows("┃ Which roof?", "Your answer");
  await screen.press(ctrl("c"));
  await screen.shows("Run 1 interrupted", "Type a goal");
});

Deno.test("claude-code is connected and used inside a session", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, []);
  const result = { type: "result", subtype: "success", is_error: false, structured_output: { text: "From claude." } };
  s.program("claude", `head -n 1 > ${s.dir}/asked; echo noise >&2; echo '${JSON.stringify(result)}'`);
  const screen = await Screen.open(s, server.flags);
  await screen.send("/connect claude-code");
  await screen.shows("Pick a model of claude-code");
  await screen.press(KEYS.enter);
  await screen.shows("auto · claude-code");
  for (const run of [1, 2]) {
    await screen.send(`message ${run}`);
    await screen.shows(`Run ${run} finished`, "Type a goal");
  }
  assert.match(Deno.readTextFileSync(`${s.dir}/asked`), /message 1.*From claude.*message 2/);
  assert.equal(screen.text.match(/your own login/g).length, 1);
  assert.doesNotMatch(screen.raw, /noise/);
});

Deno.test("two sessions keep their own conversations, take turns at a desktop, and neither stops the other asking", async () => {
  await using s = new Scratch();
  const reply = Promise.withResolvers();
  const { flags, model } = await withModel(s, [], [() => reply.promise, "For the second.", "Again."]);
  const [one, two] = await Promise.all([Screen.open(s, flags), Screen.open(s, flags)]);
  await one.send("apples");
  await eventually(() => model.requests.length === 1);
  await two.send("/resume 1");
  await two.shows("Run 1 has no recorded end");
  await two.send("/new");
  await two.hides("apples");
  await two.send("pears");
  await two.shows("has been driving this desktop", "Type a goal");
  await two.press(KEYS.shiftTab);
  await one.shows("asks before changes");
  reply.resolve("For the first.");
  await one.shows("For the first.", "Run 1 finished", "Type a goal");
  await two.press(KEYS.shiftUp, KEYS.enter);
  await two.shows("For the second.", "Run 2 finished", "Type a goal");
  await two.press(KEYS.shiftTab);
  await two.shows("auto ·");
  await one.send("more");
  await one.shows("Run 3 finished", "asks before changes");
  await one.press(KEYS.shiftTab);
  await one.shows("auto ·");
  assert.deepEqual(model.raw.map((raw) => raw.match(/apples|pears/g)), [["apples"], ["pears"], ["apples"]]);
  assert.equal((await s.warrant(["audit"])).code, 0);
});

Deno.test("with no desktop a command runs after a yes, and a message that is too long is refused in plain words", async () => {
  await using s = new Scratch();
  const script = s.script([call("machine_run", { argv: ["printf", "%d ways", "0x2a"] })], "Done.");
  const screen = await Screen.open(s, [...script, "--no-desktop", "--allow", "shell", "--root", s.folder("project")]);
  await screen.send("go");
  await screen.shows("Run this command in", "Allow it?");
  await screen.send("y");
  await screen.shows('✓ machine_run printf "%d ways" 0x2a', "42 ways", "Run 1");
  await screen.send(paste(`${"x".repeat(99)}\n`.repeat(11_000)));
  await screen.shows("was not sent", "Put it in a file");
});

Deno.test("a model's name can be typed before any provider is connected", async () => {
  await using s = new Scratch();
  const screen = await Screen.open(s);
  await screen.send("/model brand-new");
  await screen.shows('→ Use "brand-new" with anthropic');
  await screen.press(KEYS.enter);
  await screen.shows("Connect anthropic", "Paste the API key");
});
