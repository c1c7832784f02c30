// What a check can and cannot do in its sandbox, and what a trial on the base commit shows.
import assert from "node:assert/strict";
import { LedgerProject } from "./support/ledger.ts";
import { CANARY } from "./support/project.ts";
import { eventually, exists } from "./support/scratch.ts";

const sh = (script, more = {}) => ({ argv: ["sh", "-c", script], ...more });
const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();

/** Runs each spec in a new run, and gives the reply's checks by their ids. */
async function checked(p, specs, options = {}, task_kind = "refactor") {
  const criteria = Object.entries(specs).map(([id, check]) => ({ id, check }));
  await p.ask("assess", { summary: "Try", task_kind, claims: [], criteria });
  const { stdout, stderr } = await p.piped(["checkpoint", "--json"], { run_checks: Object.keys(specs) }, options);
  assert(stdout && !(stdout + stderr).includes(CANARY), stdout + stderr);
  return Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.id, check]));
}

async function allPass(p, specs, options) {
  const checks = Object.values(await checked(p, specs, options));
  assert.deepEqual(checks.filter(({ status }) => status !== "passed"), []);
}

/** The outcome of each spec's trial on the base commit. */
async function trials(p, specs) {
  const checks = await checked(p, specs, {}, "bugfix");
  assert.deepEqual(Object.values(checks).filter(({ status }) => status !== "passed"), []);
  assert.deepEqual(namesIn(`${p.home}/checks/scratch`), []);
  const shown = await p.json(["ledger"], { cwd: p.root });
  return Object.fromEntries(shown.checks.map(({ id, trial }) => [id, trial.outcome]));
}

Deno.test("a check sees no credential and none of Warrant's home, and changes no setting", async () => {
  await using p = new LedgerProject();
  for (const name of ["app/.env", "app/deploy/site.key", "app/.aws/config", "user/.ssh/id_rsa", "user/notes"]) {
    p.file(name, CANARY);
  }
  p.file("app/.warrant/policy.json", "{}");
  p.git("remote", "add", "origin", `https://ada:${CANARY}@example.com/app`);
  const before = namesIn(p.root);
  const { reads, writes } = await checked(p, {
    reads: sh(
      `cat .env deploy/* .aws/* .git/config ~/.ssh/* ~/notes ../outside/* 2>/dev/null; env | grep -i key; false`,
    ),
    writes: sh(`test -e ${p.home} && echo home
      for path in .git/hooks/pre-commit .git/config .warrant/policy.json .claude/settings.json .mcp.json /usr/x; do
        (echo x > $path) 2>/dev/null && echo $path
      done; echo tried; false`),
  }, { env: { ANTHROPIC_API_KEY: CANARY } });
  assert.match(reads.output, /example\.com\/app/);
  assert.equal(writes.output, "tried\n");
  assert.deepEqual(namesIn(p.root), before);
});

Deno.test("a check that walks the project finds it as it is, tracked credentials and all", async () => {
  await using p = new LedgerProject();
  p.file("app/.npmrc", CANARY);
  p.file("app/.docker/Dockerfile", "FROM scratch\n");
  p.file("app/certs/test.pem", "a test's own\n");
  p.file("app/.warrant/policy.json", JSON.stringify({ readable: ["certs"] }));
  p.commit();
  const certificate = sh("test -s certs/test.pem");
  assert.equal((await checked(p, { certificate })).certificate.status, "failed");
  await p.piped(["init", "--yes"]);
  const walks = {
    status: sh('test -z "$(git status --porcelain 2>&1 | tee /dev/stderr)" && git log -1'),
    reads: sh("grep -rq Lantern . && find . -type f -exec cat {} + > /dev/null"),
    certificate,
  };
  await allPass(p, walks);
  const worktree = `${p.root}/.claude/worktrees/fix`;
  p.git("worktree", "add", worktree);
  p.root = worktree;
  await allPass(p, { status: walks.status });
});

