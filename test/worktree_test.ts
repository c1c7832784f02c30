// What changes a project's fingerprint, and that nothing blinds it.
import assert from "node:assert/strict";
import { LIMITS } from "../src/ledger/worktree/limits.ts";
import { BUGFIX, gapsOf } from "./support/ledger.ts";
import { exists, pause, WITHOUT_PRIVILEGE } from "./support/scratch.ts";
import { Tree } from "./support/worktree.ts";

/** The cache takes in only what has been still for two seconds. */
const settle = () => pause(2200);
const cacheOf = (store) => `${store}/worktree-1.cache`;

const EDITS = [
  ["echo mended > src/parse.js", "echo broken > src/parse.js", ["src/parse.js"]],
  ["touch src/new", "rm src/new", ["src/new"]],
  ["mv README.md ..", "mv ../README.md .", ["README.md"]],
  ["mv README.md src", "mv src/README.md .", ["README.md", "src/README.md"]],
  ["mv src lib", "mv lib src", ["lib/parse.js", "src/parse.js"]],
  ["chmod +x README.md", "chmod -x README.md", ["README.md"]],
  ["ln -sfn elsewhere link", "ln -sfn src link", ["link"]],
  ["rm link; printf src > link", "rm link; ln -s src link", ["link"]],
  ["mkfifo pipe", "rm pipe", ["pipe"]],
  ["printf x | dd of=large bs=1 seek=8999999 conv=notrunc", "rm large; truncate -s 9000000 large", ["large"]],
];

Deno.test("any edit changes the fingerprint and is named, and undoing it restores the fingerprint", async () => {
  await using tree = new Tree();
  tree.sh("ln -s src link; truncate -s 9000000 large");
  const [baseline, worktree] = [await tree.start(), tree.worktree()];
  const first = await worktree.fingerprint(baseline);
  assert.match(first, /^[0-9a-f]{64}$/);
  for (const [edit, undo, paths] of EDITS) {
    tree.sh(edit);
    assert.deepEqual(worktree.changedBetween(first, await worktree.fingerprint(baseline)), paths, edit);
    tree.sh(undo);
    assert.equal(await worktree.fingerprint(baseline), first, undo);
  }
  tree.sh("mkdir -p empty/too build; touch build/out README.md; chmod go+rw README.md; git add .; git commit -qm More");
  assert.equal(await tree.digest(), first);
});

Deno.test("a clone has the same fingerprint for a user with other settings", async () => {
  await using tree = new Tree();
  tree.file("user/.gitconfig", "[user]\nname = A\nemail = a@example.com\n[core]\nexcludesFile = ~/ignored\n");
  tree.file("user/ignored", "# Mine\n*.swp\n");
  tree.sh(`ln -s src link; touch run.sh é kept.swp; chmod +x run.sh; git add .; git add -f kept.swp; git commit -qm More
    touch a.swp notes; echo notes > .git/info/exclude; git clone -q . ../clone`);
  assert.doesNotMatch(JSON.stringify(await tree.start()), new RegExp(`${tree.dir}|Mine`));
  const elsewhere = () => tree.worktree(`${tree.dir}/clone`, `${tree.dir}/other-home`).fingerprint(tree.baseline);
  assert.equal(await elsewhere(), await tree.digest());
  tree.sh("cd ../clone; touch slipped.swp; git add -f slipped.swp");
  assert.notEqual(await elsewhere(), await tree.digest());
});

Deno.test("edits in quick succession are all seen", async () => {
  await using tree = new Tree();
  await tree.start();
  const seen = new Set();
  for (let edit = 10; edit < 40; edit++) {
    Deno.utimeSync(tree.file("app/README.md", `${edit}`), 1000, 1000);
    seen.add(await tree.digest());
  }
  assert.equal(seen.size, 30);
});

Deno.test("with a warm cache", async (t) => {
  await using tree = new Tree();
  tree.sh(`for n in 1 2 3 4 5 6; do mkdir f$n; echo old > f$n/a; touch -d 2020-01-01 f$n/a; done
    mkdir build; touch build/out; git add .; git commit -qm More; git status -s
    git update-index --assume-unchanged f1/a; git update-index --skip-worktree f2/a
    git config core.fsmonitor 'touch ../ran; false'; git config core.trustctime false
    git config filter.same.clean 'touch ../ran; echo old'; echo 'f3/a filter=same' > .git/info/attributes`);
  await tree.start();
  await settle();
  let last = await tree.digest();

  await t.step("no file is opened and no folder listed", async () => {
    const { open, readDirSync } = Deno;
    Deno.open = Deno.readDirSync = (path) => assert.fail(path);
    assert.equal(await tree.digest().finally(() => Object.assign(Deno, { open, readDirSync })), last);
    assert.deepEqual([tree.store, cacheOf(tree.store)].map((path) => Deno.statSync(path).mode & 0o777), [0o700, 0o600]);
  });

  await t.step("a damaged cache is made again", async () => {
    const whole = Deno.readFileSync(cacheOf(tree.store));
    for (const bytes of [new Uint8Array(), whole.subarray(0, -9), whole.with(-1, ~whole.at(-1)), whole.with(60, 0)]) {
      Deno.writeFileSync(cacheOf(tree.store), bytes);
      assert.equal(await tree.digest(), last);
      assert.deepEqual(Deno.readFileSync(cacheOf(tree.store)), whole);
    }
  });

  await t.step("other rules do not get its listings", async () => {
    const baseline = { ignore: { ...tree.baseline.ignore, folders: {} } };
    assert((await tree.worktree().files(baseline)).includes("build/out"));
    assert.equal(await tree.digest(), last);
  });

  await t.step("what blinds git is seen, and no program of its config runs", async () => {
    const edits = [1, 2, 3, 4].map((n) => `echo new > f${n}/a; touch -d 2020-01-01 f${n}/a`);
    const withFolderTime = "touch -r f5 ../time; touch f5/b; touch -r ../time f5";
    for (const edit of [...edits, withFolderTime, "mv f6 ../f6; mv f1 f6; mv ../f6 f1"]) {
      tree.sh(edit);
      assert.notEqual(last, last = await tree.digest(), edit);
    }
    await tree.start();
    assert(!exists(`${tree.dir}/ran`));
    tree.sh("git add -f build/out");
    assert.notEqual(await tree.digest(), last);
  });
});

