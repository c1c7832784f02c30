import assert from "node:assert/strict";
import { steps, testAgent } from "./support/acp_agent.ts";
import { isAlive } from "./support/desktop.ts";
import { FakeServer } from "./support/fake_server.ts";
import { Hub } from "./support/hub.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";
import { StdioClient } from "./support/stdio_client.ts";

const NAMES = ["machine_list", "machine_probe", "machine_run", "machine_delegate"];
const EXIT = { exit_code: 0, status: "completed", timed_out: false, truncated: false, duration_ms: 1 };
const valueOf = ({ content }) => JSON.parse(content[0].text);
const serve = (s, tier) => StdioClient.start(s, ["mcp", "--allow", tier, "--root", s.folder("project")]);

/** The stand-in prints its name for any command but `sudo` and `later`, which it refuses. */
async function answering(hub, name) {
  const machine = await hub.machine(name);
  machine.onFrame = (event, { request_id, argv }) => {
    if (event !== "run") return;
    const reason = { sudo: "denied_command", later: "too_many_jobs", forge: "emergency" }[argv[0]];
    if (reason) return machine.push("refused", { request_id, reason, detail: "Not here." });
    machine.push("chunk", { request_id, text: name });
    machine.push("exit", { request_id, ...EXIT });
  };
  return machine;
}

Deno.test("`warrant mcp` serves this machine only when the line gives both a tier and a root", async () => {
  await using s = new Scratch();
  const root = s.folder("project");
  s.config({ controller: { tier: "shell", roots: [root] } });
  const bare = await StdioClient.start(s, ["mcp"]);
  assert.deepEqual((await bare.request("tools/list")).tools.map(({ name }) => name), ["sentinel", "docs"]);
  assert.equal((await bare.call("machine_run", { argv: ["ls"] })).denial, "unknown_tool");
  await bare.running.prints("The machine tools need both");
  for (const flags of [["--allow", "curated"], ["--root", root], ["--allow", "registry-agents", "--root", root]]) {
    const { code, stdout } = await s.warrant(["mcp", ...flags]);
    assert.deepEqual([code, stdout], [2, ""]);
  }
});

Deno.test("`warrant mcp` runs what the guard admits, and refuses the rest with its reason", async () => {
  await using s = new Scratch();
  s.file("project/a.txt", "one\n");
  const host = await serve(s, "curated");
  const tools = (await host.request("tools/list")).tools.slice(2); // The ledger's come first.
  assert.deepEqual(tools.map(({ name }) => name), NAMES);
  assert.deepEqual(tools.map(({ annotations }) => annotations.readOnlyHint), [true, true, false, false]);
  const [{ id, tier, roots }] = valueOf(await host.call("machine_list"));
  assert.deepEqual([id, tier, roots], ["local", "curated", [`${s.dir}/project`]]);
  assert.match(valueOf(await host.call("machine_probe")).toolchains.git, /^git version/);

  const cat = { argv: ["cat", "a.txt"] };
  assert.deepEqual(valueOf(await host.call("machine_run", cat, { "warrant/request": "mine" })), {
    exit_code: 0,
    output: "one\n",
  });
  const refused = await host.call("machine_run", { argv: ["sudo", "ls"] });
  assert.deepEqual([refused.isError, refused.denial, refused.structuredContent.reason], [
    true,
    "policy",
    "denied_command",
  ]);
  const slow = await host.call("machine_run", { argv: ["tail", "-f", "a.txt"], timeout_ms: 50 });
  assert.deepEqual([slow.denial, valueOf(slow).timed_out], ["timeout", true]);
  for (const args of [{ argv: "ls" }, { ...cat, machine: "other" }, { ...cat, shell: true }]) {
    assert.equal((await host.call("machine_run", args)).denial, "bad_arguments");
  }
  const repeated = await host.call("machine_run", cat, { "warrant/request": "mine", "warrant/repeat": true });
  assert.equal(repeated.denial, "disconnected");
  const absent = await host.call("machine_delegate", { agent_id: "absent", prompt: "hello" });
  assert.deepEqual([absent.denial, absent.text.includes("agent_not_available")], ["unavailable", true]);
  assert.match((await s.warrant(["journal", "--json"])).stdout, /mine.*denied_command|denied_command.*mine/s);
});

Deno.test("`warrant mcp` has nobody to confirm a shell command, and answers a client that has closed its end", async () => {
  await using s = new Scratch();
  const host = await serve(s, "shell");
  const answer = host.call("machine_run", { argv: ["touch", "made"] });
  await host.running.stdin.close();
  assert.deepEqual([(await answer).denial, exists(`${s.dir}/project/made`)], ["approval", false]);
  assert.equal((await host.running.done).code, 0);
});

