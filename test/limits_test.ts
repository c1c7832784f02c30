import assert from "node:assert/strict";
import { startDesktop } from "./support/desktop.ts";
import { changing, FakeServer, gated, plain, reading } from "./support/fake_server.ts";
import { picture } from "./support/pictures.ts";
import { check, finish } from "./support/finishing.ts";
import { call, exists, Scratch } from "./support/scratch.ts";
import { answer, inTerminal } from "./support/terminal.ts";

const mild = (name) =>
  changing(name, undefined, {
    annotations: { readOnlyHint: false, destructiveHint: false, "sentineldesk/visibility": "hidden" },
  });
const TOOLS = [
  reading("read_file"),
  reading("action_log"),
  mild("note"),
  changing("run_command"),
  plain("unannotated"),
  changing("ssh_exec"),
];
const sentByModel = (server) => server.names.filter((name) => !/subscribe|_control/.test(name));

Deno.test("`roles` says what each role sets", async () => {
  await using s = new Scratch();
  assert.deepEqual((await s.json(["roles"])).map(({ name, policy, swaps }) => [name, policy, swaps]), [
    ["efficient", "full", {}],
    ["witnessed", "full", { run_command: "terminal_run" }],
    ["readonly", "readonly", {}],
  ]);
});

Deno.test("limits only narrow, are sent to the server, and hold even where it enforces nothing", async () => {
  const calls = [
    call("read_file"),
    call("read_file", { as_root: true }),
    call("action_log", { clear: true }),
    call("note"),
    call("call_tool", { name: "run_command" }),
    call("unannotated"),
    call("ssh_exec"),
  ];
  const cases = [
    [["--role", "readonly", "--policy", "full"], { allow: ["*"] }, "readonly", ["read_file"]],
    [["--policy", "safe"], {}, "safe", ["read_file", "note"]],
    [["--policy", "full"], { policy: "safe" }, "safe", ["read_file", "note"]],
    [["--policy", "approve"], {}, "approve", ["read_file", "note"]],
    [["--deny", "note,read_*"], { deny: ["ssh_*"], ask: ["run_command"], allow: ["ssh_exec", "run_command"] }, "full", [
      "action_log",
      "unannotated",
    ]],
    [[], { allow: ["*"], mode: "ask" }, undefined, ["read_file"]],
  ];
  for (const [flags, { mode, ...rules }, level, expected] of cases) {
    await using s = new Scratch();
    s.config({ rules, mode });
    const server = await FakeServer.start(s, TOOLS);
    const { code } = await s.run([...server.flags, ...flags, ...s.script(calls, "done")]);
    const exit = expected.join() === "read_file" ? 0 : 5;
    assert.deepEqual([code, sentByModel(server), server.policies[0]?.level], [exit, expected, level], flags.join(" "));
    if (rules.deny) assert.equal(server.policies[0].deny, "ssh_*,note,read_*");
  }
});

Deno.test("a desktop that ignores a limit stops the run, and a server without policies is limited here", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, TOOLS);
  const run = (...flags) => s.run([...server.flags, ...flags, ...s.script([call("run_command")], "done")]);
  server.answerPolicy = () => ({ level: "full", deny: null, allow: null });
  for (const flags of [["--policy", "approve"], ["--deny", "run_command"]]) {
    assert.match((await run(...flags)).stderr, /did not take this run's limits/);
  }
  server.answerPolicy = () => undefined;
  assert.deepEqual([(await run("--role", "readonly")).denials, sentByModel(server)], [["policy"], []]);
  assert.deepEqual((await run("--resume", "0")).denials, ["policy"]);
  s.config({ rules: { denied: ["run_command"] } });
  assert.match((await run()).stderr, /rules.*denied/);
});

