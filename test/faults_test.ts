// Faults in the middle of a run, through each face.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { isAlive, processTree, startDesktop } from "./support/desktop.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { streamed } from "./support/fake_model.ts";
import { changing, NEVER, reading, text } from "./support/fake_server.ts";
import { FACES, inEachFace, procText, QuotingModel, SmallDisk } from "./support/faults.ts";
import { HostSession } from "./support/host.ts";
import { LedgerProject } from "./support/ledger.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

/** Oldest first, from a trail that passes its audit. */
async function outcomes(s) {
  const [audit, runs] = await Promise.all([s.warrant(["audit"]), s.json(["history"])]);
  assert.equal(audit.code, 0, audit.stdout + audit.stderr);
  return runs.map(({ outcome }) => outcome ?? "unfinished").reverse();
}

/** Stands before a mock model, and can reset every connection to it. */
async function relayTo(s, model) {
  const clients = new Set();
  const server = createServer((client) => {
    const far = connect(model.server.addr.port, "127.0.0.1");
    clients.add(client);
    client.on("error", () => {}).on("close", () => (clients.delete(client), far.destroy())).pipe(far);
    far.on("error", () => {}).pipe(client);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const reset = () => clients.forEach((client) => client.resetAndDestroy());
  s.use({ [Symbol.asyncDispose]: () => (reset(), once(server.close(), "close")) });
  return { url: `http://127.0.0.1:${server.address().port}`, reset };
}

Deno.test("a provider that resets, rate-limits or stalls ends a run on record, and the face takes the next", () =>
  inEachFace(async (s, open) => {
    const half = (body) => streamed(model.events(body, { text: "Half" }).slice(0, -2).join(""), { hang: true });
    const limited = (seconds) => () => model.error(429, "slow down", { headers: { "retry-after": seconds } });
    const first = [(body) => (relay.reset(), half(body)), limited("0")];
    // By goal and not in order, since a busy machine may add a stall of its own.
    const replies = {
      one: (body) => first.shift()?.(body) ?? "Whole.",
      two: limited("3600"),
      three: half,
      four: () => "Back.",
    };
    const reply = (body) =>
      replies[JSON.stringify(body.messages).match(/(?<=goal )(one|two|three|four)/g).at(-1)](body);
    const { model, flags } = await withModel(s, [], [reply], QuotingModel);
    const relay = await relayTo(s, model);
    s.env.ANTHROPIC_BASE_URL = relay.url;
    const face = await open([...flags, "--idle-timeout", "1"]);
    assert.match(await face.ask("goal one"), /Whole\./);
    assert.match(await face.ask("goal two"), /3600/);
    assert.match(await face.ask("goal three"), /nothing arrived/);
    assert.match(await face.ask("goal four"), /Back\./);
    assert.deepEqual([await outcomes(s), model.refusals], [["finished", "failed", "failed", "finished"], []]);
  }));

Deno.test("a disk that fills stops the run before its next change, and the face works again when there is room", () =>
  inEachFace(async (s, open) => {
    const disk = new SmallDisk(s);
    const tools = [reading("fill", () => (disk.fill(), text("x".repeat(50_000)))), changing("change")];
    const { server, model, flags } = await withModel(s, tools, [[call("fill"), call("change")], "Back."], QuotingModel);
    const face = await open(flags);
    assert.match(await face.ask("goal one"), /Cannot write.*(space|full)/);
    assert.match(await face.ask("goal two"), /Cannot write.*(space|full)/);
    disk.free();
    assert.match(await face.ask("goal three"), /Back\./);
    assert.deepEqual([server.names.includes("change"), model.refusals], [false, []]);
    assert.deepEqual(await outcomes(s), ["unfinished", "finished"]);
  }));

Deno.test("a face that is killed leaves no process, and its run is unfinished and resumes", () =>
  inEachFace(async (s, open) => {
    // It answers, and then does not notice that its input has closed.
    const initialized = { protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "deaf", version: "1" } };
    s.program(
      "deaf",
      `while read -r line; do id=$(echo "$line" | sed -n 's/.*"id":\\([0-9]*\\).*/\\1/p')
        [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":${JSON.stringify({ ...initialized, tools: [] })}}'
      done; [ -e ${s.dir}/resuming ] || sleep 1000`,
    );
    s.config({ mcpServers: { deaf: { command: "deaf" } } });
    const { server, model, flags } = await withModel(
      s,
      [reading("slow", () => NEVER)],
      [[call("slow")], "Resumed."],
      QuotingModel,
    );
    const face = await open(flags);
    const asking = face.ask("goal one");
    await eventually(async () => server.names.includes("slow") && (await s.json(["history"])).length > 0);
    const processes = processTree(face.pid);
    assert(processes.some((pid) => procText(pid, "cmdline").includes("deaf")));
    Deno.kill(face.pid, "SIGKILL");
    await asking;
    await eventually(() => !processes.some(isAlive));
    s.file("resuming", "");
    const { code, stderr } = await s.warrant(["run", "--resume", "0"]);
    assert.deepEqual([code, model.refusals, await outcomes(s)], [0, [], ["unfinished", "finished"]], stderr);
  }));

Deno.test("the claude program does not outlive a run that is killed", async () => {
  await using s = new Scratch();
  s.program("claude", `read -r turn; touch ${s.dir}/started; sleep 1000`);
  const flags = ["--no-desktop", "--root", s.folder("project"), "--provider", "claude-code"];
  const running = s.spawn(["run", "goal", ...flags], { env: { TMPDIR: s.folder("tmp") } });
  await eventually(() => exists(`${s.dir}/started`), () => running.stderr);
  const processes = processTree(running.child.pid);
  await running.kill();
  await eventually(() => !processes.some(isAlive));
});

Deno.test("the built-in desktop is killed in mid-call: the run fails on record, and the next gets a new desktop", async () => {
  await using s = new Scratch();
  const model = new FakeAnthropic(s, [[call("run_command", { command: "touch started; sleep 1000" })], "Back."]);
  Object.assign(s.env, model.env);
  const face = await FACES.session(s, model.flags);
  const asking = face.ask("run a command");
  await eventually(() => exists(`${s.home}/desktop/home/started`), () => face.shown);
  const { pid } = await s.json(["desktop", "status"]);
  const processes = processTree(pid);
  Deno.kill(pid, "SIGKILL");
  assert.match(await asking, /Run 1 failed/);
  await eventually(() => !processes.some(isAlive));
  assert.match(await face.ask("goal two"), /Back\./);
  assert.deepEqual([(await outcomes(s))[0], model.refusals], ["failed", []]);
  assert.match(model.raw[1], /may have partly run/);
});

Deno.test("a call to a frozen display ends and says why, and the desktop works again when it thaws", async () => {
  await using s = new Scratch();
  const desktop = await startDesktop(s);
  const { pid } = await s.json(["desktop", "status"]);
  const server = processTree(pid).find((child) => procText(child, "cmdline").startsWith("Xvnc"));
  Deno.kill(server, "SIGSTOP");
  const { result } = await desktop.request("tools/call", { name: "screenshot", arguments: {} })
    .finally(() => Deno.kill(server, "SIGCONT"));
  assert.deepEqual([result.isError, /display has stopped answering/.test(result.content[0].text)], [true, true]);
  await desktop.ok("list_windows");
});

Deno.test("an answer that is no reply is quoted, and what nests without end is refused by its limit", async () => {
  await using s = new Scratch();
  const deep = `${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`;
  const event = (value) => `data: ${JSON.stringify(value)}\n\n`;
  const { model, run } = await withModel(s, [
    reading("look", () => ({ ...text("x"), structuredContent: JSON.parse(deep.slice(99_000, -19_800)) })),
  ], [
    () => new Response("<h1>Log in to the guest network</h1>", { headers: { "content-type": "text/html" } }),
    () => model.error(429, "later", { headers: { "retry-after": new Date().toISOString() } }),
    [call("look")],
    () =>
      streamed(
        [
          { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "c", name: "look" } },
          { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: deep } },
          { type: "message_delta", delta: { stop_reason: "tool_use" } },
          { type: "message_stop" },
        ].map(event).join(""),
      ),
  ]);
  const { events, ended } = await run();
  const [page, dated] = events.filter(({ kind }) => kind === "retry");
  assert.deepEqual([/Log in to the guest network/.test(page.reason), dated.waitMs], [true, 0]);
  assert.match(model.raw[3], /The result nests deeper than 100 levels/);
  assert.match(ended.reason, /nest deeper than 100 levels/);
  assert.deepEqual(await outcomes(s), ["failed"]);
});

