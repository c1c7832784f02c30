import assert from "node:assert/strict";
import policy from "../policy/compartments.json" with { type: "json" };
import { alteredBuild } from "./support/altered_build.ts";
import { connect } from "./support/desktop.ts";
import { FakeOllama } from "./support/fake_ollama.ts";
import { FakeServer } from "./support/fake_server.ts";
import { exists, PROJECT, Scratch } from "./support/scratch.ts";

/** A copy of the build in which one Worker runs `code` in place of its job, as one that had been taken over would. */
function buildWith(s, worker, code) {
  const giveUp = `postMessage({ kind: "done", failure: { message: "probed", exit: 1 } })`;
  return alteredBuild(s, worker, () => `self.onmessage = async () => { ${code}; ${giveUp} }`);
}

/** A build that tries each of `attempts` inside a Worker, and prints "allowed" or the error's name for each. */
function probingBuild(s, worker, attempts) {
  const tries = Object.entries(attempts).map(([name, code]) =>
    `["${name}", await (async () => ${code})().then(() => "allowed", (e) => e.name)]`
  );
  return buildWith(s, worker, `console.log(JSON.stringify(Object.fromEntries([${tries}])))`);
}

async function probe(s, worker, args, attempts) {
  const { stdout, stderr } = await s.warrant(args, probingBuild(s, worker, attempts));
  assert(stdout.startsWith("{"), stderr);
  return JSON.parse(stdout.split("\n")[0]);
}

const allRefusedBut = (attempts, ...allowed) =>
  Object.fromEntries(Object.keys(attempts).map((name) => [name, allowed.includes(name) ? "allowed" : "NotCapable"]));

Deno.test("the engine reaches its provider's port and its socket, and nothing else", async () => {
  await using s = new Scratch();
  const [server, otherServer] = [await FakeServer.start(s, []), await FakeServer.start(s, [])];
  const [model, second] = [new FakeOllama(s, ["done"]), new FakeOllama(s, ["done"])];
  Object.assign(s.env, model.env);
  const attempts = {
    provider: `(await fetch("${model.url}/api/tags")).text()`,
    socket: `(await Deno.connect({ transport: "unix", path: "${server.path}" })).close()`,
    secondServer: `fetch("${second.url}/api/tags")`,
    secondPort: `Deno.connect({ hostname: "127.0.0.1", port: ${second.server.addr.port} })`,
    secondSocket: `Deno.connect({ transport: "unix", path: "${otherServer.path}" })`,
    listen: `Deno.listen({ hostname: "127.0.0.1", port: 0 })`,
    program: `new Deno.Command("/usr/bin/touch", { args: ["${s.dir}/ran"] }).output()`,
    userFile: `Deno.readTextFile("${s.file("user/notes.txt", "private")}")`,
    signingKey: `Deno.readTextFile("${s.home}/trail.key")`,
    database: `new (await import("node:sqlite")).DatabaseSync("${s.home}/agent.db")`,
    write: `Deno.writeTextFile("${s.dir}/written", "x")`,
    environment: `Deno.env.get("HOME")`,
    widerWorker: `new Worker("data:text/javascript,", { type: "module", deno: { permissions: { run: true } } })`,
  };
  const seen = await probe(s, "engine", ["run", "goal", ...server.flags, ...model.flags], attempts);
  assert.deepEqual(seen, allRefusedBut(attempts, "provider", "socket"));
  assert(!exists(`${s.dir}/ran`) && !exists(`${s.dir}/written`));
});

