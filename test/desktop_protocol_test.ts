import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Narrowing } from "../src/base/narrowing.ts";
import { connect, joinAsPerson, startDesktop } from "./support/desktop.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";

/** Risk, whether the controls are needed, and visibility, as the protocol gives them. */
const NATURES = {
  "read - hidden": `screenshot screenshot_region zoom get_pixel_color get_screen_info desktop_state get_mouse_position
    list_windows get_active_window window_properties window_hierarchy list_desktops wait wait_for_window wait_for_idle
    terminal_read read_file list_directory room_state subscribe_events unsubscribe_events action_log read_screen_text
    find_text ui_tree ui_find ui_at_point ui_get_text ui_wait_for ui_diff check_errors browser_tabs browser_outline
    browser_text browser_wait_for browser_downloads get_clipboard list_processes is_running list_installed_apps
    job_wait job_status job_output job_list get_recording_status list_recordings snapshot_list`,
  "write gated injects": `mouse_move mouse_click mouse_drag mouse_scroll mouse_down mouse_up type_text key_combo
    ui_click ui_set_text ui_focus fill_form browser_click browser_type browser_dialog batch`,
  "write gated visible": `activate_window close_window minimize_window maximize_window restore_window move_window
    resize_window fullscreen_window window_set_state set_window_desktop switch_desktop browser_open browser_goto
    browser_tab`,
  "danger - hidden": `run_command write_file snapshot_restore snapshot_delete`,
  "danger gated visible": `launch_app open_app_and_wait terminal_open browser_eval kill_process job_start`,
  "danger gated injects": `terminal_run browser_upload`,
  "write - visible": `request_control release_control ask_human job_abort`,
  "write - hidden": `set_clipboard start_recording stop_recording snapshot_create`,
};

const listed = async (client) => (await client.request("tools/list")).result.tools;
const inHome = (s, name) => exists(`${s.home}/desktop/home/${name}`);

Deno.test("the catalogue, the greeting and the denial kinds are the protocol's", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  assert.equal(Deno.statSync(`${s.home}/run/mcp.sock`).mode & 0o777, 0o600);
  const natures = (await listed(desktop)).map(({ name, annotations: a }) => {
    const risk = a.readOnlyHint ? "read" : a.destructiveHint ? "danger" : "write";
    return `${name}: ${risk} ${a["sentineldesk/requiresControl"] ? "gated" : "-"} ${a["sentineldesk/visibility"]}`;
  });
  const expected = Object.entries(NATURES).flatMap(([nature, names]) =>
    names.split(/\s+/).map((name) => `${name}: ${nature}`)
  );
  assert.deepEqual(natures.sort(), expected.sort());

  desktop.socket.write("not json\n[1]\n");
  const { result } = await desktop.request("initialize", {
    protocolVersion: "2025-06-18",
    clientInfo: { name: "test", version: "1" },
  });
  assert.deepEqual([result.protocolVersion, result._meta["sentineldesk/catalogue"]], ["2024-11-05", {
    tools: natures.length,
  }]);
  assert.deepEqual((await desktop.request("ping")).result, {});
  assert.equal((await desktop.request("resources/list")).error.code, -32601);
  assert.equal((await desktop.request("tools/call", { name: 5 })).error.code, -32602);
  const refusals = [
    ["unknown_tool", "made_up"],
    ["bad_arguments", "wait", { ms: 1, extra: 1 }],
    ["bad_arguments", "mouse_move"],
    ["room", "mouse_move", { x: 1, y: 1 }],
    ["policy", "run_command", { command: "id", as_root: true }],
    ["tool_error", "ask_human", { question: "Anyone?" }],
    ["tool_error", "subscribe_events", { topics: ["control", "weather"] }],
  ];
  for (const [kind, name, args] of refusals) assert.equal((await desktop.call(name, args)).denial, kind, name);

  await desktop.call("wait", { ms: 1 }, { "sentineldesk/taskId": "task-1", "sentineldesk/goal": "a goal" });
  const [refused, waited] = (await desktop.ok("action_log", { filter: "wait" })).entries;
  assert.deepEqual([refused.ok, refused.kind], [false, "bad_arguments"]);
  assert.deepEqual([waited.ok, waited.task, waited.goal, waited.client, waited.args], [
    true,
    "task-1",
    "a goal",
    "test 1",
    '{"ms":1}',
  ]);
});

Deno.test("a policy narrows its own connection, at once and for good", async () => {
  await using s = new Scratch();
  const [desktop, other] = [await startDesktop(s), await connect(s)];
  const narrow = (params) => desktop.request("sentineldesk/policy", params);
  const [{ result }, { denial }] = await Promise.all([
    narrow({ level: "safe", deny: "mouse_*, wait" }),
    desktop.call("run_command", { command: "touch ran" }),
  ]);
  assert.deepEqual([result, denial, inHome(s, "ran")], [
    { level: "safe", deny: ["mouse_*", "wait"], allow: null },
    "policy",
    false,
  ]);
  assert.equal((await narrow({ level: "full" })).result.level, "safe");
  assert.equal((await narrow({ deny: ["x"] })).error.code, -32602);
  await narrow({ level: "readonly", allow: "screenshot,action_log,request_control,wait" });
  await narrow({ allow: "screenshot*,action_log,request_control,wait" });
  assert.deepEqual((await listed(desktop)).map(({ name }) => name), ["screenshot", "action_log"]);
  for (const [name, args] of [["screenshot", { path: "a.png" }], ["action_log", { clear: true }]]) {
    assert.equal((await desktop.call(name, args)).denial, "policy");
  }
  assert.equal(await other.output("echo free"), "free");
});

