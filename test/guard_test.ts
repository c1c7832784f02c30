// `warrant exec` in the real sandbox.
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { rootRules } from "../src/guard/root_rules.ts";
import { Surveyor } from "../src/guard/survey.ts";
import { processesOf, procText } from "./support/faults.ts";
import { CANARY, Project } from "./support/project.ts";
import { eventually, exists, pause } from "./support/scratch.ts";
import { answer, inTerminal } from "./support/terminal.ts";

const TOKEN = `ghp_${"aB3".repeat(12)}`;
const perl = (script) => ["perl", "-e", script];
const isRunning = (text) =>
  new Deno.Command("sh", { args: ["-c", `grep -aqs '${text}' /proc/*/cmdline`] }).outputSync().success;

Deno.test("exec gives a command's output and code, and refuses by default", async () => {
  await using p = new Project();
  const here = { cwd: p.root };
  assert.deepEqual(await p.warrant(["exec", "--allow", "curated", "--", "cat", "README.md"], here), {
    code: 0,
    stdout: "# Lantern\n",
    stderr: "",
  });
  assert.equal((await p.warrant(["exec", "--allow", "curated", "--", "ls", "absent"], here)).code, 2);
  const refused = await p.warrant(["exec", "--", "ls"], here);
  assert.deepEqual([refused.code, /tier_insufficient/.test(refused.stderr)], [1, true]);
  assert.match((await p.warrant(["exec", "--", "ls"], { cwd: p.userHome })).stderr, /your home folder/);
  assert.equal((await p.exec("curated", "ls", ["--cwd", "outside"])).reason, "root_not_declared");
  assert.equal((await p.exec("shell", "no-such-program")).exit_code, 127);
});

Deno.test("policy check gives the verdict and runs nothing, and policy prints the rules in force", async () => {
  await using p = new Project();
  p.config({ controller: { tier: "shell", roots: [p.root] } });
  const check = async (...argv) => JSON.parse((await p.warrant(["policy", "check", "--json", "--", ...argv])).stdout);
  assert.deepEqual(await check("touch", "a"), { verdict: "confirm", writes: true, network: false });
  assert.equal((await check("sudo", "ls")).reason, "denied_command");
  assert(!exists(`${p.root}/a`) && !exists(`${p.home}/journal`));
  assert.match((await p.warrant(["policy"])).stdout, /tier +shell[^]*sudo[^]*git log/);
});

Deno.test("no credential is read by name, recursion or link, and nothing outside the root", async () => {
  await using p = new Project();
  for (const name of [".env", "deep/ID_RSA", ".aws/config"]) p.file(`app/${name}`, `word ${CANARY}\n`);
  p.file("app/.env.example", "word of an example\n");
  Deno.symlinkSync(".env", `${p.root}/soft`);
  Deno.linkSync(`${p.root}/.env`, `${p.root}/hard`);
  Deno.symlinkSync("../outside", `${p.root}/away`);
  for (
    const command of [
      "cat .env",
      "cat soft",
      "cat away/notes.txt",
      "cat .aws/config",
      "cat hard",
      "cat /proc/../etc/passwd",
    ]
  ) {
    assert.equal((await p.exec("curated", command)).reason, "denied_argument", command);
  }
  assert.equal(await p.output("curated", "grep -r word . --exclude-dir=.git"), "./.env.example:word of an example\n");
  await p.exec("curated", "grep -R plum .");
  const reader = perl(`for (qw(.env hard away/notes.txt README.md)) { open F, $_ and print <F> }`);
  assert.equal(await p.output("shell", reader), "# Lantern\n");
  const { output } = await p.exec("curated", "env", [], { PARENT_VALUE: CANARY, ANTHROPIC_API_KEY: CANARY });
  assert.deepEqual(output.match(/^\w+/gm).sort(), ["HOME", "PATH", "PWD", "TMPDIR"]);
});

Deno.test("a file that a script left open to Warrant does not reach the command", async () => {
  await using p = new Project();
  const wrap = ["bash", "-c", 'exec "$@" 3<"$0" 9<"$0" 10<"$0" 200<"$0"', `${p.dir}/outside/notes.txt`];
  const reader = perl(`for (3, 9, 10, 200) { print open(F, "<&=$_") ? <F> : "closed " }`);
  const { stdout } = await p.warrant(["exec", "--allow", "shell", "--yes", "--", ...reader], { cwd: p.root, wrap });
  assert.equal(stdout, "closed ".repeat(4));
});

