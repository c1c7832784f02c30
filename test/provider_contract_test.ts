// Every adapter that speaks HTTP, through the same hazards.
import assert from "node:assert/strict";
import { withoutCacheMarks } from "./support/anthropic_rules.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { KEY, streamed } from "./support/fake_model.ts";
import { FakeOllama, FakeOllamaCloud } from "./support/fake_ollama.ts";
import { FakeChat, FakeCompatible, FakeResponses } from "./support/fake_openai.ts";
import { changing, FakeServer, gated, NEVER, reading, text } from "./support/fake_server.ts";
import { imageResult, png } from "./support/pictures.ts";
import { check, finish } from "./support/finishing.ts";
import { call, eventually, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

class SeeingOllama extends FakeOllama {
  models = { "local:8b": { capabilities: ["completion", "tools", "vision"] } };
}

const MODELS = {
  anthropic: FakeAnthropic,
  openai: FakeResponses,
  openrouter: FakeChat,
  "openai-compatible": FakeCompatible,
  ollama: SeeingOllama,
  "ollama-cloud": FakeOllamaCloud,
};
const IMAGE = png(64, 64);
const historyOf = (body) =>
  withoutCacheMarks([body.tools, body.system ?? body.instructions, body.messages ?? body.input]);
const soon = { headers: { "retry-after-ms": "1" } };

const HAZARDS = {
  async "reasoning, a batch, an image and odd schemas go round, and nothing sent is edited"(s, setUp) {
    const union = { anyOf: [{ type: "object", properties: { list: { type: "array" } } }] };
    const tools = [
      reading("shot", () => imageResult(IMAGE, { structuredContent: { w: 1 } })),
      reading("a.b", () => text("é 😀"), { inputSchema: union }),
    ];
    const batch = { thinking: "let me see", calls: [call("shot"), call("a_b", { list: ["ñ"] })] };
    const { server, model, run } = await setUp(tools, [batch, batch, { thinking: "enough", text: "Done ✓" }]);
    const { code, ended, events } = await run();
    assert.deepEqual([code, ended.answer, model.refusals], [0, "Done ✓", []]);
    assert.deepEqual(server.calls.findLast(({ name }) => name === "a.b").arguments, { list: ["ñ"] });
    assert.equal(events.find(({ kind }) => kind === "turn").reply.reasoning, "let me see");
    assert(model.raw[1].includes(IMAGE) && model.raw[1].includes("é 😀"));
    const [first, second, third] = model.requests.map(historyOf);
    assert(second.startsWith(first.slice(0, -2)) && third.startsWith(second.slice(0, -2)));
    for (const [index, sent] of model.raw.entries()) {
      assert.equal((await s.warrant(["history", "1", "--request", `${index + 1}`])).stdout, `${sent}\n`);
    }
  },

  async "token counts do not overlap"(_s, setUp, name) {
    const usage = { input: 100, cacheRead: 2000, cacheWrite: 300, output: 40 };
    const { run } = await setUp([], [{ text: "done", usage }]);
    assert.deepEqual(
      (await run()).ended.usage,
      name.startsWith("ollama") ? { input: 2400, cacheRead: 0, cacheWrite: 0, output: 40 } : usage,
    );
  },

  async "a reply that breaks off is not run, and is asked for again"(_s, setUp) {
    const half = (body) => model.events(body, { calls: [call("change")] }).slice(0, -1).join("");
    const steps = [
      (body) => streamed(half(body)),
      (body) => streamed(half(body) + model.errorEvent("Overloaded")),
      () => model.error(503, "busy", soon),
      "done",
    ];
    const { server, model, run } = await setUp([changing("change")], steps);
    const { ended, events } = await run();
    assert.deepEqual([ended.answer, ended.uncounted, server.names], ["done", 2, ["subscribe_events"]]);
    assert.deepEqual([events.filter(({ kind }) => kind === "retry").length, new Set(model.raw).size], [3, 1]);
  },

  async "silence and endless failure each end in a recorded state"(_s, setUp) {
    const silent = () => streamed("", { hang: true });
    const { model, run } = await setUp([], [silent, silent, () => model.error(429, "slow down", soon)]);
    assert.match((await run("--idle-timeout", "1")).ended.reason, /nothing arrived/);
    assert.match((await run()).ended.reason, /after 5 tries.*slow down/);
    assert.equal(model.requests.length, 7);
  },

  async "a refusal is shown and not retried, and never shows the key"(s, setUp, name) {
    const { model, run } = await setUp([], [() => model.error(400, "bad field")]);
    assert.match((await run()).ended.reason, /bad field/);
    assert.equal(model.requests.length, 1);
    if (name === "ollama") return;
    for (const variable of Object.keys(model.env).filter((key) => key.endsWith("_KEY"))) {
      s.env[variable] = `${KEY}-wrong`;
    }
    const { stdout, ended } = await run("--model", model.requests[0].model);
    assert.match(ended.reason, /refused the key.*\[redacted\]/);
    assert(!stdout.includes(KEY));
  },

  async "calls in a reply that hit the length limit are not run, and an empty reply is survived"(_s, setUp) {
    const cut = { calls: [call("change"), { ...call("change"), json: '{"path":"/tm' }], isCut: true };
    const { server, model, run } = await setUp([changing("change")], [cut, { thinking: "only thought" }, "done"]);
    const { code, denials } = await run();
    assert.deepEqual([code, denials, server.names, model.refusals], [
      0,
      ["skipped", "skipped"],
      ["subscribe_events"],
      [],
    ]);
  },

  async "a conversation that is refused as too long is folded, and goes on"(_s, setUp) {
    const steps = [...[1, 2, 3, 4].map((n) => [call("look", { n })]), "done"];
    const { model, run } = await setUp([reading("look", ({ n }) => text(`fact ${n} ${"x".repeat(7000)}`))], steps);
    model.window = 6000;
    const { code, events } = await run();
    assert.deepEqual([code, events.some(({ kind }) => kind === "folded")], [0, true]);
    assert.match(model.raw.at(-1), /the goal.*fact 1.*fact 4/);
  },

  async "after a takeover and after a crash, every call has its result"(s, setUp) {
    const tools = [
      gated("type", () => (server.personTakes(), NEVER)),
      changing("change", () => NEVER),
      reading("look", () => text("all typed")),
    ];
    const { server, model, flags, run } = await setUp(tools, [
      { thinking: "hm", calls: [call("type"), call("type")] },
      [
        call("change"),
        call("change"),
      ],
      "done",
      finish(check(call("look"), { contains: "none typed" })),
      finish(check(call("look"), { contains: "all typed" })),
    ]);
    assert.equal((await run()).code, 4);
    const running = s.spawn(["run", "--resume", "0", ...flags]);
    await eventually(() => server.names.includes("change"));
    await running.kill();
    assert.deepEqual([(await run("--resume", "0")).code, model.refusals], [0, []]);
    assert.equal(model.raw.at(-1).match(/may have partly run/g).length, 3);
    assert.match(model.raw.at(-1), /end with finish.*does not contain/);
  },
};

for (const [hazard, check] of Object.entries(HAZARDS)) {
  Deno.test(hazard, async () => {
    await Promise.all(
      Object.entries(MODELS).map(async ([name, Model]) => {
        await using s = new Scratch();
        await check(s, (tools, steps) => withModel(s, tools, steps, Model), name).catch((cause) =>
          Promise.reject(new Error(name, { cause }))
        );
      }),
    );
  });
}

Deno.test("a conversation can pass from any provider to any other", async () => {
  const names = Object.keys(MODELS);
  await Promise.all(names.map(async (first) => {
    await using s = new Scratch();
    const server = await FakeServer.start(s, [
      reading("shot", () => imageResult(IMAGE)),
      reading("a.b", ({ by }) => text(`seen by ${by}.`)),
    ]);
    const runWith = async (name, flags) => {
      const model = new MODELS[name](s, [
        { thinking: "hm", calls: [call("shot"), call("a_b", { by: name })] },
        `${name} is done`,
      ]);
      const { code, stderr } = await s.run([...server.flags, ...model.flags, ...flags], { env: model.env });
      assert.deepEqual([code, model.refusals], [0, []], `${first} to ${name}: ${stderr}`);
      return model.raw[0];
    };
    await runWith(first, []);
    for (const next of names.filter((name) => name !== first)) {
      const sent = await runWith(next, ["--resume", "1"]);
      assert(
        [`seen by ${first}.`, `${first} is done`, IMAGE].every((part) => sent.includes(part)),
        `${first} to ${next}`,
      );
    }
  }));
});
