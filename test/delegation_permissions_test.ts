// What a delegated agent is granted when it asks, with the real guard.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import policy from "../policy/delegation.json" with { type: "json" };
import { Permissions } from "../src/controller/delegation/permissions.ts";
import { quoted, readShellText } from "../src/base/shell_text.ts";
import { Guard } from "../src/guard/guard.ts";
import { Scratch } from "./support/scratch.ts";

const option = (kind, optionId = kind, name = kind) => ({ kind, optionId, name });
const OPTIONS = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => option(kind));
const request = (kind, input, { paths = [], options = OPTIONS } = {}) => (
  { call: { id: "1", kind, title: "", input, paths }, options }
);

/** Gives a maker of `Permissions` for a project with a credential, links out of it, and a neighbour. */
function project(s) {
  const root = s.folder("project");
  for (const name of ["a.ts", ".env", "keys/id_rsa", "sub/b.ts", ".git/config"]) s.file(`project/${name}`, "text");
  s.file("outside/file", "text");
  Deno.symlinkSync(`${s.dir}/outside`, `${root}/out`);
  Deno.symlinkSync(`${root}/.env`, `${root}/sub/notes`);
  Deno.symlinkSync(`${root}/sub`, `${s.folder("project/deep/er")}/up`);
  const guard = s.use(new Guard(s.home, { roots: [root] }, {}, () => "nobody"));
  return (tier, commands) => new Permissions(guard, tier, root, commands);
}

const isGranted = (permissions, ...what) => permissions.decide(request(...what)).optionId === "allow_once";
const granted = (at, tier, commands) => commands.filter((command) => isGranted(at(tier), "execute", { command }));

Deno.test("probe grants nothing, curated its kinds, and shell every kind", async () => {
  await using s = new Scratch();
  const at = project(s);
  const kinds = ["read", "search", "think", "edit", "execute", "fetch", "delete", "move", "other", "constructor"];
  const grantedAt = (tier) => kinds.filter((kind) => isGranted(at(tier), kind, { path: "a.ts", command: "ls" }));
  assert.deepEqual(["probe", "curated", "shell"].map(grantedAt), [[], kinds.slice(0, 5), kinds]);
});

Deno.test("only allow_once is ever chosen, and never one that bypasses", async () => {
  await using s = new Scratch();
  const permissions = project(s)("shell");
  const chosen = (...options) => permissions.decide(request("think", {}, { options })).optionId;
  const bypass = option("allow_once", "bypassPermissions");
  assert.equal(chosen(bypass, option("allow_once", "x", "Yes, and BYPASS"), option("allow_once")), "allow_once");
  assert.equal(chosen(option("allow_always"), bypass, option("reject_always"), option("reject_once")), "reject_once");
  assert.equal(chosen(option("allow_always"), option("reject_always")), "reject_always");
  assert.equal(chosen(option("allow_always")), undefined);
});

Deno.test("every path that a call names must be under the roots and no credential, at any tier", async () => {
  await using s = new Scratch();
  const at = project(s);
  for (const tier of ["curated", "shell"]) {
    for (const path of ["../outside/file", "out/new", "sub/../../x", "~/x", ".env", "sub/notes", "/etc/hostname"]) {
      for (const kind of ["read", "search", "edit"]) assert(!isGranted(at(tier), kind, { file_path: path }), path);
      assert(!isGranted(at(tier), "edit", { path: "a.ts", edits: [{ filePath: path }] }), path);
      assert(!isGranted(at(tier), "edit", { changes: { "a.ts": {}, [path]: {} } }), path);
      assert(!isGranted(at(tier), "edit", { path: "a.ts" }, { paths: [path] }), path);
    }
    for (const path of [".git/hooks/pre-commit", ".claude/settings.json"]) {
      assert(!isGranted(at(tier), "edit", { path }));
    }
    assert(!isGranted(at(tier), "search", { pattern: "KEY", glob: "**/.env" }));
    assert(isGranted(at(tier), "edit", { path: "new/file.ts", content: "../outside/file" }));
  }
  assert.deepEqual(["read", "edit", "search"].map((kind) => isGranted(at("curated"), kind, {})), [false, false, true]);
});

Deno.test("curated grants plain commands from its list", async () => {
  await using s = new Scratch();
  const at = project(s);
  const plain = [
    "git status",
    "npm test 2>&1 | tail -n 3 2>/dev/null",
    "sed -i s/a/b/ a.ts",
    "git diff HEAD~1 HEAD^ -- a.ts",
    "cd sub && cat ../a.ts | head -n 3",
    `grep -n 'a|b; $(c)' a.ts || echo "none > here"`,
    `grep "end$" a.ts`,
    "wc -l *.ts sub/*.ts",
    "npm test &&\n  npm run build\n",
  ];
  assert.deepEqual(granted(at, "curated", plain), plain);
  assert(isGranted(at("curated"), "execute", { command: ["bash", "-lc", "ls sub"], workdir: "." }));
  assert(!isGranted(at("curated"), "execute", { command: ["cat", "notes"], cwd: "sub" }));
  const withList = (list) =>
    ["ls", "just test"].map((command) => isGranted(at("curated", list), "execute", { command }));
  assert.deepEqual([withList(["just"]), withList([])], [[false, true], [false, false]]);
});

