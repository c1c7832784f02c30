import assert from "node:assert/strict";
import { Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

Deno.test("`export --conversation` adds the runs that one carried on, and forgetting a first run takes its title", async () => {
  await using s = new Scratch();
  const { run } = await withModel(s, [], ["first answer", "unrelated answer", "second answer"]);
  for (const flags of [[], [], ["--resume", "1"]]) await run(...flags);
  const exported = async (...args) => (await s.warrant(["export", ...args])).stdout;

  const [first, second] = [await exported("1"), await exported("3")];
  assert.match(first, /first answer/);
  assert.equal(await exported("1", "--conversation"), first);
  assert.equal(await exported("0", "--conversation"), `${first}\n${second}`);
  assert.equal(await exported("2", "--conversation", "--json"), await exported("2", "--json"));
  assert.deepEqual(await s.json(["export", "3", "--conversation"]), {
    conversation: 3,
    runs: [await s.json(["export", "1"]), await s.json(["export", "3"])],
  });

  const titles = s.file(
    "user/.warrant/titles.json",
    JSON.stringify({ version: 1, titles: { 1: "private", 2: "kept" } }),
  );
  assert.equal((await s.warrant(["history", "forget", "1"])).code, 0);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(titles)), { version: 1, titles: { 2: "kept" } });
  assert.match(await exported("3", "--conversation"), /^(?!.*first answer).*was forgotten.*second answer/s);
});
