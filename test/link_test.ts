import assert from "node:assert/strict";
import * as fc from "fast-check";
import { chunksOf, jsonBytes } from "../src/controller/payloads.ts";
import { steps, testAgent } from "./support/acp_agent.ts";
import { connected, FakeSarah, pairWith } from "./support/fake_sarah.ts";
import { eventually, exists, Scratch } from "./support/scratch.ts";
import { answer, inTerminal } from "./support/terminal.ts";

const WITH_AGENT = { agents: { devin: testAgent() } };
const delegation = (id, ...list) => ({ request_id: id, agent_id: "devin", prompt: steps(...list) });
const journal = async (s) =>
  (await s.json(["journal", "--limit", "100"])).map(({ requestId, outcome }) => `${requestId} ${outcome}`);
const sessionOf = (server, id) => server.framesOf(id).find(({ event }) => event === "session").session_id;
/** Prints the file, and runs until it is cancelled. */
const FOLLOW = { argv: ["tail", "-f", "notes"] };

Deno.test("up greets, probes, runs and refuses, and journals every request", async () => {
  await using s = new Scratch();
  s.file("project/notes", "héllo\n");
  const { server, up } = await connected(s);
  const { tier, roots, probe, features } = server.pushes[0];
  assert.deepEqual([tier, roots, probe.platform, features], ["curated", [`${s.dir}/project`], "linux", ["attach"]]);
  assert.equal((await s.json(["status"])).up, true);
  assert.match((await s.warrant(["up"])).stderr, /already serving/);

  for (const noise of ["{", "[]", '{"a":1}', new Uint8Array(3)]) server.sendRaw(noise);
  server.send("constructor", { request_id: "unknown" });
  server.send("run", { request_id: "elsewhere", argv: ["pwd"] }, "computer:other");
  server.send("run", { argv: ["pwd"] });
  assert.equal((await server.ask("probe", {}, "p")).probe.hostname, Deno.hostname());
  const ran = await server.ask("run", { argv: ["cat", "notes"], cwd: null, timeout_ms: "soon" }, "r");
  assert.deepEqual([ran.text, ran.status, ran.exit_code], ["héllo\n", "completed", 0]);
  for (
    const [id, event, fields, reason] of [
      ["a", "run", { argv: ["sudo", "id"] }, "denied_command"],
      ["b", "run", { argv: ["ls", 7] }, "empty_command"],
      ["c", "run", {}, "empty_command"],
      ["d", "run", { argv: ["ls"], cwd: 7 }, "invalid_request"],
      ["e", "run", { argv: ["ls"], cwd: "/etc" }, "root_not_declared"],
      ["f", "agent", { agent_id: "devin", prompt: " " }, "empty_command"],
      ["g", "attach", {}, "unknown_request"],
    ]
  ) assert.equal((await server.ask(event, fields, id)).reason, reason, id);
  assert.deepEqual([server.framesOf("unknown"), server.framesOf("elsewhere")], [[], []]);
  assert.deepEqual(
    (await journal(s)).sort(),
    [" refused", ...[..."abcdefg"].map((id) => `${id} refused`), "p answered", "r ran"],
  );
  const { code, stdout, stderr } = await up.kill("SIGINT");
  assert.deepEqual([code, (stdout + stderr).includes("smct_")], [0, false]);
});

Deno.test("a shell command waits for the owner, and is refused when nobody is there", async () => {
  await using s = new Scratch();
  const { server, up } = await connected(s, { tier: "shell" });
  assert.equal((await server.ask("run", { argv: ["touch", "made"] })).event, "refused");
  assert(!exists(`${s.dir}/project/made`));
  await up.kill("SIGTERM");

  const terminal = inTerminal(s, ["up"]);
  await server.joined(2);
  const asked = server.ask("run", { argv: ["touch", "made"] });
  await answer(terminal, "touch made", "y");
  assert.deepEqual([(await asked).exit_code, exists(`${s.dir}/project/made`)], [0, true]);
});

Deno.test("eight jobs run at once, a cancel frees a place, and a signal ends them all", async () => {
  await using s = new Scratch();
  s.file("project/notes", "started\n");
  const { server, up } = await connected(s);
  const ids = [..."01234567"];
  for (const id of ids) server.send("run", { request_id: id, ...FOLLOW });
  assert.equal((await server.ask("run", { argv: ["pwd"] }, "ninth")).reason, "too_many_jobs");
  for (const id of ids) await server.sees(id, "started");
  assert.equal((await server.ask("cancel", {}, "0")).status, "cancelled");
  assert.equal((await server.ask("run", { argv: ["pwd"] })).exit_code, 0);

  assert.equal((await up.kill("SIGTERM")).code, 0);
  for (const id of ids) assert.equal((await server.endOf(id)).status, "cancelled");
  const entries = await journal(s);
  assert.deepEqual(["ninth refused", "0 cancel", "7 cancelled"].filter((entry) => !entries.includes(entry)), []);
});

Deno.test("a half-open link is found, and what went into it is sent again", async () => {
  await using s = new Scratch();
  s.file("project/notes", "kept\n");
  const { server, up } = await connected(s, { heartbeatSeconds: 1 });
  server.goDeaf();
  const ran = await server.ask("run", { argv: ["cat", "notes"] }, "r");
  assert.deepEqual([ran.text, ran.exit_code, server.joins > 1], ["kept\n", 0, true]);
  await up.prints("heartbeat_timeout");
});

