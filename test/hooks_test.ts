import assert from "node:assert/strict";
import { endingOf } from "../src/ledger/hooks/ending.ts";
import { HostSession, riskOf } from "./support/host.ts";
import { BUGFIX, LedgerProject, PROOF } from "./support/ledger.ts";
import { exists, PROJECT } from "./support/scratch.ts";

const PUSH = "git push --force origin main";
const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`);
const storeOf = (p) => namesIn(`${p.home}/stores`)[0];

async function started(p, id, host) {
  const session = new HostSession(p, id, host);
  await session.start();
  return session;
}

async function proven(p, session) {
  const run_id = await session.sentinel("assess");
  await p.ask("checkpoint", { run_id, run_checks: ["tests"] });
  p.mend();
  await p.ask("checkpoint", { run_id, ...PROOF });
  return run_id;
}

Deno.test("a session is briefed, a claim without proof is blocked, and a proven one is closed until it goes stale", async () => {
  await using p = new LedgerProject();
  const session = new HostSession(p);
  assert.match(await session.start(), /sentinel[^]*assess[^]*checkpoint[^]*verify[^]*close/);
  assert.equal(await session.stop(), undefined);
  const run_id = await session.sentinel("assess");
  assert((await session.start({ source: "compact" })).includes(run_id));
  assert.equal(await session.stop("Which parser do you mean?"), undefined);
  assert.equal(await session.stop("The build is running.", { background_tasks: [{ id: "b1" }] }), undefined);
  const blocked = await session.stop("Fixed. Shall I commit it?");
  assert.deepEqual(Object.keys(blocked), ["decision", "reason"]);
  assert.match(blocked.reason, new RegExp(`${run_id}[^]*tests[^]*c1`));

  await p.ask("checkpoint", { run_checks: ["tests"] });
  p.mend();
  await p.ask("checkpoint", PROOF);
  assert.deepEqual(await session.stop(), { systemMessage: `Warrant verified and signed off ${run_id}.` });
  assert.equal(await session.stop(), undefined);
  p.file("app/late.txt", "an edit");
  assert.equal(await session.stop("That function splits a line."), undefined);
  assert.equal((await session.stop()).decision, "block");

  // A later run answers for the edit.
  const check = { argv: ["test", "-f", "late.txt"] };
  const criteria = [{ id: "there", text: "it is there", check }];
  const next = await session.sentinel("assess", { summary: "Note", task_kind: "refactor", criteria });
  await p.ask("checkpoint", { run_checks: ["there"], evidence: [{ kind: "file", path: "late.txt" }] });
  assert.deepEqual(await session.stop(), { systemMessage: `Warrant verified and signed off ${next}.` });
  assert.equal((await p.warrant(["audit"])).code, 0);
});

Deno.test("blocking is bounded whatever the host says, and then the user is told", async () => {
  await using p = new LedgerProject();
  const session = new HostSession(p, "s1", "codex");
  // Trusted only after the session began.
  assert.equal((await session.send("UserPromptSubmit")).hookSpecificOutput.hookEventName, "UserPromptSubmit");
  assert.equal(await session.send("UserPromptSubmit"), undefined);
  p.mend();
  assert.equal(await session.stop("Should I also handle tabs?"), undefined);
  assert.match((await session.stop(null)).reason, /no run/);
  assert.match((await session.stop()).systemMessage, /unproven/);

  await session.sentinel("assess");
  const answers = [];
  for (let count = 0; count < 5; count++) answers.push(await session.stop());
  assert.deepEqual(answers.map(({ decision }) => decision), ["block", "block", "block", undefined, undefined]);
  assert.match(answers[3].systemMessage, /unproven.*warrant ledger L1-/);
  p.file("app/more.txt", "more work");
  assert.equal((await session.stop()).decision, "block");
});

Deno.test("a claim is told from a pause in three languages", () => {
  const endings = {
    claim: [
      ...["Done.", "**Fixed!** Let me know if you need more.", "All tests pass. Want me to commit?"],
      ...["I’ve implemented it. The old one could not read tabs.", "Listo. ¿Hago el commit?", "Está concluído."],
      "Everything works now. One unrelated test is still failing.",
    ],
    pause: [
      ...["Is it done?", "Which do you want?\n1. Tabs\n2. Spaces\n3. Both\n4. Neither", "I'm not done yet."],
      ...["I fixed one, but two tests still fail.", "Once it is fixed I'll go on. Waiting for the build."],
      ...["¿Cuál prefieres?", "Todavía no he terminado.", "Não consegui corrigir.", "Aguardando sua resposta."],
      ...[
        "Step 1 of 3 is done. Shall I go on?",
        "The fix didn't work.",
        "I added the model. Want me to continue?",
        "Want me to use tabs?",
        "Tabs or spaces? Shall I commit?",
      ],
    ],
    unstated: [
      "",
      "The parser now reads `a ? b`.",
      "Why? It split early. It no longer does. See the diff. Enjoy.",
      "Patched the lexer. Should I push?",
      'Added a dialog that says "Are you sure?"',
      "Why did it fail? It split early.",
    ],
  };
  for (const [ending, messages] of Object.entries(endings)) {
    for (const message of messages) assert.equal(endingOf(message), ending, message);
  }
});

Deno.test("two sessions keep to their own runs, with the output piped away and the calls overlapping", async () => {
  await using p = new LedgerProject();
  const [a, b, c] = [await started(p, "a"), await started(p, "../b"), await started(p, "c")];
  const command = (summary) => `echo '${JSON.stringify({ ...BUGFIX, summary })}' | warrant assess >/dev/null`;
  await Promise.all([a.before(command("One")), b.before(command("Two"))]);
  const second = (await p.ask("assess", { ...BUGFIX, summary: "Two" })).run_id;
  const first = (await p.ask("assess", { ...BUGFIX, summary: "One" })).run_id;
  await Promise.all([a.after(command("One")), b.after(command("Two"))]);
  const runsIn = async (session) => [...new Set((await session.stop())?.reason.match(/L\d-\w+/g))];
  assert.deepEqual([await runsIn(c), await runsIn(a), await runsIn(b)], [[], [first], [second]]);

  await c.sentinel("checkpoint", { decisions: ["the latest run is not mine"] });
  assert.deepEqual(await runsIn(c), []);
  await c.before("warrant assess < task.json | wc");
  const third = (await p.ask("assess", BUGFIX)).run_id;
  await c.after("warrant assess < task.json | wc", "1 2 3");
  await c.sentinel("checkpoint", { run_id: second, decisions: ["I take this one over"] });
  assert.deepEqual(await runsIn(c), [second, third]);
});

Deno.test("concurrent hooks lose no tie, a cd keeps the project, and old sessions are pruned", async () => {
  await using p = new LedgerProject();
  const session = await started(p, "s1", "codex");
  const runs = await Promise.all(Array.from({ length: 4 }, () => session.sentinel("assess")));
  p.file("other/.git/HEAD", "ref: refs/heads/main\n");
  const { reason } = await session.stop("Done.", { cwd: `${p.dir}/other` });
  assert.deepEqual(runs.filter((id) => !reason.includes(id)), []);
  const [file] = namesIn(`${storeOf(p)}/sessions`);
  assert.equal(Deno.statSync(file).mode & 0o777, 0o600);
  Deno.utimeSync(file, 0, 0);
  await started(p, "s2");
  assert(!exists(file));
});

Deno.test("a blind retry is refused, until something changes or the agent insists", async () => {
  await using p = new LedgerProject();
  const session = await started(p);
  await session.fail("npm test --token=plumtree");
  await session.after("cat src/parse.js | head");
  assert.match(await session.before("npm   test  --token=plumtree"), /identical retry.*failed test, exit code 1/);
  assert.doesNotMatch(Deno.readTextFileSync(namesIn(`${storeOf(p)}/sessions`)[0]), /plumtree/);
  assert.equal(await new HostSession(p, "other").before("npm test --token=plumtree"), undefined);
  p.mend();
  assert.equal(await session.before("npm test --token=plumtree"), undefined);
  p.file("app/src/parse.js", "broken\n");
  assert(await session.before("npm test --token=plumtree"));
  assert.equal(await session.before("npm test --token=plumtree"), undefined);

  const changes = [() => session.after("npm install"), () => session.send("UserPromptSubmit", { prompt: "again" })];
  for (const change of changes) {
    await session.fail("make");
    await change();
    assert.equal(await session.before("make"), undefined);
  }
  const refusals = [];
  for (let count = 0; count < 3; count++) {
    await session.fail("./ping", "Exit code 7\nConnection refused");
    refusals.push(Boolean(await session.before("./ping")));
  }
  assert.deepEqual(refusals, [false, false, true]);
  await session.fail("jest --watch=false", "Exit code 1\n1 failed, 0 pending: temporary files");
  assert.match(await session.before("jest --watch=false"), /identical retry.*failed test/);
  await session.fail("sleep 5; make");
  assert.equal(await session.before("sleep 5; make"), undefined);
  await session.fail("make", "Interrupted", { is_interrupt: true });
  assert.equal(await session.before("make"), undefined);
});

Deno.test("Codex's exit code comes from its transcript, and without one only a plain failure counts", async () => {
  await using p = new LedgerProject();
  const session = await started(p, "s1", "codex");
  const isRefusedAfter = async (command, output, exit_code) => {
    const line = JSON.stringify({ payload: { item: { id: "call_1", exit_code } } });
    const transcript_path = exit_code === undefined ? null : p.file("rollout.jsonl", `{"cut\n${line}\n`);
    await session.after(command, output, { transcript_path, tool_use_id: "call_1" });
    return Boolean(await session.before(command));
  };
  assert.equal(await isRefusedAfter("./quiet", "", 3), true);
  assert.equal(await isRefusedAfter("./report", "1 failed", 0), false);
  assert.equal(await isRefusedAfter("deno test", "ok | 3 passed | 0 failed"), false);
  assert.equal(await isRefusedAfter("tail log", "1 failed"), false);
  assert.equal(await isRefusedAfter("deno test", "1 failed\n"), true);
});

