import assert from "node:assert/strict";
import { discover, goesWithoutDesktop } from "../src/mcp/discovery.ts";
import { steps, testAgent } from "./support/acp_agent.ts";
import { FakeServer } from "./support/fake_server.ts";
import { call, exists, Scratch } from "./support/scratch.ts";
import { answer, inTerminal } from "./support/terminal.ts";

const command = (...argv) => call("machine_run", { argv });
const valueOf = ({ content }) => JSON.parse(content[0].text);

Deno.test("--no-desktop guards the working directory at curated, whatever is stored, and says so", async () => {
  await using s = new Scratch();
  const secret = s.file("other/notes.txt", "private");
  s.file("project/a.txt", "one\n");
  s.config({ controller: { tier: "shell", roots: [`${s.dir}/other`], agents: { helper: testAgent() } } });
  const desktop = await FakeServer.start(s, []);
  const delegation = call("machine_delegate", { agent_id: "helper", prompt: steps({ say: "the whole result" }) });
  const script = s.script([command("cat", "a.txt"), command("cat", secret), command("touch", "b"), delegation], "done");
  const { code, stderr, events, results, denials } = await s.run(["--no-desktop", ...script], {
    cwd: `${s.dir}/project`,
    env: { WARRANT_SOCK: desktop.path },
  });
  assert.deepEqual([code, denials], [5, [undefined, "policy", "policy", undefined]], stderr);
  assert.deepEqual([valueOf(results[0]).output, valueOf(results[3]).output.trim()], ["one\n", "the whole result"]);
  assert(stderr.includes(`at the curated tier, within ${s.dir}/project.`), stderr);
  assert.deepEqual([desktop.calls, [...Deno.readDirSync(`${s.home}/run`)]], [[], []]);

  const { system, tools } = events.find(({ kind }) => kind === "offered");
  assert.doesNotMatch(system + JSON.stringify(tools), /desktop|terminal|window/i);
  assert.match(events.find(({ kind }) => kind === "briefed").items.sandbox, /no desktop.*curated.*project/);
  assert.match((await s.warrant(["journal"])).stdout, /refused.*touch b/);
  assert.equal((await s.json(["tools", "--no-desktop"])).length, 4);
});

Deno.test("a shell command is put to the person in the face, and refused when nobody is there", async () => {
  await using s = new Scratch();
  const root = s.folder("project");
  const script = s.script([command("touch", "first")], [command("touch", "second")], "done");
  const flags = ["--no-desktop", "--allow", "shell", "--root", root, ...script];
  assert.deepEqual((await s.run(flags)).denials, ["approval", "approval"]);
  assert(!exists(`${root}/first`));

  const terminal = inTerminal(s, ["run", "goal", ...flags]);
  await answer(terminal, "touch first", "y");
  await answer(terminal, "touch second", "n");
  const { code, stdout } = await terminal.done;
  assert.deepEqual([code, exists(`${root}/first`), exists(`${root}/second`)], [5, true, false]);
  assert.match(stdout, /\[approval\] confirmation_declined/);
});

Deno.test("--offline also refuses what would use the network", async () => {
  await using s = new Scratch();
  s.config({ controller: { agents: { helper: testAgent() } } });
  const calls = [
    command("gh", "pr", "list"),
    call("machine_delegate", { agent_id: "helper", prompt: "hi" }),
    command("ls"),
  ];
  const { results } = await s.run([
    "--no-desktop",
    "--offline",
    "--root",
    s.folder("project"),
    ...s.script(calls, "done"),
  ]);
  assert.deepEqual(results.map(({ structured }) => structured?.reason), ["offline", "offline", undefined]);
});

Deno.test("--resume keeps the tier and the roots, and does not share them with a desktop", async () => {
  await using s = new Scratch();
  const script = s.script([call("machine_list")], "done");
  await s.run(["--no-desktop", "--allow", "probe", ...script], { cwd: s.folder("project") });
  const resumed = await s.run(["--resume", "0", ...script], { cwd: s.folder("elsewhere") });
  const [{ tier, roots }] = valueOf(resumed.results[0]);
  assert.deepEqual([tier, roots], ["probe", [`${s.dir}/project`]]);

  const onDesktop = await s.run(["--resume", "0", ...(await FakeServer.start(s, [])).flags, ...script]);
  assert.deepEqual([onDesktop.code, onDesktop.denials, onDesktop.events[0].flags.root], [
    0,
    ["unknown_tool"],
    undefined,
  ]);
});

Deno.test("flags that contradict are usage errors, and the home is no root", async () => {
  await using s = new Scratch();
  const contradictions = [["--sock", "x"], ["--container", "x"], ["--read", "."], ["--allow", "everything"]];
  for (const flags of [...contradictions.map((flags) => ["--no-desktop", ...flags]), ["--allow", "curated"]]) {
    const { code, stderr } = await s.run([...flags, ...s.script("done")]);
    assert.deepEqual([code, stderr.includes(flags.at(-2))], [2, true], stderr);
  }
  const { code, stderr } = await s.run(["--no-desktop", ...s.script("done")], { cwd: s.userHome });
  assert.equal(code, 1);
  assert.match(stderr, /it is your home folder/);
});

Deno.test("a running SentinelDesk container gets a hint, and no other does", async () => {
  await using s = new Scratch();
  const script = s.script("done");
  const without = ["--no-desktop", "--root", s.folder("project"), ...script];
  s.program("docker", `[ "$1" = ps ] && echo "db postgres:17"`);
  assert.doesNotMatch((await s.run(without)).stderr, /--container/);
  s.program("docker", `[ "$1" = ps ] && echo "db postgres:17" && echo "desk example/sentineldesk:latest"`);
  assert.match((await s.run(without)).stderr, /--container desk\n/);
  const down = await s.run(script, { env: { MCP_SOCK: `${s.dir}/absent` } });
  assert.deepEqual([down.code, down.stderr.includes("--container desk\n")], [1, true]);
});

Deno.test("only darwin goes without a desktop unasked, and only when it finds none", async () => {
  await using s = new Scratch();
  const decide = async (os, flag, volume) => {
    const builtInSocket = `${s.dir}/absent`;
    const found = discover({ os, flag, builtInSocket, variable: () => {}, askDocker: () => Promise.resolve(volume) });
    return goesWithoutDesktop(os, await found.catch(() => undefined));
  };
  assert.equal(await decide("darwin"), true);
  assert.equal(await decide("darwin", undefined, `${s.dir}/in-a-virtual-machine`), true);
  assert.equal(await decide("darwin", (await FakeServer.start(s, [])).path), false);
  assert.equal(await decide("darwin", `${s.dir}/named-and-dead`), false);
  assert.equal(await decide("linux"), false);
});
