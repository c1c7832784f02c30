import assert from "node:assert/strict";
import { BUGFIX, gapsOf, LedgerProject, PROOF, TESTS } from "./support/ledger.ts";
import { CANARY } from "./support/project.ts";
import { WARRANT } from "./support/scratch.ts";
import { answer } from "./support/terminal.ts";

const criterion = (id, ...argv) => ({ id, check: { argv } });
const task = (task_kind, rest = {}) => ({ summary: "A task", task_kind, ...rest });
const README = { kind: "file", path: "README.md" };
const statuses = ({ claims }) => claims.map(({ id, status }) => `${id}:${status}`);

Deno.test("a bugfix goes from assess to signoff, and each reply holds only what changed", async () => {
  await using p = new LedgerProject();
  const minor = { text: "It reads well", kind: "repository_fact", materiality: "minor" };
  const started = await p.ask("assess", { ...BUGFIX, claims: [...BUGFIX.claims, minor] });
  assert.deepEqual(started.claims, [{ id: "c1", status: "open" }, { id: "c2", status: "open" }]);
  const atStart = ["check:tests:not_run", "claim:c1:open", "evidence:repository", "evidence:docs_log_or_test"];
  assert.deepEqual(gapsOf(started), atStart);
  assert.equal(started.next_actions[0], 'checkpoint {"run_checks":["tests"]}');
  assert.deepEqual([(await p.ask("verify")).code, (await p.ask("close")).code], [1, 1]);

  const failing = await p.ask("checkpoint", { run_id: started.run_id, run_checks: ["tests"] });
  assert.deepEqual([failing.claims, failing.checks[0].status, failing.checks[0].exit_code], [[], "failed", 1]);
  p.mend();
  const proven = await p.ask("checkpoint", { ...PROOF, decisions: ["Kept the old name"], failures: [{ tried: "x" }] });
  assert.deepEqual([statuses(proven), proven.unresolved], [["c1:supported"], []]);
  assert.equal((await p.ask("verify", "")).code, 0);

  const closed = await p.ask("close", { run_id: started.run_id });
  const { ledgers } = await p.json(["audit"]);
  assert.deepEqual([closed.code, await p.ask("close"), (await p.json(["audit"])).ledgers], [0, closed, ledgers]);
  const { stdout } = await p.piped(["ledger"]);
  for (
    const shown of [
      /Signed off at/,
      /c1 +supported +critical/,
      /e2 +c1 +supports +deterministic_execution +tests/,
      /tests +passed +the agent's +grep/,
      /Kept the old name/,
      /No gaps/,
    ]
  ) {
    assert.match(stdout, shown);
  }
  assert.match((await p.piped(["ledger", "list"])).stdout, /^L1-\w{4} .* bugfix +signed off +Fix parser\n$/);
});

Deno.test("no run is a failure, and a run belongs to the project around the working directory", async () => {
  await using p = new LedgerProject();
  assert.deepEqual([gapsOf(await p.ask("verify")), (await p.ask("close")).code], [["no_run"], 1]);
  assert.match(await p.refusal("checkpoint", {}), /has no run/);
  const id = await p.prove();
  p.file("app/src/.warrant/policy.json", "{}");
  const inside = await p.piped(["--json", "ledger"], "", { cwd: `${p.root}/src` });
  assert.equal(JSON.parse(inside.stdout).run_id, id);
  assert.equal((await p.piped(["verify"], { run_id: id }, { cwd: p.folder("other") })).code, 1);
  for (const run_id of ["L2", "L1-zzzz", "1"]) assert.deepEqual(gapsOf(await p.ask("verify", { run_id })), ["no_run"]);
  assert.match((await p.piped(["assess"], BUGFIX, { cwd: p.userHome })).stderr, /home folder/);
});

Deno.test("proof dies with any edit and comes back with the bytes, and ignored files do not count", async () => {
  await using p = new LedgerProject();
  await p.prove();
  await p.ask("close");
  p.file("app/build/out.txt", "ignored");
  assert.equal((await p.ask("verify")).code, 0);
  p.file("app/README.md", "# Lanterm\n");
  const stale = await p.ask("close");
  assert.deepEqual([stale.code, statuses(stale)], [1, ["c1:stale"]]);
  assert.deepEqual(gapsOf(stale), ["check:tests:stale", "claim:c1:stale", "evidence:docs_log_or_test"]);
  assert.match((await p.piped(["ledger"])).stdout, /no longer proven/);
  p.file("app/README.md", "# Lantern\n");
  assert.equal((await p.ask("verify")).code, 0);
  p.file("app/notes.txt", "new");
  assert.deepEqual(statuses(await p.ask("checkpoint", { run_checks: ["tests"] })), ["c1:supported"]);
});

