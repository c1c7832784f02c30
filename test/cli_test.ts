import assert from "node:assert/strict";
import { FakeServer } from "./support/fake_server.ts";
import { exists, Scratch, WARRANT } from "./support/scratch.ts";

Deno.test("-flag and --flag are the same, in any order, up to a bare --", async () => {
  await using s = new Scratch();
  const { path } = await FakeServer.start(s, []);
  const [, , , script] = s.script("done");
  const lines = [
    ["-provider", "script", "-model", script, "-sock", path, "-run", "a goal"],
    [`--sock=${path}`, "run", "a", `-model=${script}`, "goal", "--provider=script"],
    [`-sock=${path}`, "-run=a goal", "-provider=script", "-model", script],
    ["run", "--sock", path, "--provider", "script", "--model", script, "--", "-json", "--help"],
  ];
  for (const line of lines) assert.equal((await s.warrant(line)).stdout, "done\n");
  assert.deepEqual((await s.json(["history"])).map(({ goal }) => goal), ["-json --help", "a goal", "a goal", "a goal"]);
});

Deno.test("wrong usage exits 2 and names the fault", async () => {
  await using s = new Scratch();
  const cases = [
    [["rnu"], /no command "rnu"/],
    [["constructor"], /no command/],
    [["run"], /Give a goal/],
    [["run", "goal", "--modle", "x"], /no flag --modle/],
    [["run", "goal", "--model"], /--model needs a value/],
    [["run", "goal", "--sock="], /--sock needs a value/],
    [["run", "goal", "--offline=false"], /takes no value/],
    [["run", "goal", "--max-turns", "0"], /1 or more/],
    [["run", "goal", "--provider", "nope"], /no provider "nope"/],
    [["run", "goal", "--provider", "script"], /--model FILE/],
    [["history", "abc"], /whole number/],
    [["history", "--root", "."], /does not take --root/],
    [["desktop", "stop", "--offline"], /does not take --offline/],
    [["audit", "now"], /one word too many/],
  ];
  for (const [args, message] of cases) {
    const { code, stdout, stderr } = await s.warrant(args);
    assert.deepEqual([code, stdout], [2, ""], args.join(" "));
    assert.match(stderr, message);
  }
});

Deno.test("every command has help, and the program works through a link and beside a foreign deno.json", async () => {
  await using s = new Scratch();
  s.file("deno.json", "not json");
  s.file("package.json", "not json");
  Deno.symlinkSync(WARRANT, `${s.dir}/bin/linked`);
  assert.match(
    (await s.warrant(["--version"], { program: `${s.dir}/bin/linked` })).stdout,
    /^warrant \d+\.\d+\.\d+\n$/,
  );
  const commands = [...(await s.warrant(["-h"])).stdout.matchAll(/^ {2}([\w-]+) {2,}\w/gm)].map(([, name]) => name);
  assert(commands.includes("run") && commands.includes("audit"));
  for (const name of commands) assert((await s.warrant([name, "--help"])).stdout.includes(`warrant ${name}`));
});

Deno.test("output that cannot be written is named as the cause", async () => {
  await using s = new Scratch();
  const { code, stderr } = await s.warrant(["version"], { wrap: ["sh", "-c", '"$@" > /dev/full', "sh"] });
  assert.deepEqual([code, stderr], [1, "Cannot write to standard output: No space left on device.\n"]);
});

Deno.test("what cannot work is refused before anything is started or stored", async () => {
  await using s = new Scratch();
  const refusals = [
    [["session"], 2, /needs a terminal/],
    [["--provider", "ollama"], 2, /needs a terminal/],
    [["history", "forget"], 2, /needs one more word/],
    [["run", "goal", "--provider", "claude-code"], 3, /no claude program/],
    [["hub", "revoke", "laptop"], 1, /laptop/],
    [["hub", "machines"], 0, /No machine is paired/],
  ];
  for (const [args, exit, words] of refusals) {
    const { code, stdout, stderr } = await s.warrant(args, { env: { PATH: s.folder("bin") } });
    assert.deepEqual([code, stdout, words.test(stderr)], [exit, "", true], stderr);
  }
  assert.deepEqual(["agent.db", "hub.db", "desktop"].filter((name) => exists(`${s.home}/${name}`)), []);
  assert.match((await s.warrant([])).stdout, /\n {2}run /);
});
