import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { imageResult, png } from "./support/pictures.ts";
import { changing, denied, FakeServer, plain, text } from "./support/fake_server.ts";
import { call, eventually, pause, Scratch } from "./support/scratch.ts";

const IMAGE = png(8, 8);
const TOOLS = [
  plain("big", () => text("x".repeat(50_000))),
  plain("shot", () => imageResult(IMAGE)),
  plain("forbidden", () => denied("policy", "not here")),
];

function sql(home, statements) {
  using database = new DatabaseSync(`${home}/agent.db`);
  database.exec(statements);
}

function rows(home, query) {
  using database = new DatabaseSync(`${home}/agent.db`);
  return database.prepare(query).all();
}

const objectPath = (home, digest) => `${home}/objects/sha256/${digest.slice(0, 2)}/${digest}`;
const shell = (script, ...args) => new Deno.Command("sh", { args: ["-c", script, "sh", ...args] }).output();

async function recordRuns(s, count) {
  // Such tools change nothing, and run one at a time.
  const annotations = { readOnlyHint: true, "sentineldesk/visibility": "visible" };
  const server = await FakeServer.start(s, TOOLS.map((tool) => ({ ...tool, annotations })), { room: false });
  const script = s.script(
    { text: "looking", calls: [call("big", { n: 1 }), call("shot"), call("forbidden")] },
    "the answer",
  );
  for (let run = 0; run < count; run++) assert.equal((await s.run([...server.flags, ...script])).code, 0);
  return [...server.flags, ...script];
}

/** As someone without the key would: makes a run's hashes fit its edited rows. */
function rechain(home, run) {
  let previous = "0".repeat(64);
  for (
    const { at, attachments, body, body_object, kind, seq } of rows(home, `SELECT * FROM events WHERE run = ${run}`)
  ) {
    previous = hash("sha256", JSON.stringify({ at, attachments, body, body_object, kind, previous, run, seq }));
    sql(
      home,
      `UPDATE events SET hash = '${previous}' WHERE run = ${run} AND seq = ${seq}; UPDATE runs SET hash = '${previous}', events = ${seq} WHERE id = ${run}`,
    );
  }
}

Deno.test("history shows a run turn by turn, with the system prompt as sent", async () => {
  await using s = new Scratch();
  await recordRuns(s, 2);
  assert.match((await s.warrant(["history"])).stdout, /^ID .*\n2 .* finished +script +2 +3 +\$0 +the goal\n1 /);
  const { events } = await s.json(["history", "1"]);
  const kinds = [
    "started",
    "offered",
    "request",
    "turn",
    "call",
    "result",
    "call",
    "result",
    "call",
    "result",
    "request",
    "turn",
    "ended",
  ];
  assert.deepEqual(events.map(({ kind }) => kind), kinds);
  assert.equal(events[7].content[0].data, IMAGE);

  const { stdout } = await s.warrant(["history", "0"]);
  assert(stdout.replaceAll("\n    ", "\n").includes(events[1].system));
  assert.match(
    stdout,
    /the goal.*Tools offered: .*big.*Turn 1.*looking.*> big \{"n":1\}.*more characters.*image\/png.*\[policy\] not here.*Turn 2.*the answer.*Run 2 finished/s,
  );
  assert.match((await s.warrant(["history", "3"])).stderr, /no run 3/);
});

Deno.test("a very long result is an object of its own, which every reader gives back whole and checks", async () => {
  await using s = new Scratch();
  const long = "\ufeffñ😀 first\n" + "a line\n".repeat(200_000) + "last";
  const content = [...imageResult(IMAGE).content, ...text(long).content, ...text(`${long}\ud800`).content];
  const server = await FakeServer.start(s, [{
    ...plain("long", () => ({ content })),
    annotations: { readOnlyHint: true },
  }], { room: false });
  assert.equal((await s.run([...server.flags, ...s.script({ calls: [call("long")] }, "the answer")])).code, 0);
  const { events } = await s.json(["history", "1"]);
  assert.deepEqual(events.find(({ name, kind }) => name === "long" && kind === "result").content, content);
  assert((await s.warrant(["export", "1"])).stdout.includes(long));
  const shown = `\ufeffñ😀 first${"\na line".repeat(11)}`;
  const clipped = 2 * long.length + " [image/png]".length + 2 - shown.length;
  assert.match((await s.warrant(["history", "1"])).stdout, new RegExp(`first\n[^]*\\[${clipped} more characters`));

  assert.equal((await s.run([...server.flags, "--resume", "1", ...s.script("again")])).code, 0);
  const sent = (await s.warrant(["history", "1", "--request", "2"])).stdout;
  assert(sent.includes("ñ😀 first") && sent.includes("last"));
  assert.equal((await s.warrant(["receipt", "1"])).code, 0);

  const path = objectPath(s.home, hash("sha256", long));
  assert.equal(Deno.statSync(path).size, Buffer.byteLength(long));
  Deno.writeTextFileSync(path, long.replace("last", "lost"));
  for (
    const command of ["history 1", "history 1 --json", "history 2 --request 1", "export 1", "receipt 1", "audit"]
  ) {
    assert.equal((await s.warrant(command.split(" "))).code, 1, command);
  }

  Deno.writeTextFileSync(path, long);
  assert.equal((await s.warrant(["history", "forget", "1"])).code, 0);
  assert.throws(() => Deno.statSync(path), Deno.errors.NotFound);
});

