import assert from "node:assert/strict";
import { connect, isAlive, joinAsPerson, processTree, startDesktop } from "./support/desktop.ts";
import { check, finish } from "./support/finishing.ts";
import { call, eventually, exists, pause, Scratch } from "./support/scratch.ts";

const status = (s) => s.json(["desktop", "status"]);

Deno.test("a desktop started on demand stays up for the next run, and refuses one with other flags", async () => {
  await using s = new Scratch();
  assert.equal((await s.warrant(["desktop", "status"])).code, 1);
  const root = s.folder("project");
  const script = s.script([call("terminal_open")], finish(check(call("list_windows"), { contains: "Terminal" })));
  const together = await Promise.all(
    [1, 2].map(() => s.run(["--root", root, "--role", "readonly", ...s.script([call("list_windows")], "done")])),
  );
  assert.deepEqual(together.map(({ code }) => code), [0, 0]);
  const { pid } = await status(s);
  const again = await s.run(["--root", "project/", ...script]);
  assert.deepEqual([again.code, again.stderr], [0, ""]);
  const now = await status(s);
  assert.deepEqual([now.pid, now.windows, now.roots, now.idleSeconds], [pid, 1, [root], 600]);

  for (const flags of [[], ["--read", root], ["--root", root, "--offline"]]) {
    for (const command of [["run", "goal", ...script], ["desktop", "start"]]) {
      const { code, stderr } = await s.warrant([...command, ...flags]);
      assert.equal(code, 1);
      assert.match(stderr, /was started with --root=.*warrant desktop stop/);
    }
  }
  assert.match((await s.warrant(["desktop"])).stderr, /already running/);
});

Deno.test("stopping or killing it leaves no process behind, and it starts again", async () => {
  await using s = new Scratch();
  const root = s.folder("project");
  for (const way of ["stop", "SIGTERM", "SIGKILL"]) {
    const desktop = await startDesktop(s, ["--root", root]);
    await desktop.ok("request_control");
    await desktop.ok("terminal_open");
    await desktop.sh(`setsid nohup sh -c 'trap "" TERM HUP; sleep 1000' >/dev/null 2>&1 &`);
    const { pid } = await status(s);
    const processes = processTree(pid);
    assert(processes.length >= 9);
    if (way === "stop") await s.warrant(["desktop", "stop"]);
    else Deno.kill(pid, way);
    await eventually(() => !processes.some(isAlive));
    assert.equal((await status(s)).running, false);
    if (way === "SIGKILL") await s.warrant(["desktop", "stop"]);
    assert.deepEqual([[...Deno.readDirSync(root)], exists(`${s.home}/run/mcp.sock`)], [[], false]);
  }
});

Deno.test("a desktop whose X server dies ends, and says why", async () => {
  await using s = new Scratch();
  await using foreground = s.spawn(["desktop"]);
  await foreground.prints("ready");
  (await connect(s)).call("run_command", { command: "kill -9 $(grep -l Xvnc /proc/*/comm | cut -d/ -f3)" });
  const { code, stderr } = await foreground.done;
  assert.equal(code, 1);
  assert.match(stderr, /ended unexpectedly: (Xvnc|openbox)/);
});

Deno.test("it stops when unused, and a client, a viewer or a window each counts as use", async () => {
  await using s = new Scratch();
  const staysUp = async () => {
    await pause(2600);
    assert((await status(s)).running);
  };
  const desktop = await startDesktop(s, ["--idle", "2"]);
  await staysUp();
  const person = await joinAsPerson(s);
  desktop.socket.destroy();
  await staysUp();
  const closeSignal = `${s.home}/desktop/home/close`;
  await s.run(
    s.script(
      [call("open_app_and_wait", { command: "xterm -e sh -c 'until [ -e close ]; do sleep 0.1; done'" })],
      "done",
    ),
  );
  await person.kill();
  await staysUp();
  Deno.writeTextFileSync(closeSignal, "");
  await eventually(async () => !(await status(s)).running);
});

Deno.test("a Worker outlives a warning that nobody reads, as when the desktop's launcher has gone", async () => {
  await using s = new Scratch();
  const worker = `import { serveJob } from "${import.meta.resolve("../src/base/worker_job.ts")}";
    import process from "node:process";
    serveJob(() => {});
    addEventListener("error", () => setTimeout(() => postMessage("alive")));
    process.emitWarning("unread");`;
  const main = `await Deno.stdin.read(new Uint8Array(1));
    new Worker("file://${s.file("worker.js", worker)}", { type: "module" }).onmessage = ({ data }) => {
      console.log(data);
      Deno.exit();
    };`;
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(Deno.execPath(), { args: ["eval", main], ...pipes }).spawn();
  await child.stderr.cancel();
  await child.stdin.close();
  assert.deepEqual([await child.stdout.text(), (await child.status).code], ["alive\n", 0]);
});
