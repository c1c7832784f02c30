// The verdict as a function: the examples in policy/commands.json, and properties over made-up paths and commands.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import * as fc from "fast-check";
import { RULES, wordsOf } from "../src/guard/command_rules.ts";
import { withSeatbelt } from "../src/guard/confine.ts";
import { harmlessConfig } from "../src/guard/git_view.ts";
import { judgePath } from "../src/guard/path_verdict.ts";
import { rootRules } from "../src/guard/root_rules.ts";
import { isWithin, realPathOf } from "../src/guard/roots.ts";
import { judge } from "../src/guard/verdict.ts";
import { Scratch } from "./support/scratch.ts";

const FOLDERS = ["/", "/etc", "/usr", "/p", "/p/app", "/p/app/docs", "/p/app/tools", "/p/app/.git"];
const FILES = ["/etc/passwd", "/p/outside.txt", "/p/app/README.md", "/p/app/.env"];
const PROGRAMS = "cat echo env find git grep ls make nice node npm rg timeout xargs".split(" ");
const { isCredential } = rootRules("/warrant");
const facts = {
  realPath: (path) => resolve(path),
  kind: (path) => FOLDERS.includes(resolve(path)) ? "folder" : FILES.includes(resolve(path)) ? "other" : undefined,
  findProgram: (word) =>
    word === "tools/cat" ? "/p/app/tools/cat" : PROGRAMS.includes(word) ? `/usr/${word}` : undefined,
  interpreterOf: () => [],
  isCredential: (name) => isCredential(name),
  runsLater: (name) => name === ".git",
};
const verdictOn = (argv, tier, more = {}) =>
  judge({ argv }, { tier, roots: ["/p/app"], preApproved: [], curatedRun: {}, ...more }, facts);
const argvOf = (example) => example.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, ""));
const SEEDED = { seed: 4, numRuns: 500 };

Deno.test("each rule that holds at every tier does what its examples say", () => {
  const { denied, wrappers, starters, removal, paths } = RULES;
  for (const { reason, allow, refuse } of [...denied, wrappers, starters, removal, paths]) {
    assert(reason && allow.length > 0 && refuse.length > 0);
    for (const example of allow) assert.equal(verdictOn(argvOf(example), "shell").reason, undefined, example);
    for (const example of refuse) {
      for (const tier of ["curated", "shell"]) {
        assert.match(verdictOn(argvOf(example), tier).reason ?? "", /^denied/, example);
      }
    }
  }
});

Deno.test("each curated rule does what its examples say, and the probe tier runs none", () => {
  for (const { reason, allow, refuse } of RULES.curated) {
    assert(allow.length > 0 && refuse.length > 0);
    for (const example of allow) {
      assert.equal(verdictOn(argvOf(example), "curated").rule, reason, example);
      assert.equal(verdictOn(argvOf(example), "probe").reason, "tier_insufficient");
    }
    for (const example of refuse) {
      assert.equal(verdictOn(argvOf(example), "curated").reason, "not_allowlisted", example);
    }
  }
});

Deno.test("a malformed command is refused by name", () => {
  const reasons = [[], [" "], ["ls | wc"], ["echo", "a\0"], ["echo", "x".repeat(200_000)], ["constructor", "x"]]
    .map((argv) => verdictOn(argv, "curated").reason);
  assert.deepEqual(reasons, [
    ...["empty_command", "empty_command", "shell_metacharacter"],
    ...["denied_argument", "denied_argument", "not_allowlisted"],
  ]);
});

Deno.test("curatedRun adds names, preApproved spares a question, and neither lifts a refusal", () => {
  const curatedRun = { make: ["check"], git: ["push"], sudo: [], timeout: [] };
  const reasons = ["make check", "make clean", "git push", "sudo ls", "timeout 1 sh"]
    .map((command) => verdictOn(argvOf(command), "curated", { curatedRun }).reason);
  assert.deepEqual(reasons, [undefined, "not_allowlisted", "not_allowlisted", "denied_command", "denied_command"]);
  const asks = ["cat README.md", "ls", "tools/cat", "sudo"]
    .map((command) => verdictOn(argvOf(command), "shell", { preApproved: ["cat", "sudo"] }).needsConfirmation);
  assert.deepEqual(asks, [false, true, true, undefined]);
});