Deno.test("exec ends its command once nobody reads the output", async () => {
  await using p = new Project();
  const endless = perl("$| = 1; while (1) { print qq(line\\n); select undef, undef, undef, 0.01 }");
  const wrap = ["sh", "-c", '"$@" | head -1', "sh"];
  const { stdout } = await p.warrant(["exec", "--allow", "shell", "--yes", "--", ...endless], { cwd: p.root, wrap });
  assert.deepEqual([stdout, (await p.json(["journal"]))[0].outcome], ["line\n", "cancelled"]);
});

Deno.test("curated writes nothing, and shell writes only in the root and not what runs later", async () => {
  await using p = new Project();
  p.config({ controller: { curatedRun: { touch: [] } } });
  assert.match((await p.exec("curated", "touch made")).output, /Read-only/);
  const paths = ["made", "../outside/made", ".git/hooks/pre-commit", ".vscode/tasks.json", ".mcp.json", ".git/x"];
  await p.output("shell", perl(`mkdir ".vscode"; open F, ">", $_ for qw(${paths.join(" ")})`));
  assert.deepEqual(paths.filter((path) => exists(`${p.root}/${path}`)), ["made"]);
  assert.deepEqual([...Deno.readDirSync(p.root)].map(({ name }) => name).sort(), [".git", "README.md", "made"]);
});

Deno.test("a denied program cannot be started by another one", async () => {
  await using p = new Project();
  for (const name of ["sudo", "harmless"]) p.program(name, `echo ${name} ran`);
  Deno.symlinkSync("../bin/sudo", `${p.root}/lift`);
  p.file("app/script", "#!/usr/bin/env bash\n", 0o755);
  for (const name of ["./lift", "./script"]) assert.equal((await p.exec("shell", name)).reason, "denied_command");
  assert.match((await p.exec("shell", ["sed", "1e harmless", "README.md"])).output, /sandbox mode/);
  assert.equal(await p.output("shell", perl(`system $_ for qw(sudo ./lift harmless)`)), "harmless ran\n");
});

Deno.test("the system's denied programs are covered, with overlays and without", async () => {
  await using p = new Project();
  const tryEach = perl(`print grep { qx($_ --version) } qw(dd chmod shred true)`);
  assert.equal(await p.output("shell", tryEach), "true");
  const proof = `${p.home}/guard/proof`;
  // These are links, which only an overlay can cover.
  const links = await p.output("shell", perl(`print grep { -l } qw(/usr/bin/sg /usr/sbin/reboot /usr/sbin/mkfs.ext4)`));
  assert(links === "" || !Deno.readTextFileSync(proof).endsWith("overlays"), links);
  Deno.writeTextFileSync(proof, Deno.readTextFileSync(proof).replace("\noverlays", ""));
  assert.equal(await p.output("shell", tryEach), "true");
});

Deno.test("a mount among the system's programs costs one command at most", async () => {
  await using p = new Project();
  const args = ["exec", "--allow", "shell", "--yes", "--", ...perl(`print grep { qx($_ --version) } qw(dd true)`)];
  const wrap = ["unshare", "-m", "sh", "-c", 'mount --bind /usr/bin/yes /usr/bin/yes && exec "$@"', "sh"];
  await p.warrant(args, { cwd: p.root });
  await p.warrant(args, { cwd: p.root, wrap });
  assert.deepEqual(await p.warrant(args, { cwd: p.root, wrap }), { code: 0, stdout: "true", stderr: "" });
});

Deno.test("only a rule that grants the network has it, and no socket in a root connects", async () => {
  await using p = new Project();
  using port = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  using _socket = Deno.listen({ transport: "unix", path: `${p.root}/socket` });
  const dial = `use IO::Socket; print IO::Socket::INET->new("127.0.0.1:${port.addr.port}") ? "online" : "offline";
    print " socket" if IO::Socket::UNIX->new("socket")`;
  p.program("gh", `perl -e '${dial}'`);
  assert.equal(await p.output("curated", "gh pr list"), "online");
  assert.equal(await p.output("shell", "gh pr merge"), "offline");
});

Deno.test("a time limit, a cancel and a command's own end each end its whole tree", async () => {
  await using p = new Project();
  const withDaemon = (mark, rest) => perl(`use POSIX; unless (fork) { setsid; exec "sleep", 9000 + ${mark} } ${rest}`);
  const { status, exit_code } = await p.exec("shell", withDaemon(111, "sleep 999"), ["--yes", "--max-time", "0.3"]);
  assert.deepEqual([status, exit_code], ["timeout", 124]);
  await p.output("shell", withDaemon(112, "select undef, undef, undef, 0.1"));
  const waiting = p.spawn(["exec", "--allow", "shell", "--yes", "--", ...withDaemon(113, "sleep 999")], {
    cwd: p.root,
  });
  await eventually(() => isRunning("sleep.911[3]"));
  assert.equal((await waiting.kill("SIGINT")).code, 124);
  await eventually(() => !isRunning("sleep.911[123]"));
});

