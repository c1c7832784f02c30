import assert from "node:assert/strict";
import { changing, NEVER, reading, text } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const TOKEN = ["ghp", "a1B2".repeat(9)].join("_");
const filesHolding = async (folder, words) =>
  new TextDecoder().decode((await new Deno.Command("grep", { args: ["-rla", words, folder] }).output()).stdout);

Deno.test("an export holds the whole run, and only reasoning that was returned", async () => {
  await using s = new Scratch();
  const big = `${"line\n".repeat(20_000)}the very end`;
  const steps = [
    { thinking: "my reasoning", text: "my remark", calls: [call("look", { what: "my argument" })] },
    "my answer",
  ];
  const { run } = await withModel(s, [reading("look", () => text(big))], steps);
  await run();
  for (const format of ["md", "text"]) {
    const { stdout } = await s.warrant(["export", "0", "--format", format]);
    assert.match(
      stdout,
      /the goal.*You are Warrant.*Turn 1.*Cost: \$0\.000300.*my reasoning.*my remark.*my argument.*the very end.*was shown.*Turn 2.*no reasoning.*my answer.*Cost: \$0\.000600/s,
    );
    assert(stdout.split("line\n").length > 20_000);
  }
  const { events, dollars } = JSON.parse((await s.warrant(["export", "1", "--format", "json"])).stdout);
  assert.deepEqual([dollars, events.find(({ name, kind }) => name === "look" && kind === "result").content[0].text], [
    0.0006,
    big,
  ]);
  assert.match((await s.warrant(["export"])).stdout, /^ID .*\n1 /);
});

Deno.test("text from a tool stays in its fence and off the terminal, and secrets are masked", async () => {
  await using s = new Scratch();
  const hostile = `\`\`\`\n# escaped\n\`\`\`\`\`\`\r# escaped\n~~~\n\x1b[2J<img src=x> ${TOKEN}`;
  const steps = [[call("look", { password: "hunter2", note: hostile }), call("![x](//e)<b>")], hostile];
  const { run } = await withModel(s, [reading("look", () => text(hostile))], steps);
  await run();
  for (const format of ["md", "text", "json"]) {
    const { stdout } = await s.warrant(["export", "0", "--format", format]);
    assert(!stdout.includes(TOKEN) && !stdout.includes("hunter2") && stdout.includes("[redacted]"));
    assert.doesNotMatch(stdout, /[^\P{Cc}\n]/u);
    if (format === "md") {
      assert.doesNotMatch(stdout.replace(/^(`{3,})text\n[^]*?\n\1`*$/gm, ""), /escaped|(?<!\\)[<[`]/);
    }
    if (format === "text") assert.doesNotMatch(stdout, /^\S.*escaped/m);
  }
});

Deno.test("`history forget` removes a run's content from every file, and keeps its cost and the audit", async () => {
  await using s = new Scratch();
  const [own, shared] = [png(8, 8, { shade: 1 }), png(8, 8, { shade: 2 })];
  const tools = [
    reading("look", ({ n }) => text(`PRIVATE ${"x".repeat(n)}`)),
    reading("shot", ({ data }) => imageResult(data === "own" ? own : shared)),
  ];
  const first = [call("look", { n: 1 }), call("look", { n: 50_000 }), call("shot", { data: "own" }), call("shot")];
  const { flags, run } = await withModel(s, tools, [first, "PRIVATE answer", [call("shot")], "done"]);
  await s.warrant(["run", "PRIVATE goal", ...flags]);
  await run();
  const costs = await s.json(["costs"]);
  assert(await filesHolding(s.home, "PRIVATE"));

  for (const _again of [1, 2]) assert.equal((await s.warrant(["history", "forget", "1"])).code, 0);
  assert.equal(await filesHolding(s.home, "PRIVATE"), "");
  assert.equal((await filesHolding(s.home, "IHDR")).trim().split("\n").length, 1);
  assert.deepEqual([(await s.warrant(["audit"])).code, (await s.json(["costs"]))[0].dollars], [0, costs[0].dollars]);
  assert.match((await s.warrant(["history", "1"])).stdout, /was forgotten/);
  assert.match((await run("--resume", "1")).stderr, /was forgotten/);
  assert.deepEqual([(await run("--resume", "2")).ended.run, (await s.warrant(["audit"])).code], [3, 0]);
});

Deno.test("nothing is forgotten while a run is going on", async () => {
  await using s = new Scratch();
  const { server, flags } = await withModel(s, [changing("slow", () => NEVER)], [[call("slow")]]);
  await using _running = s.spawn(["run", "goal", ...flags]);
  await eventually(() => server.names.includes("slow"));
  assert.match((await s.warrant(["history", "forget", "0"])).stderr, /A run is going on/);
});

Deno.test("a run that carried on one still under way is rebuilt without what that one did later", async () => {
  await using s = new Scratch();
  const later = Promise.withResolvers();
  const { model, flags } = await withModel(s, [reading("look", () => later.promise)], [
    [call("look")],
    "meanwhile",
    "at last",
  ]);
  const first = s.use(s.spawn(["run", "goal", "--policy", "readonly", ...flags]));
  await first.prints("> look");
  assert.equal((await s.warrant(["run", "--resume", "1", ...flags])).stdout, "meanwhile\n");
  later.resolve(text("seen late"));
  await first.done;
  assert.equal((await s.warrant(["history", "2", "--request", "1"])).stdout.trim(), model.raw[1]);
});
