// A made-up key is planted, and then looked for everywhere. It has no known shape, so no mask can save it.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { KeyFilter, printsOf } from "../src/base/key_prints.ts";
import { steps, testAgent } from "./support/acp_agent.ts";
import { Delegating } from "./support/delegating.ts";
import { isAlive, processTree } from "./support/desktop.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { KEY, streamed } from "./support/fake_model.ts";
import { reading, text } from "./support/fake_server.ts";
import { FACES, filesHolding, procText, QuotingModel } from "./support/faults.ts";
import { BUGFIX, LedgerProject } from "./support/ledger.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const CONFIG = "user/.warrant/config.json";
/** Each gives the files that may hold the key. */
const PLANTS = {
  "the environment": (s) => (s.env.ANTHROPIC_API_KEY = KEY, []),
  "the config": (s) => (s.config({ providers: { anthropic: { key: KEY } } }), [CONFIG]),
  "a key file": (s) => (s.env.ANTHROPIC_API_KEY_FILE = s.file("key", `${KEY}\n`), ["key"]),
  "a dropped file": (s) => (s.file("user/.warrant/anthropic.key", KEY), [CONFIG]),
};
const READERS = [["history", "1", "--json"], ["history", "1", "--request", "2"], ["export", "1"], ["providers"]];

Deno.test("a key that a provider or a tool quotes is in no output, store, export or later request", async (t) => {
  const faces = Object.values(FACES);
  for (const [index, [name, plant]] of Object.entries(PLANTS).entries()) {
    await t.step(`from ${name}`, async () => {
      await using s = new Scratch();
      const quote = `no credit on ${KEY}`;
      const { model, flags } = await withModel(s, [reading("look", () => text(`${quote} `.repeat(1000)))], [
        [call("look")],
        () => model.error(503, quote, { headers: { "retry-after-ms": "1", "request-id": KEY } }),
        // The second has the key where a long message is cut.
        () => streamed(model.errorEvent(index % 2 ? quote : `${"x".repeat(380)} ${KEY} ${"y".repeat(80)} ${KEY}`)),
        () => model.error(400, quote),
      ], QuotingModel);
      delete s.env.ANTHROPIC_API_KEY;
      const allowed = plant(s);
      const face = await faces[index % faces.length](s, flags);
      assert.match(await face.ask("the goal"), /no credit on \[redacted\]/);
      const read = await Promise.all(READERS.map((args) => s.warrant(args)));
      assert(read.every(({ stdout }) => stdout));
      const start = KEY.slice(0, 12);
      for (const shown of [face.shown, JSON.stringify(read), model.raw.join()]) {
        assert(!shown.includes(start), shown.slice(0, 3000));
      }
      assert.deepEqual([filesHolding(s.dir, start), model.refusals], [allowed, []]);
    });
  }
});

Deno.test("keys that the run does not use are hidden too, and a setting that is no secret is not", async () => {
  await using s = new Scratch();
  const others = [];
  const made = (from) => others[others.push(`${from}-made-up-9876543210`) - 1];
  const plain = {
    SSH_KEY: s.folder("a-long-name"),
    GIT_AUTHOR_EMAIL: "maria.fernandez@example.com",
    TOKENIZER: "t".repeat(30),
  };
  s.env.OPENAI_API_KEY = made("environment");
  s.env.OLLAMA_API_KEY = made("other");
  s.env.OPENROUTER_API_KEY_FILE = s.file("key", made("file"));
  const env = { GITHUB_TOKEN: made("/server"), DB_PASSWORD: made('quo"ted'), ALL: `{"A":"Bearer ${made("inner")}"}` };
  s.config({
    providers: { openai: { key: made("config") } },
    mcpServers: {
      a: { disabled: true, env: { ...env, ...plain }, args: ["--api-key", made("argument")] },
      b: {
        disabled: true,
        headers: { Authorization: `Bearer ${made("header")}` },
        url: `/?token=${made("query")}&a=b`,
      },
    },
  });
  const said = JSON.stringify([...others, ...Object.values(plain)]);
  const { model, flags } = await withModel(s, [reading("look", () => text(said))], [[call("look")], "done"]);
  const { stderr } = await s.warrant(["run", "goal", ...flags, "--provider", "anthropic"]);
  assert.equal(model.raw[1].split("[redacted]").length - 1, 10);
  for (const value of Object.values(plain)) assert(model.raw[1].includes(value), value);
  assert.deepEqual([stderr.includes("9876543210"), filesHolding(s.dir, "9876543210").sort()], [false, ["key", CONFIG]]);
});

Deno.test("a key in the goal does not reach the desktop, and one in a check is refused", async () => {
  await using s = new Scratch();
  const { server, flags } = await withModel(s, [reading("look")], [[call("look")], "done"]);
  assert.equal((await s.warrant(["run", `find ${KEY}`, ...flags])).code, 0);
  assert.match(JSON.stringify(server.calls), /find \[redacted\]/);
  const check = JSON.stringify({ claim: "it is gone", tool: "look", absent: KEY });
  const { code, stderr } = await s.warrant(["run", "goal", "--check", check, ...flags]);
  assert.deepEqual([code, /holds one of your keys/.test(stderr), filesHolding(s.dir, KEY)], [2, true, []]);
});