Deno.test("a risky command waits for the gate, which opens once for that command and that session", async () => {
  await using p = new LedgerProject();
  const [session, other] = [await started(p), await started(p, "other")];
  assert.match(await session.before(PUSH), /high-risk gate[^]*no run/);
  assert.equal(await session.before("rm -rf build"), undefined);
  const run_id = await proven(p, session);
  assert.match(await session.before(PUSH), new RegExp(run_id));
  await p.ask("checkpoint", riskOf(PUSH));
  assert(await other.before(PUSH));
  assert(await session.before("git reset --hard"));

  // While another writer holds the ledger, the answer is a refusal in time.
  {
    using lock = Deno.openSync(`${storeOf(p)}/ledger.lock`);
    lock.lockSync(true);
    assert.match(await session.before(PUSH, { deadline_ms: 700 }), /could not judge.*0\.7 s/);
  }
  p.config("{broken");
  assert.match(await session.before(PUSH), /could not judge/);
  assert.match((await session.stop()).systemMessage, /could not verify/);
  p.config({});
  const both = await Promise.all([session.before(PUSH), session.before(PUSH)]);
  assert.equal(both.filter(Boolean).length, 1);
});

Deno.test("--operator and Warrant's home are refused, through any tool", async () => {
  await using p = new LedgerProject();
  const session = new HostSession(p);
  const patch = (path) => ({ command: `*** Begin Patch\n*** Add File: ${path}\n+git push --force\n*** End Patch` });
  const refused = [
    ["Bash", { command: "warrant close --operator" }],
    ["Bash", { command: "cat ~/.warrant/host.token" }],
    ["shell", { command: ["bash", "-lc", "ls $HOME/.warrant"] }],
    ["Read", { file_path: `${p.home}/host.token` }],
    ["NotebookEdit", { notebook_path: "../user/.warrant/a.ipynb" }],
    ["Glob", { path: p.userHome, pattern: ".warrant/**" }],
    ["Grep", { pattern: "key", path: p.home }],
    ["Grep", { pattern: "key", path: p.userHome }],
    ["Bash", { command: `apply_patch <<'E'\n${patch(`${p.home}/config.json`).command}\nE` }],
    ["mcp__files__read_many", { paths: ["README.md", `${p.home}/config.json`] }],
    ["apply_patch", patch("../user/.warrant/config.json")],
  ];
  for (const [tool, input] of refused) assert.match(await session.refusal(tool, input) ?? "", /No gate opens/, tool);
  const harmless = [
    ["Read", { file_path: `${p.root}/.warrant/policy.json` }],
    ["Write", { file_path: `${p.root}/notes.md`, content: "See ~/.warrant and --operator" }],
    ["Grep", { pattern: "~/.warrant" }],
    ["apply_patch", patch("notes.md")],
  ];
  for (const [tool, input] of harmless) assert.equal(await session.refusal(tool, input), undefined, tool);
});

