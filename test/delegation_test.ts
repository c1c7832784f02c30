// Delegation to an agent that is built on the ACP SDK.
import assert from "node:assert/strict";
import { quoted } from "../src/base/shell_text.ts";
import { steps, testAgent } from "./support/acp_agent.ts";
import { Delegating } from "./support/delegating.ts";
import { isAlive } from "./support/desktop.ts";
import { connected } from "./support/fake_sarah.ts";
import { eventually, exists, Scratch } from "./support/scratch.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const pidsIn = (path) => Deno.readTextFileSync(path).split(" ").map(Number);

Deno.test("an agent gets its choices and only the variables that it names, and reports what it runs with", async () => {
  await using s = new Scratch();
  const choices = { model: "big", reasoningEffort: "high", mode: "read-only" };
  const agents = {
    mine: { ...testAgent(), ...choices, env: ["AGENT_KEY"] },
    keyless: { ...testAgent(), env: ["UNSET"] },
  };
  s.program("devin", "exit 1");
  const host = new Delegating(s, { agents }, { env: { AGENT_KEY: "an odd value", OTHER_KEY: "other" } });
  const exit = await host.delegate("mine", steps({ tell: "env" }));
  assert.deepEqual(
    [exit.status, exit.stop_reason, exit.agent_id, exit.model, exit.reasoning_effort, exit.mode],
    ["completed", "end_turn", "mine", "big", "high", "read-only"],
  );
  const env = JSON.parse(exit.output);
  assert.deepEqual(Object.keys(env).sort(), [
    "AGENT_KEY",
    "CODEX_CONFIG",
    "HOME",
    "INITIAL_AGENT_MODE",
    "PATH",
    "WARRANT_CHILD",
  ]);
  assert.equal(env.AGENT_KEY, "[redacted]");
  assert.deepEqual(
    (await host.inventory()).map(({ id, source, auth_ready, model }) => [id, source, auth_ready, model]),
    [["mine", "config", true, "big"], ["keyless", "config", false, null], ["devin", "config", null, null]],
  );
});

Deno.test("each permission is answered from the tier, and is in the journal with the prompt", async () => {
  await using s = new Scratch();
  s.file("project/.env", "KEY=1");
  const host = new Delegating(s, { agents: { mine: testAgent() }, curatedExecute: ["ls"] });
  const { output } = await host.delegate(
    "mine",
    steps(
      { ask: { kind: "edit", title: "Edit", rawInput: { path: "a.txt" } } },
      { ask: { kind: "read", title: "Read", rawInput: { path: ".env" } } },
      // The request names only the call, which an update described.
      {
        update: {
          sessionUpdate: "tool_call",
          toolCallId: "7",
          kind: "execute",
          title: "List",
          rawInput: { command: "ls" },
        },
      },
      { ask: { toolCallId: "7" } },
      { ask: { kind: "execute", title: "git status" } },
      { say: TOKEN.slice(0, 9) },
      { say: TOKEN.slice(9) },
    ),
  );
  assert.deepEqual(output.match(/\[(yes|no|always|redacted)\]/g), ["[yes]", "[no]", "[yes]", "[no]", "[redacted]"]);
  const [{ argv, cwd, outcome, prompt, notes }] = await host.journal();
  assert.deepEqual([argv, cwd, outcome], [testAgent().argv, host.root, "completed"]);
  assert.match(prompt, /git status/);
  assert.deepEqual(notes.filter(({ kind }) => kind === "permission").map(({ detail }) => detail.split(" (")[0]), [
    "[permission granted] [edit] Edit a.txt",
    "[permission denied] [read] Read .env",
    "[permission granted] $ ls",
    "[permission denied] $ git status",
  ]);
});

Deno.test("a request that cannot go ahead is refused and journalled, and starts nothing", async () => {
  await using s = new Scratch();
  s.program("marks", `touch ${s.dir}/started`);
  const controller = { agents: { mine: { argv: ["marks"] } } };
  const host = new Delegating(s, controller);
  assert.equal((await host.delegate("mine", " ")).reason, "empty_command");
  assert.equal((await host.delegate("mine", "Go.", { cwd: s.userHome })).reason, "root_not_declared");
  assert.match((await host.delegate("constructor", "Go.")).detail, /^agent_not_available: .*Available: mine\./);
  assert.match((await host.delegate("claude", "Go.")).detail, /^agent_not_available: .*warrant pair/);
  const probing = new Delegating(s, controller, { allow: ["probe"] });
  assert.equal((await probing.delegate("mine", "Go.")).reason, "tier_insufficient");
  assert.deepEqual(
    (await host.journal()).map(({ argv, outcome }) => `${argv.join(" ")} ${outcome}`),
    ["mine", "mine", "constructor", "claude", "mine"].map((id) => `agent ${id} refused`),
  );
  assert(!exists(`${s.dir}/started`));
});