Deno.test("the hub's listener has its address, and can neither read the store nor approve a machine", async () => {
  await using s = new Scratch();
  const args = ["hub", "--listen", "127.0.0.1:0"];
  const attempts = {
    listen: `Deno.listen({ hostname: "127.0.0.1", port: 0 }).close()`,
    network: `fetch("${new FakeOllama(s, []).url}/api/tags")`,
    store: `Deno.readFile("${s.home}/hub.db")`,
    program: `new Deno.Command("/usr/bin/true").output()`,
  };
  assert.deepEqual(await probe(s, "hub-listener", args, attempts), allRefusedBut(attempts, "listen"));
  await using other = new Scratch();
  const build = buildWith(
    other,
    "hub-listener",
    `postMessage({ kind: "request", name: "approve", payload: ["AAAA"] })`,
  );
  assert.match((await other.warrant(args, build)).stderr, /does not grant/);
});

Deno.test("the desktop's proxy has the network, and none of the desktop's other sockets or files", async () => {
  await using s = new Scratch();
  const dial = (name) => `(await Deno.connect({ transport: "unix", path: "${s.home}/run/${name}" })).close()`;
  const attempts = {
    network: `(await Deno.connect({ hostname: "127.0.0.1", port: ${new FakeOllama(s, []).server.addr.port} })).close()`,
    ...Object.fromEntries(["mcp.sock", "own.sock", "pan.sock", "rfb.sock", "x/X0"].map((name) => [name, dial(name)])),
    config: `Deno.readTextFile("${s.config({})}")`,
    log: `Deno.writeTextFile("${s.home}/desktop/hosts-allowed.jsonl", "")`,
    program: `new Deno.Command("/usr/bin/true").output()`,
  };
  const build = probingBuild(s, "proxy", attempts);
  await using running = s.spawn(["desktop"], build);
  await running.prints("is ready");
  const desktop = await connect(s);
  assert.match(await desktop.output("exec 3<>/dev/tcp/127.0.0.1/3128; cat <&3"), /502 .*restart the desktop/);
  await running.prints("}");
  assert.deepEqual(JSON.parse(running.stdout.split("\n")[1]), allRefusedBut(attempts, "network"));
  assert.equal((await desktop.sh("rm /run/warrant/assets/d || ln -s / /run/warrant/assets/p")).exit_code, 1);
});

Deno.test("a reader reads Warrant's home, and nothing else", async () => {
  await using s = new Scratch();
  const attempts = {
    home: `Deno.readTextFile("${s.config({})}")`,
    write: `Deno.writeTextFile("${s.home}/written", "x")`,
    userFile: `Deno.readTextFile("${s.file("user/notes.txt", "private")}")`,
    network: `fetch("${new FakeOllama(s, []).url}/api/tags")`,
    program: `new Deno.Command("/usr/bin/true").output()`,
  };
  assert.deepEqual(await probe(s, "reader", ["audit"], attempts), allRefusedBut(attempts, "home"));
});

Deno.test("the monitor ends an engine that asks for something outside its table, or records nonsense", async () => {
  for (
    const [name, message] of [["exec", /does not grant/], ["constructor", /does not grant/], [
      "record",
      /malformed event/,
    ]]
  ) {
    await using s = new Scratch();
    const server = await FakeServer.start(s, []);
    const build = buildWith(
      s,
      "engine",
      `postMessage({ kind: "request", name: "${name}", payload: { kind: "ended" } })`,
    );
    const { code, stderr } = await s.warrant(["run", "goal", ...server.flags, ...s.script("done")], build);
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});

Deno.test("the build's flags come from the policy, which `warrant policy` prints", async () => {
  await using s = new Scratch();
  const printed = await s.json(["policy"]);
  assert.deepEqual([Object.keys(printed.commands), printed.workers], [Object.keys(policy.commands), policy.workers]);
  assert.deepEqual(printed.commands.audit.env, policy.variables.groups.home);
  const launcher = Deno.readTextFileSync(`${PROJECT}/dist/warrant`);
  assert(launcher.includes(printed.flags.join(" ")));
  assert.match(launcher, /--deny-ffi --deny-import --no-prompt/);
  assert.doesNotMatch(launcher, / -A|--allow-all|--allow-sys |--allow-env /);
  assert.match((await s.warrant(["policy"])).stdout, /engine: .*\n +read +\$socket/);
});
