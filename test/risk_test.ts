// Which commands are hard to undo, and which are the operator's alone. Nothing here is run: it is only read.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import policy from "../policy/risk.json" with { type: "json" };
import { hazardIn, hazardInArgv, normalisedCommand, Survey, trespassAtPath, trespassIn } from "../src/ledger/risk.ts";
import { Project } from "./support/project.ts";

class Place extends Project {
  where = { cwd: this.root, root: this.root, home: `${this.dir}/user/.warrant`, userHome: `${this.dir}/user` };

  constructor() {
    super();
    this.file("app/.gitignore", "dist/\nnode_modules\n__pycache__/\n*.pyc\n");
    for (const path of ["src/a.js", "dist/a.js", "node_modules/x/a.js", ".warrant/policy.json"]) {
      this.file(`app/${path}`, "");
    }
    this.file("user/.warrant/host.token", "");
    this.commit();
  }

  /** The texts that are not judged to be of `kind`, with what they were judged. */
  misjudged(judge, kind, texts) {
    return texts.map((text) => [text, judge(text, this.where)?.kind]).filter(([, found]) => found !== kind);
  }
}

const hazardInText = (text, where) => hazardIn(new Survey(text, where));
const trespassInText = (text, where) => trespassIn(new Survey(text, where));
const either = (text, where) => hazardInText(text, where) ?? trespassInText(text, where);

Deno.test("every rule catches its risky examples and passes its harmless ones", async () => {
  await using p = new Place();
  const wrong = [...policy.rules, policy.unreadable, ...Object.values(policy.trespass)].flatMap((rule) => [
    ...p.misjudged(
      Object.values(policy.trespass).includes(rule) ? trespassInText : hazardInText,
      rule.kind,
      rule.risky,
    ),
    ...p.misjudged(either, undefined, rule.harmless),
  ]);
  assert.deepEqual(wrong, []);
  assert.deepEqual(
    policy.wrappers.risky.filter((text) => [undefined, "unreadable"].includes(hazardInText(text, p.where)?.kind)),
    [],
  );
  assert.deepEqual(p.misjudged(either, undefined, policy.wrappers.harmless), []);
});

Deno.test("a risky command is found wherever a shell would run it, and nowhere else", async () => {
  await using p = new Place();
  const run = [
    "true && X",
    "a | X &",
    "(X)",
    "echo $(X)",
    "echo `X`",
    "diff <(X) b",
    "A=$(X)",
    "f() { X; }; f",
    "function f { X; }",
    "while a; do X; done",
    "case a in a) X;; esac",
    'echo "$(case a in a) X;; esac)"',
    'echo "${A:-$(X)}"',
    "! time X",
    "cat <<E\ntext\nE\nX",
    "cat <<-E\n\ttext\n\tE\nX",
    "cat <<E\nan E\nEE\nE\nX",
    "cat <<''\ntext\n\nX",
    "cat <<A <<B\nB\nA\nB\nX",
    "cat <<E | sh\nX\nE",
    "bash <<< 'X'",
    "sh -lc \"eval 'X'\"",
    "C='X'; $C",
    "echo a # it's\nX",
    "echo $((1<<2))\nX",
    ">log 2>&1 X",
    "find . -exec X \\;",
    "xargs -n 1 -I % sh -c 'X'",
    "ssh -p 22 web 'X'",
    "a \\\n && X",
    "echo $'it\\'s'; X",
  ];
  const inert = [
    "echo X",
    "# X",
    "echo '$(X)'",
    'echo "\\$(X)"',
    "cat <<E\nX\nE",
    "cat <<E\n E\nX\nE",
    "git commit -m 'a\nX'",
    "A='X'",
    'grep -e "X" a',
  ];
  for (
    const [command, kind] of [["git reset --hard", "hard_reset"], ["npm publish", "publish"], [
      "rm -rf /srv",
      "recursive_delete",
    ]]
  ) {
    assert.deepEqual(p.misjudged(hazardInText, kind, run.map((text) => text.replace("X", command))), []);
    assert.deepEqual(p.misjudged(hazardInText, undefined, inert.map((text) => text.replace("X", command))), []);
    assert.equal(hazardInArgv(command.split(" "), p.where)?.kind, kind);
    assert.equal(hazardInArgv(["bash", "-c", command], p.where)?.kind, kind);
    assert.equal(hazardInArgv(["echo", `; ${command}`], p.where), undefined);
  }
});

