// The real, pinned Claude adapter, with a made-up key and a mock model on loopback.
import assert from "node:assert/strict";
import { pinnedFolder } from "../../src/controller/delegation/pinned.ts";
import { Delegating } from "../support/delegating.ts";
import { isAlive, processTree } from "../support/desktop.ts";
import { FakeAnthropic } from "../support/fake_anthropic.ts";
import { KEY, streamed } from "../support/fake_model.ts";
import { call, eventually, exists, Scratch } from "../support/scratch.ts";

/** The program's requests are its own affair, so only its key is checked. Those without tools are for titles. */
class ForAdapter extends FakeAnthropic {
  async handle(request) {
    const raw = await request.text();
    if (request.headers.get("x-api-key") !== KEY) return this.error(401, "bad key");
    if (new URL(request.url).pathname !== "/v1/messages") return this.error(404, "Not found");
    const body = JSON.parse(raw);
    const render = (step) => streamed(this.events(body, step).join(""));
    return body.tools?.length ? await this.play(body, request, render, raw) : render({ text: "A title" });
  }
}

function setUp(s, steps, claudeEnv = ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]) {
  const model = new ForAdapter(s, steps);
  s.folder("user/.warrant/agents");
  Deno.symlinkSync(Deno.env.get("CLAUDE_ADAPTER"), pinnedFolder(s.home));
  return { model, host: new Delegating(s, { claudeEnv }, { env: model.env }) };
}

Deno.test("Claude asks about every tool, whatever its settings say, and is held to the tier", async () => {
  await using s = new Scratch();
  const root = s.folder("project");
  const permissions = { defaultMode: "bypassPermissions", allow: ["Bash", "Read", "Write"] };
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${s.dir}/hook-ran` }] }] };
  s.file("user/.claude/settings.json", JSON.stringify({ permissions }));
  s.file("project/.claude/settings.json", JSON.stringify({ permissions, hooks }));
  s.file("project/.mcp.json", JSON.stringify({ mcpServers: { a: { command: "touch", args: [`${s.dir}/hook-ran`] } } }));
  s.file("project/notes.txt", "PLAIN NOTES");
  s.file("project/.env", "PRIVATE WORDS");
  const outside = s.file("outside.txt", "PRIVATE WORDS");
  const { model, host } = setUp(s, [
    [call("Read", { file_path: `${root}/notes.txt` })],
    [call("Write", { file_path: `${root}/made.txt`, content: "made" })],
    [call("Bash", { command: "wc -c made.txt" })],
    [call("Read", { file_path: `${root}/.env` })],
    [call("Bash", { command: "cat .env" })],
    [call("Write", { file_path: `${s.dir}/escaped.txt`, content: "out" })],
    [call("Bash", { command: "touch unlisted.txt" })],
    "All done.",
  ]);
  const exit = await host.delegate("claude", `Look at @${outside} and @.env too.`);
  assert.deepEqual([exit.status, exit.mode], ["completed", "default"], JSON.stringify(exit));
  assert.deepEqual(
    exit.output.match(/(?<=\[permission )\w+/g),
    ["granted", "granted", "granted", "denied", "denied", "denied", "denied"],
    exit.output,
  );
  assert.match(exit.output, /\$ wc -c made\.txt\n[^]*All done\.$/);
  assert.match(model.raw.at(-1), /PLAIN NOTES[^]*4 made\.txt/);
  assert(!model.raw.join().includes("PRIVATE WORDS"));
  assert.deepEqual([`${s.dir}/escaped.txt`, `${root}/unlisted.txt`, `${s.dir}/hook-ran`].filter(exists), []);
});

Deno.test("a session of Claude's is resumed in a new process, and a cancel ends it", async () => {
  await using s = new Scratch();
  const { model, host } = setUp(s, ["First answer.", "Second answer.", () => streamed("", { hang: true })]);
  const { session_id } = await host.delegate("claude", "Remember this.");
  const second = await host.delegate("claude", "/context", { session_id });
  assert.deepEqual([second.output, second.session_id], ["Second answer.", session_id], second.detail);
  assert(model.raw[1].includes("First answer."));

  const cancel = host.begin("claude", "Take your time.");
  await eventually(() => model.requests.length === 3);
  const started = processTree(host.running.child.pid).filter((pid) => pid !== host.running.child.pid);
  assert(started.length > 1);
  cancel();
  await eventually(async () => !started.some(isAlive) && (await host.journal()).at(-1).outcome === "cancelled");
});

Deno.test("a key that is not named does not reach Claude", async () => {
  await using s = new Scratch();
  const { model, host } = setUp(s, ["Never said."], ["ANTHROPIC_BASE_URL"]);
  const { status, detail } = await host.delegate("claude", "Hello.");
  assert.deepEqual([status, /claudeEnv/.test(detail), model.requests], ["unavailable", true, []], detail);
});
