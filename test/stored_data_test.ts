// test/fixtures/format-1 is a home that Warrant 0.1.0 wrote. Never write it again: add a folder for each new format.
// Its plain files have no mark. format-1-marked holds them as Warrant writes them, and is laid over it.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { readPrices } from "../src/providers/price_file.ts";
import { Scratch } from "./support/scratch.ts";
import { FakeSarah } from "./support/fake_sarah.ts";
import { filesUnder } from "./support/faults.ts";
import { HostSession } from "./support/host.ts";
import { Hub } from "./support/hub.ts";
import { BUGFIX, gapsOf, TESTS } from "./support/ledger.ts";
import { LibraryProject } from "./support/libraries.ts";
import { PROJECT, WITHOUT_PRIVILEGE } from "./support/scratch.ts";
import { Screen } from "./support/screen.ts";

/** A ledger is tied to its project's path. The suite has a /run of its own. */
const ROOT = "/run/ada/lantern";
const STORE = "stores/548e8cb281b5b127";
const RESULT = "dd84ca13ff33e39302e80";
const MARK = ".warrant-format";
const SESSION = `${STORE}/sessions/54a66695ccefafedec5a102d473e0135`;

class OldHome extends LibraryProject {
  constructor(...fixtures) {
    super();
    this.lamp();
    this.mend();
    this.files({ "app/.warrant/policy.json": { version: 1, checks: [TESTS] } });
    cpSync(this.root, ROOT, {
      recursive: true,
      filter: (path) => !path.includes("/.git") && path !== `${this.root}/README.md`,
    });
    this.use({ [Symbol.dispose]: () => Deno.removeSync(ROOT, { recursive: true }) });
    this.root = ROOT;
    for (const name of ["format-1", ...fixtures]) {
      cpSync(`${PROJECT}/test/fixtures/${name}`, this.home, { recursive: true });
    }
    // Git keeps no modes.
    new Deno.Command("chmod", { args: ["-R", "go=", this.home] }).outputSync();
  }

  async shown(...args) {
    const { stdout, stderr } = await this.piped([...args, "--json"]);
    assert(stdout, stderr);
    return JSON.parse(stdout);
  }
}

Deno.test("a home of format 1 opens whole, and can be carried on", async () => {
  await using s = new OldHome();
  const { ok, events, journal, ledgers, key } = await s.shown("audit");
  assert.deepEqual([ok, events, journal.events, ledgers.events], [true, 6, 2, 4]);
  assert.equal(key, "VO11Fvvix10N-OJBZHDutDAexWy28ReqWA8PFZ7zbFA");
  assert.equal((await s.shown("history"))[0].goal, "Boil the kettle");
  assert((await s.warrant(["export", "1"])).stdout.includes(`The kettle is on.${" Tea.".repeat(3400)}`));
  assert.deepEqual((await s.shown("journal")).map(({ argv, outcome }) => [argv, outcome]), [[["ls"], "ran"]]);
  assert.deepEqual(await s.shown("memory"), [{ name: "i-prefer-vim.md", text: "I prefer vim" }]);
  assert.equal((await s.shown("costs"))[0].runs, 1);
  assert.deepEqual(readPrices(s.home), { "lamp-1": { input: 2, output: 10 } });

  const { paired, machineId, tier } = await s.shown("status");
  assert.deepEqual([paired, tier], [true, "curated"]);
  assert.deepEqual((await s.shown("hub", "machines")).map(({ id, name }) => [id, name]), [[machineId, "laptop"]]);
  assert.equal(
    (await Hub.start(s, "0.0.0.0:0")).pin,
    "fa5774d3f96014ac512911b030620aee16e9a1177b8a9fec1d12546e3fb01b20",
  );

  assert.equal((await s.shown("desktop", "restore", "tidy")).restored, "tidy");
  assert.equal(Deno.readTextFileSync(`${s.home}/desktop/home/notes.txt`), "Buy tea\n");

  assert.equal((await s.shown("init")).status, "unchanged");
  assert.deepEqual(gapsOf(await s.ask("verify", {}, "--operator")).filter((gap) => gap.startsWith("claim")), [
    "claim:c1:open",
  ]);
  assert.match((await new HostSession(s).stop()).reason, /Run L1-548e/);
  const proof = { run_checks: ["tests"], evidence: [{ claim: "c1", kind: "docs", id: RESULT }] };
  await s.ask("checkpoint", { ...proof, claims: [{ id: "c1", status: "supported" }] });
  assert.equal((await s.ask("close")).code, 0);

  s.config({ version: 1, terminal: { theme: "sea" } });
  const screen = await Screen.open(s);
  await screen.send("/resume");
  await screen.shows("Tea time");
  assert(screen.raw.includes("38;2;42;161;152m"));

  assert.equal((await s.run(["--no-desktop", ...s.script("Poured.")], { cwd: ROOT })).code, 0);
  assert.equal((await s.shown("audit")).runs, 2);
});