Deno.test("a pass is bound to its inputs, and one that changes files proves nothing", async () => {
  await using p = new LedgerProject();
  p.file("app/build/data", "one");
  const criteria = [
    { id: "data", check: { argv: ["true"], inputs: ["build/data"] } },
    criterion("writes", "touch", "made"),
  ];
  await p.ask("assess", task("refactor", { criteria }));
  const first = await p.ask("checkpoint", { run_checks: ["writes", "data"], evidence: [README] });
  assert.deepEqual(gapsOf(first), ["check:writes:changed_worktree"]);
  assert.match(first.unresolved[0].reason, /: made$/);
  assert.deepEqual(gapsOf(await p.ask("checkpoint", { run_checks: ["writes"] })), []);
  p.file("app/build/data", "two");
  assert.deepEqual(gapsOf(await p.ask("verify")), ["check:data:stale"]);
});

Deno.test("a check that the agent chose for a fix counts only once it was seen to fail", async () => {
  await using p = new LedgerProject();
  await p.ask("assess", { ...BUGFIX, criteria: [criterion("tests", "true")] });
  p.mend();
  const idle = await p.ask("checkpoint", PROOF);
  assert.deepEqual(gapsOf(idle), [
    "check:tests:never_failed",
    "claim:c1:open",
    "evidence:docs_log_or_test",
    "passing_checks",
  ]);
  const evidence = [{ claim: "c1", kind: "check", criterion: "real" }];
  const onBase = await p.ask("checkpoint", { criteria: [{ ...TESTS, id: "real" }], run_checks: ["real"], evidence });
  assert.deepEqual([statuses(onBase), gapsOf(onBase)], [["c1:supported"], []]);
});

Deno.test("next_actions lead out of a mistyped check, and of one that rewrites a file", async () => {
  await using p = new LedgerProject();
  const attempt = async (script) => {
    await p.ask("assess", { ...BUGFIX, criteria: [criterion("tests", "sh", "-c", script)] });
    p.mend();
    return (await p.ask("checkpoint", PROOF)).next_actions;
  };
  assert.match((await attempt("grep -q mended src/prase.js"))[0], /new run with `assess`/);
  const caching = "echo run >> cache; grep -q mended src/parse.js";
  const [action, ...others] = await attempt(caching);
  assert.match(action, /\.gitignore.*`assess`/);
  assert.deepEqual(others, []);
  p.file("app/.gitignore", "cache\n");
  assert.deepEqual(await attempt(caching), ["Nothing is missing: close"]);
});

Deno.test("a claim that rests on a check which never failed is told so, though another check counts", async () => {
  await using p = new LedgerProject();
  p.config({ ledger: { checks: [criterion("lint", "ls")] } });
  await p.ask("assess", { ...BUGFIX, criteria: [criterion("tests", "true")] });
  p.mend();
  const reply = await p.ask("checkpoint", { ...PROOF, run_checks: ["lint", "tests"] });
  assert.deepEqual(gapsOf(reply), ["check:tests:never_failed", "claim:c1:open", "evidence:docs_log_or_test"]);
  assert.match(reply.next_actions[0], /fails without the change/);
});

Deno.test("each kind of task needs its own evidence and number of checks", async () => {
  await using p = new LedgerProject();
  const criteria = [criterion("a", "true"), criterion("twin", "true")];
  const gaps = async (kind, evidence, more = []) => {
    await p.ask("assess", task(kind, { criteria: [...criteria, ...more] }));
    return gapsOf(await p.ask("checkpoint", { run_checks: [...criteria, ...more].map(({ id }) => id), evidence }));
  };
  const check = { kind: "check", criterion: "a" };
  assert.deepEqual(await gaps("docs", [README]), ["evidence:docs_log_or_test"]);
  assert.deepEqual(await gaps("docs", [{ kind: "log", path: "README.md" }]), []);
  assert.deepEqual(await gaps("refactor", [check, { kind: "file", excerpt: "# Lantern" }]), ["evidence:repository"]);
  assert.deepEqual(await gaps("release", [README, check]), ["passing_checks"]);
  assert.deepEqual(await gaps("release", [README, check], [criterion("b", "ls")]), []);
  await p.ask("assess", task("refactor"));
  assert.deepEqual(gapsOf(await p.ask("checkpoint", { evidence: [README] })), ["passing_checks"]);
});

