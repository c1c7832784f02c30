// The manual's shell blocks and the examples in help, run as they are written.
import assert from "node:assert/strict";
import english from "../lang/en.json" with { type: "json" };
import { COMMANDS } from "../src/cli/commands.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { FakeSarah } from "./support/fake_sarah.ts";
import { check, finish } from "./support/finishing.ts";
import { block, blocksOf, filled, Reader } from "./support/manual.ts";
import { call, eventually, PROJECT, WARRANT } from "./support/scratch.ts";
import { ctrl, Screen } from "./support/screen.ts";
import { answer } from "./support/terminal.ts";

const BLOCKS = {
  tryIt: block("README.md", "free-disk.json"),
  count: block("docs/agent.md", "count the lines"),
  ownCheck: block("docs/agent.md", "--check"),
  limits: block("docs/agent.md", "--role"),
  noDesktop: block("docs/agent.md", "--no-desktop"),
  memory: block("docs/skills.md", "memory add"),
  moving: block("docs/moving.md", "import"),
  guard: block("docs/machines.md", "exec"),
  hub: block("docs/machines.md", "--listen"),
  otherServer: block("docs/machines.md", "hub.example"),
  init: block("docs/ledger.md", "init"),
  operations: block("docs/ledger.md", "assess"),
  waiver: block("docs/ledger.md", "--operator"),
  hooks: block("docs/reference/hooks.md", "install"),
  genericHook: block("docs/reference/hooks.md", "generic"),
  libraryDocs: block("docs/reference/library-docs.md", "zod"),
  receipts: block("docs/reference/receipts.md", "PUBLIC ["),
};

/** Blocks that need what this file lacks, by how they begin. docs/install.md says how each was run. */
const NOT_HERE = [
  /^(npx -y deno|npm install|sudo apt-get|cd dist|docker compose)|npm root -g/, // a registry, root or an engine
  /^(claude mcp add|ANTHROPIC_API_KEY=)/, // an outside program, or minutes
  /^(git fetch|type=)/, // receipt_test.ts
  /^(mkdir -p ~\/.config\/systemd|warrant serve)/, // as help's examples
];

/** Gives the reader a key, and a model that plays `steps`. */
function withModel(reader, ...steps) {
  const model = new FakeAnthropic(reader, steps);
  Object.assign(reader.env, model.env);
  return model;
}

Deno.test("no shell block of the manual is left out unknowingly", () => {
  const pages = ["", "docs/", "docs/reference/"].flatMap((folder) =>
    [...Deno.readDirSync(`${PROJECT}/${folder}`)].map(({ name }) => folder + name).filter((name) => /\.md$/.test(name))
  );
  const others = pages.flatMap(blocksOf).filter((text) => !Object.values(BLOCKS).includes(text));
  assert.deepEqual(others.filter((text) => !NOT_HERE.some((pattern) => pattern.test(text))), []);
});

Deno.test("the README's first run, with no model", async () => {
  await using r = new Reader();
  Deno.symlinkSync(WARRANT, `${r.folder("app/dist")}/warrant`);
  Deno.symlinkSync(`${PROJECT}/examples`, `${r.root}/examples`);
  await r.types(BLOCKS.tryIt, /% \/home\/desktop[^]*df reported[^]*Failed: 0[^]*has stopped/);
});

