// What a binary must do on every platform. These may run without the suite's isolation, so none may look for a desktop.
import assert from "node:assert/strict";
import { FakeChat } from "./support/fake_chat.ts";
import { reading, text } from "./support/fake_server.ts";
import { LedgerProject } from "./support/ledger.ts";
import { call, Scratch, WARRANT } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const LOOK = reading("look", () => text("2 windows"));

Deno.test("a run calls a model and a tool, and its record is read back and audited", async () => {
  await using s = new Scratch();
  s.file("user/.warrant/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: >\n  Tidies\n  up\n---\nTidy up.\n");
  const { run, model } = await withModel(s, [LOOK], [{ calls: [call("look")] }, "Two."]);
  const { code, stderr } = await run();
  assert.equal(code, 0, stderr);
  assert(model.raw[0].includes("Tidies up") && model.raw[1].includes("2 windows"));
  assert.match((await s.warrant(["history", "0"])).stdout, /2 windows/);
  assert.equal((await s.warrant(["audit"])).code, 0);
  assert.match((await s.warrant(["help", "run", "--language", "es"])).stdout, /Ejemplo/);
});

Deno.test("serve answers a chat", async () => {
  await using s = new Scratch();
  const { flags } = await withModel(s, [LOOK], ["Hello."]);
  const chat = await new FakeChat(s).listen();
  await s.use(s.spawn(["serve", ...flags])).prints("Connected to the chat");
  assert.equal((await chat.ask("c-1", "greet me")).text, "Hello.");
});

Deno.test("the guard runs one command in its sandbox, and refuses another", async () => {
  await using p = new LedgerProject();
  const exec = (path) =>
    p.warrant(["exec", "--allow", "curated", "--root", p.root, "--", "cat", path], { cwd: p.root });
  assert.equal((await exec("README.md")).stdout, "# Lantern\n");
  const { code, stdout } = await exec("../outside/notes.txt");
  assert.deepEqual([code, stdout], [1, ""]);
});

Deno.test("the ledger signs off what it checked, and a hook names this program", async () => {
  await using p = new LedgerProject();
  await p.prove();
  assert.equal((await p.ask("close")).code, 0);
  await p.piped(["hook", "install", "claude-code", "--scope", "project"]);
  assert.equal(JSON.parse(Deno.readTextFileSync(`${p.root}/.mcp.json`)).mcpServers.warrant.command, WARRANT);
});