Deno.test("the marked files of format 1 open too", async () => {
  await using s = new OldHome("format-1-marked");
  assert.deepEqual(readPrices(s.home)["lamp-2"], { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75 });
  assert.equal((await s.shown("status")).paired, true);
  assert.equal(
    (await Hub.start(s, "0.0.0.0:0")).pin,
    "29dfdc1d9f70071a9bbe58ce77188647f63229a85471b31764eea4bbd5903628",
  );
  assert.equal((await s.ask("verify", {}, "--operator")).unresolved[0].id, "c1");
  assert.equal((await s.shown("memory")).length, 1);
  assert((await s.warrant(["skills"])).stdout.includes(`${s.home}/skills/tea/SKILL.md`));
  assert.deepEqual((await s.shown("desktop", "log")).map(({ host }) => host), ["tea.test"]);
});

Deno.test("all that Warrant writes says its version, in the file or in its folder's mark", async () => {
  await using s = new LibraryProject();
  const commands = [
    "costs",
    "memory add tea",
    "skills-dump",
    "init --yes",
    "desktop snapshot tidy",
    `pair --endpoint ${new FakeSarah(s).endpoint}`,
  ];
  for (const command of commands) assert.equal((await given(command)(s)).code, 0, command);
  await Hub.start(s, "0.0.0.0:0");
  const textOf = (name) => Deno.readTextFileSync(`${s.home}/${name}`);
  const marks = [".", "memory", "skills", "desktop"].map((folder) => `${folder}/${MARK}`);
  for (const name of [...marks, "controller.token", "host.token", "hub.pem"]) {
    assert(textOf(name).startsWith("warrant format 1\n"), name);
  }
  for (
    const name of ["pricing.json", "trail.key", "desktop/snapshots/tidy/about.json", "../../app/.warrant/policy.json"]
  ) {
    assert.equal(JSON.parse(textOf(name)).version, 1, name);
  }
});

Deno.test("a database that cannot be read is named, and stops only the commands that need it", async () => {
  for (const name of ["agent.db", "journal/journal.db", `${STORE}/ledger.db`]) {
    await using s = new OldHome();
    Deno.writeTextFileSync(`${s.home}/${name}`, "not a database ".repeat(99));
    const complaint = `Cannot read the trail ${s.home}/${name}: file is not a database.\n`;
    assert.equal((await s.warrant(["audit"])).stdout, complaint);
    assert.equal((await s.warrant(["journal"])).stderr, name.startsWith("journal") ? complaint : "");
  }
});

Deno.test("a read-only home says why its trail cannot be read", async () => {
  await using s = new OldHome();
  Deno.chmodSync(s.home, 0o500);
  assert.match((await s.warrant(["audit"], { wrap: WITHOUT_PRIVILEGE })).stdout, /agent\.db: .*even to read/);
});

Deno.test("a write that a read-only folder refuses names the place", async () => {
  await using s = new Scratch();
  await s.warrant(["memory", "add", "one"]);
  const [memory, elsewhere] = [`${s.home}/memory`, s.folder("elsewhere")];
  for (const folder of [memory, elsewhere]) Deno.chmodSync(folder, 0o500);
  const cases = [[["memory", "add", "two"], memory], [["memory", "remove", "one"], memory], [
    ["skills-dump", elsewhere],
    elsewhere,
  ]];
  for (const [args, folder] of cases) {
    const { stderr } = await s.warrant(args, { wrap: WITHOUT_PRIVILEGE });
    assert.match(stderr, new RegExp(`^Cannot use ${folder}/\\S+: Permission denied\\.\\n$`));
  }
  Deno.chmodSync(memory, 0o700);
});

Deno.test("the doctor does not advise changing a config from a newer release", async () => {
  await using s = new Scratch();
  s.config({ version: 2 });
  const { stdout } = await s.warrant(["doctor", "--json", "--offline", "--sock", `${s.dir}/absent`]);
  const { detail, mend } = JSON.parse(stdout).find(({ id }) => id === "config");
  assert.deepEqual([detail.endsWith("Upgrade Warrant."), mend], [true, undefined]);
});

