// The real desktop. Each check looks at the screen, at X's own tools or at files, never at a tool's word alone.
import assert from "node:assert/strict";
import { startDesktop } from "./support/desktop.ts";
import { picture } from "./support/pictures.ts";
import { eventually, exists, PROJECT, Scratch } from "./support/scratch.ts";

const RED = [255, 0, 0];
const fileIn = (s, name) => {
  const path = `${s.home}/desktop/home/${name}`;
  return exists(path) ? Deno.readTextFileSync(path) : "";
};

async function withControls(s) {
  const desktop = await startDesktop(s);
  await desktop.ok("request_control");
  return desktop;
}

Deno.test("the README's script really drives the desktop, and shows the command's own output", async () => {
  await using s = new Scratch();
  const script = `${PROJECT}/examples/free-disk.json`;
  assert.doesNotMatch(Deno.readTextFileSync(script), /\d/);
  const { code, stdout, stderr } = await s.warrant(["run", "free disk", "--provider", "script", "--model", script]);
  assert.equal(code, 0, stderr);
  assert.match(stderr, /built-in one is starting.*\(no model\).*Cost: \$0/s);
  const df = await new Deno.Command("df", { args: ["-h", "--output=size", s.home] }).output();
  const size = new TextDecoder().decode(df.stdout).trim().split(/\s+/)[1];
  assert.match(stdout, new RegExp(` ${size} .*% /home/desktop`));

  const desktop = await startDesktop(s);
  assert.match(await desktop.output("xdotool search --onlyvisible --name '^Terminal$'"), /^\d+$/);
  assert((await desktop.ok("terminal_read")).text.includes(size));
  assert.equal((await s.warrant(["audit"])).code, 0);
});

Deno.test("screenshots show what is on the screen", async () => {
  await using s = new Scratch();
  const desktop = await withControls(s);
  const { x, y, w } = await desktop.ok("open_app_and_wait", { command: "xterm -bg '#ff0000' -e sleep 100" });
  const whole = picture((await desktop.call("screenshot")).image.data);
  assert.deepEqual([whole.width, whole.height, whole.at(x + 100, y + 100)], [1280, 800, RED]);
  assert.notDeepEqual(whole.at(2, 2), RED);
  const part = picture(
    (await desktop.call("screenshot_region", { x: x + w - 10, y: y + 50, width: 41, height: 7 })).image.data,
  );
  assert.deepEqual([part.width, part.height, part.at(0, 0), part.at(40, 6)], [41, 7, RED, whole.at(2, 2)]);
  assert.equal((await desktop.call("screenshot_region", { x: 1280, y: 0, width: 20, height: 5 })).denial, "tool_error");
  await desktop.ok("screenshot", { destination: "container", path: "~/shots/a.png" });
  assert.deepEqual(
    picture(Deno.readFileSync(`${s.home}/desktop/home/shots/a.png`).toBase64()).at(x + 100, y + 100),
    RED,
  );
});

Deno.test("typed text arrives exactly, also with Caps Lock on", async () => {
  await using s = new Scratch();
  const desktop = await withControls(s);
  assert.equal((await desktop.call("type_text", { text: "lost" })).denial, "tool_error");
  await desktop.ok("open_app_and_wait", { command: "xterm -e sh -c 'cat > typed'" });
  const ascii = String.fromCharCode(...Array.from({ length: 95 }, (_, n) => n + 32));
  const text = `${ascii}\n\tÁñç€ß 日本語 😀 ЖЩЮЯабвгдежзийклмнопрстуфхцчшщ\n`;
  await desktop.ok("key_combo", { keys: "Caps_Lock" });
  await desktop.ok("type_text", { text });
  await desktop.ok("type_text", { text: "wrong" });
  await desktop.ok("key_combo", { keys: "Ctrl+U" });
  await desktop.ok("key_combo", { keys: "shift+a plus enter" });
  assert.equal((await desktop.call("key_combo", { keys: "ctrl+nope" })).denial, "tool_error");
  await eventually(() => fileIn(s, "typed").endsWith("+\n"));
  assert.equal(fileIn(s, "typed"), `${text}A+\n`);
});

