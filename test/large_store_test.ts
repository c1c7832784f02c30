import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { addRuns, latestEvents } from "../bench/scale/stores.ts";
import { agentStore } from "../src/agent/record.ts";
import { FakeServer } from "./support/fake_server.ts";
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