Deno.test("a file too large to read counts by its stamp, and a socket by its name", async () => {
  await using tree = new Tree();
  tree.sh("truncate -s 500G huge");
  await tree.start();
  const first = await tree.digest();
  assert.equal(await tree.digest(), first);
  tree.sh("printf x | dd of=huge conv=notrunc; touch -d 2020-01-01 huge");
  const edited = await tree.digest();
  assert.notEqual(edited, first);
  using _socket = Deno.listen({ transport: "unix", path: `${tree.root}/socket` });
  assert.notEqual(await tree.digest(), edited);
  assert(!(await tree.files()).includes("socket"));
});

Deno.test("files that come and go during a fingerprint do not fail it", async () => {
  await using tree = new Tree();
  await tree.start();
  const first = await tree.digest();
  const script = "for n in $(seq 60); do mkdir -p x/y; touch x/a x/y/b x/y/c; rm -r x; touch x; rm x; done";
  let isBusy = true;
  const churn = tree.spawn(["-c", script], { program: "sh", cwd: tree.root }).done.finally(() => isBusy = false);
  while (isBusy) await tree.digest();
  await churn;
  assert.equal(await tree.digest(), first);
});

Deno.test("Warrant's home does not count when it lies in the project", async () => {
  await using tree = new Tree();
  const [baseline, worktree] = [await tree.start(), tree.worktree(tree.root, `${tree.root}/home`)];
  const first = await worktree.fingerprint(baseline);
  tree.file("app/home/config.json", "{}");
  assert.equal(await worktree.fingerprint(baseline), first);
});

Deno.test("what cannot be watched is refused by name, unless it is ignored", async () => {
  const cases = [
    [`touch "$(printf 'odd\\377')"`, /The name of .*odd\uFFFD is not UTF-8/],
    ["mkdir odd; chmod 0 odd", /Cannot look at .*odd\/: Permission denied/],
    ["mkdir odd; touch odd/a; chmod 400 odd", /Cannot look at .*odd\/a: Permission denied/],
  ];
  for (const [make, message] of cases) {
    await using tree = new Tree();
    tree.sh(make);
    assert.match((await tree.piped(["assess"], BUGFIX, { wrap: WITHOUT_PRIVILEGE })).stderr, message);
    tree.sh("echo 'odd*' >> .gitignore");
    assert.equal((await tree.piped(["assess"], BUGFIX, { wrap: WITHOUT_PRIVILEGE })).code, 0);
  }
  await using tree = new Tree();
  await assert.rejects(tree.worktree().fingerprint({ ignore: 1 }), /ignore rules/);
  tree.sh("mkdir build; truncate -s 40 .git/index");
  await assert.rejects(tree.start(), /Cannot read git's index/);
  tree.sh("seq 200000 > .gitignore");
  await assert.rejects(tree.start(), /limit of 1048576 characters/);
});

Deno.test("an edit to a file that Warrant may not read makes a pass stale", async () => {
  await using tree = new Tree();
  const ask = async (operation, input) =>
    JSON.parse((await tree.piped([operation, "--json"], input, { wrap: WITHOUT_PRIVILEGE })).stdout);
  tree.mend();
  tree.file("app/closed", "old", 0o200);
  await ask("assess", { ...BUGFIX, task_kind: "docs", claims: [] });
  await ask("checkpoint", { run_checks: ["tests"] });
  assert(!gapsOf(await ask("verify", {})).includes("check:tests:stale"));
  tree.file("app/closed", "new", 0o200);
  assert(gapsOf(await ask("verify", {})).includes("check:tests:stale"));
});

Deno.test("eight processes share the cache, past the draft of one that was killed", async () => {
  await using tree = new Tree();
  tree.sh("for n in $(seq 200); do echo $n > src/$n; done");
  await tree.prove();
  const store = `${tree.home}/stores/${Deno.readDirSync(`${tree.home}/stores`).next().value.name}`;
  await settle();
  tree.sh(`rm -f ${cacheOf(store)}; echo half > ${store}/worktree-1.draft`);
  const replies = await Promise.all(Array.from({ length: 8 }, () => tree.ask("verify")));
  assert.deepEqual(replies.map(({ code }) => code), Array(8).fill(0));
  assert(exists(cacheOf(store)) && !exists(`${store}/worktree-1.draft`));
  assert.equal((await tree.ask("verify")).code, 0);
});

Deno.test("a project large enough for several threads is watched to its last file", async () => {
  await using tree = new Tree();
  tree.sh("mkdir 0; cd 0; seq 1000 | xargs touch; cd ..; for n in $(seq 40); do cp -rl 0 $n; done; echo old > 9/z");
  await settle();
  await tree.prove();
  tree.file("app/9/z", "new\n");
  assert(gapsOf(await tree.ask("verify")).includes("check:tests:stale"));
});

Deno.test("a project with too many files is refused", async () => {
  await using tree = new Tree();
  const { entries } = LIMITS;
  LIMITS.entries = 3;
  await assert.rejects(tree.start().finally(() => LIMITS.entries = entries), /more than 3 files and folders/);
});
