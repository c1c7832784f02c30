// Reading the real screen. Every point that a tool gives is clicked, and the application says what was hit.
import assert from "node:assert/strict";
import { connect, startDesktop } from "./support/desktop.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { FakeResponses } from "./support/fake_openai.ts";
import { picture } from "./support/pictures.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";

const LINES = [
  "The quick brown fox jumps over the lazy dog near the river bank",
  "Order 58317 was shipped to Maria Gonzalez on Thursday morning",
  "Press Enter to continue or type quit to leave the installer",
];
const inHome = (s, name) => `${s.home}/desktop/home/${name}`;
const written = (s, name) => eventually(() => exists(inHome(s, name)) && Deno.readTextFileSync(inHome(s, name)));
const regionOf = ({ x, y, w, h }) => ({ x, y, width: w, height: h });

async function withControls(s) {
  const desktop = await startDesktop(s);
  await desktop.ok("request_control");
  await desktop.ok("write_file", { path: "lines", content: `${LINES.join("\n")}\n` });
  return desktop;
}

async function open(desktop, command, match) {
  const window = await desktop.ok("open_app_and_wait", { command, match });
  return { ...window, close: () => closed(desktop, window) };
}

async function closed(desktop, { id }) {
  await desktop.sh(`xdotool windowkill ${id}`);
  await eventually(async () => !(await desktop.ok("list_windows")).some((window) => window.id === id));
}

/** The best match, once the application has drawn it. */
function found(desktop, args, isWanted = () => true) {
  let last;
  return eventually(async () => {
    last = await desktop.call("find_text", args);
    return last.value.matches?.find(isWanted);
  }, () => `${args.text} in ${last.text}`);
}

/** An xterm that writes to `file` the column and row of the first click in it. */
function clickable(file, options, show = "cat lines") {
  const script =
    `stty -echo; printf '\\033[?25l\\033[?9h\\033[?1006h'; ${show}; read -rd M hit; echo "\${hit#*;}" > ${file}`;
  return `xterm -T ${file} ${options} -e bash -c '${script.replaceAll("'", `'"'"'`)}; sleep 600'`;
}

async function cellHit(s, file) {
  const [column, row] = (await written(s, file)).trim().split(";").map(Number);
  return { column: column - 1, row: row - 1 };
}

/** One red cell, a few pixels wide, at column 30 of row 7. */
const redCell = (file) =>
  clickable(file, "-geometry 40x10+900+560 -fa Monospace -fs 7", "printf '\\033[8;31H\\033[48;5;196m \\033[0m'");

function middleOfRed(base64) {
  const { width, height, at } = picture(base64);
  const red = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [r, g, b] = at(x, y);
      if (r > 245 && g + b < 20) red.push([x, y]);
    }
  }
  return red.length > 0 && [0, 1].map((axis) => red.reduce((sum, point) => sum + point[axis] + 0.5, 0) / red.length);
}

/** Does what a caption says, and knows nothing else. */
function onScreen(caption, [px, py]) {
  if (caption.includes("Its pixels are screen coordinates")) return { x: Math.floor(px), y: Math.floor(py) };
  const [x, y] = [["px", px], ["py", py]].map(([name, value]) => {
    const [, origin = 0, scale = 1] = new RegExp(`is \\(.*?(?:(\\d+) \\+ )?${name}(?: / ([\\d.]+))?`).exec(caption);
    return Math.floor(Number(origin) + value / Number(scale));
  });
  return { x, y };
}

