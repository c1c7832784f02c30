import assert from "node:assert/strict";
import { connect, startDesktop } from "./support/desktop.ts";
import { eventually, Scratch } from "./support/scratch.ts";

const runs = async (desktop, name) => (await desktop.ok("is_running", { name })).running;

Deno.test("processes, applications and jobs", async (t) => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  await desktop.ok("request_control");
  const job = async (command) => (await desktop.ok("job_start", { command })).job_id;
  const outcome = async (command) => await desktop.ok("job_wait", { id: await job(command) });

  await t.step("a process is listed and ended, by force if it will not go", async () => {
    await desktop.ok("launch_app", { command: "exec sleep 701" });
    await desktop.ok("launch_app", { command: "trap '' TERM; exec sleep 702" });
    await eventually(async () => await runs(desktop, "sleep 701") && await runs(desktop, "sleep 702"));
    const [polite, stubborn] = (await desktop.ok("list_processes", { filter: "SLEEP 70" })).processes;
    assert.deepEqual([polite.command, stubborn.command], ["sleep 701", "sleep 702"]);
    assert.match((await desktop.call("kill_process", { name: "slee" })).text, /No such process.*sleep 701/);
    const { ended, still_running } = await desktop.ok("kill_process", { name: "sleep" });
    assert.deepEqual([ended, still_running], [[polite.pid], [stubborn.pid]]);
    assert.deepEqual((await desktop.ok("kill_process", { pid: stubborn.pid, force: true })).ended, [stubborn.pid]);
  });

  await t.step("the desktop's own parts cannot be ended", async () => {
    const own = (await desktop.ok("list_processes")).processes.filter(({ own }) => own);
    assert(own.length >= 5);
    for (const args of [...own.map(({ pid }) => ({ pid })), { name: "openbox" }, { name: "Xvnc" }, { pid: 1 }]) {
      assert.match((await desktop.call("kill_process", { ...args, force: true })).text, /part of the desktop/);
    }
    for (const args of [{}, { pid: -1 }, { pid: 0 }]) {
      assert.equal((await desktop.call("kill_process", args)).denial, "bad_arguments");
    }
  });

  await t.step("applications are listed as a menu would list them", async () => {
    await desktop.output(`mkdir -p .local/share/applications; cd .local/share/applications; mkfifo pipe.desktop
      printf '[Desktop Entry]\nType=Application\nName=Mine\nExec=mine %%U\n[Desktop Action a]\nName=No\n' > mine.desktop
      printf '[Desktop Entry]\nHidden=true\n' > pcmanfm.desktop`);
    const { apps } = await desktop.ok("list_installed_apps");
    const named = (command) => apps.filter((app) => app.command === command).map(({ name }) => name);
    assert.deepEqual(["mine", "mousepad", "pcmanfm"].map(named), [["Mine"], ["Mousepad"], []]);
  });

  await t.step("a job gives its exit code and each stream", async () => {
    const { job_id, ...failed } = await outcome("echo 'é $x'; echo oops >&2; printf end; exit 3");
    assert.deepEqual(failed, { status: "failed", finished: true, exit_code: 3, stdout: "é $x\nend", stderr: "oops\n" });
    assert.equal((await desktop.ok("job_output", { id: job_id, stream: "out", tail_lines: 1 })).text, "end");
    const { status, exit_code, stdout } = await outcome("cat; pwd");
    assert.deepEqual([status, exit_code, stdout], ["done", 0, "/home/desktop\n"]);
    assert.equal((await outcome("kill 0")).exit_code, 143);
    assert.equal((await outcome("no-such-program")).exit_code, 127);
    assert.match((await desktop.call("job_status", { id: "j99" })).text, /no job "j99"/);
  });

  await t.step("a flood is bounded on disk and in the reply, and keeps its end", async () => {
    const { job_id, exit_code, stdout } = await outcome("seq 3000000");
    assert.match(stdout, /\n3000000\n$/);
    assert.deepEqual([exit_code, stdout.startsWith("[Only the last"), stdout.length < 8100], [0, true, true]);
    const { dir } = await desktop.ok("job_status", { id: job_id });
    assert(Number(await desktop.output(`cat ${dir}/out* | wc -c`)) <= 4 << 20);
  });

  await t.step("a job has a window, outlives its connection, and is waited for", async () => {
    const other = await connect(s);
    await desktop.output("mkfifo go");
    await other.ok("request_control");
    const { job_id: id, window } = await other.ok("job_start", { command: "echo waiting; cat go" });
    await other[Symbol.asyncDispose]();
    assert.match(await desktop.output(`xwininfo -id ${window}`), new RegExp(`"Job ${id}"[^]*IsViewable`));
    const { status, finished, exit_code } = await desktop.ok("job_wait", { id, timeout_ms: 20 });
    assert.deepEqual([status, finished, exit_code], ["running", false, undefined]);
    const waited = desktop.ok("job_wait", { id });
    await desktop.output("echo went > go");
    assert.equal((await waited).stdout, "waiting\nwent\n");
    await desktop.ok("request_control");
  });

  await t.step("aborting ends the whole tree, and no other job", async () => {
    const bystander = await job("sleep 710");
    const id = await job(
      `(setsid sleep 711 &); (env -i sleep 712 &); env -i setsid sleep 713 & trap '' TERM; sleep 714`,
    );
    const sleepers = async () => (await desktop.ok("list_processes", { filter: "sleep sleep 71" })).count;
    await eventually(async () => await sleepers() === 5);
    const { status, aborted_by } = await desktop.ok("job_abort", { id, reason: "enough" });
    assert.deepEqual([status, aborted_by, await sleepers()], ["aborted", "agent", 1]);

    await desktop.ok("close_window", { id: (await desktop.ok("job_status", { id: bystander })).window });
    assert.equal((await desktop.ok("job_wait", { id: bystander })).aborted_by, "window_closed");
    assert.equal(await sleepers(), 0);
  });

  await t.step("a job ends with its command, and its window then goes", async () => {
    const { job_id: id, status } = await outcome("sleep 720 & echo left");
    assert.deepEqual([status, await runs(desktop, "sleep 720")], ["done", true]);
    assert.deepEqual([(await desktop.ok("job_abort", { id })).status, await runs(desktop, "sleep 720")], [
      "done",
      false,
    ]);
    assert.equal((await desktop.ok("job_list")).jobs.at(-1).id, id);
    await eventually(async () => (await desktop.ok("list_windows")).length === 0);
  });
});