Deno.test("a long job reports progress, and ends when it is cancelled or its client leaves", async () => {
  await using s = new Scratch();
  s.config({ controller: { agents: { helper: testAgent() } } });
  const host = await serve(s, "curated");
  const begin = async (name) => {
    const prompt = steps({ say: "working\n" }, { orphan: `${s.dir}/${name}` }, { waitFor: `${s.dir}/never` });
    const params = { name: "machine_delegate", arguments: { agent_id: "helper", prompt } };
    const id = await host.begin("tools/call", { ...params, _meta: { progressToken: name } });
    const pids = await eventually(() => exists(`${s.dir}/${name}`) && Deno.readTextFileSync(`${s.dir}/${name}`));
    return { id, isRunning: () => pids.split(" ").some((pid) => isAlive(Number(pid))) };
  };
  const [first, second] = await Promise.all([begin("first"), begin("second")]);
  await eventually(() => host.messages.some(({ params }) => /working$/.test(params?.message)));
  await host.send({ method: "notifications/cancelled", params: { requestId: first.id } });
  await eventually(() => !first.isRunning());
  assert(second.isRunning());
  await host.running.stdin.close();
  assert.equal((await host.running.done).code, 0);
  await eventually(() => !second.isRunning());
});

Deno.test("a running hub gives every run the machine tools, under the run's limits", async () => {
  await using s = new Scratch();
  const desktop = await FakeServer.start(s, []);
  await answering(await Hub.start(s), "laptop");
  const commands = ["ls", "sudo", "later", "forge"].map((name) => call("machine_run", { argv: [name] }));
  const flags = [...desktop.flags, ...s.script([call("machine_list"), ...commands], "done")];

  const { code, events, results, denials, ended } = await s.run([...flags, "--tools", "1"]);
  assert.deepEqual([code, denials], [0, [undefined, undefined, "policy", "unavailable", "policy"]]);
  const offered = events.find(({ kind }) => kind === "offered").tools.map(({ name }) => name);
  assert.deepEqual(offered.filter((name) => NAMES.includes(name)), NAMES);
  assert.deepEqual(valueOf(results[1]), { exit_code: 0, output: "laptop" });
  assert.equal(results[2].structured.reason, "denied_command");
  assert.match((await s.warrant(["history", String(ended.run)])).stdout, /\[policy\] denied_command: Not here/);
  assert.match((await s.warrant(["run", "goal", ...flags])).stderr, /\[policy\] denied_command: Not here/);

  const limited = [
    [["--role", "readonly"], [undefined, "policy"]],
    [["--policy", "safe"], [undefined, "policy"]],
    [["--deny", "machine_*"], ["policy", "policy"]],
    [["--mode", "ask"], [undefined, "approval"]],
    [["--offline"], ["unknown_tool", "unknown_tool"]],
  ];
  for (const [limit, expected] of limited) {
    assert.deepEqual((await s.run([...flags, ...limit])).denials.slice(0, 2), expected, limit.join(" "));
  }
  assert.deepEqual((await s.json(["tools", ...desktop.flags])).map(({ name }) => name).slice(-4), NAMES);
});

Deno.test("with no desktop and a hub, the same tools reach this machine and the paired ones", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const pwd = (machine) => call("machine_run", { machine, argv: ["pwd"] });
  const run = (...calls) => s.run(["--no-desktop", "--root", s.folder("project"), ...s.script(calls, "done")]);
  assert.equal(valueOf((await run(pwd())).results[0]).output, `${s.dir}/project\n`);

  const { id } = await answering(hub, "local");
  await answering(hub, "laptop");
  const { results, denials } = await run(call("machine_list"), pwd("local"), pwd(id), pwd("laptop"), pwd());
  assert.deepEqual(valueOf(results[0]).map(({ name }) => name).sort(), ["laptop", "local", "local"]);
  assert.deepEqual(results.slice(1, 4).map((result) => valueOf(result).output), [
    `${s.dir}/project\n`,
    "local",
    "laptop",
  ]);
  assert.equal(denials[4], "bad_arguments");
});

Deno.test("a call that loses its hub is followed again and not run again, and Ctrl-C ends the wait", async () => {
  await using s = new Scratch();
  let hub = await Hub.start(s);
  const machine = await hub.machine("laptop", { features: ["attach"] });
  const flags = [
    ...(await FakeServer.start(s, [])).flags,
    ...s.script([call("machine_run", { argv: ["ls"] })], "{{output}}"),
  ];
  const run = s.use(s.spawn(["run", "goal", ...flags]));
  const { request_id } = await machine.next("run");
  await hub.running.kill();
  await run.prints("connection to the hub was lost");
  hub = await hub.startAgain();
  await machine.up();
  assert.equal((await machine.next("attach")).request_id, request_id);
  machine.push("chunk", { request_id, seq: 0, text: "all of it" });
  machine.push("exit", { request_id, seq: 1, ...EXIT });
  assert.deepEqual([(await run.done).stdout, machine.inbox.filter(({ event }) => event === "run")], [
    "all of it\n",
    [],
  ]);

  const cancelled = s.use(s.spawn(["run", "goal", ...flags]));
  const second = await machine.next("run");
  await cancelled.kill("SIGINT");
  assert.equal((await machine.next("cancel")).request_id, second.request_id);

  const waiting = s.use(s.spawn(["run", "goal", ...flags]));
  await machine.next("run");
  await hub.running.kill();
  await waiting.prints("connection to the hub was lost");
  const { code, stderr } = await waiting.kill("SIGINT");
  assert.deepEqual([code, stderr.includes("[cancelled]")], [4, true]);
  assert.deepEqual((await s.run(flags)).denials, ["unknown_tool"], "a socket that a killed hub left is no hub");
});