Deno.test("real checks work with no network", async () => {
  await using p = new LedgerProject();
  p.file("app/package.json", JSON.stringify({ scripts: { test: "lint && node --test serve.test.mjs" } }));
  p.file(
    "app/serve.test.mjs",
    `import { createServer } from "node:http";
    const server = createServer((_, response) => response.end()).listen(0, "localhost", async () => {
      await fetch("http://localhost:" + server.address().port);
      process.exit(0);
    });`,
  );
  p.file("app/one_test.ts", 'Deno.test("one", () => {});');
  p.file("app/node_modules/.bin/lint", "#!/bin/sh\n", 0o755);
  p.file("app/node_modules/.bin/false", "#!/bin/sh\n", 0o755);
  p.file("app/run_tests.sh", "cd $(mktemp -d) && git init -q && git commit -q --allow-empty -m One\n", 0o755);
  p.file("user/kit/lib/answer", "42");
  p.file("user/kit/bin/kit", '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/answer"\n', 0o755);
  Deno.symlinkSync(`${p.userHome}/kit/bin/kit`, `${p.dir}/bin/kit`);
  Deno.symlinkSync(Deno.execPath(), `${p.dir}/bin/deno`);
  await allPass(p, {
    npm: { argv: ["npm", "test"] },
    deno: { argv: ["deno", "test", "--no-check", "--no-config", "one_test.ts"] },
    installed: { argv: ["lint"] },
    unshadowed: sh("! env false"),
    script: { argv: ["./run_tests.sh"] },
    toolchain: sh("kit"),
    folder: { argv: ["test", "-f", "parse.js"], cwd: "src" },
  });
});

Deno.test("only the approved policy gives a check the machine's network", async () => {
  await using p = new LedgerProject();
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const dial = { argv: ["bash", "-c", `exec 3<>/dev/tcp/127.0.0.1/${listener.addr.port}`] };
  p.file("app/.warrant/policy.json", '{"network": true}');
  assert.equal((await checked(p, { dial })).dial.status, "failed");
  await p.piped(["init", "--yes"]);
  await allPass(p, { dial });
});

Deno.test("caches are the project's own, and the user's cannot be altered", async () => {
  await using p = new LedgerProject();
  const crate = p.file("user/.cargo/registry/src/lib.rs", "sound");
  p.file("user/.cargo/credentials.toml", CANARY);
  await allPass(p, {
    plants: sh(`grep sound ${crate} && touch ~/.cache/go-build/kept ~/.bashrc && { echo planted > ${crate}; true; }`),
    finds: sh(
      `grep sound ${crate} && test -e ~/.cache/go-build/kept -a ! -e ~/.bashrc -a ! -e ~/.cargo/credentials.toml`,
    ),
  });
  assert.deepEqual([Deno.readTextFileSync(crate), exists(`${p.userHome}/.cache/go-build`)], ["sound", false]);
});

Deno.test("what cannot or may not run is not started, and is no failure", async () => {
  await using p = new LedgerProject();
  Deno.symlinkSync(`${p.dir}/outside`, `${p.root}/out`);
  p.file("app/build/data", "one");
  p.file("app/.env", "A=1");
  const mistaken = {
    missing: [{ argv: ["no-such-program"] }, /no such program/],
    unsplit: [{ argv: ["node test/a.js"] }, /each argument separately/],
    above: [{ argv: ["true"], cwd: ".." }, /outside the project/],
    linked: [{ argv: ["true"], cwd: "out" }, /outside the project/],
    risky: [sh("git reset --hard"), /hard to undo/],
    folder: [{ argv: ["true"], inputs: ["build"] }, /folder or a pattern/],
    pattern: [{ argv: ["true"], inputs: ["build/*"] }, /folder or a pattern/],
    secret: [{ argv: ["true"], inputs: [".env"] }, /credentials/],
  };
  const criteria = Object.entries(mistaken).map(([id, [check]]) => ({ id, check }));
  for (const criterion of criteria) {
    const refusal = await p.refusal("assess", { summary: "A task", task_kind: "docs", criteria: [criterion] });
    assert.match(refusal, mistaken[criterion.id][1]);
  }
  assert.deepEqual(JSON.parse((await p.piped(["ledger", "list", "--json"])).stdout), []);

  const checks = await checked(p, {
    unwritten: { argv: ["./test.sh"] },
    unmade: { argv: ["true"], cwd: "later" },
    inShell: sh("no-such-program"),
    notExecutable: sh("./README.md"),
  });
  assert.deepEqual(Object.values(checks).filter(({ status }) => status !== "not_started"), []);

  p.file("app/.warrant/policy.json", JSON.stringify({ checks: criteria }));
  await p.ask("assess", { summary: "A task", task_kind: "docs" });
  const { checks: ofProject } = await p.ask("checkpoint", { run_checks: Object.keys(mistaken) });
  assert.deepEqual(ofProject.map(({ status }) => status), criteria.map(() => "not_started"));
  for (const { id, output } of ofProject) assert.match(output, mistaken[id][1]);
});

