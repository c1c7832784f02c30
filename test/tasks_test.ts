// The bench that runs tasks. The reference scripts are played in the other tasks_*_test.ts files.
import assert from "node:assert/strict";
import { attempt } from "../bench/tasks/attempt.ts";
import { TASKS, tasksNamed } from "../bench/tasks/catalogue.ts";
import { playReference } from "../bench/tasks/player.ts";
import { TOOLS } from "../src/desktop/tools/catalogue.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { KEY } from "./support/fake_model.ts";
import { call, exists, PROJECT, Scratch, WARRANT } from "./support/scratch.ts";

const MODEL = ["--provider", "anthropic", "--model", "claude-sonnet-5-6"];

function bench(s, args, env = {}) {
  return s.spawn(["run", "-A", "--no-check", "--cached-only", `${PROJECT}/bench/tasks.ts`, ...args], {
    program: Deno.execPath(),
    env: { WARRANT_BIN: WARRANT, DENO_DIR: Deno.env.get("DENO_DIR"), TMPDIR: s.folder("t"), ...env },
    patienceMs: 180_000,
  });
}

const answering = (address) => [
  call("run_command", { command: `echo ${address} > worst.txt` }),
  call("finish", {
    answer: "Done.",
    checks: [{ claim: "It is saved", tool: "read_file", arguments: { path: "worst.txt" }, contains: address }],
  }),
];

Deno.test("there are at least 20 tasks in five groups, whose goals name no tool and whose scripts end in finish", () => {
  const groups = ["terminal", "editor", "files", "dialog", "web"];
  assert(TASKS.length >= 20 && groups.every((group) => tasksNamed([group]).length >= 3));
  assert.equal(new Set(tasksNamed(groups).map(({ name }) => name)).size, TASKS.length);
  for (const { goal, script } of TASKS) {
    assert.deepEqual(goal.match(/\w+/g).filter((word) => TOOLS.has(word)), []);
    assert.equal(script.at(-1).at(-1).name, "finish");
  }
});

Deno.test("a model is measured on a fresh desktop for each task, with its user's key and prices alone", async () => {
  await using s = new Scratch();
  const look = [call("run_command", { command: "ls; env" }), call("action_log")];
  const model = new FakeAnthropic(s, [answering("192.0.2.23"), look, answering("192.0.2.4"), "I cannot."]);
  s.config({ rules: { deny: ["run_command"] }, providers: { anthropic: { key: KEY, baseUrl: model.url } } });
  s.file("user/.warrant/pricing.json", JSON.stringify({ "claude-sonnet-5-6": { input: 1000, output: 10_000 } }));
  const only = ["--only", "terminal-log,terminal-rename", "--only", "terminal-fix"];
  const { code, stdout, stderr } = await bench(s, [...MODEL, ...only, "--json", "--events", "events"]).done;
  assert.equal(code, 0, stdout + stderr);

  const { by, model: name, tasks, total } = JSON.parse(stdout);
  assert.deepEqual([by, name, model.refusals], ["model", "claude-sonnet-5-6", []]);
  assert.deepEqual(
    tasks.map(({ passed, outcome, proofAgreed, turns }) => [passed, outcome, proofAgreed, turns]),
    [[true, "finished", true, 1], [false, "finished", false, 2], [false, "finished", false, 1]],
  );
  assert.deepEqual({ ...total, dollars: total.dollars.toFixed(2) }, {
    ...{ tasks: 3, passed: 1, proofAgreed: 1, falselyFinished: 2, turns: 4, dollars: "0.80", uncounted: 0 },
    usage: { input: 400, cacheRead: 0, cacheWrite: 0, output: 40 },
  });
  const seen = JSON.stringify(model.requests[2].messages.at(-1));
  assert.match(seen, /photos/);
  for (const unseen of ["worst.txt", "write_file", KEY]) assert(!seen.includes(unseen), unseen);
  assert(!Deno.readTextFileSync(`${s.dir}/events/terminal-log.jsonl`).includes(KEY));
  assert.deepEqual([[...Deno.readDirSync(s.folder("t"))], exists(`${s.home}/agent.db`)], [[], false]);
});