Deno.test("the mouse moves, clicks, drags and scrolls where it is told", async () => {
  await using s = new Scratch();
  const desktop = await withControls(s);
  const { x, y } = await desktop.ok("open_app_and_wait", {
    command: "stdbuf -oL xev -geometry 400x400 -event button > events",
  });
  await desktop.ok("mouse_move", { x: 7, y: 9 });
  assert.match(await desktop.output("xdotool getmouselocation"), /^x:7 y:9 /);
  assert.equal((await desktop.call("mouse_click", { x: 1280, y: 5 })).denial, "tool_error");
  // A busy window manager holds the click back while the next move is already asked for.
  await desktop.output("pkill -STOP openbox; (sleep 0.2; pkill -CONT openbox) >/dev/null 2>&1 &");
  await desktop.ok("mouse_click", { x: x + 100, y: y + 110, button: 3, double: true });
  await desktop.ok("mouse_drag", { x1: x + 120, y1: y + 130, x2: x + 200, y2: y + 210 });
  await desktop.ok("mouse_scroll", { dy: 1 });
  await desktop.ok("mouse_down", { button: 2 });
  await desktop.ok("release_control");
  const seen = () =>
    [...fileIn(s, "events").matchAll(/Button(\w+) event.*?\((\d+,\d+)\).*?button (\d)/gs)].map((m) =>
      m.slice(1).join(" ")
    );
  await eventually(() => seen().length >= 10);
  const click = (place, button) => [`Press ${place} ${button}`, `Release ${place} ${button}`];
  assert.deepEqual(seen(), [
    ...[...click("100,110", 3), ...click("100,110", 3), "Press 120,130 1", "Release 200,210 1"],
    ...[...click("200,210", 5), ...click("200,210", 2)],
  ]);
});

Deno.test("windows are listed and arranged", async () => {
  await using s = new Scratch();
  const desktop = await withControls(s);
  const { id } = await desktop.ok("open_app_and_wait", { command: "xev -name first", match: "FIRST" });
  await desktop.ok("launch_app", { command: "sleep 0.3; xterm -T 'second é' -e sleep 100" });
  const second = await desktop.ok("wait_for_window", { match: "second" });
  assert.deepEqual((await desktop.ok("list_windows")).map(({ title }) => title), ["first", "second é"]);
  const afterCall = async (tool, args = {}) => {
    await desktop.ok(tool, { id, ...args });
    return await desktop.output(`xwininfo -id ${id}; xprop -id ${id} _NET_WM_STATE _NET_WM_DESKTOP`);
  };
  await desktop.ok("activate_window", { id });
  assert.equal(Number(await desktop.output("xdotool getactivewindow")), Number(id));
  assert.equal((await desktop.ok("desktop_state")).active.id, id);
  assert.match(
    await afterCall("move_window", { x: 50, y: 60 }),
    /Absolute upper-left X: +50\s+Absolute upper-left Y: +60/,
  );
  assert.match(await afterCall("resize_window", { width: 333, height: 222 }), /Width: 333\s+Height: 222/);
  assert.match(await afterCall("maximize_window"), /Width: 1280/);
  assert.match(await afterCall("minimize_window"), /IsUnMapped/);
  assert.match(await afterCall("restore_window"), /Width: 333.*IsViewable/s);
  assert.match(await afterCall("fullscreen_window"), /Height: 800/);
  assert.match(await afterCall("window_set_state", { state: "above" }), /STATE_ABOVE/);
  assert.match(await afterCall("window_set_state", { state: "above", action: "add" }), /STATE_ABOVE/);
  assert.match(await afterCall("set_window_desktop", { desktop: 2 }), /DESKTOP\(CARDINAL\) = 2/);
  await desktop.ok("switch_desktop", { desktop: 1 });
  assert.equal(await desktop.output("xdotool get_desktop"), "1");
  await desktop.ok("activate_window", { id });
  assert.equal(await desktop.output("xdotool get_desktop"), "2");
  assert.equal((await desktop.ok("window_hierarchy", { id })).children.length, 1);
  assert.equal(
    await desktop.output(`cat /proc/${(await desktop.ok("window_properties", { id: second.id })).pid}/comm`),
    "xterm",
  );

  await desktop.ok("resize_window", { id: second.id, width: 401, height: 301 });
  await desktop.ok("close_window", { id: second.id });
  await eventually(async () => (await desktop.sh(`xwininfo -id ${second.id}`)).exit_code !== 0);
  assert.equal((await desktop.call("close_window", { id: second.id })).denial, "tool_error");
  assert.match((await desktop.call("open_app_and_wait", { command: "no-such-app" })).text, /code 127.*not found/);
});

Deno.test("wait_for_idle tells a moving screen from a still one", async () => {
  await using s = new Scratch();
  const desktop = await withControls(s);
  const { id } = await desktop.ok("open_app_and_wait", {
    command: "xterm -e sh -c 'while sleep 0.05; do date +%N; done'",
  });
  assert.equal((await desktop.ok("wait_for_idle", { quiet_ms: 2000, timeout_ms: 2500, ignore_cpu: true })).idle, false);
  await desktop.ok("close_window", { id });
  assert.equal((await desktop.ok("wait_for_idle", { quiet_ms: 200 })).idle, true);
});

