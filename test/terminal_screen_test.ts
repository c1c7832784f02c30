// The terminal's face as a screen: scrolling, paste, size, colours, and giving the terminal back.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { piecesOf } from "../src/faces/terminal/pieces.ts";
import { Prose } from "../src/faces/terminal/prose.ts";
import { isAlive } from "./support/desktop.ts";
import { NEVER, reading, text } from "./support/fake_server.ts";
import { call, eventually, PROJECT, Scratch } from "./support/scratch.ts";
import { ctrl, KEYS, paste, Screen } from "./support/screen.ts";
import { withModel } from "./support/with_model.ts";

const numbered = (count, word) => Array.from({ length: count }, (_, index) => `${word} ${index}`).join("\n");

async function assertRestored(screen, report) {
  await screen.shows("the shell's screen", `[${report}, settings restored]`);
  const { buffer, modes } = screen.terminal;
  assert.deepEqual([buffer.active.type, modes.bracketedPasteMode, modes.wraparoundMode], ["normal", false, true]);
  for (const [on, off] of [["?1007h", "?1007l"], ["?25l", "?25h"]]) {
    assert.ok(screen.raw.lastIndexOf(off) > screen.raw.lastIndexOf(on), off);
  }
}

Deno.test("the keys scroll as stated, and the mouse is left to the terminal (field report 33)", async () => {
  await using s = new Scratch();
  const { flags } = await withModel(s, [], [`\`\`\`\n${numbered(300, "row")}\n\`\`\``]);
  const screen = await Screen.open(s, flags);
  await screen.send("list");
  await screen.shows("row 299", "Run 1 finished", "Type a goal");
  const top = () => Number(/row (\d+)/.exec(screen.rows[0])?.[1]);
  const last = top();
  // 25 of the 30 rows are the transcript's.
  for (const [key, above] of [["up", 1], ["pageUp", 13], ["down", 12], ["up", 13], ["pageDown", 1]]) {
    await screen.press(KEYS[key]);
    await screen.until(() => top() === last - above, `${above} rows up`);
  }
  await screen.press(KEYS.home, "bc", ctrl("a"), "a", ctrl("e"), "d");
  await screen.shows("Warrant", "› list", "› abcd", "End follows");
  await screen.press(KEYS.end);
  await screen.until(() => top() === last && !screen.text.includes("End follows"));
  await screen.press(ctrl("c"), KEYS.shiftUp);
  await screen.shows("› list");
  assert.equal(screen.terminal.modes.mouseTrackingMode, "none");
  assert.ok(screen.raw.includes("\x1b[?1007h"));
});

Deno.test("a long paste is one edit, and is sent whole and once (field report 31)", async () => {
  await using s = new Scratch();
  const { flags, model } = await withModel(s, [], ["Read."]);
  const screen = await Screen.open(s, flags);
  assert.ok(screen.terminal.modes.bracketedPasteMode);
  const log = numbered(2000, "línea");
  await screen.press("see ", paste(log.replaceAll("\n", "\r")));
  await screen.shows("› see [paste #1 +2000 lines]");
  assert.equal(model.requests.length, 0);
  await screen.press(KEYS.enter);
  await screen.shows("1988 more lines", "Run 1 finished");
  assert.equal(model.requests.length, 1);
  assert.ok(model.raw[0].includes(JSON.stringify(`see ${log}`).slice(1, -1)));
});

