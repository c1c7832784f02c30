import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { addRuns, latestEvents } from "../bench/scale/stores.ts";
import { agentStore } from "../src/agent/record.ts";
import { forget } from "../src/cli/forget.ts";
import { conversations } from "../src/cli/reading/conversations.ts";
import { remnantOf } from "../src/cli/reading/one_run.ts";
import { TrailReader } from "../src/trail/reader.ts";
import { FakeServer } from "./support/fake_server.ts";
import { filesHolding, SmallDisk } from "./support/faults.ts";
import { Scratch } from "./support/scratch.ts";

Deno.test("a store of many pages is listed whole; the doctor reads its latest runs, and the audit all", async () => {
  await using s = new Scratch();
  await s.run([...(await FakeServer.start(s, [])).flags, ...s.script("done")]);
  const events = await latestEvents(agentStore(s.home));
  await addRuns(agentStore(s.home), 399, () => events);

  const ids = async (limit) => (await s.json(["history", "--limit", limit])).map(({ id }) => id);
  const newest = (length) => Array.from({ length }, (_, index) => 400 - index);
  assert.deepEqual([await ids("250"), await ids("1000")], [newest(250), newest(400)]);
  assert.deepEqual((await s.json(["costs"])).map(({ runs, turns }) => [runs, turns]), [[400, 400]]);
  assert.equal((await s.json(["audit"])).runs, 400);

  const altering = async (run) => {
    using database = new DatabaseSync(`${s.home}/agent.db`);
    database.prepare("UPDATE events SET at = '' WHERE run = ? AND seq = 1").run(run);
    const checks = await s.json(["doctor", "--offline", "--sock", `${s.dir}/absent`]);
    return [checks.find(({ id }) => id === "store").state, (await s.json(["audit"])).run];
  };
  assert.deepEqual([await altering(7), await altering(400)], [["ok", 7], ["fail", 7]]);
});

Deno.test("a run of many pages is read to its last event", async () => {
  await using s = new Scratch();
  await s.run([...(await FakeServer.start(s, [])).flags, ...s.script("done")]);
  const [started] = await latestEvents(agentStore(s.home));
  const notes = Array.from({ length: 1999 }, (_, n) => ({ kind: "note", data: { text: String(n) } }));
  await addRuns(agentStore(s.home), 1, () => [started, ...notes]);
  const { events, fault } = await s.json(["history", "2"]);
  assert.deepEqual([events.slice(1).map(({ text }) => text), fault], [notes.map(({ data }) => data.text), undefined]);
});

const runOf = (goal, parent, notes = []) => [
  { kind: "started", data: { goal, provider: "script", model: "m", isFree: true, socket: "s", parent } },
  { kind: "turn", data: { turn: 1, reply: { text: "", calls: [], stop: "end" } } },
  ...notes.map((text) => ({ kind: "note", data: { text } })),
  { kind: "ended", data: { outcome: "finished" } },
];

Deno.test("the newest 1,000 conversations are listed whole, however long ago they began", async () => {
  await using s = new Scratch();
  const parents = { 3: 1, 150: 3, 1199: 150, 1200: 150, 20: 10 };
  await addRuns(agentStore(s.home), 1200, (run) => runOf(`goal ${run}`, parents[run]));
  using trail = await TrailReader.open(agentStore(s.home));
  const listed = (live) => conversations({ trail, prices: () => ({}) }, live);

  const found = (await listed()).map(({ id, first, title, turns }) => [id, first, title, turns]);
  assert.deepEqual(found.slice(0, 3), [[1200, 1, "goal 1", 4], [1199, 1, "goal 1", 4], [1198, 1198, "goal 1198", 1]]);
  assert.deepEqual([found.length, found.at(-1)[0]], [1000, 201]);
  const { id, turns, isLive } = (await listed(150)).at(-1);
  assert.deepEqual([id, turns, isLive], [150, 3, true]);
});

Deno.test("forgetting leaves nothing in the slack of pages, and does not grow the file", async () => {
  await using s = new Scratch();
  const forgotten = Array.from({ length: 50 }, (_, n) => 3 * n + 1);
  const notesOf = (run) =>
    Array.from({ length: 30 }, (_, n) => (forgotten.includes(run) ? "PRIVATE " : "public ").repeat(1 + n * run % 97));
  await addRuns(agentStore(s.home), 150, (run) => runOf("a goal", undefined, notesOf(run)));
  const stored = () => Deno.readTextFileSync(`${s.home}/agent.db`);
  const before = Deno.statSync(`${s.home}/agent.db`).size;
  assert(stored().includes("PRIVATE"));

  using trail = await TrailReader.open(agentStore(s.home));
  await forget(s.home, await Array.fromAsync(forgotten, (run) => remnantOf({ trail }, run)));
  assert(!stored().includes("PRIVATE"));
  assert(Deno.statSync(`${s.home}/agent.db`).size < before * 1.3);
  const { ok, runs, events } = await s.json(["audit"]);
  assert.deepEqual([ok, runs, events], [true, 150, 100 * 33 + 50]);
});

Deno.test("with no room to rewrite the store, forgetting says what is left to do", async () => {
  await using s = new Scratch();
  const disk = new SmallDisk(s);
  await addRuns(agentStore(s.home), 100, (run) => runOf("a goal", undefined, [`word${run}x `.repeat(1500)]));
  s.file("user/.warrant/titles.json", JSON.stringify({ titles: { 7: "word7x" } }));
  disk.fill();
  Deno.truncateSync(`${s.userHome}/filler`, Deno.statSync(`${s.userHome}/filler`).size - 500_000);
  const { code, stderr } = await s.warrant(["history", "forget", "7"]);
  assert.equal(code, 1);
  assert.match(stderr, /may linger.* Free 2 MB, then run: warrant history forget 7/);
  assert(!filesHolding(s.home, "word7x").join().includes("titles"));

  disk.free();
  assert.equal((await s.warrant(["history", "forget", "7"])).code, 0);
  assert.deepEqual([filesHolding(s.home, "word7x"), (await s.json(["audit"])).runs], [[], 100]);
});

Deno.test("the list gives times in the local zone", async () => {
  await using s = new Scratch();
  await addRuns(agentStore(s.home), 1, () => runOf("a goal"));
  const [{ startedAt }] = await s.json(["history"]);
  const local = Temporal.Instant.from(startedAt).toZonedDateTimeISO("Asia/Kathmandu").toString().slice(0, 16);
  const { stdout } = await s.warrant(["history"], { env: { TZ: "Asia/Kathmandu" } });
  assert(stdout.includes(local.replace("T", " ")), stdout);
});