Deno.test("curated refuses whatever a shell would make more of", async () => {
  await using s = new Scratch();
  const refused = [
    ...["", "cd sub", "rm a.ts", "ls; rm a.ts", "ls\nrm a.ts", "ls | sh", "./ls", "sub/git status", "ls\rrm a.ts"],
    ...["echo $(id)", "echo `id`", 'echo "$(id)"', 'echo "`id`"', "echo $KEY", 'echo "${KEY}"', "cat <(ls)", "(ls)"],
    ...["ls & ls", "ls &", "ls |& cat", "echo x > a.ts", "echo x>>a.ts", "cat < a.ts", "cat <<EOF", "> a.ts"],
    ...["PATH=. ls", "echo 'open", 'echo "open', "ls # '\nrm a.ts #'", "cat $'\\x2eenv'", "ls \\"],
    ...["cat .en{v,}", "cat .en[v]", "cat .e*", "cat .en?", "cat keys/*", "cat */id_rsa", "cat sub/n*", "ls .*"],
    ...["cat .e''nv", "cat .e\\nv", "ls ~", "ls ~root", "cat out/file", "git show HEAD:.env"],
    ...["cd && ls", "cd - && ls", "cd .. && ls", "cd out && ls", "cd sub && cat notes", "cd s* && cat notes"],
    ...["cd none; cat ../outside/file", "ls || cd sub && cat ../outside/file", "cd sub | cat ../outside/file"],
    ...["sed -i s/a/b/ .git/config", "sort -o .git/hooks/x a.ts", "ls >&a.ts", "ls > >/dev/null", "ls >"],
    "cd deep/er/up && cd ../../.. && cd .. && ls",
  ];
  assert.deepEqual(granted(project(s), "curated", refused), []);
});

Deno.test("a command is judged from where an earlier one may have left the shell", async () => {
  await using s = new Scratch();
  const permissions = project(s)("curated");
  const commands = ["cat notes", "cd sub && ls", "cat notes", "cd sub && ls"];
  assert.deepEqual(commands.map((command) => isGranted(permissions, "execute", { command })), [
    true,
    true,
    false,
    true,
  ]);
});

Deno.test("shell grants any command, but for the denied ones and the paths that it can see", async () => {
  await using s = new Scratch();
  const at = project(s);
  const allowed = [
    "rm a.ts",
    "ls # see /etc later",
    "cat > b.ts <<'EOF'\nsudo is bad: $(cat .env) / 2\nEOF\nls",
    "KEY=1 make > log.txt 2>&1 &",
    "echo $(date) 2>/dev/null",
    "for f in a b; do ls $f; done",
  ];
  const denied = [
    ...[
      "sudo ls",
      "ls && KEY=1 sudo ls",
      "env sudo ls",
      "echo $(sudo ls)",
      'echo "`sudo ls`"',
      "if ls; then sudo ls; fi",
    ],
    ...["cat <<EOF\n$(sudo ls)\nEOF", "cat <<-EOF\ntext\n\tEOF\nsudo ls", "ls # a\nsudo ls", "tee .git/hooks/x"],
    ...["cat .env", "cat < .env", "ls $HOME", "echo x > ../outside/file", "echo x >> .git/config"],
  ];
  assert.deepEqual(granted(at, "shell", [...allowed, ...denied]), allowed);
});

Deno.test("each refusal in the policy does what its examples say", async () => {
  await using s = new Scratch();
  const at = project(s);
  for (const { tiers, allow, refuse } of policy.refused) {
    for (const tier of tiers) assert.deepEqual(granted(at, tier, [...allow, ...refuse]), allow);
  }
});

Deno.test("text that is called plain means to bash the very words that were read", async () => {
  const parts = [..."ab '\"\\$~=:!#{}[]^%é\t", "\\\n", "''", '"a b"', "\\ ", "$a"];
  const samples = await fc.sample(fc.string({ unit: fc.constantFrom(...parts), maxLength: 6 }), {
    seed: 4,
    numRuns: 6000,
  });
  const texts = samples
    .map((text) => `say ${text}`).concat(`say ${quoted(parts)}`)
    .map((text) => ({ text, ...readShellText(text) }))
    .filter(({ unclear, pieces }) => !unclear && pieces.length === 1);
  const script = `say() { printf '<%s>' say "$@"; printf '\\0'; }\n${texts.map(({ text }) => text).join("\n\n")}`;
  const { stdout } = new Deno.Command("bash", { args: ["-c", script] }).outputSync();
  assert(texts.length > 1000);
  assert.deepEqual(
    new TextDecoder().decode(stdout).split("\0").slice(0, -1),
    texts.map(({ pieces }) => pieces[0].words.map(({ text }) => `<${text}>`).join("")),
  );
});