/** As a newer Warrant would leave it when killed: the change is still in the log. */
function newerDatabase(path) {
  const draft = `${path}.draft`;
  Deno.renameSync(path, draft);
  {
    using database = new DatabaseSync(draft);
    database.exec("PRAGMA user_version = 2");
    for (const end of ["", "-wal"]) Deno.copyFileSync(draft + end, path + end);
  }
  Deno.removeSync(draft);
}
const newerJson = (path) => Deno.writeTextFileSync(path, '{ "version": 2, "shape": "unknown" }');
const newerPlain = (path) =>
  Deno.writeFileSync(path, Uint8Array.from([...new TextEncoder().encode("warrant format 2\n"), 255]));

const run = (s) => s.run(["--no-desktop", ...s.script("Done.")], { cwd: ROOT });
const given = (command, input) => (s) => s.piped(command.split(" "), input);
const pair = async (s) => s.piped(["pair", "--endpoint", (await Hub.start(s)).endpoint]);
const stop = async (s) => ({ stderr: JSON.stringify(await new HostSession(s).stop()) });

const importing = (s) => {
  s.files({ "old/memory/tea.md": "Tea", "old/skills/new/SKILL.md": "New" });
  return s.piped(["import", `${s.dir}/old`]);
};
async function session(s) {
  s.config({ terminal: { theme: "sea" } });
  const screen = await Screen.open(s, [], { columns: 200 });
  await screen.shows("Upgrade Warrant");
  return { stderr: screen.text };
}

/** Each store's file, how a later release would mark it, and what reads and writes it. */
const STORES = [
  ["agent.db", newerDatabase, "history", "history forget 1", run],
  ["journal/journal.db", newerDatabase, "journal", `exec --allow curated --root ${ROOT} -- ls`],
  [`${STORE}/ledger.db`, newerDatabase, "ledger", given("assess", BUGFIX)],
  ["hub.db", newerDatabase, "hub machines", "hub --listen 127.0.0.1:0"],
  ["config.json", newerJson, "status", run],
  [MARK, newerPlain, "status", "providers --offline", importing, pair, run],
  ["themes/sea.json", newerJson, session],
  ["pricing.json", newerJson, "costs", run],
  [".warrant/policy.json", newerJson, "init --yes"],
  ["titles.json", newerJson, "history forget 1"],
  ["trail.key", newerJson, "audit", "init"],
  [`${STORE}/policy.json`, newerJson, "verify", "init --yes"],
  [SESSION, newerJson, stop],
  [`${STORE}/docs/results/${RESULT}`, newerJson, given("checkpoint", { evidence: [{ kind: "docs", id: RESULT }] })],
  [
    "desktop/snapshots/tidy/about.json",
    newerJson,
    "desktop restore tidy",
    "desktop snapshot tidy",
    "desktop forget tidy",
  ],
  [`desktop/${MARK}`, newerPlain, ...["start", "log", "snapshots", "restore tidy"].map((words) => `desktop ${words}`)],
  [`memory/${MARK}`, newerPlain, "memory", "memory add tea", "memory remove i-prefer-vim", importing, run],
  [`skills/${MARK}`, newerPlain, "skills", "skills-dump", importing],
  ["controller.token", newerPlain, "status", "logout", pair],
  ["host.token", newerPlain, "verify --operator", "init"],
  ["hub.pem", newerPlain, "hub --listen 0.0.0.0:0"],
];

/** The files whose names begin like this one's, or that it marks. SQLite's shared memory holds no data. */
function bytesAround(path) {
  const stem = path.replace(/\.db$/, "").replace(`/.warrant/${MARK}`, "/.warrant/config").replace(MARK, "");
  const folder = stem.slice(0, stem.lastIndexOf("/"));
  return filesUnder(folder).sort()
    .filter((other) => (other === path || other.startsWith(stem)) && !/-shm$|\.lock$/.test(other))
    .map((other) => [other, Deno.readFileSync(other).toHex()]);
}

for (const [name, makeNewer, ...uses] of STORES) {
  Deno.test(`${name.replace(/[\da-f]{16,}/g, "…")} from a newer release is refused untouched`, async () => {
    await using s = new OldHome("format-1-marked");
    const path = `${name.startsWith(".warrant/") ? ROOT : s.home}/${name}`;
    makeNewer(path);
    // A later format may do without the seal.
    if (name === "agent.db") Deno.removeSync(`${s.home}/agent.seal`);
    const before = bytesAround(path);
    for (const use of uses) {
      const { stdout = "", stderr } = await (typeof use === "string" ? given(use) : use)(s);
      assert((stdout + stderr).includes(`${path} has format 2`), `${use}: ${stdout}${stderr}`);
      assert.deepEqual(bytesAround(path), before, String(use));
    }
  });
}