Deno.test("a script's pattern that is broken stops it before its first call, and one that is slow ends it", async () => {
  await using s = new Scratch();
  const { server } = await withModel(s, [reading("look", () => text(`${"a".repeat(60)}!`))], []);
  const play = (pattern) =>
    s.warrant([
      "run",
      "goal",
      ...server.flags,
      ...s.script([call("look")], [call("look", { at: `{{find:${pattern}}}` })]),
    ]);
  assert.match((await play("(a")).stderr, /\(a, which is not a JavaScript regular expression/);
  assert(!server.names.includes("look"));
  assert.match((await play("^(a+)+$")).stderr, /took over a second/);
  assert.deepEqual(await outcomes(s), ["failed"]);
});

Deno.test("on a full disk the doctor says to free space, and not to replace a sound store", async () => {
  await using s = new Scratch();
  const disk = new SmallDisk(s);
  await (await withModel(s, [], ["done"])).run();
  disk.fill();
  const { stdout } = await s.warrant(["doctor", "--json", "--offline", "--sock", `${s.dir}/absent`]);
  const [room, store] = ["disk", "store"].map((wanted) => JSON.parse(stdout).find(({ id }) => id === wanted));
  assert.deepEqual([room.state, /Free some space/.test(room.mend), store.state, store.mend], [
    "fail",
    true,
    "fail",
    undefined,
  ]);
});

Deno.test("on a full disk the desktop goes on, and a file that cannot be rewritten stays as it was", async () => {
  await using s = new Scratch();
  const disk = new SmallDisk(s);
  const desktop = await startDesktop(s);
  await desktop.ok("write_file", { path: "notes", content: "kept" });
  disk.fill();
  assert.match((await desktop.call("write_file", { path: "notes", content: "x".repeat(1 << 20) })).text, /No space/);
  assert.equal(await desktop.output("cat notes"), "kept");
  assert.match((await s.warrant(["desktop", "stop"])).stderr, /has stopped/);
});

Deno.test("two faces and eight hooks at once, on a new home, lose nothing", async () => {
  await using s = new LedgerProject();
  const [first, second] = [await withModel(s, [], ["Answered."]), await withModel(s, [], ["Answered."])];
  const talk = async (open, { flags }) => {
    const face = await open(s, flags);
    for (const goal of ["goal one", "goal two"]) assert.match(await face.ask(goal), /Answered\./);
  };
  const hosts = Array.from({ length: 8 }, (_, n) => new HostSession(s, `s${n}`));
  const [runs] = await Promise.all([
    Promise.all(hosts.map(async (host) => (await host.start(), host.sentinel("assess")))),
    talk(FACES.session, first),
    talk(FACES.serve, second),
  ]);
  assert.deepEqual(await outcomes(s), Array(4).fill("finished"));
  assert.equal(new Set(runs).size, 8);
  for (const [n, { reason }] of (await Promise.all(hosts.map((host) => host.stop()))).entries()) {
    assert.match(reason, new RegExp(`${runs[n]}\\b`));
  }
});