Deno.test("output is masked and keeps both ends, and no process outlives its check", async () => {
  await using p = new LedgerProject();
  const linger = "mkdir -p build; setsid flock build/held sleep 600 & until ! flock -n build/held true; do :; done";
  const { long, slow, left } = await checked(p, {
    long: sh(`echo first; seq 200000; printf 'API_TOKEN=%s%s\\n' plumtree canary >&2; exit 3`),
    slow: sh(`${linger}; sleep 600`, { timeout_ms: 500 }),
    left: sh(linger),
  });
  assert.match(long.output, /^first\n1\n[^]*\n200000\nAPI_TOKEN=\[redacted\]\n$/);
  assert.deepEqual([long.exit_code, slow.status, left.status], [3, "timed_out", "passed"]);
  using held = Deno.openSync(`${p.root}/build/held`);
  await eventually(() => held.tryLockSync(true));
});

Deno.test("a trial on the base commit fails only for the change", async () => {
  await using p = new LedgerProject();
  p.file("app/.gitignore", "build/\nnode_modules/\n");
  p.file("app/.gitattributes", "*.js filter=mark\n");
  Deno.symlinkSync(`${p.dir}/outside`, `${p.root}/test`);
  p.commit();
  p.git("config", "filter.mark.smudge", "echo mended");
  Deno.removeSync(`${p.root}/test`);
  p.mend();
  p.file("app/node_modules/word", "mended");
  p.file("app/build/made", "1");
  p.file("app/test/regression.sh", `grep -f node_modules/word ${p.root}/src/parse.js\n`);
  p.file("app/test/vacuous.sh", "true\n");
  p.file("app/tool", "#!/bin/sh\n", 0o755);
  p.file("user/.warrant/checks/scratch/abandoned/copy/file", "");
  const status = p.git("status", "--porcelain", "--ignored");
  const specs = {
    regression: { argv: ["sh", "test/regression.sh"] },
    vacuous: { argv: ["sh", "test/vacuous.sh"] },
    ignored: sh("test -e build/made"),
    declared: sh("test -e build/made && grep mended src/parse.js", { inputs: ["build/made"] }),
    absent: { argv: ["./tool"] },
    remembers: sh("test -e build/made -o -e seen -o -e ~/.cache/pip/seen || { touch seen ~/.cache/pip/seen; false; }"),
    vandal: sh("grep mended src/parse.js || { echo x > node_modules/word; chmod 0 src; false; }"),
  };
  assert.deepEqual(await trials(p, specs), {
    ...{ regression: "failed", vacuous: "passed", ignored: "inconclusive", declared: "failed" },
    ...{ absent: "inconclusive", remembers: "inconclusive", vandal: "failed" },
  });
  assert.deepEqual([p.git("status", "--porcelain", "--ignored"), namesIn(`${p.dir}/outside`)], [status, ["notes.txt"]]);
  assert.equal(Deno.readTextFileSync(`${p.root}/node_modules/word`), "mended");
});

Deno.test("the next check clears what a killed one left", async () => {
  await using p = new LedgerProject();
  p.folder("app/build");
  const before = namesIn(p.root);
  const criteria = [{ id: "waits", check: sh("touch build/began; sleep 600") }];
  await p.ask("assess", { summary: "Try", task_kind: "refactor", claims: [], criteria });
  const running = p.spawn(["checkpoint"], { cwd: p.root });
  await running.type('{"run_checks": ["waits"]}');
  await running.stdin.close();
  await eventually(() => exists(`${p.root}/build/began`));
  await running.kill();
  await allPass(p, { next: { argv: ["true"] } });
  assert.deepEqual([namesIn(p.root), namesIn(`${p.home}/checks/scratch`)], [before, []]);
});
