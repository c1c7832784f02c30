// `warrant init`, the pinned policy and the operator's token.
import assert from "node:assert/strict";
import { gapsOf, LedgerProject, TESTS } from "./support/ledger.ts";
import { exists, WARRANT } from "./support/scratch.ts";
import { answer } from "./support/terminal.ts";

const POLICY = "app/.warrant/policy.json";
const TASK = { summary: "Tidy", task_kind: "refactor", claims: [] };
const init = (p, ...flags) => p.json(["init", ...flags], { cwd: p.root });

Deno.test("with nobody to ask, it makes the token and the key, proposes, and pins nothing", async () => {
  await using p = new LedgerProject();
  p.file("app/package.json", '{"scripts": {"test": "node --test"}}');
  const { code, stdout } = await p.piped(["init"], "y\n");
  assert.equal(code, 0);
  assert.match(stdout, /tests: npm test[^]*Nothing was pinned[^]*--yes/);
  assert.equal(Deno.statSync(`${p.home}/host.token`).mode & 0o777, 0o600);
  const token = Deno.readTextFileSync(`${p.home}/host.token`);
  const again = await init(p);
  assert(stdout.includes(again.public_key) && !stdout.includes(token.trim()));
  assert.deepEqual([again.status, exists(`${p.root}/.warrant`)], ["proposed", false]);
  assert.equal(Deno.readTextFileSync(`${p.home}/host.token`), token);
  assert.deepEqual((await p.ask("assess", TASK)).checks, []);
});

Deno.test("it proposes what the project's files suggest", async () => {
  await using p = new LedgerProject();
  const proposed = async () => (await init(p)).checks.map(({ check }) => check.argv.join(" "));
  p.file("app/package.json", JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }));
  p.file("app/Makefile", "all:\n");
  assert.deepEqual(await proposed(), []);
  p.file("app/package.json", '{"scripts": {"test": "vitest"}}');
  p.file("app/deno.jsonc", '// Tasks\n{"tasks": {"test": "deno test -R",}}');
  p.file("app/Makefile", "all:\ncheck: all\n");
  for (const name of ["pnpm-lock.yaml", "Cargo.toml", "go.mod", "pyproject.toml"]) p.file(`app/${name}`, "");
  assert.deepEqual(
    await proposed(),
    ["pnpm test", "deno task test", "cargo test", "go test ./...", "python3 -m pytest", "make check"],
  );
});

Deno.test("the example of `assess` works after `init`, and an approved check's id is refused as such", async () => {
  await using p = new LedgerProject();
  p.file("app/package.json", '{"scripts": {"test": "node --test"}}');
  await init(p, "--yes");
  const [, example] = /echo '(.*)' \|/.exec((await p.warrant(["help", "assess"])).stdout);
  assert.equal((await p.piped(["assess"], example)).code, 0);
  const { code, stderr } = await p.piped(["assess"], example.replace('"id":"parser"', '"id":"tests"'));
  assert.deepEqual([code, /tests is one of the project's approved checks/.test(stderr)], [1, true]);
});

Deno.test("at a terminal, only a yes pins", async () => {
  await using p = new LedgerProject();
  p.file("app/Cargo.toml", "");
  for (const [typed, code, said] of [["n", 1, "Nothing was pinned"], ["y", 0, "warrant hook install"]]) {
    const terminal = p.spawn(["-qec", `${WARRANT} init`, "/dev/null"], { program: "script", cwd: p.root });
    await answer(terminal, "tests: cargo test", typed);
    const ended = await terminal.done;
    assert.deepEqual([ended.code, ended.stdout.includes(said), exists(`${p.dir}/${POLICY}`)], [code, true, code === 0]);
  }
  assert.match(Deno.readTextFileSync(`${p.dir}/${POLICY}`), /"argv": \["cargo", "test"\]/);
  assert.equal((await init(p)).status, "unchanged");
});

Deno.test("editing or deleting the policy file lifts nothing, until the operator approves", async () => {
  await using p = new LedgerProject();
  p.file(POLICY, `\ufeff// Ours\r\n{"checks": [${JSON.stringify(TESTS)},],}\r\n`);
  assert.equal((await init(p, "--yes")).status, "pinned");
  const isHeld = async () => {
    await p.ask("assess", TASK);
    const { checks } = await p.ask("checkpoint", { run_checks: ["tests"] });
    return checks[0].status === "failed" && gapsOf(await p.ask("close")).some((gap) => gap.includes("tests"));
  };
  const doctor = async () => (await p.json(["doctor", "--offline"], { cwd: p.root })).find(({ id }) => id === "pin");
  assert.equal((await doctor()).state, "ok");
  Deno.removeSync(`${p.dir}/${POLICY}`);
  assert(await isHeld());
  p.file(POLICY, JSON.stringify({ checks: [{ id: "tests", check: { argv: ["true"] } }], network: true }));
  assert(await isHeld());
  assert.match((await doctor()).detail, /changed: tests/);
  assert.deepEqual((await init(p)).differences, [{ change: "changed", name: "tests" }, {
    change: "added",
    name: "network",
  }]);
  assert(await isHeld());
  await init(p, "--yes");
  assert(!await isHeld());
});

Deno.test("a broken policy is named, and a damaged pin stops the ledger until it is approved again", async () => {
  await using p = new LedgerProject();
  const broken = [["{", /line 1/], ['{"cheks": []}', /cheks/], [JSON.stringify({ checks: [TESTS, TESTS] }), /same id/]];
  for (const [text, cause] of broken) {
    p.file(POLICY, text);
    const { code, stderr } = await p.piped(["init", "--yes"]);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
  p.file(POLICY, JSON.stringify({ checks: [TESTS] }));
  await init(p, "--yes");
  const [store] = Deno.readDirSync(`${p.home}/stores`);
  p.file(`user/.warrant/stores/${store.name}/policy.json`, "");
  assert.match(await p.refusal("assess", TASK), /damaged.*warrant init/);
  await init(p, "--yes");
  assert.equal((await p.ask("assess", TASK)).checks[0].origin, "project");
});

Deno.test("operator status needs a sound, private token, whatever the environment says", async () => {
  await using p = new LedgerProject();
  const path = `${p.home}/host.token`;
  const env = { WARRANT_OPERATOR: "1", WARRANT_HOST_TOKEN: "a".repeat(64) };
  const attempt = () => p.piped(["assess", "--operator"], TASK, { env });
  assert.match((await attempt()).stderr, /there is no .*host\.token/);
  for (
    const [spoil, cause] of [[() => Deno.chmodSync(path, 0o644), /0600/], [
      () => Deno.truncateSync(path),
      /not a token/,
    ]]
  ) {
    await init(p);
    assert.equal((await attempt()).code, 0);
    spoil();
    assert.match((await attempt()).stderr, cause);
  }
  const checks = await p.json(["doctor", "--offline"], { cwd: p.root });
  assert.deepEqual(["token", "pin", "hooks"].map((wanted) => checks.find(({ id }) => id === wanted).state), [
    "fail",
    "skip",
    "skip",
  ]);
});
