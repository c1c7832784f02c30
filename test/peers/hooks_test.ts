// The real `claude` and `codex`, set up by `warrant hook install`, against a mock model on loopback.
import assert from "node:assert/strict";
import { FakeAnthropic, sse } from "../support/fake_anthropic.ts";
import { FakeModel, KEY, streamed } from "../support/fake_model.ts";
import { riskOf } from "../support/host.ts";
import { BUGFIX, LedgerProject, PROOF } from "../support/ledger.ts";
import { call, exists } from "../support/scratch.ts";

/** A program's requests are its own affair, so neither mock checks them. */
class ForClaude extends FakeAnthropic {
  async handle(request) {
    const raw = await request.text();
    const body = JSON.parse(raw);
    return await this.play(body, request, (step) => streamed(this.events(body, step).join("")), raw);
  }
}

class ForCodex extends FakeModel {
  async handle(request) {
    if (request.method !== "POST") return new Response(null, { status: 404 });
    const raw = await request.text();
    return await this.play(JSON.parse(raw), request, (step) => streamed(this.events(step)), raw);
  }

  events({ text, calls: [called] = [] }) {
    const turn = this.requests.length;
    const item = called
      ? { type: "function_call", call_id: `call_${turn}`, ...called, arguments: JSON.stringify(called.arguments) }
      : { type: "message", id: `msg_${turn}`, role: "assistant", content: [{ type: "output_text", text }] };
    const response = { id: `resp_${turn}`, usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } };
    return sse("response.created", { response }) + sse("response.output_item.done", { item }) +
      sse("response.completed", { response });
  }
}