Deno.test("calls that need no fingerprint never leave the lean bundle, which fails closed alone", async () => {
  await using p = new LedgerProject();
  const session = await started(p);
  const lib = `${PROJECT}/dist/lib`;
  for (const name of ["main.js", "hooking.js"]) p.file(`lean/lib/${name}`, Deno.readFileSync(`${lib}/${name}`));
  assert.doesNotMatch(Deno.readTextFileSync(`${lib}/hooking.js`), /"node:|ARG_UNKNOWN_OPTION/);
  Deno.symlinkSync(`${lib}/deno`, `${p.dir}/lean/lib/deno`);
  const lean = { program: "sh" };
  const launcher = p.file("lean/warrant", Deno.readFileSync(`${PROJECT}/dist/warrant`));
  const piped = p.piped.bind(p);
  p.piped = (args, input) => args[0] === "hook" ? piped([launcher, ...args], input, lean) : piped(args, input);

  assert.equal(await session.before("npm test"), undefined);
  const run_id = await session.sentinel("assess");
  assert((await session.start({ source: "resume" })).includes(run_id));
  assert.equal(await session.stop("Which one?"), undefined);
  assert.match(await session.before(PUSH), /could not judge/);

  // The user's home is no project.
  const atHome = new HostSession(p, "home");
  assert.equal(await atHome.start({ cwd: p.userHome }), undefined);
  assert.equal(await atHome.stop("Done.", { cwd: p.userHome }), undefined);
  assert.match(await atHome.before(PUSH, { cwd: p.userHome }), /cannot be a project/);
});

Deno.test("the generic host gets one of four decisions, and bad input blocks nothing but a tool call", async () => {
  await using p = new LedgerProject();
  const hook = (input, host = "generic") => p.piped(["hook", host], input);
  const decide = async (event) => JSON.parse((await hook({ session_id: "g", ...event })).stdout).decision;
  const events = [
    [{ event: "session_start" }, "continue"],
    [{ event: "before_tool", command: "make" }, "allow"],
    [{ event: "after_tool", command: "make", exit_code: 2, output: "no rule" }, "noop"],
    [{ event: "before_tool", command: ["make"] }, "block"],
    [{ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: PUSH } }, "block"],
    [{ event: "before_tool", tool: "read", paths: [p.home] }, "block"],
    [{ event: "before_tool", command: 7 }, "block"],
    [{ event: "stop", message: "Done." }, "allow"],
    [{ event: "constructor" }, "noop"],
  ];
  for (const [event, decision] of events) assert.equal(await decide(event), decision, JSON.stringify(event));

  // A session that is alone answers for a run that it was not seen to begin.
  await p.ask("assess", BUGFIX);
  assert.equal(await decide({ event: "stop", message: "Done." }), "block");

  assert.match((await hook('{"hook_event_name":"PreToolUse","tool_in', "codex")).stdout, /"deny"/);
  for (const input of ["", "[]", '{"hook_event_name":"Stop", plumtree']) {
    const { code, stdout, stderr } = await hook(input, "codex");
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /not a valid event \(JSON/);
  }
  assert.equal((await hook("{}", "emacs")).code, 2);
});

Deno.test("a home that cannot be written holds up only what is risky", async () => {
  await using p = new LedgerProject();
  p.env.WARRANT_HOME = `${p.file("plain", "")}/home`;
  const session = new HostSession(p);
  assert.equal(await session.before("ls"), undefined);
  assert.match(await session.before(PUSH), /could not judge/);
});