Deno.test("the cost ceiling covers all the tasks, and a refused key stops the bench", async () => {
  await using s = new Scratch();
  const model = new FakeAnthropic(s, [{ calls: answering("192.0.2.23"), usage: { input: 1_000_000 } }]);
  const spent = await bench(s, [...MODEL, "--only", "terminal", "--max-cost", "0.5"], model.env).done;
  assert.deepEqual([spent.code, model.requests.length], [1, 1]);
  assert.match(spent.stdout, /^terminal-log +passed +finished +yes +1 +1000000 +0 +10 +\$\d/m);
  assert.match(spent.stdout, /Not run: terminal-rename, .*\n.*ceiling of \$0.5 is spent/);

  const refused = await bench(s, [...MODEL, "--json"], { ...model.env, ANTHROPIC_API_KEY: "another-made-up-key" }).done;
  const { tasks, stopped } = JSON.parse(refused.stdout);
  assert.deepEqual([refused.code, tasks, model.refusals.length], [1, [], 1]);
  assert.match(stopped, /refused the key/);
});

Deno.test("Ctrl-C gives the report so far, and leaves nothing behind", async () => {
  await using s = new Scratch();
  const model = new FakeAnthropic(s, [answering("192.0.2.23"), () => running.kill("SIGINT").then(() => "late")]);
  const running = bench(s, [...MODEL, "--json"], model.env);
  const { total, stopped } = JSON.parse((await running.done).stdout);
  assert.deepEqual([total.passed, stopped], [1, "Stopped at terminal-rename. Interrupted."]);
  assert.deepEqual([...Deno.readDirSync(s.folder("t"))], []);
});

Deno.test("a script's results are labelled, and have none of a model's figures", async () => {
  await using s = new Scratch();
  const text = await bench(s, ["--only", "terminal-git"]).done;
  assert.match(text.stdout, /Reference scripts, not a model[^]*terminal-git +passed/);
  const json = await bench(s, ["--only", "terminal-git", "--json"]).done;
  assert.deepEqual([text.code, json.code, JSON.parse(json.stdout).by], [0, 0, "script"]);
  assert.doesNotMatch(text.stdout + json.stdout, /turns|tokens|usage|dollars|\$|"model"|"provider"/);
});

Deno.test("wrong flags, and a provider with no key, are refused before any task", async () => {
  await using s = new Scratch();
  const mistakes = [[["--only", "x"], /no task "x"/], [["--max-cost", "0"], /dollars/], [MODEL, /ANTHROPIC_API_KEY/]];
  for (const [args, message] of mistakes) {
    const { code, stdout, stderr } = await bench(s, args).done;
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

Deno.test("a checker that passes when nothing was done is an error", async () => {
  await assert.rejects(
    attempt({ ...TASKS[0], check: () => ({ anything: true }) }, playReference, []),
    /nothing was done/,
  );
});

Deno.test("a script takes text and numbers from the newest result that has them, and fails without one", async () => {
  await using s = new Scratch();
  const { results, ended } = await s.run(s.script(
    [call("run_command", { command: "echo id=old ms=1" }), call("run_command", { command: "echo id=ab12" })],
    [call("run_command", { command: "echo got-{{find:id=(\\w{3,4})}}-{{find:\\d{2}}}" })],
    [call("wait", { ms: "{{number:ms=(\\d+)}}" })],
    [call("wait", { ms: "{{number:absent}}" })],
  ));
  assert.match(results[2].content[0].text, /got-ab12-12\\n/);
  assert.deepEqual([results.length, results[3].denial, ended.outcome], [4, undefined, "failed"]);
  assert.match(ended.reason, /looks for absent/);
});
