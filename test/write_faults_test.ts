// Every kind of write, on a full disk and killed at each of its steps. The trail's own are in trail_test.ts too.
import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { connect } from "./support/desktop.ts";
import { FakeChat } from "./support/fake_chat.ts";
import { KEY } from "./support/fake_model.ts";
import { FakeSarah, pairWith } from "./support/fake_sarah.ts";
import { FakeServer } from "./support/fake_server.ts";
import { filesHolding, filesUnder, killedAt, processesOf, procText, SmallDisk, STARTED } from "./support/faults.ts";
import { HostSession } from "./support/host.ts";
import { APPLICANT, Hub } from "./support/hub.ts";
import { BUGFIX } from "./support/ledger.ts";
import { LibraryProject } from "./support/libraries.ts";
import { call, eventually, exists, Scratch } from "./support/scratch.ts";

const RENAME = "/^rename";
const UNLINK = "/^unlink";
const readJson = (path) => JSON.parse(Deno.readTextFileSync(path));
const remove = (path) => rmSync(path, { recursive: true, force: true });
const isDraft = (path) => path.includes("-draft-");
const contentsOf = (folder) =>
  Object.fromEntries(filesUnder(folder).map((path) => [path.slice(folder.length + 1), Deno.readTextFileSync(path)]));

async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, stdout + stderr);
}

