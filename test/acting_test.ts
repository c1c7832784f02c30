// Batches, what an action says that it changed, and the clipboard, on the real desktop.
import assert from "node:assert/strict";
import { connect, heldDown, joinAsPerson, startDesktop } from "./support/desktop.ts";
import { picture } from "./support/pictures.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";

const action = (tool, args) => ({ tool, arguments: args });
const typing = (text) => action("type_text", { text });

Deno.test("acting on the desktop", async (t) => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const home = `${s.home}/desktop/home`;
  const saved = (name) => exists(`${home}/${name}`) ? Deno.readTextFileSync(`${home}/${name}`) : "";
  const batch = (...actions) => desktop.call("batch", { actions });
  const open = (command) => desktop.ok("open_app_and_wait", { command });
  const press = async (keys) => (await desktop.ok("key_combo", { keys })).changed;

  await t.step("the clipboard is shared with X's programs, at any size up to its limit", async () => {
    assert.equal(await desktop.ok("get_clipboard"), "");
    for (const text of ["\ufeffañ 日本 😀\r\n", "é😀\n".repeat(140_000)]) {
      await desktop.ok("set_clipboard", { text });
      await desktop.output("xclip -o -selection clipboard > pasted");
      assert.deepEqual(Deno.readFileSync(`${home}/pasted`), new TextEncoder().encode(text));
      assert.equal(await desktop.ok("get_clipboard"), text);
    }
    assert.equal((await desktop.call("set_clipboard", { text: "é".repeat(600_000) })).denial, "bad_arguments");

    const copied = async (command, flags = "") => {
      await desktop.ok("set_clipboard", { text: "earlier" });
      await desktop.output(`${command} | xclip -selection clipboard ${flags} >/dev/null 2>&1`);
      return await eventually(async () => {
        const { text } = await desktop.call("get_clipboard");
        return text !== "earlier" && text;
      });
    };
    assert.equal(await copied("printf 'ñ 😀'"), "ñ 😀");
    assert.equal(await copied("printf '\\361'", "-t STRING"), "ñ");
    assert.match(await copied("printf x", "-t image/png"), /not text/);
    const whole = Array.from({ length: 900_000 }, (_, n) => `${n + 1}\n`).join("");
    assert(await copied("seq 900000") === `${whole.slice(0, 1 << 20)}\n[Cut at 1048576 bytes.]`);
  });

  await t.step("an owner that never answers holds up nothing else", async () => {
    await desktop.output("printf x > x; setsid xclip -quiet -selection clipboard x >/dev/null 2>&1 &");
    await eventually(async () => (await desktop.call("get_clipboard")).text === "x");
    await desktop.output("kill -STOP $(pidof xclip)");
    const reading = desktop.call("get_clipboard");
    await desktop.ok("list_windows");
    assert.match((await reading).text, /did not answer/);
    await desktop.ok("set_clipboard", { text: "again" });
    assert.equal(await desktop.ok("get_clipboard"), "again");
  });

  await t.step("an action says what it changed, or that nothing did", async () => {
    await desktop.ok("request_control");
    assert.equal(await press("shift"), "nothing");
    assert.deepEqual(await desktop.ok("mouse_move", { x: 1, y: 1 }), { x: 1, y: 1 });
    const editor = await open("mousepad --disable-server");
    assert.deepEqual([editor.changed.opened[0].id, editor.changed.focus.id], [editor.id, editor.id]);
    assert.match((await desktop.ok("type_text", { text: "a" })).changed.retitled[0].title, /^\*Untitled/);
    assert((await desktop.ok("type_text", { text: "more words" })).changed.redrawn.w > 0);
    assert.equal((await press("alt+f")).menu, "opened");
    assert.equal((await press("Escape")).menu, "closed");

    const { value, denial } = await desktop.call("close_window", { id: editor.id });
    assert.equal(denial, "tool_error");
    assert.match(value, /still open.*\nchanged: .*"dialog":true/);
    const { closed, focus } = await press("Escape");
    assert.deepEqual([closed.length, focus.id], [1, editor.id]);
    assert.equal((await press("alt+F4")).opened[0].dialog, true);

    const { pid } = await desktop.ok("window_properties", { id: editor.id });
    await desktop.output(`kill -STOP ${pid}`);
    assert.match((await press("shift")).busy, /not answered/);
    const untilGone = (timeout_ms) => desktop.call("wait_for_window", { match: "mousepad", gone: true, timeout_ms });
    assert.match((await untilGone(1)).text, /still matched/);
    const going = untilGone(60_000);
    await desktop.output(`kill -KILL ${pid}`);
    assert.deepEqual((await going).value, { gone: true, windows: [] });
  });

  await t.step("a window that comes or goes after an action is told by the next, once", async () => {
    await press("shift");
    const other = await connect(s);
    await other.output("setsid xterm -T Late >/dev/null 2>&1 &");
    const { id } = await other.ok("wait_for_window", { match: "Late" });
    assert.equal((await desktop.ok("key_combo", { keys: "shift" })).meanwhile.opened[0].id, id);
    assert.equal((await desktop.ok("key_combo", { keys: "shift" })).meanwhile, undefined);
    await other.ok("close_window", { id });
    assert.deepEqual((await desktop.ok("wait", { ms: 1 })).meanwhile, { closed: [{ id, title: "Late" }] });
    await other[Symbol.asyncDispose]();
  });

  await t.step("a batch runs its actions in order, logs each, and brings the picture", async () => {
    await open("xterm -e sh -c 'cat > typed'");
    const { value, image } = await batch(typing("one"), action("key_combo", { keys: "Return" }), action("screenshot"));
    assert.deepEqual(value.ran.map(({ tool }) => tool), ["type_text", "key_combo", "screenshot"]);
    assert.equal(picture(image.data).width, 1280);
    await eventually(() => saved("typed") === "one\n");
    const { entries } = await desktop.ok("action_log", { limit: 4 });
    assert.deepEqual(entries.map(({ tool }) => tool), ["type_text", "key_combo", "screenshot", "batch"]);
  });

  await t.step("it stops at the first failure, and lets go of the button", async () => {
    const failing = action("mouse_move", { x: 5000, y: 0 });
    const { value, denial, image } = await batch(action("mouse_down"), action("screenshot"), failing, typing("no\n"));
    assert.deepEqual(
      [denial, value.ran.length, value.failed.tool, value.not_run, Boolean(image), await heldDown(s)],
      ["tool_error", 2, "mouse_move", ["type_text"], true, []],
    );
  });

  await t.step("nothing runs unless every action would be let through", async () => {
    const limited = await connect(s);
    await limited.request("sentineldesk/policy", { deny: "key_*" });
    const refused = [
      [action("key_combo", { keys: "a" }), "policy"],
      [action("nope"), "unknown_tool"],
      [action("mouse_move", { x: 1 }), "bad_arguments"],
      [action("run_command", { command: "true" }), "bad_arguments"],
      [action("screenshot", { path: "a.png" }), "bad_arguments"],
      [action("release_control"), "bad_arguments"],
      [action("unsubscribe_events"), "bad_arguments"],
      [action("batch", { actions: [typing("no\n")] }), "bad_arguments"],
    ];
    for (const [second, kind] of refused) {
      const { text, denial } = await limited.call("batch", { actions: [typing("no\n"), second] });
      assert.deepEqual([denial, text.slice(0, 22)], [kind, "Nothing ran. Action 2:"]);
    }
  });

  await t.step("a button is let go when its connection is lost, though another remains", async () => {
    const other = await connect(s);
    await other.ok("mouse_down", { button: 2 });
    assert.deepEqual(await heldDown(s), ["button 2"]);
    other.socket.destroy();
    await eventually(async () => (await heldDown(s)).length === 0);
  });

  await t.step("a cancel, or a person who takes the controls, stops a batch, which says how far it got", async () => {
    async function stoppedBy(word, interrupt) {
      const running = batch(action("mouse_down"), typing(`${word}\n`), action("wait", { ms: 60_000 }), typing("no\n"));
      const requestId = desktop.lastId;
      await eventually(async () =>
        (await desktop.ok("action_log", { filter: "type", limit: 1 })).entries[0].args.includes(word)
      );
      await interrupt(requestId);
      const { value, denial } = await running;
      assert.deepEqual([denial, value.ran.length, value.not_run.at(-1)], ["cancelled", 2, "type_text"]);
      assert.deepEqual(await heldDown(s), []);
      return value.stopped;
    }
    const cancel = (requestId) => desktop.send({ method: "notifications/cancelled", params: { requestId } });
    assert.equal(await stoppedBy("two", cancel), "cancelled");
    let person;
    const take = async () => person = await joinAsPerson(s, ["--take"]);
    assert.equal(await stoppedBy("three", take), "a person took the controls");
    assert.equal((await batch(typing("no\n"))).denial, "room");
    await person.kill("SIGTERM");
    assert.equal(saved("typed"), "one\ntwo\nthree\n");
  });

  await t.step("a run's limits judge each action of a batch, and a batch needs proof", async () => {
    const run = (flags, ...actions) => s.run([...flags, ...s.script([call("batch", { actions })], "a", "b", "c", "d")]);
    const looking = action("list_windows");
    assert.deepEqual((await run(["--deny", "type_*"], looking, typing("no\n"))).denials, ["policy"]);
    const nested = action("batch", { actions: [typing("no\n")] });
    assert.deepEqual((await run(["--deny", "type_text"], nested)).denials, ["policy"]);
    s.config({ rules: { ask: ["type_text"] } });
    assert.deepEqual((await run([], looking, typing("no\n"))).denials, ["approval"]);
    s.config({});
    assert.deepEqual((await run(["--role", "readonly"], typing("no\n"))).denials, ["policy"]);
    const hidden = action("run_command", { command: "true" });
    assert.deepEqual((await run(["--role", "witnessed"], hidden)).denials, ["policy"]);
    assert.deepEqual((await run([], action("release_control"))).denials, ["policy"]);

    const partly = await run(["--deny", "mouse_*"], typing("four\n"), action("close_window", { id: "0x1" }));
    assert.deepEqual([partly.denials, partly.code], [["tool_error"], 5]);
    await eventually(() => saved("typed") === "one\ntwo\nthree\nfour\n");
  });
});