Deno.test("a claim needs evidence of its own kind, and higher trust beats lower", async () => {
  await using p = new LedgerProject();
  p.file("app/node_modules/left/index.js", "pad");
  const kinds = ["repository_fact", "behavioral_fact", "dependency_fact", "external_fact"];
  const claims = kinds.map((kind) => ({ text: kind, kind }));
  await p.ask("assess", task("refactor", { claims, criteria: [criterion("yes", "true"), criterion("no", "false")] }));
  const ids = ["c1", "c2", "c3", "c4"];
  const cite = async (...items) =>
    statuses(
      await p.ask("checkpoint", {
        run_checks: ["yes", "no"],
        evidence: ids.flatMap((claim) => items.map((item) => ({ claim, ...item }))),
        claims: ids.map((id) => ({ id, status: "supported" })),
      }),
    ).map((status) => status.slice(3));
  assert.deepEqual(
    await cite({ kind: "assertion", text: "I looked" }, { kind: "file", excerpt: "x" }),
    Array(4).fill("open"),
  );
  assert.deepEqual(await cite(README), ["supported", "open", "open", "open"]);
  assert.deepEqual(
    await cite({ kind: "file", path: "node_modules/left/index.js" }, { kind: "check", criterion: "yes" }),
    ["supported", "supported", "supported", "open"],
  );
  assert.deepEqual(await cite({ kind: "assertion", text: "No", stance: "refutes" }), [
    "supported",
    "supported",
    "supported",
    "open",
  ]);
  assert.deepEqual(await cite({ kind: "file", path: ".gitignore", stance: "refutes" }), [
    "refuted",
    "supported",
    "refuted",
    "refuted",
  ]);
  assert.deepEqual(await cite({ kind: "check", criterion: "no" }), Array(4).fill("refuted"));
});

Deno.test("a claim whose file has changed is stale until it is cited or stated again", async () => {
  await using p = new LedgerProject();
  await p.ask("assess", task("refactor", { claims: [{ text: "Two files agree", kind: "repository_fact" }] }));
  const [supported, parser] = [[{ id: "c1", status: "supported" }], {
    claim: "c1",
    kind: "file",
    path: "src/parse.js",
  }];
  await p.ask("checkpoint", { evidence: [{ claim: "c1", ...README }, parser], claims: supported });
  p.mend();
  assert.deepEqual(statuses(await p.ask("verify")), ["c1:stale"]);
  assert.deepEqual(statuses(await p.ask("checkpoint", { evidence: [parser] })), ["c1:supported"]);
  Deno.removeSync(`${p.root}/src/parse.js`);
  assert.deepEqual(statuses(await p.ask("checkpoint", { claims: supported })), ["c1:supported"]);
  Deno.removeSync(`${p.root}/README.md`);
  assert.deepEqual(statuses(await p.ask("checkpoint", { claims: supported })), ["c1:stale"]);
});

Deno.test("what is not the caller's to set, change or read is refused, and nothing is recorded", async () => {
  await using p = new LedgerProject();
  p.file("app/.env", CANARY);
  Deno.symlinkSync(`${p.dir}/outside/notes.txt`, `${p.root}/out`);
  Deno.symlinkSync(".env", `${p.root}/alias`);
  await p.ask("assess", BUGFIX);
  const before = await p.json(["audit"]);
  const file = (path) => ({ evidence: [README, { kind: "file", path }] });
  for (
    const [input, cause] of [
      [{ evidence: [{ ...README, trust: "deterministic_execution" }] }, /evidence\[0\].*"trust"/],
      [{ evidence: [{ kind: "check", criterion: "tests", result: "passed", executor: "warrant" }] }, /"result"/],
      [{ evidence: [{ kind: "check", criterion: "test" }] }, /no criterion test\. It has: tests/],
      [{ evidence: [{ ...README, claim: "c9" }], run_checks: ["tests"] }, /no claim c9/],
      [{ operator: true }, /"operator"/],
      [{ criteria: [criterion("tests", "true")] }, /none can be changed/],
      [{ criteria: [{ id: "online", check: { argv: ["true"], network: true } }] }, /asks for the network/],
      [{ criteria: [criterion("typo", "nodee")] }, /check typo cannot run.*no such program/],
      [{ claims: [{ id: "c1", materiality: "minor" }] }, /materiality .* cannot be changed/],
      [{ claims: [{ id: "c1", status: "waived", reason: "Too hard" }] }, /Only the operator/],
      [{ claims: [{ text: "No kind" }] }, /needs `text` and `kind`/],
      [{ risk: { action: "git push -f" } }, /risk\.intent/],
      [file("../outside/notes.txt"), /outside the project/],
      [file("out"), /outside the project/],
      [file(".env"), /credentials/],
      [file("alias"), /credentials/],
      [file("src"), /not a file/],
      ["{", /stdin is not valid JSON at line 1/],
      ["", /got none/],
      [" ".repeat(2 << 20), /limit of 1048576/],
    ]
  ) assert.match(await p.refusal("checkpoint", input), cause);
  assert.deepEqual(await p.json(["audit"]), before);
  assert.equal((await p.ask("checkpoint", '\ufeff// typed by hand\r\n{"decisions": ["a",],}\r\n')).code, 0);
});