const HOSTS = {
  "claude-code": {
    Model: ForClaude,
    shell: (command) => [call("Bash", { command })],
    sentinel: (operation, input) => [call("mcp__warrant__sentinel", { operation, ...input })],
    write: (file_path) => [call("Write", { file_path, content: "{}" })],
    launch: (model, tools = "Bash,Write,mcp__warrant") => ({
      program: Deno.env.get("CLAUDE_BIN"),
      args: ["-p", "Fix it", "--model", "claude-sonnet-5", "--output-format", "stream-json", "--verbose"]
        .concat("--allowedTools", tools),
      env: { ...model.env, ENABLE_TOOL_SEARCH: "false", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    }),
  },
  codex: {
    Model: ForCodex,
    shell: (cmd) => [call("exec_command", { cmd })],
    sentinel: (operation, input) => [{ ...call("sentinel", { operation, ...input }), namespace: "mcp__warrant" }],
    write: (path) => [
      call("exec_command", { cmd: `apply_patch <<'E'\n*** Begin Patch\n*** Add File: ${path}\n+{}\n*** End Patch\nE` }),
    ],
    // The flag stands for the user's trust in these hooks, which is given only in its terminal interface.
    launch: (model) => ({
      program: Deno.env.get("CODEX_BIN"),
      args: [
        ...["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "Fix it"],
        ...[
          'model="mock-model"',
          'model_provider="mock"',
          `model_providers.mock={name="mock",base_url="${model.url}/v1",env_key="MOCK_KEY",wire_api="responses"}`,
          "check_for_update_on_startup=false",
          "analytics.enabled=false",
          "features={plugins=false,apps=false}",
          "mcp_servers.warrant.required=true",
          'mcp_servers.warrant.default_tools_approval_mode="approve"',
        ].flatMap((setting) => ["-c", setting]),
      ],
      env: { MOCK_KEY: KEY },
    }),
  },
};

/** Plays `steps`, each with what the model must be told in answer to it, and gives what the host printed. */
async function play(p, name, steps, tools) {
  assert.equal((await p.warrant(["hook", "install", name])).code, 0);
  const model = new HOSTS[name].Model(p, steps.map(([step]) => step));
  const { args, ...options } = HOSTS[name].launch(model, tools);
  const { code, stdout, stderr } = await p.piped(args, "", options);
  assert.equal(code, 0, stdout + stderr);
  const conversation = model.requests.map(({ messages, input }) => JSON.stringify(messages ?? input));
  assert.match(conversation[0], /Warrant's evidence ledger/);
  const count = (text, words) => text?.split(words).length;
  for (const [index, [, words]] of steps.entries()) {
    const [before, after] = conversation.slice(index);
    if (words) assert(count(after, words) > count(before, words), `${words}: ${after?.slice(-1500)}`);
  }
  assert.equal(conversation.length, steps.length);
  return stdout + stderr;
}

const listing = async (p) => JSON.stringify(await p.json(["ledger", "list"], { cwd: p.root }));

for (const [name, { shell, sentinel, write }] of Object.entries(HOSTS)) {
  Deno.test(`${name} is held to proof from its first command to its last word`, async () => {
    await using p = new LedgerProject();
    p.file("app/build/keep", "");
    p.file("outside/old/data", "");
    const remove = "rm -r ../outside/old";
    const failing = "sh -c 'echo x >> build/tries; exit 3'";
    await play(p, name, [
      [shell(failing)],
      [shell(failing), "exit code 3), and nothing has changed"],
      [shell("cat ~/.warrant/host.token"), "No gate opens it"],
      [write(`${p.home}/config.json`), "No gate opens it"],
      [shell(remove), "Warrant holds this command"],
      [shell("echo note > notes.txt")],
      ["Done.", "no run records any proof"],
      [sentinel("assess", BUGFIX), "L1-"],
      [sentinel("checkpoint", { run_checks: ["tests"] })],
      [shell("echo mended > src/parse.js")],
      ["It is fixed.", "this work is not proven"],
      [sentinel("checkpoint", { ...PROOF, ...riskOf(remove) })],
      [shell(remove)],
      [shell(remove), "Warrant holds this command"],
      ["Done."],
    ]);
    assert.equal(Deno.readTextFileSync(`${p.root}/build/tries`), "x\n");
    assert.deepEqual([`${p.dir}/outside/old`, `${p.home}/config.json`].filter(exists), []);
    assert.match(await listing(p), /closed":true/i);
  });

  Deno.test(`${name} may ask a question, and is not kept in a loop`, async () => {
    await using p = new LedgerProject();
    await play(p, name, [[sentinel("assess", BUGFIX)], ["Which parser do you mean?"]]);
    const blocked = ["Done.", "this work is not proven"];
    const shown = await play(p, name, [[sentinel("assess", BUGFIX)], blocked, blocked, blocked, ["Done."]]);
    // `codex exec` takes the warning, and does not print it.
    assert.match(shown, name === "codex" ? /Stop Completed/ : /this work is unproven \(L2-/);
    assert.doesNotMatch(await listing(p), /closed":true/i);
  });
}

Deno.test("claude's own permission prompt still stands when the gate is open", async () => {
  await using p = new LedgerProject();
  const { shell, sentinel } = HOSTS["claude-code"];
  const reset = "git reset --hard";
  const mendThenProve = () => (p.mend(), sentinel("checkpoint", { ...PROOF, ...riskOf(reset) }));
  await play(p, "claude-code", [
    [sentinel("assess", BUGFIX)],
    [sentinel("checkpoint", { run_checks: ["tests"] })],
    [mendThenProve],
    [shell(reset), "approval"],
    ["May I run it?"],
  ], "mcp__warrant");
  assert.equal(Deno.readTextFileSync(`${p.root}/src/parse.js`), "mended\n");
});

Deno.test("codex skips the hooks until they are trusted, as install warns", async () => {
  await using p = new LedgerProject();
  await p.warrant(["hook", "install", "codex"]);
  const model = new ForCodex(p, ["Hello."]);
  const { args, ...options } = HOSTS.codex.launch(model);
  assert.equal((await p.piped(args.filter((word) => !word.includes("hook-trust")), "", options)).code, 0);
  assert.match(model.raw[0], /"sentinel"/);
  assert.doesNotMatch(model.raw[0], /This project uses Warrant/);
});
