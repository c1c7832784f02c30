// Git through the guard: its history, its config, and tracked files that are hidden.
import assert from "node:assert/strict";
import { CANARY, Project } from "./support/project.ts";
import { exists } from "./support/scratch.ts";

function withSecretsInHistory() {
  const p = new Project();
  for (const name of [".Env", "config/credentials.json", ".ssh/config"]) p.file(`app/${name}`, `${CANARY}\n`);
  p.file("app/.gitattributes", "* diff\n");
  p.file("app/real.txt", `${CANARY}\n`);
  Deno.symlinkSync("real.txt", `${p.root}/prod.env`);
  p.commit();
  p.git("tag", "blob", "HEAD:.Env");
  p.git("rm", ".Env");
  p.commit();
  p.file("app/README.md", "# Lantern\nA draft\n");
  return p;
}

Deno.test("curated git shows history without the credentials in it, however they are asked for", async () => {
  await using p = withSecretsInHistory();
  const [blob, tree, other] = ["HEAD~:.Env", "HEAD:.ssh", "HEAD:README.md"].map((name) => p.git("rev-parse", name));
  assert.match(await p.output("curated", "git log -p"), /\+# Lantern/);
  assert.equal(await p.output("curated", "git show HEAD:README.md"), "# Lantern\n");
  assert.equal(await p.output("curated", "git log --oneline -Splum"), "");
  for (
    const command of [
      ...[`show ${blob}`, "show blob", `show ${tree}:config`, `diff ${blob} ${other}`, `diff ${blob}..${other}`],
      ...["show --tags", "show HEAD:real.txt", "diff HEAD:.ssh..HEAD:config", "diff HEAD:.ssh...HEAD:config"],
      ...["show HEAD~:.Env", "show :config/credentials.json", "log -p --text", "diff -R HEAD~2 HEAD", "show HEAD~"],
      ...["diff HEAD~2:README.md HEAD:config", "log -p --word-diff -- config", `show -n 1 ${blob}`, "log -p --all"],
    ]
  ) await p.exec("curated", `git ${command}`);
  assert.match((await p.exec("curated", `cat .git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`)).output, /No such/);
  Deno.removeSync(`${p.root}/.git/info`, { recursive: true });
  assert.match(await p.output("curated", "git log -p"), /\+# Lantern/);
});

Deno.test("a tracked credential that is hidden does not look deleted, and is never committed so", async () => {
  await using p = withSecretsInHistory();
  for (const tier of ["curated", "shell"]) {
    assert.equal(await p.output(tier, "git status --short"), " M README.md\n");
    assert.equal(await p.output(tier, "git diff --numstat HEAD"), "1\t0\tREADME.md\n");
  }
  assert.equal(await p.output("curated", "git ls-files -m"), "README.md\n");
  for (const command of ["diff --text", "add -A", "commit -am All"]) await p.exec("shell", `git ${command}`);
  await p.output("shell", "git commit -m One README.md");
  assert.equal(p.git("diff", "--name-only", "HEAD~"), "README.md");
  assert.equal(p.git("status", "--short"), "");
});

Deno.test("a repository's config starts no program and shows no password", async () => {
  await using p = new Project();
  const program = p.file("app/program", `#!/bin/sh\necho ${CANARY} >&2\n`, 0o755);
  p.file("app/.gitattributes", "*.md diff=own filter=own\n");
  p.file("app/included", `[diff "own"]\ntextconv = ${program}\n`);
  p.file("app/README.md", "# Changed\n");
  for (const key of ["core.fsmonitor", "diff.external", "filter.own.clean", "core.pager"]) {
    p.git("config", key, program);
  }
  p.git("config", "include.path", "../included");
  p.git("remote", "add", "origin", `https://bot:${CANARY}@example.com/app.git`);
  assert.match(await p.output("curated", "git diff"), /\+# Changed/);
  for (const command of ["git status", "git log -p", "cat .git/config"]) await p.output("curated", command);
  assert.equal(await p.output("curated", "git remote get-url origin"), "https://example.com/app.git\n");
  // Without its filter, git would store the wrong content.
  assert.match((await p.exec("shell", "git add README.md")).output, /Read-only/);
});

Deno.test("a confirmed git command may write .git, but for its config and hooks", async () => {
  await using p = new Project();
  p.file("app/.git/hooks/pre-commit", `#!/bin/sh\necho ${CANARY}\n`, 0o755);
  p.file("user/.config/git/ignore", "*.log\n");
  for (const name of ["new.txt", "debug.log"]) p.file(`app/${name}`, "text\n");
  assert.equal(await p.output("shell", "git clean -nd"), "Would remove new.txt\n");
  assert.equal(await p.output("shell", "git add -A"), "");
  await p.output("shell", "git commit -m New");
  assert.equal(p.git("show", "--name-only", "--format=%an"), "Ada\n\nnew.txt");
  assert.notEqual((await p.exec("shell", "git config core.pager evil")).exit_code, 0);
  p.config({ controller: { preApproved: ["git"] } });
  assert.match((await p.exec("shell", "git tag unasked", [])).output, /Read-only/);
  assert(!exists(`${p.root}/.git/refs/tags/unasked`) && !p.git("config", "--list").includes("evil"));
});
