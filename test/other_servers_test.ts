import assert from "node:assert/strict";
import { isAlive } from "./support/desktop.ts";
import { FakeServer } from "./support/fake_server.ts";
import { call, eventually, exists, PROJECT, Scratch } from "./support/scratch.ts";
import { serveOverHttp } from "./support/sdk_server.ts";

function stdioServer(s) {
  const args = [
    "run",
    "-A",
    "--no-check",
    "--cached-only",
    "--config",
    `${PROJECT}/deno.json`,
    `${PROJECT}/test/support/sdk_server.ts`,
    `${s.dir}/sent`,
  ];
  return { command: Deno.execPath(), args, env: { MAIL_TOKEN: "its-own", DENO_DIR: Deno.env.get("DENO_DIR") } };
}

Deno.test("other servers' tools join under the same limits and trail, and a change asks unless a rule allows it", async () => {
  await using s = new Scratch();
  let sentOverHttp = 0;
  await using http = serveOverHttp("web-token", () => sentOverHttp++);
  const mcpServers = {
    mail: stdioServer(s),
    web: {
      type: "http",
      url: `http://127.0.0.1:${http.addr.port}/mcp`,
      headers: { Authorization: "Bearer web-token" },
    },
  };
  const desktop = await FakeServer.start(s, []);
  const script = s.script([call("mail__peek")], [call("web__peek")], [call("mail__send"), call("web__send")], "done");
  const run = (
    rules,
    ...flags
  ) => (s.config({ mcpServers, rules }),
    s.run([...desktop.flags, ...script, ...flags], { env: { ANTHROPIC_API_KEY: "made-up" } }));

  const { code, denials, results, stderr } = await run({});
  assert.deepEqual([code, denials, exists(`${s.dir}/sent`), sentOverHttp], [
    0,
    [undefined, undefined, "approval", "approval"],
    false,
    0,
  ], stderr);
  const { pid, env, _meta } = JSON.parse(results[0].content[0].text);
  assert.deepEqual([env.MAIL_TOKEN, env.ANTHROPIC_API_KEY, JSON.stringify(_meta).includes("goal")], [
    "its-own",
    undefined,
    false,
  ]);
  await eventually(() => !isAlive(pid));

  const allow = ["mail__*", "web__send"];
  assert.deepEqual((await run({ allow }, "--role", "readonly")).denials.slice(2), ["policy", "policy"]);
  assert.deepEqual((await run({ allow, deny: ["mail__peek"] })).denials, ["policy", undefined, undefined, undefined]);
  assert.deepEqual([Deno.readTextFileSync(`${s.dir}/sent`), sentOverHttp], ["x", 1]);
  assert.deepEqual(
    (await s.json(["tools", "send an email", ...desktop.flags])).slice(0, 2).map(({ name }) => name).sort(),
    ["mail__send", "web__send"],
  );
  assert.deepEqual([...Deno.readDirSync(`${s.home}/run`)], []);
});

Deno.test("a server that does not work is named and left out, without its token", async () => {
  await using s = new Scratch();
  await using http = serveOverHttp("right", () => {});
  const mcpServers = {
    absent: { command: "no-such-program" },
    crashing: {
      command: "sh",
      args: ["-c", "echo cannot use $MY_TOKEN >&2; exit 1"],
      env: { MY_TOKEN: "wrong-token" },
    },
    refusing: { url: `http://127.0.0.1:${http.addr.port}/`, headers: { Authorization: "Bearer wrong-token" } },
    remote: { url: "https://remote.invalid/mcp" },
    off: { type: "sse", disabled: true },
    alsoOff: { command: "no-such-program", enabled: false },
  };
  s.config({ mcpServers });
  const flags = [...(await FakeServer.start(s, [])).flags, "--offline", ...s.script("done")];
  const { code, stdout, stderr } = await s.warrant(["run", "goal", ...flags]);
  assert.deepEqual([code, stdout, stderr.match(/(?<=MCP server )\w+/g).sort()], [0, "done\n", [
    "absent",
    "crashing",
    "refusing",
    "remote",
  ]]);
  assert(stderr.includes("crashing: cannot use [redacted]") && !stderr.includes("wrong-token"));
  for (
    const [entry, message] of [[{}, /either a command or a url/], [
      { command: "x", env: { A: "${A}" } },
      /names a variable/,
    ]]
  ) {
    s.config({ mcpServers: { bad: entry } });
    const { code, stderr } = await s.run(flags);
    assert.equal(code, 0);
    assert.match(stderr, message);
  }
});
