// Every kind of write, on a full disk and killed at each of its steps. The trail's own are in trail_test.ts too.
import assert from "node:assert/strict";
import { FakeChat } from "./support/fake_chat.ts";
import { KEY } from "./support/fake_model.ts";
import { FakeServer } from "./support/fake_server.ts";
import { filesHolding, filesUnder, SmallDisk } from "./support/faults.ts";
import { HostSession } from "./support/host.ts";
import { APPLICANT, Hub } from "./support/hub.ts";
import { BUGFIX, LedgerProject } from "./support/ledger.ts";
import { call, eventually } from "./support/scratch.ts";

const RENAME = "/^rename";
const UNLINK = "/^unlink";
const readJson = (path) => JSON.parse(Deno.readTextFileSync(path));

/**
 * Each sets the scene. `write` can be repeated, and `round` tells one try from another. `check` is given the rounds that
 * were acknowledged, and the last that was tried. `steps` are the system calls to be killed at.
 */
const WRITES = {
  "prices, objects and the journal": (s) => ({
    steps: [RENAME],
    write(round, options) {
      s.file("app/big.txt", `${round} `.repeat(10_000));
      const script = s.script([call("machine_run", { argv: ["cat", "big.txt"] })], "done");
      return s.piped(["run", `goal ${round}`, "--no-desktop", ...script], "", options);
    },
    async check(done) {
      const [runs, journal] = await Promise.all([s.json(["history"]), s.json(["journal"])]);
      for (const round of done) assert.equal(runs.find(({ goal }) => goal === `goal ${round}`).outcome, "finished");
      assert(journal.length >= done.length);
    },
  }),

  "the ledger and its cache": (s) => ({
    steps: ["fdatasync", RENAME],
    write(round, options) {
      s.file("app/src/parse.js", `${round}\n`);
      return s.piped(["assess", "--json"], { ...BUGFIX, summary: `Fix ${round}.` }, options);
    },
    async check(done) {
      const { stdout } = await s.piped(["ledger", "list", "--json"]);
      for (const round of done) assert(stdout.includes(`Fix ${round}.`), stdout);
    },
  }),

  "the config": (s) => ({
    steps: [RENAME, UNLINK],
    before: (round) => s.file("user/.warrant/anthropic.key", `${KEY}-${round}.`),
    write: (_, options) => s.piped(["providers", "--offline"], "", options),
    check(done, last) {
      const files = filesHolding(s.home, `${KEY}-${last}.`);
      assert(files.includes("config.json") || files.includes("anthropic.key"));
      if (done.includes(last)) assert.deepEqual(filesHolding(s.home, KEY), ["config.json"]);
    },
  }),

  "memory": (s) => ({
    steps: [RENAME],
    write: (round, options) => s.piped(["memory", "add", `fact ${round}`], "", options),
    async check(done) {
      assert.deepEqual((await s.json(["memory"])).map(({ text }) => text), done.map((round) => `fact ${round}`));
    },
  }),

  async "titles"(s) {
    const flags = [...(await FakeServer.start(s, [])).flags, ...s.script("done")];
    await s.run(flags);
    return {
      steps: [RENAME],
      isServer: true,
      async write(round, options, onStarted) {
        await using chat = await new FakeChat({ dir: s.dir, use() {} }).listen();
        const serve = s.spawn(["serve", ...flags], options);
        await serve.prints("Connected to the chat");
        onStarted?.();
        chat.send({ t: "rename", session: 1, text: `title ${round}` });
        let killed;
        serve.done.then((result) => killed = result);
        await eventually(() => killed || chat.of("sessions").length > 0);
        await serve.kill("SIGTERM");
        const isSaved = chat.of("sessions")[0]?.list[0].title === `title ${round}`;
        return killed.code ? killed : { code: isSaved ? 0 : 1, stderr: JSON.stringify(chat.seen) };
      },
      check(done) {
        if (done.length > 0) assert.equal(readJson(`${s.home}/titles.json`).titles[1], `title ${done.at(-1)}`);
      },
    };
  },

  async "a hook's session"(s) {
    const host = new HostSession(s);
    const run = await host.sentinel("assess");
    const event = { session_id: host.id, cwd: s.root, tool_name: "Bash", tool_input: { command: "make test" } };
    const path = filesUnder(s.home).find((path) => path.includes("/sessions/"));
    return {
      steps: ["write", "ftruncate"],
      only: path,
      needsNoRoom: true,
      // A failure makes the state longer, and a success shorter again.
      before: () => host.fail("make test"),
      write: (_, options) =>
        s.piped(["hook", host.host], { ...event, hook_event_name: "PostToolUse", tool_response: {} }, options),
      check: () => assert.deepEqual(readJson(path).runs, [run]),
    };
  },

  "a host's settings"(s) {
    const path = s.file("user/.claude/settings.json", '{"theme":"dark"}');
    return {
      steps: [RENAME],
      write: (_, options) =>
        s.piped(["hook", readJson(path).hooks?.Stop ? "uninstall" : "install", "claude-code"], "", options),
      check: () => assert.equal(readJson(path).theme, "dark"),
    };
  },

  async "the hub's store"(s) {
    const hub = await Hub.start(s);
    let code;
    return {
      steps: ["fsync"],
      before: async (round) => ({ code } = (await hub.apply({ ...APPLICANT, name: `m${round}` })).body),
      write: (_, options) => s.piped(["hub", "approve", code], "", options),
      async check(done) {
        const names = (await s.json(["hub", "machines"])).map(({ name }) => name);
        for (const round of done) assert(names.includes(`m${round}`));
      },
    };
  },

  async "a snapshot that takes another's place"(s) {
    s.file("user/.warrant/desktop/home/notes", "kept");
    const write = (_, options) => s.piped(["desktop", "snapshot", "mine"], "", options);
    await write();
    return {
      steps: [RENAME],
      write,
      async check() {
        s.file("user/.warrant/desktop/home/notes", "changed");
        const { code, stderr } = await s.warrant(["desktop", "restore", "mine"]);
        assert.deepEqual([code, Deno.readTextFileSync(`${s.home}/desktop/home/notes`)], [0, "kept"], stderr);
      },
    };
  },
};