Deno.test("a denied command is refused under any wrappers, in any letter case", async () => {
  const wrapper = fc.constantFrom("env", "env A=b", "nice -n 5", "timeout -s KILL 5", "xargs -I ls", "find . -exec");
  const name = fc.constantFrom(...RULES.denied.flatMap(({ names }) => wordsOf(names.replaceAll("*", "x"))));
  await fc.assert(
    fc.property(
      fc.array(wrapper, { maxLength: 12 }),
      fc.mixedCase(name),
      fc.constantFrom("", "/bin/"),
      (all, name, folder) => {
        assert.equal(verdictOn([...all.flatMap(argvOf), folder + name], "shell").reason, "denied_command");
      },
    ),
    SEEDED,
  );
});

Deno.test("any argv gets a verdict, what is curated cannot write, and shell admits all that curated does", async () => {
  const words = RULES.curated.flatMap(({ allow, refuse }) => [...allow, ...refuse]).map(argvOf);
  const argument = fc.oneof(fc.constantFrom(...words.flat(), "--", "-C", "__proto__"), fc.string());
  await fc.assert(
    fc.property(fc.constantFrom(...words), fc.array(argument, { maxLength: 4 }), (start, rest) => {
      const [curated, shell] = ["curated", "shell"].map((tier) => verdictOn([...start, ...rest], tier));
      assert(curated.reason ? curated.detail : curated.rule && shell.rule && shell.needsConfirmation);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

Deno.test("a path is allowed exactly when the system would find it in the root, and it is no credential", async () => {
  await using s = new Scratch();
  const root = s.folder("app");
  for (const name of ["app/a/file", "app/a/.ENV", "app-private/file"]) s.file(name, "");
  const links = { out: "../../app-private", up: "..", secret: ".ENV", later: "../../app-private/new", loop: "loop" };
  for (const [name, target] of Object.entries(links)) Deno.symlinkSync(target, `${root}/a/${name}`);
  const place = { roots: [root], cwd: `${root}/a`, facts: { ...facts, realPath: realPathOf } };
  const name = fc.constantFrom("..", ".", "a", "app", "file", "new", ".ENV", "out", "up", "secret", "later");
  const paths = (await fc.sample(fc.array(name, { minLength: 1, maxLength: 5 }), SEEDED)).map((names) =>
    names.join("/")
  );
  const { stdout } = new Deno.Command("realpath", { args: ["-m", "--", ...paths], cwd: place.cwd }).outputSync();
  new TextDecoder().decode(stdout).trim().split("\n").forEach((real, index) => {
    const isAllowed = isWithin(real, root) && !`${real}/${paths[index]}`.includes(".ENV");
    assert.equal(judgePath(paths[index], "read", place) === undefined, isAllowed, paths[index]);
  });
  assert.equal(realPathOf(`${root}/a/loop`), `${root}/a/loop`);
});

Deno.test("git's config keeps what a repository needs, and no program or password", () => {
  const config = [
    "[core] fsmonitor = evil",
    "\tBare = false",
    '[remote "origin"]',
    "url = https://bot:pass@word@example.com/a.git?key=word",
    "pushurl = ssh://git@example.com/a.git",
    "uploadpack = evil \\",
    "url = evil",
    "[include]",
    "path = evil",
  ].join("\r\n");
  assert.equal(
    harmlessConfig(config),
    '[core]\n\tbare = false\n[remote "origin"]\n\turl = https://example.com/a.git\n\tpushurl = ssh://git@example.com/a.git\n',
  );
});

Deno.test("the profile for macOS denies by default, and a path in it stays text", () => {
  const mounts = [{ path: '/a") (allow default', access: "read" }, { path: "/a/.env", access: "hideFile" }];
  const { argv } = withSeatbelt({ argv: ["ls"], cwd: "/a", env: {}, mounts, network: false }, "sandbox-exec");
  assert.match(argv[2], /\(deny default\)[^]*"\/a\\"\) \(allow default"[^]*\(deny file-read-data .*"\/a\/\.env"\)\)$/);
  assert.doesNotMatch(argv[2], /network/);
});
