import assert from "node:assert/strict";
import { format, inspect } from "node:util";
import { Secret } from "../src/base/secret.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { KEY } from "./support/fake_model.ts";
import { FakeServer } from "./support/fake_server.ts";
import { exists, Scratch } from "./support/scratch.ts";

Deno.test("with no model a run exits 3, says how to get one, and starts no desktop", async () => {
  await using s = new Scratch();
  for (const flags of [[], ["--sock", "/absent.sock"]]) {
    const { code, stderr } = await s.warrant(["run", "goal", ...flags]);
    assert.equal(code, 3);
    assert.match(stderr, /ANTHROPIC_API_KEY.*ollama pull.*--provider script/s);
  }
  assert.equal((await s.warrant(["run", "goal", "--provider", "anthropic"])).code, 3);
  assert(!exists(`${s.home}/run`));
  assert.deepEqual(await s.json(["history"]), []);
});

Deno.test("a key comes from its file, then config.json, then the variable, and the source is named", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, []);
  const model = new FakeAnthropic(s, ["done"]);
  const expectSource = async (source, env) => {
    const { code, stderr } = await s.warrant(["run", "goal", ...server.flags], { env: { ...model.env, ...env } });
    assert.equal(code, 0, stderr);
    assert(stderr.includes(`Using anthropic, because ${source} holds a key`));
  };
  await expectSource("ANTHROPIC_API_KEY");
  s.config({ providers: { anthropic: { key: KEY } } });
  await expectSource("config.json", { ANTHROPIC_API_KEY: "wrong" });
  s.config({ providers: { anthropic: { key: "wrong" } } });
  await expectSource("ANTHROPIC_API_KEY_FILE", {
    ANTHROPIC_API_KEY: "wrong",
    ANTHROPIC_API_KEY_FILE: s.file("key", `\ufeff${KEY}\r\n`),
  });
});

Deno.test("bad settings are named, and no error quotes a key", async () => {
  const cases = [
    [(s) => s.env.ANTHROPIC_API_KEY = `${KEY}\nsecond line`, /key from ANTHROPIC_API_KEY/],
    [(s) => s.env.ANTHROPIC_API_KEY_FILE = "/absent", /Cannot read \/absent/],
    [
      (s) => s.config(`{"providers": {"anthropic": {"key": ${KEY}}}}`),
      /config\.json is not valid JSON at line 1, column 37/,
    ],
    [(s) => s.config({ providers: { anthropic: { key: [KEY] } } }), /providers\.anthropic\.key/],
    [(s) => Deno.chmodSync(s.config({}), 0o644), /chmod 600/],
    [
      (s) => Object.assign(s.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "http://plain.invalid" }),
      /unencrypted/,
    ],
  ];
  for (const [arrange, message] of cases) {
    await using s = new Scratch();
    arrange(s);
    const { code, stderr } = await s.warrant(["run", "goal"]);
    assert.equal(code, 1);
    assert.match(stderr, message);
    assert(!stderr.includes(KEY));
  }
});

Deno.test("a script loads as people save it, or fails naming the cause", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, []);
  const play = (content) =>
    s.warrant(["run", "goal", ...server.flags, "--provider", "script", "--model", s.file("a b,c.json", content)]);
  assert.equal((await play('\ufeff[\r\n // note\r\n {"text": "olá"},\r\n]\r\n')).stdout, "olá\n");
  const faults = [
    ['[{"txt": "x"}]', /txt/],
    ['[{"calls": [{"arguments": {}}]}]', /\[0\]\.calls\[0\]\.name/],
    ['[\n{"text": "x"', /line 2/],
    ["", /is empty/],
    ["{}", /expected array/],
    [Uint8Array.of(0xff, 0xfe, 0x5b, 0), /not UTF-8/],
  ];
  for (const [content, message] of faults) assert.match((await play(content)).stderr, message);
  assert.equal((await s.json(["history"])).length, 1);
});

Deno.test("a Secret redacts itself however it is printed", () => {
  const secret = new Secret(KEY);
  const forms = [`${secret}`, secret + "", JSON.stringify({ secret }), Deno.inspect({ secret }, { showHidden: true })];
  for (const form of [...forms, inspect(secret), format("%s %j %o", secret, secret, secret)]) {
    assert(form.includes("[redacted]") && !form.includes(KEY));
  }
  assert.deepEqual([structuredClone(secret), { ...secret }, secret.reveal()], [{}, {}, KEY]);
});
