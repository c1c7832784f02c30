// The built-in desktop through its socket, beside the usual X tools on the same X server.
import { sleep } from "../src/base/waiting.ts";
import { type Arguments, BuiltIn, PROSE } from "./built_in.ts";
import { median, output, report, scratchFolder, timed, WARRANT } from "./measure.ts";
import { cpuMs, memoryMb, processesUnder } from "./processes.ts";

const RUNS = { rounds: 5, each: 6 };
const IDLE = { settleMs: 10_000, ms: 20_000 };
const SOAK = { calls: 10_000, samples: 5 };
/** Fills the window with soft shapes and a sensor's grain, which compress as badly as a photograph does. */
const PHOTOGRAPH =
  `<title>Photograph</title><body style="margin:0;overflow:hidden"><canvas width=1280 height=800></canvas>
<script>
const pen = document.querySelector("canvas").getContext("2d"), image = pen.createImageData(1280, 800);
for (let at = 0, seed = 1; at < 1280 * 800; at++) {
  const x = at % 1280, y = at / 1280, grain = ((seed = Math.imul(seed, 1103515245) + 12345) >>> 28) - 8;
  const tone = (n) => 128 + 70 * Math.sin(x / (90 + n * 31) + 2 * Math.sin(y / 70)) + 30 * Math.sin(x * y / 9000 + n) + grain;
  image.data.set([tone(0), tone(1), tone(2), 255], at * 4);
}
pen.putImageData(image, 0, 0);
</script>`;

using scratch = scratchFolder();
const warrant = (...args: string[]): Promise<string> => output([WARRANT, ...args], scratch.path);
let desktop: BuiltIn;
const call = (name: string, args?: Arguments): Promise<string> => desktop.call(name, args);

async function coldCall(): Promise<void> {
  desktop = await BuiltIn.start(scratch.path);
  await call("screenshot");
}

/** Timed by the shell that starts it, so that the usual tool pays for nothing of ours. */
async function usualMs(command: string): Promise<number> {
  const loop = `for n in $(seq ${RUNS.each}); do
    start=$EPOCHREALTIME; ${command} >/dev/null || exit; echo "$start $EPOCHREALTIME"
  done`;
  const spans = (await desktop.shell(loop)).trim().split("\n").map((line) => line.split(" ").map(Number));
  return median(spans.map(([start, end]) => (end! - start!) * 1000));
}

/** The two take turns, so that a change in the machine's load meets both. */
async function beside(
  label: string,
  work: () => unknown,
  command: string,
  target: number,
): Promise<(string | number)[]> {
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let round = 0; round < RUNS.rounds; round++) {
    ours.push(await timed(RUNS.each, work));
    theirs.push(await usualMs(command));
  }
  const ratio = median(ours) / median(theirs);
  return [label, median(ours), command.split(" ")[0]!, median(theirs), ratio, verdict(ratio, target)];
}

function verdict(value: number, target: number): string {
  return `${value <= target ? "within" : "OVER"} ${target}`;
}

async function idleShare(pid: number): Promise<number> {
  await sleep(IDLE.settleMs);
  const before = cpuMs(pid);
  await sleep(IDLE.ms);
  return (cpuMs(pid) - before) / IDLE.ms * 100;
}

async function soak(pid: number): Promise<(string | number)[][]> {
  const region = { x: 200, y: 100, width: 300, height: 120 };
  const light: [string, Arguments][] = [
    ["mouse_move", { x: 5, y: 5 }],
    ["list_windows", {}],
    ["screenshot_region", region],
    ["mouse_move", { x: 9, y: 9 }],
    ["desktop_state", {}],
    ["key_combo", { keys: "Shift_L" }],
    ["get_pixel_color", { x: 9, y: 9 }],
  ];
  const heavy: [string, Arguments][] = [
    ["screenshot", {}],
    ["ui_find", { name: "File" }],
    ["run_command", { command: "true" }],
    ["zoom", { ...region, marks: true }],
    ["read_file", { path: "prose.txt" }],
    ["read_screen_text", region],
    ["terminal_read", {}],
  ];
  const rows: (string | number)[][] = [];
  for (let made = 0; made <= SOAK.calls; made++) {
    if (made % (SOAK.calls / SOAK.samples) === 0) rows.push([made, memoryMb([pid]), memoryMb(processesUnder(pid))]);
    await call(...made % 5 === 0 ? heavy[made % heavy.length]! : light[made % light.length]!);
  }
  return rows;
}

const floor = await timed(10, () => warrant("--version"));
const cold = await timed(7, coldCall, () => warrant("desktop", "stop"));
await coldCall();
try {
  const { pid } = JSON.parse(await warrant("desktop", "status", "--json"));
  await call("request_control");
  await call("write_file", { path: "prose.txt", content: `${PROSE}\n`.repeat(200) });
  await call("terminal_open");
  await call("terminal_run", { command: "ls -l /usr/bin | head -30" });
  const idle = await idleShare(pid);

  const rows: [string, number][] = [["cold start to first screenshot", cold]];
  let page = 0;
  const turnPage = (): Promise<string> =>
    call("terminal_run", { command: `clear; ls -l /usr/bin | tail -n +${++page * 34} | head -34` })
      .then(() => call("wait_for_idle", { quiet_ms: 100 }));
  rows.push([
    "read_screen_text, a terminal full of new text",
    await timed(5, () => call("read_screen_text"), turnPage),
  ]);
  rows.push(["read_screen_text, unchanged", await timed(10, () => call("read_screen_text"))]);

  await call("open_app_and_wait", { command: "mousepad prose.txt", match: "prose.txt" });
  await call("wait_for_idle", { quiet_ms: 300 });
  const uiFind = await timed(30, () => call("ui_find", { name: "File" }));
  let step = 0;
  const screenshot = (): Promise<string> => call("screenshot");
  const scrot = "scrot -o /tmp/shot.png";
  const compared = [
    await beside("screenshot, terminal and editor", screenshot, scrot, 0.5),
    await beside("mouse_move", () => call("mouse_move", { x: 5 + ++step, y: 5 }), "xdotool mousemove $n 5", 0.2),
    await beside("list_windows", () => call("list_windows"), "wmctrl -l", 0.5),
  ];
  const memory = await soak(pid);

  await call("write_file", { path: "photograph.html", content: PHOTOGRAPH });
  await call("browser_open", { url: "file:///home/desktop/photograph.html" });
  const { id } = JSON.parse(await call("wait_for_window", { match: "Photograph" }));
  await call("maximize_window", { id });
  await call("wait_for_idle", { quiet_ms: 1000 });
  compared.splice(1, 0, await beside("screenshot, photograph in the browser", screenshot, scrot, 0.5));

  report("The built-in desktop beside the usual tools, at 1280x800", [
    ["", "ms", "beside", "ms", "ratio", "target"],
    ...compared,
  ]);
  report("Against fixed targets", [
    ["", "", "target"],
    ["ui_find in an editor, ms", uiFind, verdict(uiFind, 50)],
    ["idle with a terminal, all processes, % of a core", idle, verdict(idle, 1)],
  ]);
  report("Memory over mixed calls, in MB", [["calls", "server", "all processes"], ...memory]);
  report(`Other calls. The floor is \`warrant --version\`: ${floor.toFixed(1)} ms`, [
    ["", "ms", "floors"],
    ...rows.map(([label, ms]) => [label, ms, ms / floor]),
  ]);
} finally {
  await warrant("desktop", "stop");
}