Deno.test("the agent's page", async () => {
  await using r = new Reader();
  const list = { path: "todo.txt" };
  const model = withModel(
    r,
    ...[[call("read_file", { path: `${r.root}/README.md` })], "One each."],
    [call("write_file", { ...list, content: "milk\n" })],
    finish(check(call("read_file", list), { contains: "milk" })),
    ...["A bar.", "They are tidy."],
    ...[[call("machine_run", { argv: ["git", "log", "--oneline"] })], "Two commits.", "I cannot."],
  );
  await r.types(`${BLOCKS.count}\nwarrant desktop stop`, /# Lantern[^]*One each/);
  await r.types(BLOCKS.ownCheck, /milk is listed/);
  await r.types(BLOCKS.limits, /A bar[^]*They are tidy/);
  await r.types(BLOCKS.noDesktop, /A change[^]*Two commits[^]*I cannot/);
  assert.deepEqual(model.refusals, []);
});

Deno.test("memory, moving in, hooks and library docs", async () => {
  await using r = new Reader();
  r.files({
    "user/.sentineldesk/memory/tea.md": "I drink tea",
    "app/Cargo.lock": '[[package]]\nname = "serde_json"\nversion = "1.0.1"\nsource = "registry+https://crates.example"',
    "app/crates/cli/Cargo.toml": '[package]\nname = "cli"\n',
    "app/vendor/serde_json/Cargo.toml": '[package]\nname = "serde_json"\nversion = "1.0.1"\n',
    "app/vendor/serde_json/src/lib.rs": "pub fn from_reader() {}",
  });
  await r.types(BLOCKS.moving, /Failed: 0/);
  await r.types(BLOCKS.memory, /I prefer vim[^]*I drink tea/);
  await r.types(BLOCKS.hooks, /settings\.json[^]*hooks\.json/);
  const [, shownReply] = /# (.*)…/.exec(BLOCKS.genericHook);
  await r.types(BLOCKS.genericHook, new RegExp(RegExp.escape(shownReply)));
  await r.types(BLOCKS.libraryDocs, /returns the error[^]*fn from_reader[^]*"version": ?"4.0.0"/);
});

Deno.test("the guard, and a hub of one's own", async () => {
  await using r = new Reader();
  await r.types(BLOCKS.guard.replace(/(?=\s+# the verdict)/, " || true"), /A change[^]*not_allowlisted[^]*git log/);

  withModel(r, [call("machine_run", { argv: ["git", "status"] })], "On main.");
  const [listen, pair, approve, up, run] = BLOCKS.hub.split("\n");
  const hub = r.start(filled(listen, { 7443: 0 }));
  const [, port, PIN] = await eventually(() => /:(\d+) --pin (\w+)\n/.exec(hub.stdout + hub.stderr));
  const pairing = r.start(filled(pair, { "HOST:7443": `127.0.0.1:${port}`, PIN }));
  const [, CODE] = await eventually(() => /hub approve (\S+)\n/.exec(pairing.stdout + pairing.stderr));
  await r.types(filled(approve, { CODE }), /Approved/);
  assert.equal((await pairing.done).code, 0);
  r.start(up);
  await eventually(async () => /online/.test((await r.warrant(["hub", "machines"])).stdout));
  await r.types(run, /On branch main/);
});

Deno.test("the ledger's page, and receipts", async () => {
  await using r = new Reader();
  const init = r.startInTerminal(BLOCKS.init);
  await answer(init, "npm test", "y");
  assert.equal((await init.done).code, 0);
  const closed = await r.types(BLOCKS.operations.replace(/^# Write.*/m, "echo mended > src/parse.js"), /igned off/);

  await r.warrant(["run", "greet me", "--no-desktop", ...r.script("Hello.")], { cwd: r.root });
  const [ofSignoff, ofRun, verify] = filled(BLOCKS.receipts, {
    "receipt 12": "receipt 1",
    "L7-3fa2": /L\d+-\w+/.exec(closed)[0],
    PUBLIC: (await r.json(["init"], { cwd: r.root })).public_key,
  }).split("\n");
  await r.types(`${ofSignoff}\n${verify.replace(/[[\]]/g, "")}`, /"signoff"|signoff:v1/);
  await r.types(`${ofRun}\n${verify.replace(/\[.*/, "")}`, /greet me/);

  await r.types(BLOCKS.operations.split("\n# ")[0], /c1/);
  const waiver = r.startInTerminal(BLOCKS.waiver);
  await answer(waiver, "Out of scope", "y");
  assert.equal((await waiver.done).code, 0);
});

/** In an order that a reader could follow, what each must print. A number is an exit code other than 0. */
const EXAMPLES = {
  version: [/^warrant \d/],
  help: [/--max-turns/],
  roles: [/"readonly"/],
  skills: [/"waiting"/],
  "skills-dump": [/skills/],
  memory: [/i-prefer-vim/],
  providers: [/anthropic/],
  doctor: [/Failed: 0/],
  import: [/sarah-controller/],
  run: [/One each/],
  tools: [/window/],
  history: [/count the lines/],
  export: [/^$/],
  costs: [/claude/],
  audit: [/"ok":true/],
  docs: [/returns the error/],
  assess: [/c1/],
  checkpoint: [/parser +passed/],
  verify: [/risk/, 1],
  close: [/igned off/],
  receipt: [/Signed/],
  ledger: [/proof/],
  init: [/npm test/],
  hook: [/settings\.json/],
  exec: [/A change/],
  policy: [/not_allowlisted/, 1],
  journal: [/git log/],
  probe: [/"roots"/],
  mcp: [/Serving/],
  pair: [/Paired as/],
  status: [/"curated"/],
  up: [/systemctl --user/],
  logout: [/token is deleted/],
  completions: [/^$/],
};
const exampleOf = (name) => /^Example: (.*)/m.exec(english[`help.${name}.usage`])[1];

Deno.test("every example in help, and pairing with another server", async () => {
  const apart = ["desktop", "serve", "hub", "session", "steward"];
  assert.deepEqual([...Object.keys(EXAMPLES), ...apart].sort(), Object.keys(COMMANDS).sort());
  await using r = new Reader();
  r.files({ "user/.config/sarah-controller/config.json": { tier: "probe" } });
  const own = { "https://hub.example:7443": new FakeSarah(r).endpoint };
  for (const [name, [wanted, code]] of Object.entries(EXAMPLES)) {
    if (name === "run") withModel(r, "One each.");
    if (name === "checkpoint") r.mend();
    const printed = await r.types(filled(exampleOf(name), own), wanted, code);
    if (name === "close") own["L7-3fa2"] = /L\d+-\w+/.exec(printed)[0];
  }
  assert.match(Deno.readTextFileSync(`${r.root}/run.md`), /One each/);

  await r.start(exampleOf("serve")).prints("?token=");
  await r.start(filled(exampleOf("hub"), { 7443: 0 })).prints("--pin");
  const session = new Screen(r, ["-c", `cd app && exec ${exampleOf("session")}`], { program: "sh" });
  await session.shows("›");
  await session.press(ctrl("d"));
  await session.shows("[exit 0");
  await r.types(`warrant desktop stop\n${exampleOf("desktop")}\nwarrant desktop status`, new RegExp(r.root));

  const [, pairing, up] = /([^]*)\n(.*)/.exec(filled(BLOCKS.otherServer, own));
  await r.types(pairing, /Paired as/);
  await r.start(up).prints("Connected to");
});