Deno.test("text, marks and zoom on one desktop", async (t) => {
  await using s = new Scratch();
  const desktop = await withControls(s);

  const terminals = {
    bitmap: "-fa '' -fn fixed -bg white -fg black",
    dark: "-fa Monospace -fs 11 -bg '#14181f' -fg '#e6e6e6'",
    tiny: "-fa Monospace -fs 8 -bg black -fg '#5c8cff'",
  };
  for (const [name, options] of Object.entries(terminals)) {
    await t.step(`OCR reads a ${name} xterm, and a phrase in it can be clicked`, async () => {
      const window = await open(desktop, clickable(name, options), name);
      await found(desktop, { text: "installer" });
      const match = await found(desktop, { text: "maria  GONZALEZ" });
      assert.equal(match.source, "ocr");
      const text = await desktop.ok("read_screen_text", regionOf(window));
      assert.match(text, /^From OCR/);
      const missed = LINES.join(" ").split(" ").filter((word) => !text.toLowerCase().includes(word.toLowerCase()));
      assert(missed.length <= 1, text);
      await desktop.ok("mouse_click", { x: match.x, y: match.y });
      const { column, row } = await cellHit(s, name);
      assert(row === 1 && Math.abs(column - LINES[1].indexOf("Gonzalez")) <= 2, `${column}, ${row}`);
      await window.close();
    });
  }

  await t.step("a near miss is not a match, and each limit is said", async () => {
    const window = await open(desktop, clickable("limits", terminals.dark), "limits");
    const wrapped = await found(desktop, { text: "river bank Order" });
    assert.equal(wrapped.y, (await found(desktop, { text: "brown" })).y);
    for (const text of ["rown", "onzalez", "iver"]) assert(Number.isInteger((await found(desktop, { text })).x), text);
    const near = await desktop.call("find_text", { text: "Order 58319" });
    assert.equal(near.denial, "tool_error");
    assert.match(near.text, /not found.*"Order 5831/);
    assert.equal((await desktop.call("find_text", { text: "brown", y: wrapped.y + 12 })).denial, "tool_error");
    assert.equal((await desktop.call("find_text", { text: "(.*" })).denial, "tool_error");
    assert.equal((await desktop.call("find_text", { text: " " })).denial, "bad_arguments");
    assert.match(
      (await desktop.call("read_screen_text", { lang: "klingon" })).text,
      /no language klingon. It has:.* eng/,
    );
    assert.equal((await desktop.call("read_screen_text", { lang: "../eng" })).denial, "bad_arguments");
    const told = await desktop.ok("read_screen_text", { ...regionOf(window), source: "accessibility" });
    assert.match(told, /^No text.*\nNot read, since only OCR can/);
    await window.close();
  });

  await t.step("a word deep in an editor's text is found by accessibility, and clicked", async () => {
    const filler = "Nothing of note on this line 😀\n".repeat(300);
    await desktop.ok("write_file", { path: "long.txt", content: `hidden\n${filler}😀 Some words before needle end\n` });
    const window = await open(desktop, "mousepad long.txt", "long.txt");
    await found(desktop, { text: "hidden", source: "accessibility" });
    await desktop.ok("key_combo", { keys: "ctrl+End" });
    await found(desktop, { text: "needle" });
    await desktop.ok("wait_for_idle", { quiet_ms: 300 });
    const match = await found(desktop, { text: "needle" });
    assert.equal(match.source, "accessibility");
    assert.equal((await desktop.call("find_text", { text: "hidden" })).denial, "tool_error");
    assert.match(
      await desktop.ok("read_screen_text", regionOf(window)),
      /^From accessibility:.*File.*before needle end/s,
    );
    await desktop.ok("mouse_click", { x: match.x, y: match.y, double: true });
    await eventually(async () => (await desktop.sh("xclip -o")).stdout === "needle");
    await window.close();
  });

  const choice = (file, environment = "") =>
    `${environment} zenity --info --title ${file} --text 'Pick a fruit to delete' --ok-label Keep \
      --extra-button 'Delete apples' --extra-button Delete --extra-button 'Delete pears' > ${file}`;

  await t.step("marks number the buttons, hide none of their text, and their points can be clicked", async () => {
    const window = await open(desktop, choice("marked"), "marked");
    assert.equal((await found(desktop, { text: "delete" }, ({ source }) => source === "accessibility")).text, "Delete");
    await desktop.ok("wait_for_idle", { quiet_ms: 300 });
    const plain = picture((await desktop.call("screenshot")).image.data);
    const { text, image } = await desktop.call("screenshot", { marks: true });
    const marked = picture(image.data);
    const legend = [...text.matchAll(/^(\d+) [\w ]*button "(.*)" ref=(\S+) \((\d+), (\d+)\)$/gm)];
    const points = Object.fromEntries(legend.map(([, , name, , x, y]) => [name, { x: Number(x), y: Number(y) }]));
    const changed = ({ x, y }, across, down) => {
      let count = 0;
      for (let row = y - down; row <= y + down; row++) {
        for (let at = x - across; at <= x + across; at++) count += `${plain.at(at, row)}` !== `${marked.at(at, row)}`;
      }
      return count;
    };
    for (const name of ["Keep", "Delete apples", "Delete", "Delete pears"]) {
      assert.equal(changed(points[name], name.length * 3, 3), 0, name);
      assert(changed(points[name], 70, 35) > 200, name);
    }
    const zoomed = await desktop.call("zoom", { ...regionOf(window), marks: true });
    assert(zoomed.text.includes(`(${points.Keep.x}, ${points.Keep.y})`), zoomed.text);
    await desktop.ok("mouse_click", points["Delete pears"]);
    assert.equal(await written(s, "marked"), "Delete pears\n");
  });

  await t.step("each window is read once, by the best source for it", async () => {
    const under = await open(desktop, clickable("under", `${terminals.dark} -geometry 130x38+0+0`), "under");
    const over = await open(desktop, choice("over"), "over");
    await found(desktop, { text: "installer" });
    await found(desktop, { text: "Keep", source: "accessibility" });
    await found(desktop, { text: "Keep", source: "ocr" });
    const [told, read] = (await desktop.ok("read_screen_text")).split("From OCR");
    assert.match(told, /Pick a fruit/);
    assert.match(read, /Gonzalez/);
    assert.doesNotMatch(read, /Pick a fruit/);
    await Promise.all([over.close(), under.close()]);
  });

  await t.step("in a page, a phrase may run through a link, and a canvas is read by OCR", async () => {
    const content = `<p>It has a word, a comma and a <a href=# onclick="document.title='hit'">privacy policy</a> link.
      <canvas id=c></canvas><script>pen = c.getContext("2d"); pen.font = "14px sans-serif";
      pen.fillText("Painted words", 30, 50)</script>`;
    await desktop.ok("write_file", { path: "page.html", content });
    await desktop.ok("browser_open", { url: "file:///home/desktop/page.html" });
    assert.equal((await found(desktop, { text: "painted words" })).source, "ocr");
    await desktop.ok("wait_for_idle", { quiet_ms: 500 });
    const { x, y } = await found(desktop, { text: "a privacy policy link", source: "accessibility" });
    await desktop.ok("mouse_click", { x, y });
    await closed(desktop, await desktop.ok("wait_for_window", { match: "hit" }));
  });

  for (const source of ["accessibility", "ocr"]) {
    await t.step(`a dark HiDPI application is clicked where ${source} says`, async () => {
      await open(desktop, choice(source, "GDK_SCALE=2 GTK_THEME=Adwaita:dark"), source);
      const { x, y } = await found(desktop, { text: "Delete apples", source });
      await desktop.ok("mouse_click", { x, y });
      assert.equal(await written(s, source), "Delete apples\n");
    });
  }

  const captures = [
    ["screenshot", {}, "1280x800, origin (0, 0), scale 1."],
    ["screenshot_region", { x: 950, y: 600, width: 900, height: 90 }, "330x90, origin (950, 600), scale 1."],
    ["zoom", { x: 983, y: 601, width: 200, height: 120 }, "836x500, origin (983, 601), scale 4."],
    ["zoom", { x: 500, y: 333, width: 900, height: 900 }, "1206x720, origin (500, 333), scale 1.5."],
  ];
  for (const [index, [name, args, stated]] of captures.entries()) {
    await t.step(`${name} says "${stated}", and a point in it maps back to its target`, async () => {
      const window = await open(desktop, redCell(`cell${index}`), `cell${index}`);
      const { text, image } = await eventually(async () => {
        const shot = await desktop.call(name, args);
        return middleOfRed(shot.image.data) && shot;
      });
      const { width, height } = picture(image.data);
      assert(text.startsWith(`Image ${stated}`) && stated.startsWith(`${width}x${height},`), text);
      assert.equal(text.includes("clipped to the screen"), args.width === 900);
      const point = onScreen(text, middleOfRed(image.data));
      assert.equal((await desktop.ok("get_pixel_color", point)).hex, "#ff0000");
      await desktop.ok("mouse_click", point);
      assert.deepEqual(await cellHit(s, `cell${index}`), { column: 30, row: 7 });
      await window.close();
    });
  }

  await t.step("a region off the screen, or too large to enlarge, is refused", async () => {
    for (const name of ["screenshot_region", "zoom", "read_screen_text"]) {
      const { denial, text } = await desktop.call(name, { x: -50, y: 0, width: 50, height: 50 });
      assert.deepEqual([denial, /outside the 1280x800/.test(text)], ["tool_error", true]);
    }
    assert.match((await desktop.call("zoom", { x: 0, y: 0, width: 1280, height: 800 })).text, /at most 853x533/);
  });

  await desktop.ok("release_control");
  const models = [
    { Model: FakeAnthropic, flags: [], height: 800, tool: call("screenshot") },
    { Model: FakeResponses, flags: ["--model", "gpt-4.1"], height: 768, tool: call("screenshot") },
    {
      Model: FakeResponses,
      flags: ["--model", "gpt-4.1"],
      height: 768,
      tool: call("zoom", { x: 640, y: 400, width: 640, height: 400 }),
    },
  ];
  for (const [index, { Model, flags, height, tool }] of models.entries()) {
    await t.step(`a model that takes ${height} rows clicks what it sees in a ${tool.name}`, async () => {
      await desktop.ok("request_control");
      const window = await open(desktop, redCell(`seen${index}`), `seen${index}`);
      await eventually(async () => middleOfRed((await desktop.call("screenshot")).image.data));
      await desktop.ok("release_control");
      let seen;
      const model = new Model(s, [[tool], (request) => {
        const sent = JSON.stringify(request);
        seen = {
          image: /iVBORw0KGgo[^"]+/.exec(sent)[0],
          captions: sent.match(/Image \d+x\d+, origin[^"]*|Multiply a/g),
        };
        return [call("mouse_click", onScreen(seen.captions[0], middleOfRed(seen.image)))];
      }, "done"]);
      const { denials, stderr } = await s.run([...model.flags, ...flags, "--max-turns", "3"], { env: model.env });
      assert.deepEqual(denials.slice(0, 2), [undefined, undefined], stderr);
      assert.deepEqual([picture(seen.image).height, seen.captions.length], [height, 1]);
      assert.deepEqual(await cellHit(s, `seen${index}`), { column: 30, row: 7 });
      await window.close();
    });
  }
});

Deno.test("with one source missing the other answers, and with both the tools are left out", async () => {
  const programs = { ocr: "/usr/bin/tesseract", accessibility: "/usr/libexec/at-spi2-registryd" };
  for (const missing of [["ocr"], ["accessibility"], ["ocr", "accessibility"]]) {
    await using s = new Scratch();
    const hide = missing.map((source) => `mount --bind /dev/null ${programs[source]}`).join(" && ");
    await s.warrant(["desktop", "start"], { wrap: ["unshare", "--mount", "sh", "-c", `${hide} && exec "$@"`, "sh"] });
    const desktop = await connect(s);
    const names = (await desktop.request("tools/list")).result.tools.map(({ name }) => name);
    const offered = ["find_text", "read_screen_text", "zoom"].filter((name) => names.includes(name));
    assert.equal(offered.join(), missing.length === 2 ? "zoom" : "find_text,read_screen_text,zoom");
    const marked = await desktop.call("screenshot", { marks: true });
    assert.equal(marked.text.includes("need at-spi2-core"), missing.includes("accessibility"));
    if (missing.length === 2) continue;

    await desktop.ok("request_control");
    await open(desktop, "zenity --info --title lone --text 'Only one source is left'", "lone");
    assert.notEqual((await found(desktop, { text: "one source" })).source, missing[0]);
    assert.match((await desktop.call("read_screen_text", { source: missing[0] })).text, /which this machine lacks/);
  }
});
