// Programs that Warrant starts outside the sandbox, and a kill -9 at the very moment that one starts.
import assert from "node:assert/strict";
import { Delegating } from "./support/delegating.ts";
import { FakeSarah } from "./support/fake_sarah.ts";
import { killedAt, processesOf, procText, STARTED } from "./support/faults.ts";
import { eventually, exists, Scratch } from "./support/scratch.ts";

const run = (s, flags, options) =>
  s.warrant(["run", "goal", "--no-desktop", "--root", s.folder("app"), ...flags], options);
const pair = (s, options) =>
  s.warrant(["pair", "--endpoint", new FakeSarah(s).endpoint, "--allow", "curated", "--yes"], {
    ...options,
    cwd: s.folder("app"),
  });

/** By the program's name, what has Warrant start it. */
const STARTS = {
  server(s, options) {
    s.config({ mcpServers: { deaf: { command: "server" } } });
    return run(s, s.script("Done."), options);
  },
  claude: (s, options) => run(s, ["--provider", "claude-code"], { ...options, env: { TMPDIR: s.folder("tmp") } }),
  agent(s, options) {
    const host = new Delegating(s, { agents: { deaf: { argv: ["agent"] } } }, options);
    host.begin("deaf", "goal");
    return host.running.done;
  },
  async npm(s, options) {
    const result = await pair(s, options);
    assert.equal((await s.json(["status"])).agents.length, 0);
    return result;
  },
};

/** Kills Warrant as it starts one program after another, up to this one, which never notices that its input has closed. */
async function killAsItStarts(s, name) {
  s.program(name, `touch ${s.dir}/started; sleep 1000`);
  const left = () => processesOf(s).map((pid) => procText(pid, "cmdline"));
  for (let nth = 1, isReached = false; !isReached; nth++) {
    const { code, stderr } = await STARTS[name](s, killedAt(STARTED, nth));
    assert.equal(code, 137, stderr);
    isReached = left().some((line) => line.includes(`/bin/${name}`));
    await eventually(() => left().length === 0, () => `the end of ${left()}`);
    isReached ||= exists(`${s.dir}/started`);
  }
}

Deno.test("an MCP server, claude and an agent do not outlive a kill as they start", () =>
  Promise.all(["server", "claude", "agent"].map(async (name) => {
    await using s = new Scratch();
    await killAsItStarts(s, name);
  })));

Deno.test("nor does an adapter's installer, and the next one clears its draft away", async () => {
  await using s = new Scratch();
  const drafts = () => [...Deno.readDirSync(`${s.home}/agents`)].length;
  await killAsItStarts(s, "npm");
  assert.equal(drafts(), 1);
  s.program("npm", "exit 1");
  assert.deepEqual([(await pair(s)).code, drafts()], [0, 0]);
});