Deno.test("an approval is for exactly one call, and only a person at a terminal can give it", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, TOOLS);
  const long = `${"harmless ".repeat(500)}; the last words`;
  const args = [
    "run",
    "goal",
    "--mode",
    "ask",
    ...server.flags,
    ...s.script(
      [call("read_file"), call("note", { n: long }), call("note", { n: long }), call("note", { n: 3 })],
      "done",
    ),
  ];
  const piped = s.spawn(args);
  await piped.type("y\ny\ny");
  await piped.done;
  assert.deepEqual(sentByModel(server), ["read_file"]);

  const terminal = inTerminal(s, args);
  await terminal.type("y");
  await answer(terminal, "the last words", "n");
  await answer(terminal, "the last words", "yes");
  await answer(terminal, '"n": 3', "");
  assert.equal((await terminal.done).code, 5);
  assert.deepEqual(server.calls.filter(({ name }) => name === "note").map((sent) => sent.arguments), [{ n: long }]);
  const answersIn = async (run) =>
    (await s.json(["history", run])).events.flatMap((event) => event.kind === "approval" ? [event.answer] : []);
  assert.deepEqual([await answersIn("1"), await answersIn("2")], [["nobody", "nobody", "nobody"], ["no", "yes", "no"]]);
});

Deno.test("under witnessed, a command runs on the real screen, and both names are recorded", async () => {
  await using s = new Scratch();
  const command = String.raw`printf '\033[48;5;196m%s\033[K\n' witnessed; touch ran`;
  const { code, events } = await s.run([
    "--role",
    "witnessed",
    ...s.script(
      [call("run_command", { command, as_root: false })],
      finish(check(call("list_directory", { path: "~" }), { contains: '"ran"' })),
    ),
  ]);
  const { name, twin, arguments: sent } = events.find(({ kind }) => kind === "substituted");
  assert.deepEqual([code, name, twin, sent, exists(`${s.home}/desktop/home/ran`)], [0, "run_command", "terminal_run", {
    command,
  }, true]);
  assert.match((await s.warrant(["export", "0"])).stdout, /ran run_command on screen, as terminal_run/);

  const desktop = await startDesktop(s);
  await desktop.ok("wait_for_idle", { quiet_ms: 300, ignore_cpu: true });
  const screen = picture((await desktop.call("screenshot")).image.data);
  assert(Array.from({ length: 800 }, (_, y) => screen.at(640, y).join()).includes("255,0,0"));
  assert((await desktop.ok("terminal_read")).text.includes("touch ran"));
  assert.deepEqual((await desktop.ok("action_log", { filter: "run_command" })).entries, []);
});

Deno.test("the swap never falls back to a hidden command, and is not made where commands already show", async () => {
  await using s = new Scratch();
  const terminal = [gated("terminal_open"), gated("terminal_run")];
  const play = async (tools, ...flags) => {
    const server = await FakeServer.start(s, tools);
    const script = s.script([
      call("run_command", { command: "echo 'a'", as_root: true, timeout_ms: 5 }),
      call("run_command", { command: "id" }),
    ], "done");
    await s.run([...server.flags, "--role", "witnessed", ...flags, ...script]);
    return server;
  };
  const swapped = await play([changing("run_command"), ...terminal]);
  assert.deepEqual(sentByModel(swapped), ["terminal_open", "terminal_run", "terminal_run"]);
  assert.deepEqual(swapped.calls.find(({ name }) => name === "terminal_run").arguments, {
    command: String.raw`sudo -n bash -c 'echo '\''a'\'''`,
    timeout_ms: 5,
  });
  assert.deepEqual(sentByModel(await play([changing("run_command")])), []);
  for (const denied of ["terminal_run", "run_command"]) {
    assert.deepEqual(sentByModel(await play([changing("run_command"), ...terminal], "--deny", denied)), []);
  }
  assert.deepEqual(sentByModel(await play([gated("run_command"), ...terminal])), ["run_command", "run_command"]);
});

Deno.test("a limit that the user wrote never does nothing in silence", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [changing("send.all"), changing("wipe")]);
  const run = (...flags) => s.run([...server.flags, ...flags, ...s.script([call("send_all"), call("wipe")], "done")]);
  const { denials, events } = await run("--deny", "Send_All,wpie");
  assert.deepEqual(denials, ["policy", undefined]);
  assert.match(events.find(({ kind }) => kind === "notice").text, /match no tool.*: wpie$/);
  assert.deepEqual((await run("--resume", "0", "--deny", "wipe")).denials, ["policy", "policy"]);
  assert.deepEqual((await run("--policy", "readonly", "--policy", "full")).denials, ["policy", "policy"]);
  assert.equal((await run("--role", "readonly", "--role", "efficient")).code, 2);
  s.config({ deny: ["wipe"] });
  assert.match((await run()).stderr, /looks like a limit/);
});
