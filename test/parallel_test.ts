// Overlap is shown by calls that wait for each other, and never by a clock.
import assert from "node:assert/strict";
import { changing, FakeServer, gated, NEVER, reading, text } from "./support/fake_server.ts";
import { call, eventually, pause, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

/** A tool that logs its start and end. With `meets`, it ends only once that other call has started. */
function logging(log) {
  return async ({ id, meets }) => {
    log.push(`+${id}`);
    await (meets ? eventually(() => log.includes(`+${meets}`)) : pause(30));
    log.push(`-${id}`);
    return text(`result ${id}`);
  };
}

const isBefore = (log, first, second) => log.includes(first) && log.indexOf(first) < log.indexOf(second);

/** Plays each agent's own turns, whichever asks first. */
function byTask(plans) {
  return (body) => {
    const task = Object.keys(plans).find((task) => body.messages[0].content.some(({ text }) => text === task));
    return plans[task][Math.min((body.messages.length - 1) / 2, plans[task].length - 1)];
  };
}

Deno.test("reads run side by side, while changes, the screen and waits keep their order", async () => {
  await using s = new Scratch();
  const log = [];
  const run = logging(log);
  const tools = [
    reading("look", run),
    changing("change", run),
    gated("click", run),
    reading("screenshot", run),
    reading("wait_for_window", run),
  ];
  const inOrder = [["change", "c"], ["change", "d"], ["look", "e"], ["click", "f"], ["screenshot", "g"], [
    "wait_for_window",
    "h",
  ], ["look", "i"]];
  const batch = [
    call("look", { id: "a", meets: "z" }),
    call("look", { id: "b" }),
    call("look", { id: "z", meets: "a" }),
    ...inOrder.map(([name, id]) => call(name, { id })),
  ];
  const setUp = await withModel(s, tools, [batch, "done"]);
  assert.equal((await setUp.run()).code, 5);
  assert.deepEqual(log.slice(6), inOrder.flatMap(([, id]) => [`+${id}`, `-${id}`]));
  assert.deepEqual(setUp.model.raw[1].match(/result \w/g), batch.map((made) => `result ${made.arguments.id}`));
});

Deno.test("sub-agents work side by side off screen, take turns at it, and share the trail and the bill", async () => {
  await using s = new Scratch();
  const log = [];
  const work = (
    me,
    other,
  ) => [[call("change", { id: me, meets: other })], [call("click", { id: `${me}1` })], [
    call("click", { id: `${me}2` }),
  ], `${me} is done`];
  const plans = {
    "the goal": [[call("delegate", { task: "task a" }), call("delegate", { task: "task b" })], "all done"],
    "task a": work("a", "b"),
    "task b": work("b", "a"),
  };
  const { model, run } = await withModel(s, [changing("change", logging(log)), gated("click", logging(log))], [
    byTask(plans),
  ]);
  const { code, ended, events } = await run();
  assert.deepEqual([code, ended.answer, ended.turns, ended.usage.input, model.refusals], [5, "all done", 11, 1100, []]);
  assert(isBefore(log, "-a2", "+b1") || isBefore(log, "-b2", "+a1"), log.join(" "));
  assert.match(JSON.stringify(model.requests.at(-1).messages), /a is done.*b is done/);
  assert.deepEqual(
    new Set(events.filter(({ kind }) => kind === "turn").map(({ agent }) => agent)),
    new Set([undefined, 1, 2]),
  );
  const rebuilt = await Promise.all(
    model.raw.map(async (_, index) => (await s.warrant(["history", "1", "--request", `${index + 1}`])).stdout.trim()),
  );
  assert.deepEqual(rebuilt.sort(), model.raw.toSorted());
});

Deno.test("sub-agents are under the run's limits and ceilings, and stop with it", async () => {
  await using s = new Scratch();
  const delegating = (task) => [[call("delegate", { task }), call("delegate", { task })], "done"];
  const plans = {
    "the goal": delegating("endless"),
    endless: [[call("change"), call("delegate", { task: "deeper" }), call("remember", { fact: "x" })]],
    interrupted: delegating("typing"),
    typing: [[call("type")]],
  };
  const { server, model, flags, run } = await withModel(s, [
    changing("change"),
    gated("type", () => (server.personTakes(), NEVER)),
  ], [byTask(plans)]);
  const { code, results, events } = await run("--deny", "change", "--max-turns", "6");
  const turnsBegun = events.filter(({ kind }) => kind === "request").length;
  assert.deepEqual([code, turnsBegun, server.names], [1, 6, ["subscribe_events"]]);
  // One sub-agent meets the ceiling, which may cancel the other's request before it arrives.
  assert([5, 6].includes(model.requests.length));
  assert(results.some(({ agent }) => agent) && results.every(({ denial }) => denial));
  assert.equal((await s.warrant(["run", "interrupted", ...flags])).code, 4);
  assert.equal(server.names.filter((name) => name === "type").length, 1);
});

Deno.test("one run at a time drives a desktop, and a second is told who has it", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [gated("slow", () => NEVER)]);
  const first = s.spawn(["run", "the first goal", ...server.flags, ...s.script([call("slow")])]);
  await eventually(() => server.names.includes("slow"));
  Deno.symlinkSync(server.path, `${s.dir}/alias.sock`);
  const second = (...flags) =>
    s.run(["--sock", "alias.sock", ...flags, ...s.script("done")], { env: { WARRANT_HOME: `${s.dir}/other` } });
  const { code, stderr } = await second();
  assert.equal(code, 1);
  assert.match(stderr, new RegExp(`Process ${first.child.pid} .*the first goal`));
  assert.equal((await second("--role", "readonly")).code, 0);
  await first.kill();
  assert.equal((await second()).code, 0);
});