/**
 * Each sets the scene. `write` can be repeated, and `round` tells one try from another. `check` is given the rounds that
 * were acknowledged, and the last that was tried. `steps` are the system calls to be killed at, each alone or with
 * the one file that counts.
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
      steps: [["write", path], ["ftruncate", path], RENAME],
      needsNoRoom: true,
      // A failure makes the state longer, and a success shorter again.
      before: () => host.fail("make test").then(() => remove(`${s.home}/sessions`)),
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
      steps: [RENAME, STARTED],
      write,
      async check() {
        s.file("user/.warrant/desktop/home/notes", "changed");
        const { code, stderr } = await s.warrant(["desktop", "restore", "mine"]);
        assert.deepEqual([code, Deno.readTextFileSync(`${s.home}/desktop/home/notes`)], [0, "kept"], stderr);
      },
    };
  },

  async "forgetting a snapshot"(s) {
    const folder = `${s.home}/desktop/snapshots/mine`;
    await succeeds(s.warrant(["desktop", "snapshot", "mine"]));
    cpSync(folder, `${s.dir}/copy`, { recursive: true });
    return {
      steps: ["unlink", "unlinkat"].map((name) => `?${name}`),
      needsNoRoom: true,
      before: () => cpSync(`${s.dir}/copy`, folder, { recursive: true }),
      write: (_, options) => s.piped(["desktop", "forget", "mine"], "", options),
      async check(done, last) {
        const isListed = (await s.json(["desktop", "snapshots"])).length > 0;
        if (isListed) assert(!done.includes(last) && exists(`${folder}/home.tar.gz`));
      },
    };
  },

  async "a restore"(s) {
    const folder = `${s.home}/desktop/home`;
    // More than a pipe holds, so that a kill can come in the middle of it.
    const furnish = (name) => {
      remove(folder);
      s.file(`user/.warrant/desktop/home/${name}/notes`, name);
      for (const part of ["a", "b", "c"]) {
        s.file(`user/.warrant/desktop/home/${part}`, crypto.getRandomValues(new Uint8Array(65_536)).toHex());
      }
      return contentsOf(folder);
    };
    const saved = furnish("saved");
    await succeeds(s.warrant(["desktop", "snapshot", "mine"]));
    let changed;
    return {
      steps: [RENAME, UNLINK, STARTED],
      before: () => changed = furnish("changed"),
      write: (_, options) => s.piped(["desktop", "restore", "mine"], "", options),
      async check(done, last) {
        const isRestored = done.includes(last) || exists(`${folder}/saved`);
        assert.deepEqual(contentsOf(folder), isRestored ? saved : changed);
        if (!isRestored) return;
        await succeeds(s.warrant(["desktop", "restore", (await s.json(["desktop", "snapshots"])).at(-1).name]));
        assert.deepEqual(contentsOf(folder), changed);
      },
    };
  },

  async "an import from the agent and the controller"(s) {
    s.files({
      "user/.sentineldesk/config.json": { mode: "ask", provider: "openai" },
      "user/.sentineldesk/openai.key": KEY,
      "user/.sentineldesk/pricing.json": { lamp: { input: 3, output: 15 } },
      "user/.sentineldesk/memory/tea.md": "Tea",
      "user/.sentineldesk/skills/tea/SKILL.md": "---\ndescription: Tea\n---\n",
      "user/.config/sarah-controller/config.json": { endpoint: "https://127.0.0.1:1", machineId: "m", tier: "curated" },
      "user/.config/sarah-controller/token": "smct_made-up",
      "user/.config/sarah-controller/journal.log": "{}\n",
    });
    const write = (_, options) => s.piped(["import"], "", options);
    await succeeds(write());
    const whole = contentsOf(s.home);
    assert.deepEqual([whole["memory/tea.md"], (await s.json(["status"])).paired], ["Tea", true]);
    return {
      steps: [RENAME],
      before: () => remove(s.home),
      write,
      async check(done, last) {
        if (!done.includes(last)) await succeeds(write());
        assert.deepEqual(contentsOf(s.home), whole);
      },
    };
  },

  async "skills-dump"(s) {
    const folder = `${s.home}/skills`;
    s.file("user/.warrant/skills/git/SKILL.md", "My own");
    const write = (_, options) => s.piped(["skills-dump"], "", options);
    await succeeds(write());
    const whole = contentsOf(folder);
    return {
      steps: [RENAME, "fdatasync"],
      before: () => [".warrant-format", "waiting"].forEach((name) => remove(`${folder}/${name}`)),
      write,
      async check(done, last) {
        if (!done.includes(last)) await succeeds(write());
        assert.deepEqual(contentsOf(folder), { ...whole, "git/SKILL.md": "My own" });
      },
    };
  },

  async "forgetting a run"(s) {
    const { flags } = await FakeServer.start(s, []);
    for (const word of ["PRIVATE", "public"]) {
      await succeeds(s.warrant(["run", word, ...flags, ...s.script(`${word} `.repeat(5000))]));
    }
    s.files({ "user/.warrant/titles.json": { titles: { 1: "PRIVATE", 2: "public" } } });
    const other = await s.json(["export", "2"]);
    cpSync(s.home, `${s.dir}/copy`, { recursive: true });
    const write = (_, options) => s.piped(["history", "forget", "1"], "", options);
    return {
      steps: ["fsync", UNLINK, RENAME, ["write", `${s.home}/agent.seal`]],
      before() {
        remove(s.home);
        cpSync(`${s.dir}/copy`, s.home, { recursive: true });
      },
      write,
      async check(done, last) {
        const [exported] = await Promise.all([s.json(["export", "2"]), succeeds(s.warrant(["audit"]))]);
        assert.deepEqual(exported, other);
        if (!done.includes(last)) await succeeds(write());
        assert.deepEqual([filesHolding(s.home, "PRIVATE"), readJson(`${s.home}/titles.json`).titles], [[], {
          2: "public",
        }]);
      },
    };
  },

  "a pairing that takes another's place"(s) {
    const [earlier, next] = [new FakeSarah(s), new FakeSarah(s)];
    const tokensSent = [];
    for (const server of [earlier, next]) {
      server.intercept = ({ url }) => {
        const token = new URL(url).searchParams.get("token");
        if (token) tokensSent.push([server.endpoint, token]);
      };
    }
    return {
      steps: [RENAME],
      before() {
        pairWith(s, earlier);
        s.file("user/.warrant/.warrant-format", "warrant format 1\n");
      },
      write: (_, options) => s.piped(["pair", "--endpoint", next.endpoint], "", options),
      async check(done, last) {
        const { paired, endpoint } = await s.json(["status"]);
        const server = done.includes(last) || endpoint === next.endpoint ? next : earlier;
        assert(paired);
        await using up = s.spawn(["up"]);
        await up.prints("Connected to");
        assert.deepEqual(tokensSent.splice(0), [[server.endpoint, server.token]]);
      },
    };
  },

  "logout": (s) => ({
    steps: [UNLINK],
    needsNoRoom: true,
    before: () => s.file("user/.warrant/controller.token", "smct_made-up"),
    write: (_, options) => s.piped(["logout"], "", options),
    check: async (done, last) => assert.equal((await s.json(["status"])).paired, !done.includes(last)),
  }),

  "the operator's token, the signing key and a project's checks"(s) {
    s.file("app/Cargo.toml", "");
    const policy = `${s.root}/.warrant/policy.json`;
    const write = (_, options) => s.piped(["init", "--yes", "--json"], "", options);
    return {
      steps: [RENAME, ["write", `${s.home}/trail.key`], ["write", policy]],
      before: () => [s.home, policy].forEach(remove),
      write,
      async check(done, last) {
        const { status, checks } = JSON.parse((await write()).stdout);
        assert.deepEqual([status, checks.at(-1).check.argv[0]], [
          done.includes(last) ? "unchanged" : "pinned",
          "cargo",
        ]);
      },
    };
  },

  "the hub's certificate"(s) {
    let pin;
    return {
      steps: [RENAME],
      before: () => remove(`${s.home}/hub.pem`),
      async write(_, options) {
        const hub = s.spawn(["hub", "--listen", "0.0.0.0:0", "--json"], options);
        let ended;
        hub.done.then((result) => ended = result);
        await eventually(() => ended || hub.stdout.includes("\n"));
        pin = ended ? undefined : JSON.parse(hub.stdout).pin;
        return ended ?? { ...await hub.kill(), code: 0 };
      },
      async check() {
        const hub = await Hub.start(s, "0.0.0.0:0");
        await hub.running.kill("SIGTERM");
        assert.match(hub.pin, new RegExp(pin ?? "^[\\da-f]{64}$"));
      },
    };
  },

  "a docs result"(s) {
    let id;
    return {
      steps: [RENAME],
      before: (round) => s.lamp({ "README.md": `## Dimming\n\nDims to ${round}.\n` }),
      async write(_, options) {
        const result = await s.piped(["docs", "--json"], { library: "lamp", topic: "dimming" }, options);
        id = result.code === 0 && JSON.parse(result.stdout).results[0].id;
        return result;
      },
      async check() {
        await s.cite({ kind: "docs", id: id || (await s.docs("lamp")).results[0].id });
        assert.equal(await s.claimStatus(), "supported");
      },
    };
  },

  async "a ledger's export"(s) {
    await s.ask("assess", BUGFIX);
    const folder = (round) => `${s.userHome}/export-${round}`;
    const write = (round, options) => s.piped(["ledger", "export", folder(round)], "", options);
    await succeeds(write(0));
    return {
      steps: [RENAME],
      write,
      check(done, last) {
        const isClaimed = done.includes(last) || exists(`${folder(last)}/events.jsonl`);
        if (isClaimed) assert.deepEqual(contentsOf(folder(last)), contentsOf(folder(0)));
      },
    };
  },
};

for (const [name, setScene] of Object.entries(WRITES)) {
  Deno.test(`${name}: a full disk is named, and neither it nor kill -9 loses what was acknowledged`, async () => {
    await using s = new LibraryProject();
    const disk = new SmallDisk(s);
    const { steps, isServer, needsNoRoom, before, write, check } = await setScene(s);
    const scenery = processesOf(s);
    const orphans = () => processesOf(s).filter((pid) => !scenery.includes(pid));
    const done = [];
    let round = 0;
    const attempt = async (action) => {
      round++;
      await before?.(round);
      const result = await action();
      if (result.code === 0) done.push(round);
      await eventually(
        () => orphans().length === 0,
        () => `the end of ${orphans().map((pid) => procText(pid, "cmdline"))}`,
      );
      await check(done, round);
      return result;
    };

    for (const [step, only] of steps.map((step) => [step].flat())) {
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
      else assert.match(stderr, /Cannot (write|use|export).*(space|full)/);
      return { code: needsNoRoom ? code : 1 };
    });
    assert.equal((await attempt(() => write(round))).code, 0);
    assert.equal((await s.piped(["audit"])).code, 0);
    assert.deepEqual(
      filesUnder(s.userHome).filter((path) => isDraft(path) && !path.includes("/objects/")),
      [],
    );
  });
}

Deno.test("the desktop's log of hosts: after kill -9 it has every host that was reached, and no process is left", async () => {
  await using s = new Scratch();
  let requests = 0;
  await using site = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response(`${++requests}`));
  s.config({ desktop: { network: { allowPrivate: ["localhost", "127.0.0.1"] } } });
  const serving = s.spawn(["desktop"], killedAt("write", 2, `${s.home}/desktop/hosts-allowed.jsonl`));
  await serving.prints("mcp.sock");
  const desktop = await connect(s);
  const get = (host) => desktop.sh(`curl -s --noproxy '' http://${host}:${site.addr.port}/`);
  await get("127.0.0.1");
  void get("localhost");
  assert.equal((await serving.done).code, 137);
  await eventually(() => processesOf(s).length === 0);
  assert.deepEqual([(await s.json(["desktop", "log"])).map(({ host }) => host), requests], [["127.0.0.1"], 1]);
});
