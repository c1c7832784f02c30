import assert from "node:assert/strict";
import { updateConfig } from "../src/base/config_update.ts";
import { KEY } from "./support/fake_model.ts";
import { FakeServer } from "./support/fake_server.ts";
import { exists, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const configText = (s) => Deno.readTextFileSync(`${s.home}/config.json`);
const snapshot = async (folder) =>
  new TextDecoder().decode(
    (await new Deno.Command("find", { args: [folder, "-printf", "%p %s %m %T@\n"] }).output()).stdout,
  );

Deno.test("the first run writes only language and mode, and a flag writes nothing", async () => {
  await using s = new Scratch();
  const { flags } = await FakeServer.start(s, []);
  for (const _again of [1, 2]) await s.run([...flags, "--language", "es", "--mode", "ask", ...s.script("done")]);
  assert.deepEqual(JSON.parse(configText(s)), { language: "en", mode: "auto" });
});

Deno.test("a dropped key is moved in, and the rest of the file stays as it was", async () => {
  await using s = new Scratch();
  const { run } = await withModel(s, [], ["done"]);
  delete s.env.ANTHROPIC_API_KEY;
  const real = s.file(
    "dotfiles/config.json",
    '{\n  // mine\n  "theme": {"a": 1},\n  "model": "",\n  "providers": null\n}',
  );
  const dropped = s.file("user/.warrant/anthropic.key", `${KEY}\r\n`);
  Deno.symlinkSync(real, `${s.home}/config.json`);
  const { code, stderr } = await run();
  assert.deepEqual([code, exists(dropped), Deno.statSync(real).mode & 0o777], [0, false, 0o600]);
  assert.match(stderr, /^Moved the key from .*anthropic\.key into .*config\.json/);
  assert.match(Deno.readTextFileSync(real), new RegExp(`// mine.*"theme".*"type": "apikey".*${KEY}`, "s"));
});

Deno.test("a broken config or key file is named and left untouched", async () => {
  await using s = new Scratch();
  const broken = '{\n  "mode": "auto"\n  "language": "es"\n}';
  s.config(broken);
  const dropped = s.file("user/.warrant/openai.key", KEY);
  assert.match((await s.warrant(["providers"])).stderr, /config\.json is not valid JSON at line 3, column 3/);
  assert.deepEqual([configText(s), exists(dropped), (await s.warrant(["help"])).code], [broken, true, 0]);
  s.config({});
  s.file("user/.warrant/openai.key", `OPENAI_API_KEY=${KEY}`);
  assert.match((await s.warrant(["providers"])).stderr, /openai\.key.*must be the key alone/);
  assert(exists(dropped));
});

Deno.test("writers at once lose nothing, and a reader never sees half a file", async () => {
  await using s = new Scratch();
  s.config({ padding: "x".repeat(200_000) });
  const names = ["anthropic", "openai", "openrouter", "ollama-cloud"];
  for (const name of names) s.file(`user/.warrant/${name}.key`, `key-of-${name}`);
  const watcher = setInterval(() => JSON.parse(configText(s)), 1);
  const commands = Array.from({ length: 6 }, () => s.warrant(["providers", "--offline"]));
  const edits = Array.from({ length: 20 }, (_, n) => updateConfig(s.home, () => [[[`key${n}`], n]]));
  const [results] = await Promise.all([Promise.all(commands), ...edits]).finally(() => clearInterval(watcher));
  assert.deepEqual(results.map(({ code }) => code), Array(6).fill(0));
  const config = JSON.parse(configText(s));
  assert.deepEqual([Object.keys(config).length, names.map((name) => config.providers[name].key)], [
    22,
    names.map((name) => `key-of-${name}`),
  ]);
});

Deno.test("import copies settings, keys, prices, memory and skills, changes nothing there, and names what it left", async () => {
  await using s = new Scratch();
  const theirs = (name, content) =>
    s.file(`user/.sentineldesk/${name}`, typeof content === "string" ? content : JSON.stringify(content));
  theirs("config.json", {
    language: "en",
    mode: "ask",
    provider: "openai",
    model: "gpt-6-luna",
    theme: "x",
    providers: { openai: { type: "apikey", key: "their-openai" }, anthropic: { key: "their-anthropic" } },
  });
  theirs("openrouter.key", "their-router\n");
  theirs("pricing.json", { sonnet: { input: 3, output: 15, cache_read_multiplier: 0.5 } });
  theirs("memory/fact.md", "Their fact");
  theirs("memory/both.md", "Theirs");
  theirs("skills/theirs/SKILL.md", "---\ndescription: Theirs\n---\n");
  s.file("user/.sentineldesk/skills/theirs/.run.sh", "true", 0o755);
  theirs("agent.db", "old runs");
  s.file("user/.warrant/memory/both.md", "Ours");
  s.config({ providers: { anthropic: { key: "our-anthropic" } } });
  const before = await snapshot(`${s.userHome}/.sentineldesk`);

  const { code, stdout } = await s.warrant(["import"]);
  assert.deepEqual([code, await snapshot(`${s.userHome}/.sentineldesk`)], [0, before]);
  assert.deepEqual(stdout.match(/(?<=Left ).*(?=: )/g), [
    "agent.db",
    "config.json: theme",
    "config.json: providers.anthropic",
    "memory/both.md",
  ]);
  assert.doesNotMatch(stdout, /their-/);
  const { mode, provider, model, providers } = JSON.parse(configText(s));
  assert.deepEqual([mode, provider, model, Object.values(providers).map(({ key }) => key)], [
    "ask",
    "openai",
    "gpt-6-luna",
    ["our-anthropic", "their-openai", "their-router"],
  ]);
  assert.deepEqual((await s.json(["memory"])).map(({ text }) => text), ["Ours", "Their fact"]);
  assert.equal(Deno.statSync(`${s.home}/skills/theirs/.run.sh`).mode & 0o777, 0o700);
  const { models } = await s.json(["providers", "--offline"]);
  assert.deepEqual(models[0].rates, { input: 3, output: 15, cache_read: 1.5, cache_write: 3.75 });
  assert.deepEqual((await s.json(["import"])).copied, []);
});

Deno.test("import takes another Warrant home's prices as they are, and nothing from a newer one", async () => {
  await using s = new Scratch();
  const rates = { input: 2, output: 10, cache_read: 1, long_prompt: { above: 9, input_factor: 2, output_factor: 3 } };
  s.file("other/pricing.json", JSON.stringify({ version: 1, lamp: rates }));
  s.file("other/.warrant-format", "warrant format 2\n");
  assert.match((await s.warrant(["import", "other"])).stderr, /other\/.warrant-format has format 2/);
  s.file("other/.warrant-format", "warrant format 1\n");
  assert.deepEqual((await s.json(["import", "other"])).copied, ["pricing.json"]);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(`${s.home}/pricing.json`)).lamp, rates);
});

