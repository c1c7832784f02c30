// Inputs past their limits, and files as people save them.
import assert from "node:assert/strict";
import { startDesktop } from "./support/desktop.ts";
import { Hub } from "./support/hub.ts";
import { BUGFIX, LedgerProject } from "./support/ledger.ts";
import { Scratch } from "./support/scratch.ts";

const MIB = 1 << 20;
const HOME = "user/.warrant";
const utf8 = (text) => new TextEncoder().encode(text);
const said = ({ stdout, stderr }) => stdout + stderr;
const script = ["run", "Boil", "--no-desktop", "--provider", "script", "--model", "../script.json"];

/** Each JSON input's file, or none for stdin, its limit, and a command that reads it. */
const JSON_INPUTS = [
  [`${HOME}/config.json`, MIB, ["status"]],
  [`${HOME}/pricing.json`, 4 * MIB, ["costs"]],
  ["script.json", 16 * MIB, script],
  ["app/.warrant/policy.json", MIB, ["init"]],
  [undefined, MIB, ["assess"]],
  [undefined, MIB, ["docs"]],
];

for (const [file, limit, args] of JSON_INPUTS) {
  Deno.test(`${file ?? `stdin of ${args}`} is refused by name when too large or too deep`, async () => {
    await using s = new LedgerProject();
    for (const [text, cause] of [[" ".repeat(limit + 1), `${limit} bytes`], ["[".repeat(50_000), "100 levels"]]) {
      if (file) s.file(file, text);
      const { code, stderr } = await s.piped(args, file ? "" : text);
      assert.match(stderr, new RegExp(`${file?.split("/").at(-1) ?? "stdin"} is .* limit of ${cause}`));
      assert.equal(code, 1);
    }
  });
}

Deno.test("an input that never ends is refused at its limit", async () => {
  await using s = new LedgerProject();
  const wrap = ["sh", "-c", 'exec "$@" </dev/zero', "sh"];
  for (const [args, limit] of [[["assess"], MIB], [["hook", "codex"], 64 * MIB], [["mcp"], "\\d+"]]) {
    assert.match((await s.warrant(args, { wrap, cwd: s.root })).stderr, new RegExp(`${limit} (bytes|characters)`));
  }
});

async function answerToLineOf(length, path) {
  using socket = await Deno.connect({ transport: "unix", path });
  const [line, answer] = [new Uint8Array(length).fill(97), new Uint8Array(200)];
  for (let sent = 0; sent < line.length;) sent += await socket.write(line.subarray(sent));
  return JSON.parse(new TextDecoder().decode(answer.subarray(0, await socket.read(answer))));
}

Deno.test("the desktop's owner socket tells the limit of a line too", async () => {
  await using s = new Scratch();
  await startDesktop(s);
  const { error } = await answerToLineOf(32 * MIB + 1, `${s.home}/run/own.sock`);
  assert.equal(error, "a line is longer than 33554432 characters");
  assert.equal((await s.json(["desktop", "status"])).clients, 1);
});

Deno.test("a client that sends an overlong line is told the limit, and the server goes on", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const { error } = await answerToLineOf(MIB + 1, `${s.home}/run/hub.sock`);
  assert.deepEqual(error, { code: -32600, message: "a line is longer than 1048576 characters" });
  assert((await hub.client().request("tools/list")).tools.length > 0);
});

Deno.test("a flag's value that is far too long is refused in a few lines", async () => {
  await using s = new Scratch();
  for (const flag of ["--max-cost", "--max-time", "--max-turns"]) {
    const { code, stderr } = await s.run([...s.script("Done."), flag, "1".repeat(100_000)]);
    assert.deepEqual([code, stderr.startsWith(`${flag} must be`), stderr.length < 2000], [2, true, true]);
  }
});

Deno.test("a provider's list of models and a server's answer are cut off at their limits", async () => {
  await using s = new Scratch();
  const spaces = utf8(" ".repeat(MIB));
  const endless = () =>
    new Response(new ReadableStream({ pull: (body) => body.enqueue(spaces) }), {
      headers: { "content-type": "application/json" },
    });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, endless);
  const url = `http://127.0.0.1:${server.addr.port}`;
  s.config({ providers: { ollama: { baseUrl: url } }, mcpServers: { flood: { url } } });
  assert.match(said(await s.warrant(["providers"])), /limit of 16 MiB/);
  assert.match(
    said(await s.run(["--no-desktop", ...s.script("Done.")], { cwd: s.folder("app") })),
    /flood.*limit of 128 MiB/,
  );
});

/** Ways to save a text that change nothing in it. */
const SAVED = {
  "as Notepad does": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "with old Mac line ends and blank lines around": (text) => `\n\n${text}\n\n`.replaceAll("\n", "\r"),
};

for (const [name, saved] of Object.entries(SAVED)) {
  Deno.test(`files saved ${name} load`, async () => {
    await using s = new LedgerProject();
    const json = (value) => saved(`// Mine\n${JSON.stringify(value, null, "\t").replace(/\n.$/, ",$&")}`);
    s.config(json({ language: " es " }));
    s.file("script.json", json([{ text: "Café" }]));
    s.file(`${HOME}/pricing.json`, json({ lamp: { input: 1, output: 2 } }));
    s.file(`${HOME}/skills/tea/SKILL.md`, saved("---\nname:\xa0tea\ndescription:\xa0Brews café\n---\nBoil.\n"));
    s.file("app/.warrant/policy.json", json({ checks: BUGFIX.criteria }));
    const ran = await s.piped(script);
    assert.deepEqual([ran.stdout, /Turnos: 1/.test(ran.stderr)], ["Café\n", true]);
    assert.match((await s.piped(["skills"])).stdout, /^tea .* Brews café$/m);
    assert.deepEqual(JSON.parse((await s.piped(["init", "--json"])).stdout).checks, BUGFIX.criteria);
    await s.ask("assess", json({ ...BUGFIX, summary: "Café" }));
    assert.equal(JSON.parse((await s.piped(["ledger", "--json"])).stdout).summary, "Café");
  });
}

Deno.test("what cannot be loaded is refused with its cause", async () => {
  await using s = new LedgerProject();
  for (
    const [content, cause] of [
      ['```json\n[{"text": "a"}]\n```', /line 1, column 1: remove the ``` lines/],
      ["[{“text”: “a”}]", /column 3: use straight double quotes/],
      ['[\n\xa0\xa0{"text": "a"}]', /line 2, column 1: an invisible character/],
      [Uint8Array.of(0xff, 0xfe, 0x5b, 0, 0x5d, 0), /Save it as UTF-8/],
      ["\n", /script\.json is empty/],
    ]
  ) {
    s.file("script.json", content);
    assert.match((await s.piped(script)).stderr, cause);
  }
  s.file(`${HOME}/skills/long/SKILL.md`, `---\ndescription: ${"a".repeat(40_000)}\n---\n`);
  s.file(`${HOME}/skills/large/SKILL.md`, "a".repeat(MIB + 1));
  assert.match(said(await s.piped(["skills"])), /large.*limit of 1048576 bytes[^]*long.*within 32768 characters/);
});