Deno.test("the home is private", async () => {
  await using s = new Scratch();
  await recordRuns(s, 1);
  const { stdout } = await shell('find "$1" -perm /077', s.home);
  assert.equal(new TextDecoder().decode(stdout), "");
});

Deno.test("audit names the first bad event after any tampering", async (t) => {
  await using s = new Scratch();
  await recordRuns(s, 3);
  assert.match((await s.warrant(["audit"])).stdout, /intact\. Runs: 3\. Events: 39\./);
  const [{ body_object: big }] = rows(s.home, "SELECT body_object FROM events WHERE seq = 6");
  const [{ attachments: image }] = rows(s.home, "SELECT attachments FROM events WHERE seq = 8");
  const edit = "UPDATE events SET body = replace(body, 'looking', 'lying') WHERE run = 2 AND seq = 4";
  const swap = [[4, 99], [6, 4], [99, 6]].map(([from, to]) =>
    `UPDATE events SET seq = ${to} WHERE run = 2 AND seq = ${from}`
  );
  const append =
    "INSERT INTO events SELECT run, 14, at, kind, body, body_object, attachments, hash FROM events WHERE run = 2 AND seq = 13";
  const cases = {
    "an edited body": [2, 4, edit],
    "an edited time": [1, 2, "UPDATE events SET at = '2020' WHERE run = 1 AND seq = 2"],
    "an edited kind": [3, 4, "UPDATE events SET kind = 'note' WHERE run = 3 AND seq = 4"],
    "a deleted event": [2, 6, "DELETE FROM events WHERE run = 2 AND seq = 6"],
    "swapped events": [2, 4, swap.join(";")],
    "a cut tail": [3, 9, "DELETE FROM events WHERE run = 3 AND seq >= 9"],
    "a cut tail with its listing mended": [
      3,
      9,
      "DELETE FROM events WHERE run = 3 AND seq >= 9",
      (home) => rechain(home, 3),
    ],
    "an edit with every hash mended": [2, 13, edit, (home) => rechain(home, 2)],
    "an appended event with its hash mended": [2, 14, append, (home) => rechain(home, 2)],
    "a deleted run": [2, 1, "DELETE FROM events WHERE run = 2; DELETE FROM runs WHERE id = 2"],
    "the last run deleted": [3, 1, "DELETE FROM events WHERE run = 3; DELETE FROM runs WHERE id = 3"],
    "a copied run": [
      4,
      1,
      "INSERT INTO events SELECT 4, seq, at, kind, body, body_object, attachments, hash FROM events WHERE run = 1",
    ],
    "an edited listing": [1, 13, "UPDATE runs SET summary = replace(summary, 'the goal', 'another') WHERE id = 1"],
    "an edited object": [1, 6, "", (home) => Deno.writeTextFileSync(objectPath(home, big), "{}")],
    "a deleted image": [1, 8, "", (home) => Deno.removeSync(objectPath(home, image))],
    "a deleted database": [1, 1, "", (home) => shell('rm "$1"/agent.db*', home)],
    "a dropped table": [1, 1, "DROP TABLE events"],
    "a cut seal": [3, 1, "", (home) => Deno.truncateSync(`${home}/agent.seal`, 3 * 256)],
  };
  for (const [name, [run, event, statements, more]] of Object.entries(cases)) {
    await t.step(name, async () => {
      const home = `${s.dir}/copy`;
      await shell('rm -rf "$2"; cp -a "$1" "$2"', s.home, home);
      sql(home, statements);
      await more?.(home);
      const { code, stdout } = await s.warrant(["audit"], { env: { WARRANT_HOME: home } });
      assert.equal(code, 1);
      assert(stdout.includes(`run ${run}, event ${event}:`), stdout);
    });
  }
});

