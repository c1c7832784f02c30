import assert from "node:assert/strict";
import { FakeServer, reading, text } from "./support/fake_server.ts";
import { call, exists, Scratch, WITHOUT_PRIVILEGE } from "./support/scratch.ts";

const VOLUME = "/var/lib/docker/volumes/sentineldesk-run/_data";

/** Runs Warrant with the scratch folders `run` and `lib` in place of /run and /var/lib. */
function ask(s, { flags = [], env = {}, wrap = [] } = {}) {
  const mounts = 'mount --bind "$1" /run && mount --bind "$2" /var/lib && shift 2 && exec "$@"';
  const inOwnFolders = ["unshare", "--mount", "sh", "-c", mounts, "sh", s.folder("run"), s.folder("lib"), ...wrap];
  return s.warrant(["run", "goal", ...flags, ...s.script([call("who")], "{{output}}")], { env, wrap: inOwnFolders });
}

function serve(s, name, path) {
  s.folder(path.replace(/\/?[^/]*$/, ""));
  return FakeServer.start(s, [reading("who", () => text(name))], { path: `${s.dir}/${path}` });
}

/** A socket file whose server has gone. */
async function staleSocket(s, path) {
  await using server = await serve(s, "stale", `${path}.0`);
  Deno.renameSync(server.path, `${s.dir}/${path}`);
}

Deno.test("sockets are tried in the documented order", async () => {
  await using s = new Scratch();
  const env = {};
  const stepsFromLast = [
    ["built-in", "user/.warrant/run/mcp.sock"],
    ["volume", `${VOLUME.replace("/var/", "")}/mcp.sock`],
    [
      "docker",
      "mount/mcp.sock",
      () => s.program("docker", `[ "$1 $2 $5" = "volume inspect sentineldesk-run" ] && echo ${s.dir}/mount`),
    ],
    ["runtime", "xdg/sentineldesk-mcp.sock", () => env.XDG_RUNTIME_DIR = `${s.dir}/xdg`],
    ["system", "run/sentineldesk/mcp.sock"],
    ...["MCP_SOCK", "SENTINELDESK_SOCK", "WARRANT_SOCK"].map((name) => [name, name, (path) => env[name] = path]),
  ];
  for (const [name, path, arrange] of stepsFromLast) {
    const server = await serve(s, name, path);
    arrange?.(server.path);
    assert.equal((await ask(s, { env })).stdout, `${name}\n`);
  }
  await serve(s, "flag", "a flag,.sock");
  assert.equal((await ask(s, { env, flags: ["--sock", "a flag,.sock"] })).stdout, "flag\n");
});

Deno.test("a named path is obeyed exactly, while a dead MCP_SOCK is passed over", async () => {
  await using s = new Scratch();
  await serve(s, "system", "run/sentineldesk/mcp.sock");
  await staleSocket(s, "dead");
  const dead = `${s.dir}/dead`;
  for (
    const options of [{ flags: ["--sock", dead] }, { env: { WARRANT_SOCK: dead } }, {
      env: { SENTINELDESK_SOCK: dead },
    }]
  ) {
    const { code, stderr } = await ask(s, options);
    assert.equal(code, 1);
    assert(stderr.includes(`${dead}: Connection refused`), stderr);
  }
  assert.equal((await ask(s, { env: { MCP_SOCK: dead } })).stdout, "system\n");
});

Deno.test("at any sign of a SentinelDesk no desktop is started, and every path is listed with its fault", async () => {
  const signs = [
    (s) => s.env.MCP_SOCK = "/absent.sock",
    (s) => s.folder("run/sentineldesk"),
    (s) => staleSocket(s, "xdg/sentineldesk-mcp.sock"),
    (s) => s.program("docker", `echo ${VOLUME}`),
  ];
  for (const arrange of signs) {
    await using s = new Scratch();
    await arrange(s);
    const { code, stderr } = await ask(s, { env: { XDG_RUNTIME_DIR: s.folder("xdg") } });
    assert.equal(code, 1);
    const paths = ["/run/sentineldesk/mcp.sock", "xdg/sentineldesk-mcp.sock", `${VOLUME}/mcp.sock`, "run/mcp.sock"];
    assert.match(stderr, new RegExp(paths.map((path) => `${path}: (No such file|Connection refused)`).join(".*"), "s"));
    assert(!exists(`${s.home}/run`));
  }
});

Deno.test("a socket that refuses our uid is an error, even with another desktop at hand", async () => {
  await using s = new Scratch();
  await serve(s, "built-in", "user/.warrant/run/mcp.sock");
  Deno.chmodSync((await serve(s, "system", "run/sentineldesk/mcp.sock")).path, 0);
  const { code, stderr } = await ask(s, { wrap: WITHOUT_PRIVILEGE });
  assert.equal(code, 1);
  assert.match(stderr, /refuses this user.*sudo.*--container/s);
});

Deno.test("a docker folder that we cannot read is no sign, so the built-in desktop starts", async () => {
  await using s = new Scratch();
  Deno.chmodSync(s.folder("lib/docker"), 0);
  const { code, stderr } = await ask(s, { wrap: WITHOUT_PRIVILEGE });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /the built-in one is starting/);
});

Deno.test("--container goes through docker exec, which is given no key", async () => {
  await using s = new Scratch();
  const server = await serve(s, "in the container", "inner.sock");
  const bridge = `const c = await Deno.connect({transport: "unix", path: "${server.path}"});
    Deno.stdin.readable.pipeTo(c.writable); await c.readable.pipeTo(Deno.stdout.writable);`;
  s.program("docker", `echo "$@" > ${s.dir}/argv; env > ${s.dir}/env; exec ${Deno.execPath()} eval '${bridge}'`);
  const { code, stdout } = await ask(s, { flags: ["--container", "desk"], env: { ANTHROPIC_API_KEY: "made-up" } });
  assert.deepEqual([code, stdout], [0, "in the container\n"]);
  assert.match(
    Deno.readTextFileSync(`${s.dir}/argv`),
    /^exec -i -u sentineldesk desk sentineldesk -mcp-stdio -mcp-sock \/run/,
  );
  assert.doesNotMatch(Deno.readTextFileSync(`${s.dir}/env`), /made-up/);

  s.program("docker", "echo No such container >&2; exit 1");
  assert.match(
    (await ask(s, { flags: ["--container", "desk"] })).stderr,
    /No such container.*did not answer as an MCP server/s,
  );
});

Deno.test("shared folders are refused for a server that cannot be given them", async () => {
  await using s = new Scratch();
  const server = await serve(s, "other", "other.sock");
  const { code, stderr } = await ask(s, { flags: [...server.flags, "--read", s.folder("project")] });
  assert.deepEqual([code, server.calls], [1, []]);
  assert.match(stderr, /reached another server/);
});