Deno.test("a command does not outlive a kill of Warrant while its sandbox is being set up", async () => {
  await using p = new Project();
  await p.output("shell", "true");
  for (const delayMs of [0, 2, 5]) {
    const running = p.spawn(["exec", "--allow", "shell", "--yes", "--", "sleep", "100"], { cwd: p.root });
    const { pid } = running.child;
    // Without a pause, since the whole set-up takes a few milliseconds.
    while (!procText(pid, `task/${pid}/children`)) assert.doesNotMatch(procText(pid, "stat"), /^$|\) Z /);
    await pause(delayMs);
    await running.kill();
    await eventually(() => processesOf(p).length === 0);
  }
});

Deno.test("the sandbox's first process stays in the group that a cancel ends, and the command cannot signal that", async () => {
  await using p = new Project();
  // Inside, a group that was begun outside has the number 0.
  const script = `$SIG{TERM} = "IGNORE"; kill TERM => 0; print getpgrp(1), " ", getpgrp() == $$`;
  assert.equal(await p.output("shell", perl(script)), "0 1");
});

Deno.test("output is masked across writes, keeps its characters, and is capped", async () => {
  await using p = new Project();
  const slowly = `$| = 1; for ("${TOKEN.slice(0, 9)}", "${
    TOKEN.slice(9)
  } caf\\xc3", "\\xa9") { print; select undef, undef, undef, 0.03 }`;
  assert.equal(await p.output("shell", perl(slowly)), "[redacted] café");
  const { output, truncated, exit_code } = await p.exec("shell", perl(`print "line\\n" x 5e6; exit 3`));
  assert.deepEqual([output.length, truncated, exit_code], [65_536, true, 3]);
});

Deno.test("shell asks the owner at the terminal, and refuses when nobody is there", async () => {
  await using p = new Project();
  assert.equal((await p.exec("shell", "touch alone", [])).reason, "confirmation_required");
  for (const [name, typed] of [["declined", "n"], ["two\nlines", "y"]]) {
    const terminal = inTerminal(p, ["exec", "--allow", "shell", "--root", p.root, "--", "touch", name]);
    await answer(terminal, name === "declined" ? "touch declined" : String.raw`touch "two\nlines"`, typed);
    await terminal.done;
  }
  assert.deepEqual(["alone", "declined", "two\nlines"].map((name) => exists(`${p.root}/${name}`)), [
    false,
    false,
    true,
  ]);
});

Deno.test("every request is journalled, masked, before it runs, and the audit sees an edit", async () => {
  await using p = new Project();
  await p.exec("curated", ["echo", TOKEN, "--password", "hunter2hunter2"]);
  await p.exec("curated", "sudo ls");
  const killed = p.spawn(["exec", "--allow", "shell", "--yes", "--", ...perl(`$| = 1; print "up\\n"; sleep 99`)], {
    cwd: p.root,
  });
  await killed.prints("up");
  await killed.kill();
  const entries = await p.json(["journal"]);
  assert.deepEqual(entries.map(({ outcome }) => outcome), ["ran", "refused", "started"]);
  assert.deepEqual(entries[0].argv, ["echo", "[redacted]", "--password", "[redacted]"]);
  assert.deepEqual(await p.json(["journal", "--limit", "2"]), entries.slice(1));
  assert.match((await p.warrant(["audit"])).stdout, /journal is intact/);

  const database = new DatabaseSync(`${p.home}/journal/journal.db`);
  database.exec("UPDATE events SET body = replace(body, 'sudo', 'echo')");
  database.close();
  const audit = await p.warrant(["audit"]);
  assert.deepEqual([audit.code, /^Journal: .*run 2, event 1/.test(audit.stdout)], [1, true]);
});

Deno.test("what cannot be journalled does not run", async () => {
  await using p = new Project();
  p.file("user/.warrant/journal", "a file in the folder's place");
  const { code } = await p.warrant(["exec", "--allow", "shell", "--yes", "--", "touch", "made"], { cwd: p.root });
  assert.deepEqual([code, exists(`${p.root}/made`)], [1, false]);
});

Deno.test("a remembered root still shows a credential that appears in it", async () => {
  await using p = new Project();
  p.folder("app/a/b");
  await pause(2100); // Only a folder that has been still for two seconds is remembered.
  const surveyor = new Surveyor(rootRules(p.home), true);
  assert.deepEqual(surveyor.survey([p.root]).hidden, []);
  const path = p.file("app/a/b/.env", "");
  assert.deepEqual(surveyor.survey([p.root]).hidden, [{ path, isFolder: false }]);
});
