// The calls to the built-in desktop. One that waits by design finds its condition already met.
import { dialOwner } from "../../src/desktop/owner.ts";
import { View } from "../../src/desktop/owner_messages.ts";
import { type Arguments, type BuiltIn, PROSE } from "../built_in.ts";
import type { Row, Scene, Sizes } from "./row.ts";

const REGION = { x: 200, y: 100, width: 400, height: 250 };
/** What one call of ours may carry, with room to spare. */
const MAX_SENT = 5_000_000;

const prose = (length: number): string => "".padEnd(length, `${PROSE}\n`);
const many = <T>(length: number, make: (n: number) => T): T[] => Array.from({ length }, (_, n) => make(n));

/** Each in its turn, so that no call finds its work done. */
function inTurn(...choices: Arguments[]): () => Arguments {
  let made = 0;
  return () => choices[made++ % choices.length]!;
}

async function refOf({ call }: BuiltIn, query: Arguments): Promise<string> {
  return (await call("ui_wait_for", query)).split(" ")[0]!;
}

/** A person who answers at once, until the desktop stops. */
async function joinRoom({ folder }: BuiltIn): Promise<void> {
  const channel = (await dialOwner(`${folder}/.warrant`))!;
  await new Promise<void>((joined) => {
    channel.receive((message) => {
      const { prompt } = View.parse(message);
      if (prompt) channel.send({ op: "answer", prompt: prompt.id, answer: "yes" });
      joined();
    });
    channel.send({ op: "join" });
  });
}

async function windows(desktop: BuiltIn, sizes: Sizes): Promise<Row[]> {
  const { call } = desktop;
  const open = async (): Promise<Arguments> => ({ id: JSON.parse(await call("open_app_and_wait", xterm)).id });
  const xterm = { command: "xterm -T Newest -e cat" };
  await call("launch_app", { command: `for n in $(seq 2 ${sizes.windows}); do xterm -e cat & done` });
  while (JSON.parse(await call("list_windows")).length < sizes.windows - 1) await call("wait", { ms: 100 });
  const { id } = await open();
  const [point, start] = [{ x: 300, y: 300 }, { id, x: 100, y: 100 }];
  const restore = (): Promise<string> => call("restore_window", { id });
  await call("move_window", start);
  for (let made = 0; made < sizes.calls; made++) await call("get_mouse_position");
  await joinRoom(desktop);
  return [
    ...["list_windows", "get_active_window", "window_hierarchy", "list_desktops", "desktop_state", "get_screen_info"]
      .concat("get_mouse_position", "room_state", "subscribe_events", "unsubscribe_events", "release_control")
      .map((name): Row => [name]),
    ["request_control", {}, () => call("release_control")],
    ["ask_human", { question: PROSE }],
    ["action_log", { limit: sizes.calls }],
    ["window_properties", { id }],
    ["get_pixel_color", point],
    ["screenshot"],
    ["screenshot_region", REGION],
    ["zoom", REGION],
    ["wait", { ms: 0 }],
    ["wait_for_window", { match: "Newest" }],
    ["wait_for_idle, for 1 ms of quiet", { quiet_ms: 1 }],
    ["mouse_move", inTurn({ x: 290, y: 290 }, point)],
    ["batch", { actions: many(sizes.actions, (x) => ({ tool: "mouse_move", arguments: { x, y: 9 } })) }],
    ["mouse_click", point],
    ["mouse_down", {}, () => call("mouse_up")],
    ["mouse_up", {}, () => call("mouse_down")],
    ["mouse_drag", { x1: 150, y1: 150, x2: 400, y2: 300 }],
    ["mouse_scroll", { dy: sizes.actions }],
    ["key_combo", { keys: "Shift_L" }],
    ["move_window", inTurn({ id, x: 200, y: 150 }, start)],
    ["resize_window", inTurn({ id, width: 600, height: 400 }, { id, width: 500, height: 300 })],
    ["minimize_window", { id }, restore],
    ["activate_window", { id }, () => call("minimize_window", { id })],
    ["maximize_window", { id }, restore],
    ["restore_window", { id }, () => call("maximize_window", { id })],
    ["fullscreen_window", { id }],
    ["window_set_state", { id, state: "above" }],
    ["set_window_desktop", inTurn({ id, desktop: 1 }, { id, desktop: 0 })],
    ["switch_desktop", inTurn({ desktop: 1 }, { desktop: 0 })],
    ["open_app_and_wait", xterm],
    ["close_window", open],
    ["launch_app", xterm],
  ];
}

async function editor(desktop: BuiltIn, { typed, pasted }: Sizes): Promise<Row[]> {
  const { call } = desktop;
  await call("open_app_and_wait", { command: "mousepad" });
  const ref = await refOf(desktop, { role: "text" });
  const empty = (): Promise<string> => call("ui_set_text", { ref, text: "" });
  return [
    ["type_text", { text: prose(typed) }, empty],
    ["set_clipboard", { text: prose(pasted) }],
    ["key_combo, to paste", { keys: "ctrl+v" }, empty],
    ["ui_set_text", { ref, text: prose(pasted) }, empty],
    ["ui_get_text", { ref }],
    ["read_screen_text, an editor"],
    ["get_clipboard", {}, () => call("key_combo", { keys: "ctrl+a ctrl+c" })],
  ];
}