Deno.test("a session is loaded without its past being told again, or begun afresh by an agent that cannot", async () => {
  await using s = new Scratch();
  const host = new Delegating(s, { agents: { mine: testAgent(), forgetful: testAgent("no-load") } });
  const cwd = s.folder("project/sub");
  const [loaded, fresh] = await Promise.all(
    ["mine", "forgetful"].map((id) => host.delegate(id, steps({ tell: "session" }), { session_id: "old", cwd })),
  );
  assert.deepEqual([loaded.session_id, JSON.parse(loaded.output)], ["old", { how: "load", cwd }]);
  assert.deepEqual([fresh.session_id.length, JSON.parse(fresh.output).how], [36, "new"]);
});

Deno.test("each way for an agent to end has its status", async () => {
  await using s = new Scratch();
  const agents = { mine: testAgent(), absent: { argv: ["no-such-agent"] }, chatty: { argv: ["echo", "not JSON"] } };
  for (const name of ["login", "bad-login", "version-2", "mute"]) agents[name] = testAgent(name);
  const host = new Delegating(s, { agents });
  for (
    const [id, prompt, status, told, more] of [
      ["mine", steps({ stop: "refusal" }), "refused", /"stop_reason":"refusal"/],
      ["mine", steps({ say: "x", times: 500 }, { stop: "max_tokens" }), "completed", /"x{500}"/],
      ["mine", steps({ fail: `bad key ${TOKEN}` }), "failed", /bad key \[redacted\]/],
      ["mine", steps({ say: "So far." }, { exit: 3 }), "failed", /So far\..*ended \(3\)/],
      ["mine", steps({ raw: "not JSON" }, { huge: 5 << 20 }, { say: "On." }), "completed", /"output":"On\."/],
      ["login", "Hello.", "completed", /Hello\./],
      ["bad-login", "Hello.", "unavailable", /not logged in/],
      ["version-2", "Hello.", "unavailable", /version 2/],
      ["absent", "Hello.", "unavailable", /Could not start no-such-agent/],
      ["chatty", "Hello.", "failed", /ended \(0\)/],
      ["mute", "Hello.", "timeout", /mute/, { timeout_ms: 200 }],
    ]
  ) {
    const exit = await host.delegate(id, prompt, more);
    assert.equal(exit.status, status, JSON.stringify(exit));
    assert.match(JSON.stringify(exit), told);
  }
});

Deno.test("a cancel ends the agent and all that it started, whether or not it listens", async () => {
  await using s = new Scratch();
  const host = new Delegating(s, { agents: { mine: testAgent() } });
  await Promise.all([false, true].map(async (deaf) => {
    const [pids, ready] = [`${s.dir}/pids-${deaf}`, `${s.dir}/ready-${deaf}`];
    const cancel = host.begin("mine", steps({ deaf, orphan: pids }, { touch: ready }, { waitFor: `${s.dir}/never` }));
    await eventually(() => exists(ready));
    assert(pidsIn(pids).every(isAlive));
    cancel();
    await eventually(() => !pidsIn(pids).some(isAlive));
  }));
  const ended = await eventually(async () => {
    const entries = await host.journal();
    return entries.every(({ outcome }) => outcome !== "started") && entries;
  });
  // Only the one that listened gave a stop reason.
  assert.deepEqual(ended.map(({ outcome, detail }) => [outcome, detail]).sort(), [
    ["cancelled", ""],
    ["cancelled", "cancelled"],
  ]);
});

Deno.test("a paired server hears the session and then the records, and its grant reaches only `probe`", async () => {
  await using s = new Scratch();
  const probePath = s.file("probe.js", "");
  s.program("node", `[ "$*" = "${probePath} acp" ] && exec ${quoted(testAgent().argv)}`);
  const { server } = await connected(s, { agents: { mine: testAgent() }, probePath });
  const grant = { inference_grant: "an odd grant", inference_url: "https://models.invalid" };
  const ask = (agent_id) => server.ask("agent", { agent_id, prompt: steps({ tell: "env" }), ...grant }, agent_id);
  const [probe, mine] = await Promise.all([ask("probe"), ask("mine")]);
  const env = JSON.parse(probe.output);
  assert.deepEqual(
    [env.PROBE_INFERENCE_GRANT, env.PROBE_INFERENCE_URL, env.PROBE_TRANSPORT],
    ["[redacted]", grant.inference_url, "openai"],
  );
  assert.doesNotMatch(mine.output, /PROBE/);
  const [first] = server.framesOf("mine");
  assert.deepEqual([first.event, first.session_id], ["session", mine.session_id]);
  assert.equal(mine.text, `\x1eN\x1f${btoa("model: small, effort: low, mode: agent")}\x1finfo\n${mine.output}`);
});

Deno.test("an agent and what it started do not outlive a controller that is killed", async () => {
  await using s = new Scratch();
  const { server, up } = await connected(s, { agents: { mine: testAgent() } });
  const [pids, ready] = [`${s.dir}/pids`, `${s.dir}/ready`];
  const prompt = steps({ deaf: true, orphan: pids }, { touch: ready }, { waitFor: `${s.dir}/never` });
  server.send("agent", { request_id: "1", agent_id: "mine", prompt });
  await eventually(() => exists(ready));
  assert(pidsIn(pids).every(isAlive));
  await up.kill();
  await eventually(() => !pidsIn(pids).some(isAlive));
});
