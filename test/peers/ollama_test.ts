// A real Ollama server, with a model whose replies are fixed: it calls list_windows, and then answers.
import assert from "node:assert/strict";
import { FakeServer, reading } from "../support/fake_server.ts";
import { eventually, Scratch } from "../support/scratch.ts";
import { writeTinyModel } from "../support/tiny_model.ts";

Deno.test("a real Ollama server", async (t) => {
  await using host = new Scratch();
  const ollama = { program: Deno.env.get("OLLAMA_BIN"), env: { OLLAMA_NO_CLOUD: "1" } };
  await using _server = host.spawn(["serve"], { ...ollama, patienceMs: 300_000 });
  await eventually(() => fetch("http://127.0.0.1:11434/api/version").then((response) => response.text(), () => false));
  writeTinyModel(host.dir);
  for (const [name, file] of [["tiny", "Modelfile"], ["tiny-plain", "Modelfile.plain"]]) {
    assert.equal((await host.warrant(["create", name, "-f", file], ollama)).code, 0);
  }

  await t.step("is found with nothing configured, and works a goal on the built-in desktop", async () => {
    await using s = new Scratch();
    const { code, events, results, ended, stderr } = await s.run([]);
    assert.deepEqual([code, ended?.answer, events[0].model], [0, "Two windows are open.", "tiny:latest"], stderr);
    assert.deepEqual(results.map(({ name, content }) => [name, content[0].text]), [["list_windows", "[]"]]);
    // One byte is one token here, so this prompt is beyond the server's default context of 4096.
    const { reported, usage } = events.find(({ kind }) => kind === "turn").reply;
    assert(reported.prompt_eval_count > 4096 && usage.input === reported.prompt_eval_count);
    const { models } = await (await fetch("http://127.0.0.1:11434/api/ps")).json();
    assert.equal(models[0].context_length, 16_384);
  });

  await t.step("refuses a prompt that does not fit, where it would have cut it in silence", async () => {
    await using s = new Scratch();
    s.config({ providers: { ollama: { context: 2000 } } });
    const { code, ended } = await s.run((await FakeServer.start(s, [reading("list_windows")])).flags);
    assert.equal(code, 1);
    assert.match(ended.reason, /context of 2000 tokens \(the input length exceeds/);
  });

  await t.step("drops a call to an undeclared tool, and the empty reply is retried", async () => {
    await using s = new Scratch();
    const { code, ended } = await s.run((await FakeServer.start(s, [reading("other")])).flags);
    assert.deepEqual([code, ended.turns, ended.calls], [1, 3, 0]);
    assert.match(ended.reason, /replying with nothing/);
  });

  await t.step("a model without tools, and one that is not there, are named", async () => {
    await using s = new Scratch();
    assert.match((await s.run(["--provider", "ollama", "--model", "tiny-plain"])).stderr, /cannot call tools/);
    assert.match((await s.run(["--provider", "ollama", "--model", "nope"])).stderr, /ollama pull nope/);
  });
});
