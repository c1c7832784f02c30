// Requests through a hub, to stand-ins that the test moves one frame at a time.
import assert from "node:assert/strict";
import { Exchange } from "../src/hub/exchange.ts";
import { Hub, StandIn } from "./support/hub.ts";
import { Scratch } from "./support/scratch.ts";

const ATTACHES = { features: ["attach"] };
const RAN = { exit_code: 0, status: "completed", timed_out: false, truncated: false, duration_ms: 1 };
const LS = { argv: ["ls"] };
const TASK = { agent_id: "claude", prompt: "tidy up" };

Deno.test("a Sarah controller is probed, runs, refuses and delegates", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [machine, client] = [await hub.machine(), hub.client()];
  async function ask(tool, args, event, ...answers) {
    const call = client.call(tool, args);
    const { request_id, ...request } = await machine.next(event);
    assert.deepEqual(request, args);
    for (const [name, payload] of answers) machine.push(name, { request_id, ...payload });
    return await call;
  }

  const probe = { hostname: "box", toolchains: [{ name: "git", present: true, path: "/usr/bin/git", version: "2" }] };
  const report = await ask("machine_probe", {}, "probe", ["probe_result", { probe }]);
  assert.deepEqual([report.hostname, report.toolchains], ["box", { git: "2" }]);
  assert.equal((await ask("machine_probe", {}, "probe", ["probe_refused", {}])).reason, "probe_refused");
  const chunks = [["chunk", { text: "a" }], ["chunk", { text: 7 }], ["chunk", { text: "b" }]];
  assert.deepEqual(await ask("machine_run", { ...LS, cwd: "/srv", timeout_ms: 5 }, "run", ...chunks, ["exit", RAN]), {
    exit_code: 0,
    output: "ab",
  });
  const refusal = { reason: "denied_command", detail: "sudo is denied" };
  assert.deepEqual(await ask("machine_run", LS, "run", ["refused", refusal]), { outcome: "refused", ...refusal });
  const output = "\x1e".repeat(131_072);
  assert.equal(
    (await ask("machine_delegate", TASK, "agent", ["exit", { status: "completed", output }])).output,
    output,
  );

  assert.equal((await ask("machine_run", LS, "run", ["exit", { status: "fine" }])).reason, "invalid_answer");
  const flood = await ask("machine_run", LS, "run", ...Array(9).fill(["chunk", { text: "x".repeat(60_000) }]), [
    "exit",
    RAN,
  ]);
  assert.deepEqual([flood.output.length, flood.truncated], [262_144, true]);
  assert.equal(
    (await client.call("machine_run", { argv: Array(3).fill("x".repeat(30_000)) })).reason,
    "payload_too_large",
  );
});

Deno.test("a machine joins only its own topic, answers only its own requests, and sends only so much", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [asked, other] = [await hub.machine("asked"), await hub.machine("other")];
  const call = hub.client().call("machine_run", { machine: "asked", ...LS });
  const { request_id } = await asked.next("run");

  for (const junk of ["{", "[]", "null", new Uint8Array(9)]) other.socket.send(junk);
  other.push("phx_join", {}, asked.topic);
  assert.deepEqual(await other.next("phx_reply"), { status: "error", response: { reason: "machine_mismatch" } });
  other.push("constructor", {});
  assert.equal((await other.next("phx_reply")).response.reason, "unknown_event");
  for (const topic of [other.topic, asked.topic]) other.push("exit", { request_id, ...RAN, exit_code: 66 }, topic);
  await other.heartbeat();
  other.push("chunk", { request_id, text: "x".repeat(1 << 20) });
  await other.closed;

  asked.push("exit", { request_id, ...RAN });
  assert.equal((await call).exit_code, 0);
});

Deno.test("after a drop the hub attaches, and has each frame once and in order", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const machine = await hub.machine("laptop", ATTACHES);
  const call = hub.client().call("machine_run", LS);
  const { request_id } = await machine.next("run");
  const send = (...seqs) => seqs.forEach((seq) => machine.push("chunk", { request_id, seq, text: "abcd"[seq] }));
  send(0, 1);
  await machine.heartbeat();

  // The old socket is left open, as a half-open one would be.
  const { closed } = machine;
  await machine.up();
  await closed;
  send(1, 3);
  assert.deepEqual(await machine.next("attach"), { request_id });
  send(0, 1, 2, 3);
  machine.push("exit", { request_id, seq: 4, ...RAN });
  assert.equal((await call).output, "abcd");
  assert.deepEqual(machine.inbox, []);
});

