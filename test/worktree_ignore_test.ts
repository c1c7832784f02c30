// Which files count, set against what git itself says.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { matches, patternOf } from "../src/ledger/worktree/patterns.ts";
import { Tree } from "./support/worktree.ts";

const byGit = (tree) =>
  tree.git("-c", "core.quotePath=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "-t")
    .split("\0").filter(Boolean).map((line) => line.slice(2)).sort();

const FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "a/b/a/", "é/", "b/a.c/"];
const NAMES = ["ab", "ba", "c", "c.c", "A", "1", "ñ", "-", "]", "[", "!c", "#c", "c ", " c", "*", "c\\", "c\nc", "^"];
const ATOMS = [
  ...["a", "b", "c", ".c", "A", "é", "ñ", "-", "]", "[", "!", "#", " ", "\\", "*", "*", "?", "??"],
  ...[
    "\\ ",
    "\\*",
    "\\!",
    "\\#",
    "\\\\",
    "\\a",
    "[ab]",
    "[!a]",
    "[^c]",
    "[a-c]",
    "[c-a]",
    "[]]",
    "[!]]",
    "[!]",
    "[a-]",
  ],
  ...["[]-a]", "[\\]]", "[a/]", "[[:alpha:]]", "[[:digit:][:upper:]]", "[[:punct:]]", "[[:nope:]]", "[[:a]", "[ñ]"],
];
const step = fc.oneof(
  fc.constantFrom("a", "b", "c", "*", "**", "***"),
  // Two stars straight after plain text are read differently from one version of git to the next.
  fc.array(fc.constantFrom(...ATOMS), { minLength: 1, maxLength: 3 }).map((atoms) => atoms.join(""))
    .filter((text) => !text.includes("**")),
);
const rule = fc.tuple(
  fc.constantFrom("", "", "", "!", "/", "!/"),
  fc.oneof(step.map((one) => [one]), fc.array(step, { minLength: 1, maxLength: 4 })),
  fc.constantFrom("", "", "", "/", " ", "\r"),
).map(([start, steps, end]) => start + steps.join("/") + end);
const ruleFile = fc.array(rule, { maxLength: 5 }).map((rules) => rules.join("\n"));
const PLACES = [
  ...["user/.config/git/ignore", "app/.git/info/exclude"],
  ...["app/.gitignore", "app/a/.gitignore", "app/a/b/.gitignore", "app/é/.gitignore"],
];

Deno.test("the files that count are those that git tracks or does not ignore", async () => {
  await using tree = new Tree();
  for (const folder of FOLDERS) for (const name of NAMES) tree.file(`app/${folder}${name}`, "");
  tree.git("add", "a/b/a/c", "é/ñ", "ab");
  await fc.assert(
    fc.asyncProperty(fc.tuple(...PLACES.map(() => ruleFile)), async (texts) => {
      for (const [index, place] of PLACES.entries()) tree.file(place, texts[index]);
      await tree.start();
      assert.deepEqual(await tree.files(), byGit(tree));
    }),
    { seed: 5, numRuns: 150 },
  );
});

Deno.test("a pattern full of stars is answered", () => {
  assert(!matches(patternOf(`${"*a".repeat(60)}*b`), ["a".repeat(255)], false));
  assert(!matches(patternOf(`${"**/a/".repeat(60)}b`), Array(500).fill("a"), false));
  assert(matches(patternOf(`${"*a".repeat(60)}*1`), [`${"a".repeat(254)}1`], false));
});

Deno.test("a rule that comes later hides nothing, and one that goes still holds", async () => {
  for (const place of ["app/.gitignore", "app/src/.gitignore", "app/.git/info/exclude", "user/.config/git/ignore"]) {
    await using tree = new Tree();
    await tree.start();
    tree.file(place, "*\n");
    const before = await tree.digest();
    tree.file("app/build/out.js", "built");
    assert.equal(await tree.digest(), before, place);
    tree.file("app/src/new.js", "new");
    assert.notEqual(await tree.digest(), before, place);
  }
});

Deno.test("a new folder that ignores itself counts, and one that did so at the start does not", async () => {
  await using tree = new Tree();
  tree.file("app/.venv/.gitignore", "*\n");
  await tree.start();
  for (const name of [".venv/lib.py", "hidden/.gitignore", "hidden/code.js"]) tree.file(`app/${name}`, "*\n");
  assert.deepEqual(await tree.files(), [
    ".gitignore",
    "README.md",
    "hidden/.gitignore",
    "hidden/code.js",
    "src/parse.js",
  ]);
});

Deno.test("a tracked file counts under a rule, in every form of index, whenever it was tracked", async () => {
  const forms = [
    "true",
    "git update-index --index-version 4",
    "git update-index --skip-worktree README.md",
    "git update-index --split-index",
    "rm -rf .git; git init -q --object-format=sha256; git add .; git add -f build/deep/é.js",
  ];
  for (const form of forms) {
    await using tree = new Tree();
    for (const name of ["deep/é.js", "deep/out.js", "later.js"]) tree.file(`app/build/${name}`, "");
    tree.sh(`touch ${"A".repeat(200)}; git add .; git add -f build/deep/é.js; ${form}`);
    await tree.start();
    const built = async () => (await tree.files()).filter((path) => path.startsWith("build/"));
    assert.deepEqual(await built(), ["build/deep/é.js"], form);
    tree.sh("git rm -q --cached build/deep/é.js; git add -f build/later.js");
    assert.deepEqual(await built(), ["build/deep/é.js", "build/later.js"], form);
  }
});

Deno.test("submodules and nested repositories count, each by its own rules", async () => {
  await using tree = new Tree();
  tree.sh(`git clone -q . ../library; echo '*.log' >> .gitignore
    git -c protocol.file.allow=always submodule -q add -f "$PWD/../library" build/library
    echo '*.tmp' > .git/modules/build/library/info/exclude
    git init -q nested; mkdir build/library/build
    touch a.log nested/a.log nested/a.tmp build/library/a.tmp build/library/build/out build/out`);
  await tree.start();
  assert.deepEqual((await tree.files()).filter((path) => !/\.git/.test(path)), [
    ...["README.md", "build/library/README.md", "build/library/src/parse.js"],
    ...["nested/a.log", "nested/a.tmp", "src/parse.js"],
  ]);
});

Deno.test("the baseline has HEAD, in a linked worktree and with packed refs too, and none without a commit", async () => {
  await using tree = new Tree();
  const head = tree.git("rev-parse", "HEAD");
  for (const change of ["true", "git pack-refs --all", "git checkout -q --detach"]) {
    tree.sh(change);
    assert.equal((await tree.start()).commit, head, change);
  }
  tree.sh(`git worktree add -q -b side ../linked; echo notes > .git/info/exclude
    cd ../linked; mkdir build; touch notes build/kept; git add -f build/kept; git commit -qm More`);
  const linked = `${tree.dir}/linked`;
  assert.equal((await tree.start(linked)).commit, tree.git("rev-parse", "side"));
  assert.deepEqual(await tree.files(linked), [".gitignore", "README.md", "build/kept", "src/parse.js"]);

  for (const change of ["rm -rf .git; git init -q", "rm -rf .git"]) {
    tree.sh(`${change}; mkdir -p build; touch build/out`);
    assert.equal((await tree.start()).commit, undefined);
    assert.deepEqual(await tree.files(), [".gitignore", "README.md", "src/parse.js"]);
  }
});