Deno.test("a link that leads nowhere is not taken for no settings, nor a miscased limit for none", async () => {
  await using s = new Scratch();
  const run = () => s.warrant(["run", "goal", "--no-desktop", "--root", s.folder("app"), ...s.script("done")]);
  s.folder("user/.warrant");
  for (const name of ["config.json", "pricing.json"]) {
    Deno.symlinkSync(`${s.dir}/unmounted/${name}`, `${s.home}/${name}`);
    assert.match((await run()).stderr, new RegExp(`${name} is a link to .*/unmounted/${name}, which does not exist`));
    assert(Deno.lstatSync(`${s.home}/${name}`).isSymlink);
    Deno.removeSync(`${s.home}/${name}`);
  }
  s.config({ Mode: "ask" });
  assert.match((await run()).stderr, /"Mode", which would limit nothing. Write it as "mode"/);
});

Deno.test("no file of Warrant's is taken for absent, or replaced, because it is a dead link", async () => {
  await using s = new Scratch();
  const uses = {
    "user/.warrant/agent.db": ["history"],
    "user/.warrant/hub.db": ["hub", "machines"],
    "user/.warrant/controller.token": ["status"],
    "user/.warrant/hub.pem": ["hub", "--listen", "0.0.0.0:0"],
    "user/.warrant/skills/arranging-windows/SKILL.md": ["skills-dump"],
    "app/.warrant/policy.json": ["init", "--yes"],
  };
  for (const [name, args] of Object.entries(uses)) {
    s.folder(name.replace(/\/[^/]*$/, ""));
    Deno.symlinkSync(`${s.dir}/unmounted/file`, `${s.dir}/${name}`);
    const { stdout, stderr } = await s.warrant(args, { cwd: s.folder("app") });
    assert((stdout + stderr).includes(`${name} is a link to`), `${name}: ${stdout}${stderr}`);
    assert(Deno.lstatSync(`${s.dir}/${name}`).isSymlink);
    Deno.removeSync(`${s.dir}/${name}`);
  }
});