Deno.test("a recording plays when it is stopped, reaches its limit, or loses its desktop", async () => {
  await using s = new Scratch();
  let desktop = await startDesktop(s);
  async function assertPlays(path, codec) {
    const file = path.replace("/home/desktop", `${s.home}/desktop/home`);
    const args = ["-v", "error", "-count_frames", "-show_streams", "-of", "json", file];
    const { stdout } = await new Deno.Command("ffprobe", { args }).output();
    const [{ codec_name, width, height, nb_read_frames }] = JSON.parse(new TextDecoder().decode(stdout)).streams;
    assert.deepEqual([codec_name, width, height, nb_read_frames > 0], [codec, 1280, 800, true]);
    return Deno.statSync(file).size;
  }
  assert.match((await desktop.call("stop_recording")).text, /Nothing is being recorded/);

  const first = await desktop.ok("start_recording", { fps: 10, audio: true });
  assert.match((await desktop.call("start_recording")).text, /stop_recording first/);
  assert.match((await desktop.call("snapshot_restore", { name: "any" })).text, /stop_recording first/);
  assert.deepEqual([first.audio, (await desktop.ok("get_recording_status")).recording], [false, true]);
  assert.equal((await desktop.ok("stop_recording")).size_bytes, await assertPlays(first.path, "h264"));

  const limited = await desktop.ok("start_recording", { container: "webm", fps: 5, max_seconds: 1 });
  assert.match(await eventually(async () => (await desktop.ok("get_recording_status")).ended), /limit/);
  await assertPlays(limited.path, "vp8");

  const stopped = await desktop.ok("start_recording", { container: "mkv", fps: 10 });
  await s.warrant(["desktop", "stop"]);
  await assertPlays(stopped.path, "h264");

  desktop = await startDesktop(s);
  const killed = await desktop.ok("start_recording", { fps: 10 });
  const { recordings } = await desktop.ok("list_recordings");
  assert.deepEqual(recordings.map(({ path }) => path), [killed, stopped, limited, first].map(({ path }) => path));
  Deno.kill((await s.json(["desktop", "status"])).pid, "SIGKILL");
  await assertPlays(killed.path, "h264");
});