Deno.test("the terminal keeps its shell, and reports each command's own output and exit code", async () => {
  await using s = new Scratch();
  const desktop = await withControls(s);
  assert.match((await desktop.call("terminal_run", { command: "true" })).text, /terminal_open/);
  assert.equal((await desktop.ok("terminal_open")).id, (await desktop.ok("terminal_open")).id);
  const run = async (command, rest) => {
    const { output, exit_code } = await desktop.ok("terminal_run", { command, ...rest });
    return [output, exit_code];
  };
  assert.deepEqual(await run("mkdir work; cd work; V='é!x'"), ["", 0]);
  await desktop.ok("type_text", { text: "half typed" });
  await eventually(async () => (await desktop.ok("terminal_read")).text.endsWith("half typed"));
  assert.deepEqual(await run('cat > out <<END\n\t$V;\nEND\necho one\necho "two!" >&2; (exit 3)\n'), ["one\ntwo!", 3]);
  assert.equal(fileIn(s, "work/out"), "\té!x;\n");
  assert.deepEqual(await run(String.raw`printf '10%%\r\033[1m100%%\033[0m\n\033]777;00;9\007x'`), ["100%\nx", 0]);
  assert.equal((await run("seq 50000"))[0].split("\n").length, 50_000);
  assert.equal((await run("fi"))[1], 2);
  assert.match((await desktop.call("terminal_run", { command: "echo 'open" })).text, /unfinished/);

  for (const command of ["bash", "exec bash", "PROMPT_COMMAND=:", "exit", "PS1='> '"]) {
    assert.equal(typeof (await run(command))[1], "number");
    assert.deepEqual(await run('echo "a!b"; false'), ["a!b", 1]);
  }

  assert.equal((await run("read -p name? name; echo $name > name", { timeout_ms: 200 }))[1], undefined);
  assert.match((await desktop.call("terminal_run", { command: "echo no" })).text, /busy/);
  await desktop.ok("type_text", { text: "Ana\n" });
  await eventually(async () => (await desktop.ok("terminal_read")).last_exit_code === 0);
  assert.equal(fileIn(s, "work/name"), "Ana\n");

  assert.equal((await desktop.ok("terminal_run", { command: "exit" })).terminal_closed, true);
  await desktop.ok("terminal_open");
  assert.deepEqual(await run("pwd"), ["/home/desktop", 0]);
});

Deno.test("commands and file tools report what really happened", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const path = "~/a dir/-$(odd)'name";
  await desktop.ok("write_file", { path, content: "héllo\r\n" });
  await desktop.ok("write_file", { path, content: "x".repeat(3_000_000), append: true, mode: "0750" });
  assert.equal(fileIn(s, path.slice(2)), `héllo\r\n${"x".repeat(3_000_000)}`);
  assert.equal(Deno.statSync(`${s.home}/desktop/home/${path.slice(2)}`).mode & 0o777, 0o750);
  assert.match(await desktop.ok("read_file", { path, max_bytes: 2 }), /^h\n\[Cut at 2 bytes/);
  assert.equal((await desktop.ok("read_file", { path, max_bytes: 4_000_000 })).length, 3_000_007);
  assert.deepEqual(
    (await desktop.ok("list_directory", { path: "a dir" })).entries.map(({ name, size }) => [name, size]),
    [["-$(odd)'name", 3_000_008]],
  );
  for (
    const [tool, path] of [["read_file", "absent"], ["read_file", "/usr"], ["read_file", "/bin/ls"], [
      "list_directory",
      "absent",
    ]]
  ) {
    assert.equal((await desktop.call(tool, { path })).denial, "tool_error");
  }

  const { exit_code, stdout, stderr } = await desktop.sh("echo out; echo err >&2; sleep 100 & exit 7");
  assert.deepEqual([exit_code, stdout, stderr], [7, "out\n", "err\n"]);
  assert.equal((await desktop.output("seq 300000")).split("\n").length, 300_000);
  await desktop.ok("run_command", {
    command: "timeout 99 sh -c 'echo $$ > child; exec sleep 99'; true",
    timeout_ms: 1000,
  });
  await eventually(async () => (await desktop.sh("test -s child && ! test -e /proc/$(cat child)")).exit_code === 0);
  const flood = await desktop.ok("run_command", { command: "echo $$ > pid; exec yes", timeout_ms: 1000 });
  assert(flood.timed_out && flood.exit_code === -1 && flood.stdout.length < 5 << 20);
  assert.equal((await desktop.sh("test -e /proc/$(cat pid)")).exit_code, 1);
});
