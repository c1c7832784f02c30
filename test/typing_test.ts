// Typing on the real desktop. What arrived is read from a file that the program wrote, or from what it copied.
import assert from "node:assert/strict";
import { heldDown, inputState, joinAsPerson, startDesktop } from "./support/desktop.ts";
import { eventually, exists, Scratch } from "./support/scratch.ts";

const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, n) => n + 32));
const HARD = `${ASCII}\n\`a\` ^e ~n "u 'c \`\`^^ ÁñçÇ€ß¿ Жук 日本語；한글 😀👩‍👩‍👧 e\u0301 a\u0323\u0308 שלום\n`;
/** Far more different characters than a layout has free keys. */
const MANY = `${String.fromCodePoint(...Array.from({ length: 120 }, (_, n) => 0x4e00 + n * 7))}\n`;
const LAYOUTS = ["us", "es", "pt", "fr", "de", "ru", "us -variant intl", "ru,us", "us,ru -option grp:sclk_toggle"];

Deno.test("typing is exact, or fails", async (t) => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  await desktop.ok("request_control");
  const home = `${s.home}/desktop/home`;
  const saved = (name) => exists(`${home}/${name}`) ? Deno.readTextFileSync(`${home}/${name}`) : "";
  const type = (text) => desktop.ok("type_text", { text });
  const press = (keys) => desktop.ok("key_combo", { keys });
  const open = async (command, match) => {
    const { id } = await desktop.ok("open_app_and_wait", { command, match, timeout_ms: 60_000 });
    return { id, pid: (await desktop.ok("window_properties", { id })).pid };
  };

  /** `taken` gives what the program holds, and empties it with shortcuts. */
  async function onEveryLayout(taken) {
    for (const layout of LAYOUTS) {
      await desktop.output(`setxkbmap -variant '' -option '' -layout ${layout}`);
      const locked = { down: [], capsLock: true, group: Number(layout.includes(",")) };
      const lockKeys = locked.group ? "Caps_Lock ISO_Next_Group" : "Caps_Lock";
      await press(lockKeys);
      assert.deepEqual(await inputState(s), locked);
      await type(HARD);
      assert.equal(await taken(), HARD, layout);
      assert.deepEqual(await inputState(s), locked);
      await press(lockKeys);
    }
    await desktop.output("setxkbmap -variant '' -option '' -layout us");
  }

  /** The program is stopped again and again, as on a loaded machine, so it looks its keys up late. */
  async function whileStalling(pid, taken) {
    const text = MANY + HARD.repeat(3) + ASCII.repeat(10) + "\n";
    const stall = `while test -e stall; do kill -STOP ${pid}; sleep 0.22; kill -CONT ${pid}; sleep 0.1; done`;
    await desktop.output(`touch stall; (${stall}) >/dev/null 2>&1 &`);
    await type(text).finally(() => desktop.output("rm stall"));
    assert.equal(await taken(), text);
  }

  async function cutOut() {
    await desktop.ok("set_clipboard", { text: "" });
    await press("ctrl+a ctrl+x");
    return await eventually(async () => (await desktop.sh("xclip -o -selection clipboard")).stdout);
  }

  await t.step("with no window", async () => {
    assert.match((await desktop.call("type_text", { text: "lost" })).text, /No window has the focus/);
  });

  await t.step("in xterm", async () => {
    const { id, pid } = await open("xterm -e sh -c 'cat > typed'");
    let seen = 0;
    async function taken() {
      await type("wrong");
      await press("ctrl+u 1 Return");
      await eventually(() => saved("typed").slice(seen).endsWith("\n1\n"), () => saved("typed").slice(seen));
      return saved("typed").slice(seen, (seen = saved("typed").length) - 2);
    }
    await onEveryLayout(taken);
    await whileStalling(pid, taken);

    await desktop.output("xdotool keydown shift");
    await type("held\n");
    for (const text of ["a\x07", "a\ufefb", "a\uff20", "a\ud800"]) {
      assert.match((await desktop.call("type_text", { text })).text, /Nothing was typed/);
    }
    assert.equal(await taken(), "held\n");
    await desktop.ok("close_window", { id });
  });

  await t.step("in a GTK editor", async () => {
    const { id, pid } = await open("mousepad --disable-server");
    await onEveryLayout(cutOut);
    await whileStalling(pid, cutOut);
    await desktop.output(`kill ${pid}; while xwininfo -id ${id}; do sleep 0.01; done`);
  });

  await t.step("in Chromium", async () => {
    Deno.writeTextFileSync(`${home}/page.html`, "<title>Blank form</title><textarea autofocus rows=9></textarea>");
    const { id, pid } = await open("chromium --no-sandbox --no-first-run --app=file://$HOME/page.html", "Blank form");
    await desktop.ok("wait_for_idle", { quiet_ms: 300, ignore_cpu: true });
    await onEveryLayout(cutOut);
    await whileStalling(pid, cutOut);
    await desktop.ok("close_window", { id });
  });

  await t.step("it stops when the window goes, and the rest reaches no other", async () => {
    const { id } = await open("xterm -e sh -c 'cat > other'");
    await open("zenity --entry");
    const { text, denial } = await desktop.call("type_text", { text: `name\n${"x".repeat(90_000)}` });
    assert.equal(denial, "tool_error");
    assert.match(text, /(closed|lost the focus)\. \d+ of 90005/);
    await desktop.ok("wait_for_window", { match: "zenity", gone: true });
    await desktop.ok("activate_window", { id });
    await type("mine\n");
    assert.equal(await eventually(() => saved("other")), "mine\n");
  });

  await t.step("a window that cannot say what it has read is not given more than the free keys hold", async () => {
    const { id } = await desktop.ok("open_app_and_wait", { command: "stdbuf -oL xev -event keyboard > keys" });
    assert.match((await desktop.call("type_text", { text: MANY })).text, /at most \d+ different.*Nothing was typed/);
    await desktop.output("setxkbmap fr");
    const levels = () => desktop.output("xkbcomp -xkb :0 - 2>/dev/null | sed -n '/key <AE01> {/,/};/p'");
    const before = await levels();
    assert.match(before, /ampersand, +1, +onesuperior/);
    await press("ctrl+1");
    assert.equal(await levels(), before);
    await eventually(() => /state 0x4, keycode \d+ \(keysym 0x31, 1\)/.test(saved("keys")));
    await desktop.ok("close_window", { id });
  });

  await t.step("nothing stays down after a cancel, or when a person takes the controls", async () => {
    await open("xterm -e sh -c 'cat > long'");
    const text = "UPPER é\n".repeat(12_000);
    const begin = async () => {
      const before = saved("long").length;
      await desktop.ok("mouse_down");
      const [typing, requestId] = [desktop.call("type_text", { text }), desktop.lastId];
      await eventually(() => saved("long").length > before + 50);
      return { typing, requestId };
    };
    const { typing, requestId } = await begin();
    desktop.send({ method: "notifications/cancelled", params: { requestId } });
    assert.equal((await typing).denial, "cancelled");
    await eventually(async () => (await heldDown(s)).length === 0);

    const second = await begin();
    await joinAsPerson(s, ["--take"]);
    assert.equal((await second.typing).denial, "cancelled");
    await eventually(async () => (await heldDown(s)).length === 0);
    assert(saved("long").length < text.length);
  });
});
