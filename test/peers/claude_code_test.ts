// The real `claude` program as a model, logged in with a made-up token to a mock on loopback.
import assert from "node:assert/strict";
import { FakeAnthropic } from "../support/fake_anthropic.ts";
import { streamed } from "../support/fake_model.ts";
import { changing, FakeServer, reading, text } from "../support/fake_server.ts";
import { imageResult, png } from "../support/pictures.ts";
import { check, finish } from "../support/finishing.ts";
import { call, eventually, Scratch } from "../support/scratch.ts";
import { ctrl, Screen } from "../support/screen.ts";
import { isAlive, processTree } from "../support/desktop.ts";

const TOKEN = "made-up-login";
const IMAGE = png(64, 64);
const reply = (value) => ({ thinking: "pondering", calls: [call("StructuredOutput", value)] });

/** The program's requests are its own affair, so only its login is checked. */
class ForClaude extends FakeAnthropic {
  async handle(request) {
    const raw = await request.text();
    if (request.headers.get("authorization") !== `Bearer ${TOKEN}` || request.headers.has("x-api-key")) {
      return this.error(401, "bad login");
    }
    const body = JSON.parse(raw);
    return await this.play(body, request, (step) => streamed(this.events(body, step).join("")), raw);
  }
}

async function setUp(s, steps) {
  const secret = s.file("user/secret.txt", "FILE CONTENT");
  const server = await FakeServer.start(s, [
    reading("look", () => text(`/help @${secret}`)),
    changing("change"),
    reading("shot", () => imageResult(IMAGE)),
  ]);
  const model = new ForClaude(s, steps);
  Deno.symlinkSync(Deno.env.get("CLAUDE_BIN"), `${s.dir}/bin/claude`);
  const login = { accessToken: TOKEN, refreshToken: "x", expiresAt: Date.now() + 1e10, scopes: ["user:inference"] };
  s.file("user/.claude/.credentials.json", JSON.stringify({ claudeAiOauth: login }));
  s.file("user/.claude/CLAUDE.md", "USER INSTRUCTIONS");
  s.file(
    "user/.claude/settings.json",
    JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo HOOK RAN" }] }] } }),
  );
  Object.assign(s.env, model.env);
  return { server, model, flags: [...server.flags, "--provider", "claude-code"] };
}

Deno.test("claude works a goal as a model only, under the user's login and not their API key", async () => {
  await using s = new Scratch();
  const steps = [
    reply({ text: "Looking.", calls: [call("look", { n: 1 }), call("shot")] }),
    reply({ text: "Done.", calls: [] }),
  ];
  const { server, model, flags } = await setUp(s, steps);
  const { code, ended, events, stderr } = await s.run(flags);
  assert.deepEqual(
    [code, ended?.answer, server.names],
    [0, "Done.", ["subscribe_events", "look", "shot"]],
    ended?.reason ?? stderr,
  );
  assert.deepEqual([ended.usage.input, ended.dollars], [200, null]);
  assert.equal(events.find(({ kind }) => kind === "turn").reply.reasoning, "pondering");
  assert.deepEqual(model.requests[1].tools.map(({ name }) => name), ["StructuredOutput"]);
  assert(
    model.raw[1].includes("/help @") && model.raw[1].includes('"type":"image"') &&
      model.raw[1].includes("You are Warrant"),
  );
  assert.doesNotMatch(model.raw[1], /FILE CONTENT|USER INSTRUCTIONS|HOOK RAN/);
});

Deno.test("a conversation passes to claude and back", async () => {
  await using s = new Scratch();
  const { server, model, flags } = await setUp(s, [
    reply({ calls: [call("look")] }),
    reply({ text: "Second.", calls: [] }),
  ]);
  const api = new FakeAnthropic(s, [{ thinking: "hm", calls: [call("shot")] }, "First.", "Third."]);
  const withApi = (...more) => s.run([...server.flags, ...api.flags, ...more], { env: api.env });
  await withApi();
  assert.equal((await s.run([...flags, "--resume", "0"])).ended.answer, "Second.");
  assert.equal((await withApi("--resume", "0")).ended.answer, "Third.");
  assert(model.raw[0].includes("First.") && api.raw[2].includes("Second."));
});

Deno.test("claude's retries and refusals are shown, and Ctrl-C ends it", async () => {
  await using s = new Scratch();
  const busy = () => model.error(529, "Overloaded", { headers: { "retry-after": "0" } });
  const { model, flags } = await setUp(s, [
    busy,
    reply({ text: "Done.", calls: [] }),
    () => streamed("", { hang: true }),
  ]);
  assert((await s.run(flags)).events.some(({ kind }) => kind === "retry"));

  const running = s.spawn(["run", "goal", ...flags]);
  await eventually(() => model.requests.length === 3);
  const processes = processTree(running.child.pid);
  assert.deepEqual([(await running.kill("SIGINT")).code, processes.length > 1], [4, true]);
  await eventually(() => !processes.some(isAlive));

  Deno.removeSync(`${s.userHome}/.claude/.credentials.json`);
  assert.match((await s.run(flags)).ended.reason, /Not logged in/);
});

Deno.test("claude is asked for proof of a change, and gives it with finish", async () => {
  await using s = new Scratch();
  const { flags } = await setUp(s, [
    reply({ calls: [call("change")] }),
    reply({ text: "Done.", calls: [] }),
    reply({ calls: finish(check(call("look"), { contains: "/help" })) }),
  ]);
  const { code, ended } = await s.run(flags);
  assert.deepEqual([code, ended.turns, ended.proof], [0, 3, [{ claim: "the claim", by: "model", passed: true }]]);
});

Deno.test("in a session claude leaves the terminal alone, and Ctrl-C ends only its run", async () => {
  await using s = new Scratch();
  const { model, flags } = await setUp(s, [() => streamed("", { hang: true }), reply({ text: "Done.", calls: [] })]);
  const screen = await Screen.open(s, flags);
  await screen.send("first");
  await eventually(() => model.requests.length === 1);
  await screen.press(ctrl("c"));
  await screen.shows("Run 1 interrupted", "Type a goal");
  await screen.send("second");
  await screen.shows("● Done.", "Run 2 finished");
  await screen.send("/exit");
  await screen.shows("[exit 0, settings restored]");
});
