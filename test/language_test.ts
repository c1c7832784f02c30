import assert from "node:assert/strict";
import { reading } from "./support/fake_server.ts";
import { call, PROJECT, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const files = [...Deno.readDirSync(`${PROJECT}/lang`)].map(({ name }) => name).filter((name) => name.endsWith(".json"));
const TEXTS = Object.fromEntries(
  files.map((name) => [name.replace(".json", ""), JSON.parse(Deno.readTextFileSync(`${PROJECT}/lang/${name}`))]),
);

Deno.test("every language has English's keys, placeholders, flags and columns", () => {
  const skeleton = (texts) =>
    Object.entries(texts).map((
      [key, text],
    ) => [key, [...new Set(text.match(/\{\w+\}|--[a-z-]+/g))].sort(), text.split("|").length]).sort();
  assert(["es", "pt"].every((code) => code in TEXTS));
  for (const texts of Object.values(TEXTS)) assert.deepEqual(skeleton(texts), skeleton(TEXTS.en));
});

Deno.test("every file in lang/ is a language of the program, and nothing on disk overrides one", async () => {
  await using s = new Scratch();
  for (const [code, texts] of Object.entries(TEXTS)) {
    s.file(`user/.warrant/lang/${code}.json`, '{"history.empty": "overridden"}');
    assert.equal((await s.warrant(["history", "--language", code])).stderr, `${texts["history.empty"]}\n`);
  }
  s.config({ language: "pt_BR.UTF-8" });
  assert.equal((await s.warrant(["history", "7"])).stderr, `${TEXTS.pt["history.noSuchRun"].replace("{id}", "7")}\n`);
  assert.equal((await s.warrant(["history", "--language", "tlh"])).code, 2);
});

Deno.test("a language changes the interface and the replies and not the tools, and English adds nothing", async () => {
  await using s = new Scratch();
  const { model, flags } = await withModel(s, [reading("look")], ["done", [call("look", { what: "this" })], "hecho"]);
  await s.warrant(["run", "goal", ...flags]);
  const { stderr } = await s.warrant(["run", "goal", ...flags, "--language", "es"]);
  const [english, spanish] = model.requests;
  assert(stderr.includes('> look {"what":"this"}') && stderr.includes(TEXTS.es["outcome.finished"]));
  assert.deepEqual([spanish.tools, spanish.system], [english.tools, english.system]);
  assert.match(JSON.stringify(spanish.messages), /in Spanish\. Never translate tool names/);
  assert.deepEqual(english.messages[0].content.map(({ text }) => text), ["goal"]);
  assert.doesNotMatch(model.raw[0], /English/);
});

Deno.test("a language in the config that does not exist is named, unless a flag wins", async () => {
  await using s = new Scratch();
  s.config({ language: "klingon" });
  for (const command of ["status", "providers"]) {
    const { code, stderr } = await s.warrant([command]);
    assert.deepEqual([code, /no language "klingon".*config\.json/.test(stderr)], [2, true], stderr);
  }
  assert.equal((await s.warrant(["status", "--language", "es"])).code, 0);
});
