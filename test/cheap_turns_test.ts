import assert from "node:assert/strict";
import { benchCatalogue } from "../bench/peers/catalogue.ts";
import { withoutCacheMarks } from "./support/anthropic_rules.ts";
import { text } from "./support/fake_server.ts";
import { call, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const TOOLS = benchCatalogue(121).tools.filter(({ name }) => !/subscribe|_control|room_state/.test(name)).map((
  tool,
) => ({ ...tool, run: () => text("ok") }));
const prefixOf = ({ tools, system, messages }) => withoutCacheMarks([tools, system, messages]);

Deno.test("a run is offered the core and the tools that suit its goal, and is told the name of every tool", async () => {
  await using s = new Scratch();
  const { server, model, flags } = await withModel(s, TOOLS, ["done"]);
  const offered = async (goal, ...more) => {
    await s.warrant(["run", goal, ...flags, ...more]);
    const { tools, described, system } = (await s.json(["history", "0"])).events.find(({ kind }) => kind === "offered");
    return { declared: tools.map(({ name }) => name), described: described?.names ?? [], system };
  };
  const { declared, described, system } = await offered("maximiza la ventana");
  assert(declared.includes("screenshot") && declared.includes("tool_search") && described.includes("maximize_window"));
  assert(described.length <= 12 && server.tools.every(({ name }) => system.includes(name)));
  assert.match(system, /^mouse: mouse_move mouse_click /m);
  assert.equal((await offered("export the printer", "--tools", "3")).described.length, 3);
  assert((await offered("anything", "--tools", "0")).declared.length > TOOLS.length);

  await offered("stop the audio recording and export the ssh tunnel snapshot");
  const [one, other] = [model.requests[0], model.requests.at(-1)];
  assert.deepEqual([one.tools, one.system], [other.tools, other.system]);
  assert(
    model.raw.at(-1).length <= 18_000 &&
      JSON.stringify([one.tools, one.system]).length >= 0.6 * model.raw.at(-1).length,
  );
});

Deno.test("finding a tool, a new goal, a new memory, skill or language each only append", async () => {
  await using s = new Scratch();
  const steps = [[call("tool_search", { query: "drag the mouse" })], [
    call("call_tool", { name: "get_mouse_position" }),
  ], {
    thinking: "hm",
    text: "done",
  }, "done"];
  const { model, flags } = await withModel(s, TOOLS, steps);
  await s.warrant(["run", "look around", ...flags]);
  await s.warrant(["memory", "add", "I prefer vim"]);
  s.file(".claude/skills/fresh/SKILL.md", "---\nname: fresh\ndescription: A brand new skill\n---\nBody");
  await s.warrant(["run", "minimize it", "--resume", "0", "--language", "pt"]);
  await s.warrant(["run", "minimize it", "--resume", "0", "--language", "pt"]);

  const sent = model.requests.map(prefixOf);
  assert.equal(sent.length, 5);
  for (const [index, request] of sent.slice(1).entries()) {
    assert(request.startsWith(sent[index].slice(0, -2)), `request ${index + 2}`);
  }
  assert.match(sent[1], /mouse_drag \{x1\*: integer/);
  for (const once of ["I prefer vim", "A brand new skill", "in Portuguese", "minimize_window {"]) {
    assert.equal(sent[4].split(once).length, 2, once);
  }
});

Deno.test("`tools` prints the catalogue, or the ranking for a goal", async () => {
  await using s = new Scratch();
  const { server } = await withModel(s, TOOLS, []);
  assert.deepEqual(
    (await s.json(["tools", ...server.flags])).map(({ name }) => name),
    server.tools.map(({ name }) => name),
  );
  assert.equal((await s.json(["tools", "minimize the window", ...server.flags]))[0].name, "minimize_window");
  assert.match((await s.warrant(["tools", "tire uma captura de tela"])).stdout, /^screenshot +read /m);
  assert.deepEqual(server.calls, []);
});