Deno.test("a reply is bounded however much is open, and a secret in a claim is not stored", async () => {
  await using p = new LedgerProject();
  const key = `ghp_${"a1B2".repeat(9)}`;
  const claims = Array.from({ length: 200 }, (_, index) => ({ text: `${index} uses ${key}`, kind: "external_fact" }));
  await p.ask("assess", task("docs", { claims }));
  const reply = await p.ask("verify");
  assert.deepEqual([reply.claims, reply.unresolved.length, reply.more], [[], 20, 182]);
  assert.match(await p.refusal("checkpoint", { claims: claims.slice(0, 1) }), /at most 200/);
  assert.doesNotMatch((await p.piped(["ledger", "--json"])).stdout, /ghp_/);
});

Deno.test("the high-risk gate needs signoff's proof and a risk, for that one action", async () => {
  await using p = new LedgerProject();
  await p.prove();
  const gate = async (action) => gapsOf(await p.ask("verify", { action }, "--gate", "high-risk"));
  assert.deepEqual(await gate(), ["risk"]);
  const risk = { action: "git push --force", intent: "Rewrite", blast_radius: "One branch", safety_case: "It is mine" };
  await p.ask("checkpoint", { risk });
  assert.deepEqual([await gate(), await gate("git  push --force"), await gate("npm publish")], [[], [], ["risk"]]);
  p.file("app/README.md", "");
  assert((await gate()).includes("check:tests:stale"));
});

Deno.test("only the operator waives, with a reason, confirmed at a terminal", async () => {
  await using p = new LedgerProject();
  await p.ask("assess", BUGFIX);
  const waiver = { claims: [{ id: "c1", status: "waived", reason: "Out of scope" }] };
  assert.match(await p.refusal("checkpoint", waiver, "--operator"), /warrant init/);
  await p.piped(["init", "--yes"]);
  assert.match(await p.refusal("checkpoint", waiver, "--operator"), /at a terminal/);
  assert.match(await p.refusal("checkpoint", { claims: [{ id: "c1", status: "waived" }] }, "--operator"), /`reason`/);
  for (const [typed, status] of [["n", "open"], ["y", "waived"]]) {
    const command = `'${WARRANT}' checkpoint --operator < '${p.file("waiver.json", JSON.stringify(waiver))}'`;
    const terminal = p.use(p.spawn(["-qec", command, "/dev/null"], { program: "script", cwd: p.root }));
    await answer(terminal, "Out of scope", typed);
    assert.equal((await terminal.done).code, Number(typed === "n"));
    assert.equal(JSON.parse((await p.piped(["ledger", "--json"])).stdout).claims[0].status, status);
  }
});

Deno.test("the operator's checks apply whatever the task, and a fresh run does not shed them", async () => {
  await using p = new LedgerProject();
  await p.piped(["init", "--yes"]);
  p.config({ ledger: { checks: [criterion("everywhere", "true")] } });
  await p.ask("assess", task("docs", { criteria: [criterion("wanted", "false")] }), "--operator");
  const { checks } = await p.ask("assess", task("docs"));
  assert.deepEqual(checks.map(({ id, origin }) => `${id}:${origin}`), ["everywhere:operator", "wanted:operator"]);
  assert.match(
    await p.refusal("assess", task("docs", { criteria: [criterion("everywhere", "ls")] })),
    /none can be changed/,
  );
  p.config({ ledger: { check: [] } });
  assert.match(await p.refusal("verify", {}), /config\.json.*ledger.*"check"/);
});
