// What both faces draw and count, from a conversation's events.
import assert from "node:assert/strict";
import { Bill } from "../src/agent/bill.ts";
import { Newsfeed } from "../src/cli/dialogue/newsfeed.ts";
import { Thread } from "../src/cli/dialogue/thread.ts";

const PRICES = { priced: { input: 1000, output: 2000 } };
const usage = (input, output = 0) => ({ input, cacheRead: 0, cacheWrite: 0, output });
const started = (goal, model = "priced", rest = {}) => (
  { kind: "started", goal, provider: "anthropic", model, isFree: false, task: "task", window: 9000, ...rest }
);
const request = (length = 400, agent?) => ({ kind: "request", request: 1, length, toolsLength: 0, agent });
const turn = (text, { calls = [], tokens = usage(100), agent, number = 1 } = {}) => (
  { kind: "turn", turn: number, agent, reply: { text, calls, stop: "end", usage: tokens } }
);
const label = (name, rest) => ({ id: name, name, by: "model", index: 0, ...rest });
const called = (name, args = {}, rest = {}) => ({ kind: "call", ...label(name, rest), arguments: args });
const result = (name, text, rest = {}) => (
  { kind: "result", content: [{ type: "text", text }], ms: 7, ...label(name, rest) }
);
const ended = (answer, rest = {}) => ({ kind: "ended", outcome: "finished", answer, ...rest });
const proof = (passed) => ({
  kind: "proof",
  checks: [{ claim: "it is so", tool: "look", arguments: {}, by: "model", passed }],
});
const streamed = (text, agent?) => ({ kind: "text", text, agent });
const isLive = ({ kind }) => ["text", "progress", "notice"].includes(kind);

/** A thread, and the screen that its news alone would make. */
function play(events, { attachments = "" } = {}) {
  const [thread, screen, news] = [new Thread(), new Map(), []];
  thread.entries.tell = (item) => {
    news.push(item);
    if (item.kind === "entry") screen.set(item.entry.key, { ...item.entry });
    if (item.kind === "text") screen.get(item.key).text += item.text;
    if (item.kind === "dropped") assert(screen.delete(item.key));
  };
  let [run, seq, bill] = [0, 0, undefined];
  for (const event of events) {
    if (typeof event === "string") thread.entries.said(event);
    else if (isLive(event)) thread.entries.live(event);
    else {
      if (event.kind === "started") [run, seq, bill] = [run + 1, 0, new Bill(PRICES)];
      const receipt = { run, seq: ++seq, at: "2027-01-01T00:00:00.000Z", hash: "", attachments };
      bill.add(event, receipt.at);
      thread.add(event, receipt, bill);
    }
  }
  const entries = thread.entries.all;
  assert.deepEqual([...screen.values()], entries);
  const brief = entries.map(({ kind, text, tool, outcome, claims }) =>
    `${kind} ${text ?? tool ?? outcome ?? claims[0].passed}`
  );
  return { entries, brief, news, meter: thread.tally.meter, thread };
}

Deno.test("a live run and its record draw the same, with finish as an answer and then its proof", () => {
  const events = [
    ...[started("goal"), request(), streamed("\n"), streamed("I will "), streamed("look.")],
    ...[
      turn("\nI will look.", { calls: [label("look")] }),
      called("request_control", {}, { by: "runtime", index: undefined }),
    ],
    ...[called("look", { at: "x" }), { kind: "progress", id: "look", message: "half\nway" }],
    ...[
      result("request_control", "ok", { by: "runtime", index: undefined }),
      result("look", "no", { denial: "policy" }),
    ],
    ...[
      request(),
      turn("", { number: 2 }),
      called("finish"),
      proof(false),
      result("finish", "lacking", { denial: "unproven" }),
    ],
    ...[
      request(),
      turn("", { number: 3 }),
      called("finish"),
      proof(true),
      result("finish", "Accepted."),
      ended("It is so."),
    ],
  ];
  const live = play(events);
  assert.deepEqual(live.entries, play(events.filter((event) => !isLive(event))).entries);
  assert.deepEqual(live.brief, [
    ...["person goal", "agent \nI will look.", "step look", "proof false"],
    ...["agent It is so.", "proof true", "ending finished"],
  ]);
  const { detail, result: text, denial, ms, progress, turn: number } = live.entries[2];
  assert.deepEqual([detail, text, denial, ms, progress, number], ['{"at":"x"}', "no", "policy", 7, undefined, 1]);
  assert(live.news.some(({ entry }) => entry?.progress === "half way"));
  const { run, turns, calls, tokens, cost } = live.entries.at(-1);
  assert.deepEqual([run, turns, calls, tokens, cost], [1, 3, 3, usage(300), "$0.3000"]);
});

Deno.test("text that is retried, lost or cut off by a stop is dropped, and a sub-agent's is never shown", () => {
  const retry = { kind: "retry", attempt: 1, of: 4, reason: "overloaded", waitMs: 500 };
  const { brief } = play([
    ...[started("goal"), request(), streamed("first try"), { kind: "lost" }, retry, streamed("second try"), retry],
    ...[streamed("third"), streamed("aside", 1), turn("aside", { agent: 1 }), turn("third")],
    ...[request(), streamed("never ended"), ended(undefined, { outcome: "interrupted" })],
  ]);
  const notice = "notice Retry 1 of 4 in 0.5 s: overloaded";
  assert.deepEqual(brief, ["person goal", notice, notice, "agent third", "ending interrupted"]);
});