Deno.test("a damaged seal or key fails the audit and stops new runs, and a tampered run is not shown or resumed", async () => {
  for (const file of ["agent.seal", "trail.key"]) {
    await using s = new Scratch();
    const flags = await recordRuns(s, 1);
    Deno.removeSync(`${s.home}/${file}`);
    assert.equal((await s.warrant(["audit"])).code, 1);
    assert((await s.run(flags)).stderr.includes(file));
    assert.equal((await s.warrant(["audit"])).code, 1);
  }
  await using s = new Scratch();
  const flags = await recordRuns(s, 1);
  sql(s.home, "UPDATE events SET body = replace(body, 'the answer', 'a lie')");
  for (const args of [["history", "1"], ["run", "--resume", "1", ...flags]]) {
    const { code, stdout } = await s.warrant(args);
    assert(code === 1 && !stdout.includes("a lie"));
  }
});

Deno.test("a store from a newer version is refused untouched", async () => {
  await using s = new Scratch();
  const flags = await recordRuns(s, 1);
  sql(s.home, "PRAGMA user_version = 99");
  const before = Deno.readFileSync(`${s.home}/agent.db`);
  assert.match((await s.run(flags)).stderr, /format 99.*Upgrade/);
  assert.deepEqual(Deno.readFileSync(`${s.home}/agent.db`), before);
});

Deno.test("runs that start together on a new home are all recorded", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, TOOLS, { room: false });
  const flags = [...server.flags, ...s.script([call("big")], [call("shot")], "done")];
  const runs = await Promise.all(Array.from({ length: 6 }, () => s.run(flags)));
  assert.deepEqual(runs.map(({ ended }) => ended?.run).sort(), [1, 2, 3, 4, 5, 6]);
  assert.equal((await s.json(["audit"])).runs, 6);
});

Deno.test("kill -9 at any moment loses no acknowledged record, and no change was made without one", async () => {
  await using s = new Scratch();
  const server = await FakeServer.start(s, [plain("change", ({ n }) => text(String(n).repeat(n % 5 ? 1 : 20_000)))], {
    room: false,
  });
  const script = s.script(...Array.from({ length: 400 }, (_, n) => [call("change", { n })]));
  for (let round = 0, seed = 7; round < 16; round++) {
    const random = (below) => (seed = seed * 48271 % 2147483647) % below;
    server.calls.length = 0;
    // The first rounds are killed while they start, and make the store if they get so far.
    const running = s.spawn(["run", "goal", "--json", "--max-turns", "400", ...server.flags, ...script]);
    const calls = round < 6 ? 0 : 1 + random(30);
    await eventually(() => server.calls.length >= calls);
    await pause(round < 6 ? 20 + random(100) : random(10));
    const { stdout } = await running.kill();

    const audit = await s.warrant(["audit"]);
    assert.equal(audit.code, 0, audit.stdout);
    const acknowledged = stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));
    if (acknowledged.length + server.calls.length === 0) continue;
    const { run, events } = await s.json(["history", "0"]);
    assert.deepEqual(events.slice(0, acknowledged.length).map((event) => ({ run, ...event })), acknowledged);
    const intents = events.filter(({ kind }) => kind === "call").map((event) => event.arguments);
    assert.deepEqual(intents.slice(0, server.calls.length), server.calls.map((sent) => sent.arguments));
  }
});

Deno.test("a store that cannot be written stops the run before the next change", async (t) => {
  const ways = {
    "a full disk": (s, pid) => shell('cat /dev/zero > "/proc/$1/root$2/filler"', String(pid), s.home),
    "a deleted store": (s, pid) => shell('rm "/proc/$1/root$2/agent.db"', String(pid), s.home),
  };
  for (const [name, spoil] of Object.entries(ways)) {
    await t.step(name, async () => {
      await using s = new Scratch();
      const tools = [
        changing("spoil", async () => (await spoil(s, running.child.pid), text("ok"))),
        plain("unannotated"),
      ];
      const server = await FakeServer.start(s, tools, { room: false });
      const wrap = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=2m none "$0" && exec "$@"',
        s.folder("user/.warrant"),
      ];
      const running = s.spawn([
        "run",
        "goal",
        ...server.flags,
        ...s.script([call("spoil"), call("unannotated")], "done"),
      ], { wrap });
      const { code, stdout, stderr } = await running.done;
      assert.deepEqual([code, stdout, server.names], [1, "", ["spoil"]]);
      assert.match(stderr, /Cannot write the trail/);
    });
  }
});
