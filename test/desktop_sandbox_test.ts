import assert from "node:assert/strict";
import { startDesktop } from "./support/desktop.ts";
import { FakeOllama } from "./support/fake_ollama.ts";
import { FakeServer } from "./support/fake_server.ts";
import { call, exists, Scratch } from "./support/scratch.ts";

const succeeds = async (desktop, command) => (await desktop.sh(command)).exit_code === 0;
const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();

Deno.test("programs see the system and their own home, and nothing of the user's", async () => {
  await using s = new Scratch();
  const notes = s.file("user/notes.txt", "private");
  const { port } = new FakeOllama(s, []).server.addr;
  Object.assign(s.env, { ANTHROPIC_API_KEY: "made-up-key", DISPLAY: ":77" });
  await s.run(s.script([call("write_file", { path: "kept", content: "lasting" })], "done"));
  const desktop = await startDesktop(s);

  assert.equal(await desktop.output("id -un; id -u; echo $DISPLAY"), "desktop\n1000\n:0");
  assert.equal(await desktop.output("ls /home /tmp/.X11-unix | xargs"), "/home: desktop /tmp/.X11-unix: X0");
  const closedWays = [
    ...[notes, `${s.home}/trail.key`, `${s.home}/run/mcp.sock`, "/etc/shadow", "/root"].map((path) =>
      `test -e ${path}`
    ),
    `exec 3<>/dev/tcp/127.0.0.1/${port}`,
    "cat /proc/*/environ | grep -a made-up-key",
    "touch /usr/planted || touch /planted || touch /run/warrant/lib/planted",
    "grep -q '^CapEff:.*[1-9a-f]$' /proc/self/status",
  ];
  for (const command of closedWays) assert(!await succeeds(desktop, command), command);
  await desktop.output(`ln -s ${notes} link`);
  for (const path of [notes, "link", "../../trail.key"]) {
    assert.equal((await desktop.call("read_file", { path })).denial, "tool_error");
  }
  await desktop.call("write_file", { path: "link", content: "overwritten" });
  assert.equal(Deno.readTextFileSync(notes), "private");

  await s.warrant(["desktop", "stop"]);
  assert.equal(await (await startDesktop(s)).ok("read_file", { path: "kept" }), "lasting");
});

Deno.test("shared folders appear at their own paths, with the ways out closed", async () => {
  await using s = new Scratch();
  const [root, read] = [s.folder("user/my project"), s.folder("user/docs")];
  for (const name of ["my project/.env", "my project/app/id_rsa", "docs/.aws/credentials"]) {
    s.file(`user/${name}`, "SECRET");
  }
  for (const name of ["my project/app/.git/config", "my project/.env.example", "docs/guide"]) {
    s.file(`user/${name}`, "plain");
  }
  await FakeServer.start(s, [], { path: `${read}/agent.sock` });
  const before = namesIn(root);
  const desktop = await startDesktop(s, ["--root", root, "--read", "user/docs"]);

  await desktop.ok("write_file", { path: `${root}/app/new`, content: "made" });
  assert.equal(Deno.readTextFileSync(`${root}/app/new`), "made");
  assert.equal(await desktop.output(`cat '${root}/.env.example' ${read}/guide`), "plainplain");
  const closedWays = [
    `grep -rs SECRET . ${read} | grep .`,
    `touch ${read}/new`,
    `test -S ${read}/agent.sock`,
    "echo planted > app/.git/config",
    "mv app moved",
    "mv .env visible",
    "rmdir .vscode",
    ...[".git/hooks", ".claude", ".warrant", ".codex", ".vscode"].map((folder) =>
      `mkdir -p ${folder} && touch ${folder}/planted`
    ),
    "echo {} > .mcp.json",
    `unshare -Urm sh -c 'umount .env && grep SECRET .env'`,
  ];
  for (const command of closedWays) assert(!await succeeds(desktop, `cd '${root}' || exit 0; ${command}`), command);

  await s.warrant(["desktop", "stop"]);
  assert.deepEqual(namesIn(root), before);
});

Deno.test("a folder that would open the sandbox is refused", async () => {
  await using s = new Scratch();
  s.env.XDG_RUNTIME_DIR = s.folder("runtime/user");
  s.env.WARRANT_HOME = s.folder("data/warrant");
  Deno.symlinkSync(s.userHome, `${s.dir}/link`);
  const cases = [
    [s.userHome, /your home folder/],
    ["link", /your home folder/],
    ["/", /your home folder/],
    ["data", /Warrant's home/],
    ["runtime", /runtime folder/],
    [s.folder("user/.ssh"), /holds credentials/],
    ["/etc", /supplies itself/],
    ["absent", /not a folder that exists/],
  ];
  for (const [folder, message] of cases) {
    for (const flag of ["--root", "--read"]) {
      const { code, stderr } = await s.warrant(["run", "goal", flag, folder, ...s.script("done")]);
      assert.equal(code, 1);
      assert.match(stderr, message);
    }
  }
  assert(!exists(`${s.env.WARRANT_HOME}/run`));
});

Deno.test("nothing runs when the sandbox does not hold, or does not start", async () => {
  const standIns = [
    ['while [ "$1" != -- ]; do shift; done; shift; exec "$@"', /failed its self-test \(.*files.*network/],
    ["echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", /uid map.*apparmor.*userns,/s],
  ];
  for (const [script, message] of standIns) {
    await using s = new Scratch();
    s.program("bwrap", script);
    const wrap = ["unshare", "--mount", "sh", "-c", 'mount --bind bin/bwrap /usr/bin/bwrap && exec "$@"', "sh"];
    const { code, stderr } = await s.warrant([
      "run",
      "goal",
      ...s.script([call("run_command", { command: `touch ${s.dir}/ran` })]),
    ], { wrap });
    assert.deepEqual([code, exists(`${s.dir}/ran`)], [1, false]);
    assert.match(stderr, message);
  }
});

Deno.test("once an editor replaces a hidden file, the desktop takes no more calls", async () => {
  await using s = new Scratch();
  const secret = s.file("project/.env", "OLD");
  const flags = [
    "--root",
    `${s.dir}/project`,
    ...s.script([call("run_command", { command: `cp -r ${s.dir}/project . && cat project/.env` })], "{{output}}"),
  ];
  assert.match((await s.run(flags)).ended.answer, /sandbox hides this file/);
  Deno.writeTextFileSync(`${s.dir}/project/.envrc`, "mine");
  Deno.renameSync(s.file("draft", "SECRET"), secret);
  const { code, stdout, ended } = await s.run(flags);
  assert(code === 1 && !stdout.includes("SECRET"));
  assert.match(ended.reason, /\.env was replaced.*desktop stop/);
  await s.warrant(["desktop", "stop"]);
  assert.deepEqual(namesIn(`${s.dir}/project`), [".env", ".envrc"]);
  assert.equal(Deno.statSync(`${s.dir}/project/.envrc`).mode & 0o7000, 0);
});

Deno.test("a file that a script left open to Warrant does not reach the desktop", async () => {
  await using s = new Scratch();
  const wrap = ["bash", "-c", 'exec "$@" 7<"$0" 200<"$0"', s.file("user/notes.txt", "private")];
  assert.equal((await s.warrant(["desktop", "start"], { wrap })).code, 0);
  const desktop = await startDesktop(s);
  assert.doesNotMatch(await desktop.output("ls -l /proc/*/fd/ 2>/dev/null; ls -l /proc/$$/fd/"), /notes/);
});