Deno.test("no sequence of policies ever allows more", async () => {
  const name = fc.stringMatching(/^[ab]{0,3}$/);
  const patterns = fc.array(fc.tuple(name, fc.constantFrom("", "*")).map((parts) => parts.join("")).filter(Boolean), {
    maxLength: 3,
  });
  const policy = fc.record({
    level: fc.constantFrom("", "full", "approve", "safe", "readonly"),
    deny: patterns,
    allow: patterns,
  });
  const proposal = fc.record({ name, isChange: fc.boolean(), isDangerous: fc.boolean() }).filter((p) =>
    p.isChange || !p.isDangerous
  );
  const strictness = (policies, proposal) => {
    const narrowing = new Narrowing();
    for (const step of policies) narrowing.narrow(step);
    return ["allow", "ask", "refuse"].indexOf(narrowing.judge(proposal));
  };
  const isStrictestOfEach = (policies, p) =>
    strictness(policies, p) === Math.max(0, ...policies.map((one) => strictness([one], p)));
  await fc.assert(fc.property(fc.array(policy, { maxLength: 4 }), proposal, isStrictestOfEach), {
    seed: 1,
    numRuns: 2000,
  });
});

Deno.test("a command reports progress, and dies when it is cancelled or its client goes", async () => {
  await using s = new Scratch();
  const [desktop, witness] = [await startDesktop(s), await connect(s)];
  const command = "sleep 100 & echo $! > pid; echo unpacking; wait";
  const hasDied = async () => (await witness.sh("test -s pid && ! test -e /proc/$(cat pid) && rm pid")).exit_code === 0;
  const running = desktop.call("run_command", { command, timeout_ms: 100_000 }, { progressToken: "p" });
  await eventually(() =>
    desktop.notifications.some(({ params }) => params.progressToken === "p" && /unpacking/.test(params.message))
  );
  desktop.send({ method: "notifications/cancelled", params: { requestId: desktop.lastId } });
  assert.equal((await running).denial, "cancelled");
  await eventually(hasDied);

  desktop.call("run_command", { command, timeout_ms: 100_000 });
  await eventually(async () => (await witness.sh("test -s pid")).exit_code === 0);
  desktop.socket.destroy();
  await eventually(hasDied);
});

Deno.test("events follow the subscription, and the controls are shared by all connections", async () => {
  await using s = new Scratch();
  const [desktop, other] = [await startDesktop(s), await connect(s)];
  assert.equal((await desktop.ok("subscribe_events")).method, "notifications/sentineldesk/event");
  await other.ok("request_control");
  await desktop.ok("launch_app", { command: "xterm -T hello -e sleep 100" });
  await desktop.event("control", "granted_to_you");
  await desktop.event("windows", "window_list");
  await eventually(() =>
    desktop.notifications.some(({ params }) => params.topic === "focus" && params.title === "hello")
  );
  assert.deepEqual(other.notifications, []);
  for (const client of [desktop, other]) client.socket.destroy();
  await eventually(async () => (await s.json(["desktop", "status"])).controller === "nobody");
});

Deno.test("while a person holds the controls every change is refused, until they say yes", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const person = await joinAsPerson(s, ["--take"]);
  const changes = [
    call("run_command", { command: "touch changed" }),
    call("write_file", { path: "changed", content: "" }),
    call("screenshot", { path: "changed" }),
    call("action_log", { clear: true }),
    call("terminal_open"),
  ];
  for (const { name, arguments: args } of changes) assert.equal((await desktop.call(name, args)).denial, "room", name);
  await desktop.ok("release_control");
  const { controller_id, humans_present } = await desktop.ok("room_state");
  assert.deepEqual([controller_id, humans_present, inHome(s, "changed")], ["u1", true, false]);

  const answering = async (typed, shown, name, args) => {
    person.stdout = "";
    const asked = desktop.call(name, args);
    await person.prints(shown);
    await person.type(typed);
    return await asked;
  };
  assert.equal((await answering("no", "asks for the controls", "request_control")).value.granted, false);
  assert.equal(
    (await answering("2", "2. blue", "ask_human", { question: "Which?", options: ["red", "blue"] })).value.answer,
    "blue",
  );
  assert.equal((await answering("yes", "asks for the controls", "request_control")).value.granted, true);
  await desktop.request("sentineldesk/policy", { level: "approve" });
  assert.equal(
    (await answering("no", "touch changed", "run_command", { command: "touch changed" })).denial,
    "approval",
  );
  await answering("y", "touch allowed", "run_command", { command: "touch allowed" });
  assert.deepEqual([inHome(s, "changed"), inHome(s, "allowed")], [false, true]);
});

Deno.test("a person who takes the controls stops a real run, and its command", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const slow = call("run_command", { command: "echo $$ > pid; sleep 100", timeout_ms: 100_000 });
  const run = s.run(s.script([slow, call("write_file", { path: "later", content: "" })], "done"));
  await eventually(() => inHome(s, "pid"));
  await joinAsPerson(s, ["--take"]);
  const { code, denials } = await run;
  assert.deepEqual([code, denials, inHome(s, "later")], [4, ["cancelled", "skipped"], false]);
  const pid = (await desktop.ok("read_file", { path: "pid" })).trim();
  await eventually(async () => (await desktop.call("list_directory", { path: `/proc/${pid}` })).denial);
});