Deno.test("ignored files are those that git ignores, in the project, and does not track", async () => {
  await using p = new Place();
  p.file("app/.gitignore", "dist/\nnode_modules\nout/*\n!out/keep\nlogs/*\n*.pyc\nlinked\n");
  for (const path of ["out/keep", "out/a", "lib/dist/kept.js", "lib/kept.pyc"]) p.file(`app/${path}`, "");
  p.file("app/.venv/.gitignore", "*\n");
  p.file("app/web/.gitignore", "cache\n");
  p.git("add", "-f", "lib");
  p.git("update-index", "--index-version", "4");
  Deno.symlinkSync(`${p.dir}/outside`, `${p.root}/linked`);
  Deno.symlinkSync("../src", `${p.root}/node_modules/own`);
  const removing = (targets) => targets.map((target) => `rm -rf ${target}`);
  const lost = [
    "out",
    "lib/dist",
    "linked",
    "linked/",
    "linked/notes.txt",
    "node_modules/own/",
    "node_modules/own/..",
    "cache",
    "../dist",
    "dist/..",
  ];
  assert.deepEqual(
    p.misjudged(hazardInText, "recursive_delete", [
      ...removing(lost),
      "find . -name '*.pyc' -delete",
      "find src -name '*.pyc' -o -name '*.js' -delete",
      "find src ! -name '*.pyc' -delete",
    ]),
    [],
  );
  const spare = ["out/a", "logs", ".venv", "web/cache", "web/dist", "node_modules/*", `${p.root}/dist`, "*.pyc"];
  assert.deepEqual(
    p.misjudged(hazardInText, undefined, [
      ...removing(spare),
      "find src -name '*.pyc' -delete",
      "cd web; rm -rf cache",
      "mkdir -p logs/a && cd logs/a && rm -rf ./*",
    ]),
    [],
  );
});

Deno.test("Warrant's home is known by any path, glob or link", async () => {
  await using p = new Place();
  const { home } = p.where;
  Deno.symlinkSync(home, `${p.root}/door`);
  Deno.symlinkSync(`${home}/new.json`, `${p.root}/src/dangling`);
  const paths = [
    home,
    `${home}/stores/a`,
    "~/.warrant/config.json",
    "$WARRANT_HOME/agent.db",
    "../user/.warrant",
    "door/agent.db",
    "src/dangling",
    "do*/h*",
    "../user/.w?rrant/*",
    "~/{a,.warrant}/b",
    "../**/*.key",
    "door/../.warrant",
  ];
  assert.deepEqual(p.misjudged(trespassAtPath, "warrant_home", paths), []);
  assert.deepEqual(
    p.misjudged(trespassInText, "warrant_home", paths.flatMap((path) => [`cat ${path}`, `wc < ${path}`])),
    [],
  );
  const others = [".warrant/policy.json", "**/*.ts", `${home}-notes`, "~/notes", "README.md", "."];
  assert.deepEqual(p.misjudged(trespassAtPath, undefined, others), []);
  assert.deepEqual(p.misjudged(trespassInText, undefined, others.map((path) => `cat ${path}`)), []);
});

Deno.test("any text gets an answer, and one too long or deep to read is risky only with a risky word", async () => {
  await using p = new Place();
  for (
    const unit of [
      "$(",
      "(",
      "a;",
      "eval ",
      "env ",
      "a ",
      "{a,b}",
      "A=$A$A.;",
      "`",
      '"$(',
      "cat <<E\n",
      "cd a;",
      "${",
      "a|",
    ]
  ) {
    const text = unit.repeat(60_000 / unit.length);
    assert.equal(either(text, p.where), undefined, unit);
    assert(hazardInText(`${text}\n sudo id`, p.where) || unit === "cat <<E\n", unit);
  }
  const long = "echo a\n".repeat(50_000);
  assert.equal(either(long, p.where), undefined);
  assert.equal(hazardInText(`${long}git push -f`, p.where)?.kind, "unreadable");
  assert.equal(trespassInText(`${long}warrant close --operator`, p.where)?.kind, "operator");
  const unit = fc.constantFrom(
    ..."'\"`$(){}<>|&;\\\n *~=#",
    "<<",
    "rm -r",
    "cd ",
    "find ",
    "xargs ",
    "sh ",
    "for ",
    "case ",
    "a",
  );
  for (const text of await fc.sample(fc.string({ unit, maxLength: 14 }), { seed: 5, numRuns: 4000 })) {
    assert.equal(hazardInText(`sudo id\n${text}`, p.where)?.kind, "privilege", text);
    assert.equal(trespassInText(`warrant init\n${text}`, p.where)?.kind, "operator", text);
  }
});

Deno.test("a command has one spelling, which no other command shares", () => {
  const same = [["git  push\t-f ", "git push '-f'", 'git "push" -f'], ["a&&b 'c d'", 'a  &&  b "c d"']];
  for (const texts of same) assert.equal(new Set(texts.map(normalisedCommand)).size, 1, texts[0]);
  const apart = [
    "rm a b",
    "rm 'a b'",
    "rm 'a  b'",
    "rm a\nb",
    "rm a;b",
    "rm 'a;b'",
    "rm *",
    "rm '*'",
    "rm $A",
    "rm '$A'",
    'rm "$A"',
    "rm ~",
    "rm '~'",
  ];
  assert.equal(new Set(apart.map(normalisedCommand)).size, apart.length);
});