async function page(desktop: BuiltIn, { elements, fields, tabs, pasted, bytes }: Sizes): Promise<Row[]> {
  const { call, shell } = desktop;
  const content = `<title>Orders</title><button id=count onclick="said.textContent++">Count</button> <b id=said>0</b>
    <button id=ask onclick="confirm('Sure?')">Ask</button> <input id=file type=file> <a id=save href=file.bin>Save</a>
    <textarea id=note aria-label=Note></textarea><p>${many(fields, (n) => `<input size=4 aria-label=F${n}>`).join("")}
    <table>${many(elements / 4, (n) => `<tr><td>Order ${n}<td><a href=#${n}>Open ${n}</a>`).join("")}</table>`;
  await call("write_file", { path: "orders.html", content });
  await shell(`head -c ${bytes} /dev/urandom > file.bin; echo '<title>Other</title>' > other.html`);
  for (let tab = 1; tab < tabs; tab++) await call("browser_open", { url: "file:///home/desktop/other.html" });
  const url = "file:///home/desktop/orders.html";
  await call("browser_open", { url });
  const [button, note] = [await refOf(desktop, { name: "Count" }), await refOf(desktop, { name: "Note" })];
  const last = `Open ${elements / 4 - 1}`;
  const form = (value: string): Arguments => ({ fields: Object.fromEntries(many(fields, (n) => [`F${n}`, value])) });
  return [
    ["ui_tree"],
    ["ui_find", { name: "Count" }],
    ["ui_find, out of view", { name: last }],
    ["ui_wait_for", { name: "Count" }],
    ["ui_at_point", { x: 300, y: 300 }],
    ["ui_diff"],
    ["check_errors"],
    ["screenshot, with marks", { marks: true }],
    ["read_screen_text"],
    ["find_text", { text: "Count" }],
    ["ui_click", { ref: button }],
    ["ui_focus", inTurn({ ref: note }, { ref: button })],
    ["fill_form", inTurn(form("one"), form("two"))],
    ["browser_tabs"],
    ["browser_outline"],
    ["browser_outline, of one part", { selector: "#count" }],
    ["browser_text"],
    ["browser_wait_for", { text: last }],
    ["browser_eval", { expression: "document.links.length" }],
    ["browser_click", { selector: "#count" }],
    ["browser_type", { selector: "#note", text: prose(pasted) }],
    ["browser_upload", { selector: "#file", paths: ["file.bin"] }],
    ["browser_dialog", { accept: true }, () => call("browser_click", { selector: "#ask" })],
    ["browser_downloads", {}, () => call("browser_click", { selector: "#save" })],
    ["browser_goto", { url }],
    ["browser_open", { url }],
    ["browser_tab", inTurn({ id: `t${tabs}` }, { id: `t${tabs + 1}` })],
  ];
}

async function files({ call, shell }: BuiltIn, { bytes, files }: Sizes): Promise<Row[]> {
  await shell(`yes '${PROSE}' | head -c ${bytes} > long.txt; mkdir -p Recordings .local/share/applications
    for n in $(seq ${files}); do echo $n > Recordings/$n.mp4; done
    for n in $(seq ${files / 10}); do
      printf '[Desktop Entry]\\nType=Application\\nName=%s\\nExec=true\\n' $n > .local/share/applications/$n.desktop
    done`);
  const name = { name: "earlier" };
  const record = (): Promise<string> => call("start_recording");
  const isRecording = async (): Promise<boolean> => JSON.parse(await call("get_recording_status")).recording;
  return [
    ["read_file", { path: "long.txt", max_bytes: bytes }],
    ["write_file", { path: "written.txt", content: prose(Math.min(bytes, MAX_SENT)) }],
    ["list_directory", { path: "Recordings" }],
    ["list_recordings"],
    ["list_installed_apps"],
    ["snapshot_create", name],
    ["snapshot_restore", name],
    ["snapshot_list"],
    ["snapshot_delete", name, () => call("snapshot_create", name)],
    ["stop_recording", {}, record],
    ["start_recording", {}, async () => await isRecording() && call("stop_recording")],
    ["get_recording_status"],
  ];
}

async function commands({ call, shell }: BuiltIn, { bytes, lines, processes }: Sizes): Promise<Row[]> {
  const start = async (command: string): Promise<Arguments> => ({
    id: JSON.parse(await call("job_start", { command })).job_id,
  });
  const print = `yes '${PROSE}' | head -c ${bytes}`;
  await call("terminal_open");
  await call("terminal_run", { command: `for n in $(seq ${processes}); do sleep 600 & disown; done` });
  const job = await start(print);
  await call("job_wait", job);
  return [
    ["run_command", { command: print }],
    ["terminal_open, to the front"],
    ["terminal_run", { command: `yes '${PROSE}' | head -n ${lines}` }],
    ["terminal_read", { lines }],
    ["list_processes"],
    ["is_running", { name: "sleep" }],
    ["kill_process", async () => ({ pid: Number(await shell("sleep 600 >/dev/null 2>&1 & echo $!")) })],
    ["job_wait", job],
    ["job_status", job],
    ["job_output", job],
    ["job_start", { command: "true" }],
    ["job_abort", () => start("sleep 600")],
    ["job_list"],
    ["terminal_open", {}, () => call("terminal_run", { command: "exit" })],
  ];
}

export const SCENES: Scene[] = [windows, editor, page, files, commands];