Deno.test("a resize during a run lays out once, and wide characters keep their columns (field report 32)", async () => {
  await using s = new Scratch();
  const words = "日本語の文章".repeat(20);
  const { flags } = await withModel(s, [reading("wait", () => NEVER)], [{ text: words, calls: [call("wait")] }]);
  const screen = await Screen.open(s, flags);
  await screen.send("go");
  await screen.shows(/wait +\d/);
  for (const [columns, rows] of [[41, 24], [12, 4], [120, 40]]) {
    const before = screen.raw.length;
    await screen.resize(columns, rows);
    const frames = () => screen.raw.slice(before).split("\x1b[2J").slice(1);
    await screen.until(() => frames().length > 0 && screen.rows.includes(` ${"─".repeat(columns - 2)}`));
    if (rows < 24) continue;
    await screen.until(() => screen.text.match(/[^\0-\u2fff]/g)?.join("") === words, "every character");
    await eventually(() => frames().at(-1).split("\x1b[?2026l").length > 4);
    assert.ok(frames().length <= 2, "stty sets the columns and the rows in turn");
    assert.doesNotMatch(frames().at(-1).split("\x1b[?2026l").slice(1).join(), /日/, "later frames hold only changes");
  }
  await screen.press("語é");
  await screen.shows("› 語é");
  assert.equal(screen.terminal.buffer.active.cursorX, " › ".length + 3);
});

Deno.test("no text from a model, a tool or a paste reaches the terminal as a command", async () => {
  await using s = new Scratch();
  const odd = "A\x1b]0;title\x07B\x1b[41mC\x9b42mD\u202eE\x1b]8;;http://a.example\x07F";
  const markdown = `${odd} &#27;[43m &#x202e; [site](http://b.example)\n\n\`\`\`${odd}\n${odd}\n\`\`\`\n\n${
    ">".repeat(3000)
  } deep`;
  const tools = [reading("look", (_, { progress }) => (progress(odd), text(odd)), { inputSchema: { type: "object" } })];
  const { flags } = await withModel(s, tools, [{ text: markdown, calls: [call("look", { odd }), call(odd)] }, "Seen."]);
  const screen = await Screen.open(s, flags);
  await screen.press(paste(odd), KEYS.enter);
  await screen.shows("Run 1 finished", "\\u001b]0;title");
  await screen.press(ctrl("o"), KEYS.home);
  await screen.shows("site (http://b.example)");
  await screen.send("/resume");
  await screen.shows("run 1");
  for (const sent of ["\x1b]0;", "\x1b[41m", "\x1b[43m", "\x9b", "\u202e", "\x1b]8;;h"]) {
    assert.equal(screen.raw.includes(sent), false, JSON.stringify(sent));
  }
});