Deno.test("a client that drops and asks again gets the whole result, and nothing runs twice", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [machine, first] = [await hub.machine(), hub.client()];
  first.call("machine_run", LS, { id: "job" });
  await machine.next("run");
  machine.push("chunk", { request_id: "job", text: "before " });
  first.socket.destroy();
  const again = () => hub.client().call("machine_run", LS, { id: "job", isRepeat: true });
  const during = again();
  await machine.heartbeat();
  machine.push("chunk", { request_id: "job", text: "after" });
  machine.push("exit", { request_id: "job", ...RAN });
  assert.deepEqual([(await during).output, (await again()).output], ["before after", "before after"]);

  assert.equal((await hub.client().call("machine_run", LS, { id: "unheard", isRepeat: true })).reason, "link_lost");
  await machine.heartbeat();
  assert.deepEqual(machine.inbox.filter(({ event }) => event === "run"), []);
});

Deno.test("a Sarah controller's session is resumed, even by the next hub, and its run is reported lost", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [machine, client] = [await hub.machine(), hub.client()];
  const run = client.call("machine_run", LS);
  client.call("machine_delegate", TASK, { id: "task" });
  await Promise.all([machine.next("run"), machine.next("agent")]);
  machine.push("session", { request_id: "task", session_id: "s1" });
  await machine.heartbeat();
  await machine.drop();
  assert.equal((await run).reason, "link_lost");

  async function expectResumption() {
    await machine.up();
    const { request_id, resume_session_id, prompt } = await machine.next("agent");
    assert.deepEqual([request_id, resume_session_id], ["task", "s1"]);
    assert.match(prompt, /Start no new work/);
  }
  await expectResumption();
  await client.call("machine_list");
  await hub.running.kill();
  const repeated = (await hub.startAgain()).client().call("machine_delegate", TASK, { id: "task", isRepeat: true });
  await expectResumption();
  machine.push("exit", { request_id: "task", status: "completed", output: "all of it" });
  assert.equal((await repeated).output, "all of it");
});

Deno.test("a cancel reaches the machine, also one that was away", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [machine, client] = [await hub.machine("laptop", ATTACHES), hub.client()];
  for (const isAway of [false, true]) {
    client.call("machine_delegate", TASK);
    const { request_id } = await machine.next("agent");
    if (isAway) await machine.drop();
    client.send({ method: "notifications/cancelled", params: { requestId: client.lastId } });
    await client.call("machine_list");
    if (isAway) await machine.up();
    assert.deepEqual(await machine.next("cancel"), { request_id });
    machine.push("exit", { request_id, seq: 0, status: "cancelled" });
    await machine.heartbeat();
  }
});

Deno.test("a call waits a while for a machine that is offline, and no longer", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [late] = [new StandIn(hub.endpoint, await hub.pair("late")), await hub.pair("absent")];
  const client = hub.client();
  const [toLate, toAbsent] = ["late", "absent"].map((machine) => client.call("machine_run", { machine, ...LS }));
  await client.call("machine_list");
  await late.up();
  late.push("exit", { request_id: (await late.next("run")).request_id, ...RAN });
  assert.deepEqual([(await toLate).exit_code, (await toAbsent).reason], [0, "machine_offline"]);
});

Deno.test("a request whose machine never comes back may have run, and one that was never sent has not", async () => {
  const reasonWith = async (link) => {
    // Every wait is over at once, and the link is gone after the first.
    const until = (_, ms) => Promise.resolve(ms === Infinity && (peer.link = undefined));
    const peer = { link, changed: { until }, cancel() {} };
    const exchange = new Exchange(peer, { id: "a", event: "run", request: { argv: ["make"] }, isRepeat: false });
    return (await exchange.follow({ signal: new AbortController().signal })).reason;
  };
  assert.deepEqual([await reasonWith({ canAttach: true, push() {} }), await reasonWith()], [
    "link_lost",
    "machine_offline",
  ]);
});