/** Kills Warrant as its main thread enters that system call for the nth time, on any file or `only` one. */
const killedAt = (step, nth, only) => ({
  wrap: [
    "strace",
    "-DD",
    "-o",
    "/dev/null",
    ...only ? ["-P", only] : [],
    "-e",
    `trace=${step}`,
    "-e",
    `inject=${step}:signal=KILL:when=${nth}`,
  ],
});

for (const [name, setScene] of Object.entries(WRITES)) {
  Deno.test(`${name}: a full disk is named, and neither it nor kill -9 loses what was acknowledged`, async () => {
    await using s = new LedgerProject();
    const disk = new SmallDisk(s);
    const { steps, only, isServer, needsNoRoom, before, write, check } = await setScene(s);
    const done = [];
    let round = 0;
    const attempt = async (action) => {
      round++;
      await before?.(round);
      const result = await action();
      if (result.code === 0) done.push(round);
      await check(done, round);
      return result;
    };

    for (const step of steps) {
      for (let nth = 1;; nth++) {
        const { code, stderr } = await attempt(() => write(round, killedAt(step, nth, only)));
        if (code === 0) break;
        assert.equal(code, 137, stderr);
      }
    }
    assert(round > done.length, "no write was cut short");

    await attempt(async () => {
      if (!isServer) disk.fill();
      const { code, stderr } = await write(round, {}, () => disk.fill());
      disk.free();
      if (needsNoRoom) assert.equal(code, 0);
      else assert.match(stderr, /Cannot (write|use).*(space|full)/);
      return { code: needsNoRoom ? code : 1 };
    });
    assert.equal((await attempt(() => write(round))).code, 0);
    assert.equal((await s.piped(["audit"])).code, 0);
    assert.deepEqual(
      filesUnder(s.userHome).filter((path) => path.includes("-draft-") && !path.includes("/objects/")),
      [],
    );
  });
}