Deno.test("themes come from themes/, a broken one is named, and NO_COLOR is respected", async () => {
  await using s = new Scratch();
  s.file("user/.warrant/themes/mine.json", JSON.stringify({ base: "light", accent: "#010203" }));
  s.file("user/.warrant/themes/bad.json", JSON.stringify({ accent: "red" }));
  s.config({ terminal: { theme: "bad" } });
  const screen = await Screen.open(s, [], { columns: 160 });
  await screen.shows("bad.json cannot be used", "accent");
  await screen.send("/theme");
  await screen.shows("dark", "light", "mine");
  await screen.send("mine");
  await eventually(() => Deno.readTextFileSync(`${s.home}/config.json`).includes("mine"));
  assert.ok((await Screen.open(s)).raw.includes("38;2;1;2;3mWarrant"));
  assert.doesNotMatch((await Screen.open(s, [], { env: { NO_COLOR: "1" } })).raw, /\[38;/);
});

Deno.test("with no theme chosen, a light background gets the light one", async () => {
  await using s = new Scratch();
  const screen = await Screen.open(s);
  await eventually(() => screen.raw.includes("\x1b]11;?"));
  await screen.press("\x1b]11;rgb:ffff/ffff/dddd\x1b\\");
  await eventually(() => screen.raw.includes("38;5;25mWarrant"));
  await screen.shows("Type a goal");
});

Deno.test("the terminal is given back however the session ends", async () => {
  await using s = new Scratch();
  for (const keys of [ctrl("d"), ctrl("c") + ctrl("c")]) {
    const screen = await Screen.open(s);
    await screen.press(keys);
    await assertRestored(screen, "exit 0");
  }
  const { flags } = await withModel(s, [reading("wait", () => NEVER)], [[call("wait")]]);
  for (const [index, signal] of ["SIGTERM", "SIGHUP"].entries()) {
    const screen = await Screen.open(s, flags);
    await screen.send("go");
    await screen.shows(/wait +\d/);
    screen.kill(signal);
    await assertRestored(screen, "exit 0");
    await screen.shows(`warrant --resume ${index + 1}`);
  }
  assert.deepEqual((await s.json(["history"])).map(({ outcome }) => outcome), ["interrupted", "interrupted"]);
});

Deno.test("when the terminal goes away, the run is put on record and the program ends", async () => {
  await using s = new Scratch();
  const { flags } = await withModel(s, [reading("wait", () => NEVER)], [[call("wait")]]);
  const screen = await Screen.open(s, flags);
  await screen.send("go");
  await screen.shows(/wait +\d/);
  screen.child.kill("SIGKILL");
  await eventually(() => !isAlive(screen.pid));
  assert.equal((await s.json(["history"]))[0].outcome, "interrupted");
});

Deno.test("Ctrl-Z gives the terminal back, and the session carries on", async () => {
  await using s = new Scratch();
  const screen = await Screen.open(s);
  await screen.press("a draft", ctrl("z"));
  await assertRestored(screen, "stopped");
  await screen.press(KEYS.enter);
  await screen.shows("› a draft");
  await screen.press(ctrl("u"), ctrl("d"));
  await assertRestored(screen, "exit 0");
});

Deno.test("a crash of the face or of its monitor gives the terminal back, and says why", async () => {
  await using s = new Scratch();
  const faults = {
    terminal: `const read = Deno.stdin.read.bind(Deno.stdin);
      Deno.stdin.read = (bytes) => read(bytes).finally(() => setTimeout(() => { throw new Error("a fault"); }));`,
    talking: `Deno.addSignalListener("SIGUSR2", () => void Promise.reject(new Error("a fault")));`,
  };
  for (const [part, fault] of Object.entries(faults)) {
    const copy = `${s.dir}/${part}`;
    await new Deno.Command("cp", { args: ["-rs", `${PROJECT}/dist`, copy] }).output();
    for (const [name, start] of [["warrant", ""], ["lib/main.js", ""], [`lib/${part}.js`, fault]]) {
      const code = Deno.readTextFileSync(`${copy}/${name}`);
      Deno.removeSync(`${copy}/${name}`);
      Deno.writeTextFileSync(`${copy}/${name}`, start + code);
    }
    const screen = await Screen.open(s, [`${copy}/warrant`], { program: "sh" });
    if (part === "terminal") await screen.press("x");
    else screen.kill("SIGUSR2");
    await assertRestored(screen, "exit 1");
    await screen.shows("a fault");
  }
});

Deno.test("with no terminal it prints the help", async () => {
  await using s = new Scratch();
  assert.deepEqual(await s.warrant([]), await s.warrant(["help"]));
});

Deno.test("an answer looks the same however it was cut on its way", () => {
  const lines = ["", "```", "```js", "~~~", "# Title", "- item", "  more", "1. one", "a | b", "--|--", "some words"];
  const rowsOf = (prose) => prose.parts.flatMap((part) => part.rows(40, 0));
  fc.assert(fc.property(
    fc.array(fc.constantFrom(...lines), { maxLength: 80, size: "max" }),
    fc.integer({ min: 1, max: 9 }),
    (chosen, size) => {
      const source = `Start\n${chosen.join("\n")}`;
      assert.equal(piecesOf({ source, followsBlank: false }).map((piece) => piece.source).join(""), source);
      const streamed = new Prose("");
      for (let at = 0; at < source.length; at += size) {
        streamed.append(source.slice(at, at + size));
        assert.ok(streamed.parts.length > 0);
      }
      assert.deepEqual(rowsOf(streamed), rowsOf(new Prose(source)));
    },
  ));
});