Deno.test("an answer is shown once, however it was given", () => {
  const answers = (...events) => play([started("goal"), ...events]).brief.filter((line) => line.startsWith("agent"));
  assert.deepEqual(answers(turn("Done."), ended("Done.")), ["agent Done."]);
  assert.deepEqual(answers(turn("Half and "), turn("half."), ended("Half and half.")), [
    "agent Half and ",
    "agent half.",
  ]);
  assert.deepEqual(answers(turn("Done."), turn("Done.\n", { calls: [label("finish")] }), ended("Done.")), [
    "agent Done.",
  ]);
  assert.deepEqual(answers(turn("Done."), turn(""), ended("Done.", { outcome: "unproven" })), ["agent Done."]);
  assert.deepEqual(answers(turn("Not Done yet"), ended("Done")), ["agent Not Done yet", "agent Done"]);
  assert.deepEqual(answers(turn("Yes"), ended("Yes"), started("again"), ended("Yes")), ["agent Yes", "agent Yes"]);
});

Deno.test("what a person says is shown once, and a change of model keeps its figures and is no new message", () => {
  const events = [
    ...["goal", started("goal"), "faster", { kind: "steered", text: "faster" }],
    ended(undefined, { outcome: "interrupted", isHandedOver: true, reason: "Another model goes on." }),
    ...[started("Carry on with: goal", "other"), ended("ok"), "goal", started("goal"), ended("")],
  ];
  const expected = [
    ...[
      "person goal",
      "person faster",
      "ending interrupted",
      "notice Another model goes on.",
      "agent ok",
      "ending finished",
    ],
    ...["person goal", "ending finished"],
  ];
  assert.deepEqual(play(events).brief, expected);
  assert.deepEqual(play(events.filter((event) => typeof event !== "string")).brief, expected);
});

Deno.test("steps that share an id get their own results and images, and a crash leaves none running", () => {
  const image = { type: "image", mimeType: "image/png", data: "AAAA" };
  const { entries } = play([
    ...[started("goal"), called("look"), called("look", {}, { index: 1 }), called("look", {}, { agent: 1 })],
    result("look", "x".repeat(50_000), { index: 1 }),
    { ...result("look", "", { agent: 1 }), content: [image], shown: [image] },
    started("after the crash"),
  ], { attachments: "whole smaller" });
  const [first, second, third] = entries.filter(({ kind }) => kind === "step");
  assert.deepEqual([first.denial, first.ms, second.images, third.images, third.agent], [
    "unanswered",
    0,
    [],
    ["whole"],
    1,
  ]);
  assert(second.result.length < 4100);
});

Deno.test("the meter sums runs, models and sub-agents, and keeps the measured prompt apart from the estimate", () => {
  const first = [
    ...[started("g".repeat(400)), request(400), turn("", { tokens: usage(200, 50) })],
    ...[request(9000, 1), turn("aside", { agent: 1, tokens: usage(700) }), ended("")],
  ];
  const again = play([...first, started("h".repeat(98))]).meter;
  assert.deepEqual([again.measured, again.estimated, again.window, again.cost], [200, 50, 9000, "$1.0000"]);
  assert.deepEqual(again.models, [{
    provider: "anthropic",
    model: "priced",
    turns: 2,
    tokens: usage(900, 50),
    cost: "$1.0000",
  }]);

  const other = [...first, started("h".repeat(98), "unlisted", { window: undefined })];
  const { measured, estimated, window, cost } = play(other).meter;
  assert.deepEqual([measured, estimated, window, cost], [undefined, 125, undefined, "$1.0000"]);
  const unknown = play([...other, request(), turn("hi")]).meter;
  assert.deepEqual([unknown.cost, ...unknown.models.map(({ cost }) => cost)], ["$?", "$1.0000", "$?"]);
  assert.equal(play([...first, started("h"), request(), { kind: "lost" }]).meter.cost, "at least $1.0000");
  assert(play([...first, { kind: "folded", fold: {}, text: "short" }]).meter.estimated < 0);
});

Deno.test("images that no request will hold again are let go", () => {
  const shot = (data) => [
    turn("", { calls: [label("shot")] }),
    { ...result("shot", ""), content: [{ type: "image", mimeType: "image/png", data }] },
  ];
  const { thread } = play([started("goal"), ...shot("A".repeat(400)), ...shot("B".repeat(400)), {
    kind: "shed",
    keep: 1,
  }]);
  assert.deepEqual(thread.events.flatMap(({ content = [] }) => content.map(({ data }) => data.length)), [40, 400]);
});

Deno.test("a batch of news joins streamed text, and keeps every change between busy and not", async () => {
  const feed = new Newsfeed();
  const entry = { key: "a", kind: "agent", text: "1", isStreaming: true };
  for (const [isBusy, model] of [[true, "a"], [true, "b"], [false, "b"], [false, "b"]]) {
    feed.addState({ isBusy, model });
  }
  feed.add({ kind: "entry", entry });
  for (const text of ["2", "3"]) feed.add({ kind: "text", key: "a", text });
  assert.deepEqual((await feed.next()).map(({ state, entry }) => state ?? entry.text), [
    { isBusy: true, model: "b" },
    { isBusy: false, model: "b" },
    "123",
  ]);
  const waiting = feed.next();
  for (const text of ["4", "5"]) feed.add({ kind: "text", key: "a", text });
  assert.deepEqual([await waiting, entry.text], [[{ kind: "text", key: "a", text: "45" }], "1"]);
});