Deno.test("a key is hidden in a name too, and when it arrives in pieces", async () => {
  await using s = new Scratch();
  const event = (value) => `event: ${value.type}\ndata: ${JSON.stringify(value)}\n\n`;
  const letters = [...`It is ${KEY}, or made`].map((text) => ({ type: "text_delta", text }));
  const { flags } = await withModel(s, [], [() =>
    streamed(
      [
        { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
        ...letters.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
        { type: "message_delta", delta: { stop_reason: "end_turn" } },
        { type: "message_stop" },
      ].map(event).join(""),
    )]);
  await s.warrant(["memory", "add", `my key is ${KEY}`]);
  const { stdout } = await s.warrant(["run", "goal", "--json", ...flags]);
  const pieces = stdout.trim().split("\n").map((line) => JSON.parse(line)).filter(({ kind }) => kind === "text");
  assert.equal(pieces.map(({ text }) => text).join(""), "It is [redacted], or made");
  assert.deepEqual(filesHolding(s.home, KEY).filter((name) => !name.startsWith("memory/")), []);
});

Deno.test("however a text is cut, the filter shows what it would of the whole", () => {
  const keys = [KEY, "mademademademademade1", `${KEY}-and-more`.replace("made", "also")];
  const filter = new KeyFilter(printsOf(keys));
  const part = fc.constantFrom(...keys, "made", "m", " ", KEY.slice(0, -1), "9");
  fc.assert(
    fc.property(fc.array(part), fc.integer({ min: 1, max: 30 }), (parts, size) => {
      const whole = parts.join("");
      let [shown, held] = ["", ""];
      for (let at = 0; at < whole.length; at += size) {
        const [ready, rest] = filter.split(held + whole.slice(at, at + size));
        [shown, held] = [shown + ready, rest];
      }
      assert.equal(shown + held, keys.reduce((text, key) => text.replaceAll(key, "[redacted]"), whole));
    }),
    { seed: 1 },
  );
});

Deno.test("a key that is put where its file's path belongs is not quoted", async () => {
  await using s = new Scratch();
  const { stdout, stderr } = await s.warrant(["run", "goal"], { env: { ANTHROPIC_API_KEY_FILE: KEY } });
  assert.deepEqual([/ANTHROPIC_API_KEY_FILE names no file/.test(stderr), (stdout + stderr).includes(KEY)], [
    true,
    false,
  ]);
});

/** What each process below `pid` was started with. */
const childrenOf = (pid) =>
  processTree(pid).filter((other) => other !== pid).map((other) =>
    procText(other, "cmdline") + procText(other, "environ")
  );

function assertUnseenBy(children, ...expected) {
  for (const name of expected) assert(children.some((child) => child.includes(name)), `${name} in ${children}`);
  assert.deepEqual(children.filter((child) => child.includes(KEY)), []);
}

Deno.test("the desktop, its programs and an MCP server are started without the key", async () => {
  await using s = new Scratch();
  s.program("server", `env > ${s.dir}/server-env`);
  s.config({ mcpServers: { other: { command: "server" } } });
  const model = new FakeAnthropic(s, [[call("run_command", { command: "env; sleep 1000" })]]);
  Object.assign(s.env, model.env);
  await using running = s.spawn(["run", "run a command", ...model.flags]);
  const look = () => childrenOf(running.child.pid);
  await eventually(() => look().some((child) => child.startsWith("sleep 1000")), () => running.stderr);
  assertUnseenBy(look(), "Xvnc", "openbox", "steward");
  await running.kill("SIGTERM");
  assert.match(Deno.readTextFileSync(`${s.dir}/server-env`), /PATH=/);
  assert.deepEqual(filesHolding(s.dir, KEY), []);
});

Deno.test("a check and a guarded command are started without the key, and end when Warrant is killed", async () => {
  await using s = new LedgerProject();
  s.env.ANTHROPIC_API_KEY = KEY;
  const argv = ["sleep", "1000"];
  await s.ask("assess", { ...BUGFIX, criteria: [{ id: "tests", text: "it passes", check: { argv } }] });
  const check = s.spawn(["checkpoint"], { cwd: s.root });
  await check.type(JSON.stringify({ run_checks: ["tests"] }));
  await check.stdin.close();
  const command = s.spawn(["exec", "--allow", "shell", "--root", s.root, "--yes", "--", ...argv]);
  for (const running of [check, command]) {
    const { pid } = running.child;
    await eventually(() => childrenOf(pid).some((child) => /^\S*sleep 1000/.test(child)), () => running.stderr);
    assertUnseenBy(childrenOf(pid), "bwrap");
    const processes = processTree(pid);
    await running.kill();
    await eventually(() => !processes.some(isAlive));
  }
  assert.deepEqual(filesHolding(s.dir, KEY), []);
});

Deno.test("reading the variables that an agent is given shows the key to no program", async () => {
  await using s = new Scratch();
  s.program("printenv", `env >> ${s.dir}/seen; exec /usr/bin/printenv "$@"`);
  const agents = { helper: { ...testAgent(), env: ["COLOUR"] } };
  const host = new Delegating(s, { agents }, { env: { ANTHROPIC_API_KEY: KEY, COLOUR: "blue" } });
  assert.match((await host.delegate("helper", steps({ say: "hello" }))).output, /hello/);
  assert.deepEqual([filesHolding(s.dir, "COLOUR=blue"), filesHolding(s.dir, KEY)], [["seen"], []]);
});