Deno.test("a run goes on through a drop, and asking again replays it without running it twice", async () => {
  await using s = new Scratch();
  const notes = s.file("project/notes", "one\n");
  const { server } = await connected(s);
  server.send("run", { request_id: "r", ...FOLLOW });
  await server.sees("r", "one");
  // The answer to a heartbeat reaches the controller before the drop does.
  await eventually(() => server.heartbeats > 0);
  server.drop();
  Deno.writeTextFileSync(notes, "two\n", { append: true });
  await server.sees("r", "two");
  const { text } = await server.ask("cancel", {}, "r");
  assert.equal(text, "one\ntwo\n");

  const whole = server.framesOf("r");
  assert.deepEqual(whole.map(({ seq }) => seq), [0, 1, 2]);
  for (const event of ["attach", "run"]) {
    server.pushes = [];
    await server.ask(event, FOLLOW, "r");
    assert.deepEqual(server.framesOf("r"), whole);
  }
  assert.deepEqual((await journal(s)).sort(), ["r attach", "r attach", "r cancel", "r cancelled"]);
});

Deno.test("resuming a live session replays the gap under the new id, which can cancel it", async () => {
  await using s = new Scratch();
  const { server } = await connected(s, WITH_AGENT);
  const [gate, never] = [`${s.dir}/gate`, `${s.dir}/never`];
  server.send("agent", delegation("old", { say: "before\n" }, { waitFor: gate }, { say: "gap\n" }, { waitFor: never }));
  await server.sees("old", "before");
  server.drop();
  s.file("gate", "");
  await server.joined(2);
  await server.sees("old", "gap");
  server.send("devin", { request_id: "new", prompt: "ignored", resume_session_id: sessionOf(server, "old") });
  await server.sees("new", "gap");
  const { status, output } = await server.ask("cancel", {}, "new");
  assert.deepEqual([status, /before\ngap/.test(output)], ["cancelled", true]);
  assert(server.framesOf("new").every(({ event, seq }, index) => event !== "session" && seq === index));
});

Deno.test("a result that came during a drop is handed over once, and then the session takes a next prompt", async () => {
  await using s = new Scratch();
  const { server } = await connected(s, WITH_AGENT);
  server.send("agent", delegation("old", { say: "before\n" }, { waitFor: `${s.dir}/gate` }, { say: "the result" }));
  await server.sees("old", "before");
  server.goDeaf();
  s.file("gate", "");
  await eventually(async () => (await journal(s)).includes("old completed"));
  server.drop();
  await server.joined(2);
  const resume = { agent_id: "devin", prompt: "next", resume_session_id: sessionOf(server, "old") };
  const handed = await server.ask("agent", resume);
  assert.deepEqual([handed.status, handed.text.endsWith("the result")], ["completed", true]);
  assert.equal((await server.ask("agent", resume)).output.trim(), "next");
});

Deno.test("output that is too large for one payload arrives whole, and a long result keeps its end", async () => {
  await using s = new Scratch();
  const content = '\x01"😀 '.repeat(8000);
  s.file("project/notes", content);
  const { server } = await connected(s, WITH_AGENT);
  assert.equal((await server.ask("run", { argv: ["cat", "notes"] })).text, content);
  const long = "wörd 😀 ".repeat(12_000);
  const { text, output, truncated } = await server.ask("agent", { agent_id: "devin", prompt: `start ${long}end` });
  assert(text.endsWith(`start ${long}end`) && truncated && /^start .*end\s*$/s.test(output));
});

Deno.test("chunks fit, add up to the text, and cut neither a character nor a record", () => {
  const prose = fc.tuple(fc.constantFrom("a", "😀", "\x01", "é\n"), fc.nat(40_000)).map(([unit, times]) =>
    unit.repeat(times)
  );
  const record = fc.nat(9000).map((length) => `\x1eN\x1f${"Q".repeat(length)}\x1finfo\n`);
  fc.assert(
    fc.property(fc.array(fc.oneof(prose, record)), (pieces) => {
      const chunks = [...chunksOf(pieces.join(""))];
      assert.equal(chunks.join(""), pieces.join(""));
      for (const text of chunks) {
        assert(text.isWellFormed() && jsonBytes({ request_id: "\x01".repeat(256), seq: 1e6, text }) < 65_536);
        assert(text.split("\x1e").slice(1).every((rest) => rest.includes("\n")));
      }
    }),
    { seed: 4, numRuns: 60 },
  );
});

Deno.test("up outlasts a server that is away, busy or sends too much, and never shows the token", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  pairWith(s, server);
  server.intercept = () => server.asked.length === 1 && new Response(null, { status: 503 });
  server.joinErrors = [`machine_reconnecting ${server.token} ${encodeURIComponent(server.token)}`];
  await using up = s.spawn(["up"]);
  await server.joined();
  server.sendRaw("x".repeat(2 << 20));
  await server.joined(2);
  assert.match(up.stderr, /http_503.*machine_reconnecting \[redacted\] \[redacted\].*payload/is);
});

Deno.test("up stops when the server disowns the machine, or the owner logs out", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  const stopsWith = async (reason) => {
    const { code, stderr } = await s.warrant(["up"]);
    assert(code === 1 && stderr.includes(`no longer accepts this machine (${reason})`), stderr);
  };
  pairWith(s, server, { machineId: "another" });
  await stopsWith("join_refused: machine_mismatch");
  pairWith(s, server);
  server.token = "smct_renewed";
  await stopsWith("http_403");

  pairWith(s, server);
  await using up = s.spawn(["up"]);
  await server.joined();
  await s.warrant(["logout"]);
  server.send("run", { request_id: "late", argv: ["pwd"] });
  assert.match((await up.done).stderr, /token was deleted/);
  assert.deepEqual(await journal(s), []);
});
