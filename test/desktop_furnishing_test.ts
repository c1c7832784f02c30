import assert from "node:assert/strict";
import { NEEDS } from "../src/desktop/system/installed.ts";
import { connect, startDesktop } from "./support/desktop.ts";
import { eventually, Scratch } from "./support/scratch.ts";

const toolsOf = async (desktop) => (await desktop.request("tools/list")).result.tools.map(({ name }) => name);

Deno.test("the bar opens each application, and the file manager opens a text in the editor", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  await desktop.ok("request_control");
  await desktop.output("echo hello > notes.txt");
  await eventually(async () => /IsViewable/.test((await desktop.sh("xwininfo -name tint2")).stdout));
  assert.deepEqual(await desktop.ok("list_windows"), []);
  const opened = (match) =>
    eventually(async () => (await desktop.ok("list_windows")).find((w) => match.test(`${w.class} ${w.title}`)));

  async function press(x, match) {
    await desktop.ok("mouse_click", { x, y: 782 });
    await opened(match);
  }

  await press(355, /pcmanfm/);
  const { x, y } = await eventually(async () =>
    (await desktop.call("find_text", { text: "notes.txt" })).value.matches?.[0]
  );
  await desktop.ok("mouse_click", { x, y, double: true });
  await opened(/notes\.txt - Mousepad/);
  await press(265, /Untitled.* - Mousepad/);
  await press(55, /XTerm/);
  await press(165, /chrom/i);
  await eventually(async () => /42/.test((await desktop.call("browser_eval", { expression: "6 * 7" })).text));
  await desktop.output("echo '<p>From a file' > 'a b.html'; gio open 'a b.html'");
  await eventually(async () => /From a file/.test((await desktop.call("browser_text")).text));
});

Deno.test("a missing program takes its tools away, and the doctor names both", async () => {
  await using s = new Scratch();
  const all = await toolsOf(await startDesktop(s));
  const programs = async (options) =>
    (await s.json(["doctor", "--sock", "/none"], options)).filter(({ id }) => id === "programs");
  assert.deepEqual((await programs()).map(({ state }) => state), ["ok"]);
  await s.warrant(["desktop", "stop"]);

  // Each program becomes what Ubuntu has in place of Chromium.
  const stub = s.file("stub", '#!/bin/sh\nexec /snap/bin/chromium "$@"\n', 0o755);
  const names = [...Object.values(NEEDS).flatMap(({ programs }) => programs), "tint2"].join(" ");
  const cover = `for path in $(which -a ${names}); do mount --bind ${stub} "$path"; done; exec "$@"`;
  const options = { wrap: ["unshare", "-m", "sh", "-c", cover, "sh"] };
  const warnings = (await programs(options)).filter(({ state }) => state === "warn");
  assert.deepEqual(warnings.map(({ detail, mend }) => [detail.split(" ")[0], mend.split("install ")[1]]), [
    ["at-spi2-registryd", "at-spi2-core dbus-daemon"],
    ["chromium", "chromium"],
    ["tesseract", "tesseract-ocr tesseract-ocr-eng"],
    ["ffmpeg", "ffmpeg"],
    ["tint2", "tint2"],
  ]);

  assert.equal((await s.warrant(["desktop", "start"], options)).code, 0);
  const bare = await connect(s);
  const left = await toolsOf(bare);
  const named = new Set(warnings.flatMap(({ detail }) => detail.match(/\b[a-z]+(_[a-z]+)+\b/g) ?? []));
  assert.deepEqual([...named].sort(), all.filter((name) => !left.includes(name)).sort());
  assert.equal((await bare.call("start_recording")).denial, "unknown_tool");

  // With no bar, the background's menu is the way in.
  await bare.ok("request_control");
  await bare.ok("mouse_click", { x: 100, y: 100, button: 3 });
  await bare.ok("mouse_click", { x: 140, y: 112 });
  await bare.ok("wait_for_window", { match: "Terminal" });
});
