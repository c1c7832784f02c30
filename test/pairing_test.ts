import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { launchdPlist } from "../src/controller/service.ts";
import { FakeSarah, pairWith } from "./support/fake_sarah.ts";
import { exists, Scratch } from "./support/scratch.ts";

const stored = (s) => JSON.parse(Deno.readTextFileSync(`${s.home}/config.json`)).controller;
const tokenOf = (s) => Deno.readTextFileSync(`${s.home}/controller.token`).trim().split("\n").at(-1);
const pair = (s, { endpoint }, flags = [], options = {}) =>
  s.warrant(["pair", "--endpoint", endpoint, ...flags], { cwd: s.folder("project"), ...options });

async function certificate(s, name) {
  const [cert, key] = [`${s.dir}/${name}.pem`, `${s.dir}/${name}.key`];
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost" +
    " -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE";
  await s.warrant([...words.split(" "), "-out", cert, "-keyout", key], { program: "openssl" });
  const tls = { cert: Deno.readTextFileSync(cert), key: Deno.readTextFileSync(key) };
  return { tls, path: cert, pin: new X509Certificate(tls.cert).fingerprint256.replaceAll(":", "").toLowerCase() };
}

Deno.test("pair shows the code, stores nothing until it is approved, and logout undoes it", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  const root = s.folder("project");
  server.isApproved = false;
  const pairing = s.use(s.spawn(["pair", "--endpoint", `${server.endpoint}/`, "--allow", "curated"], { cwd: root }));
  await pairing.prints("warrant hub approve ABCD-2345");
  assert.equal((await s.json(["status"])).endpoint, null);
  server.isApproved = true;
  const { code, stdout, stderr } = await pairing.done;
  assert.equal(code, 0, stderr);
  assert(stdout.includes(`${server.endpoint}/machines`) && stdout.includes("warrant up"));
  assert.match(server.applications[0].platform, /^linux-(x64|arm64)$/);
  assert.deepEqual([server.applications[0].tier, server.applications[0].roots], ["curated", [root]]);
  assert.deepEqual([tokenOf(s), Deno.statSync(`${s.home}/controller.token`).mode & 0o777], [server.token, 0o600]);

  const status = await s.json(["status"]);
  assert.deepEqual(
    [status.paired, status.up, status.endpoint, status.machineId, status.machineName, status.tier, status.roots],
    [true, false, server.endpoint, server.machineId, "laptop", "curated", [root]],
  );
  assert(![stdout, stderr, (await s.warrant(["status"])).stdout, JSON.stringify(stored(s))].join().includes("smct_"));

  await pair(s, server);
  assert.equal(stored(s).tier, "probe", "a new pairing inherits no tier");
  assert.match((await s.warrant(["logout"])).stdout, /deleted/);
  assert.equal((await s.json(["status"])).paired, false);
  const unpaired = await s.warrant(["up"]);
  assert.deepEqual([unpaired.code, /not paired/.test(unpaired.stderr)], [0, true]);
});

Deno.test("pair --yes fetches the pinned adapter, and a fetch that fails leaves the machine paired", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  s.program("npm", `echo "$1" > ${s.dir}/asked; exit 1`);
  assert.deepEqual([(await pair(s, server, ["--yes"])).code, exists(`${s.dir}/asked`)], [0, false]);
  const { code, stderr } = await pair(s, server, ["--allow", "curated", "--yes"]);
  assert.deepEqual([code, Deno.readTextFileSync(`${s.dir}/asked`), tokenOf(s)], [0, "ci\n", server.token], stderr);
});

Deno.test("pair refuses an unsafe start before it dials", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  const { port } = new URL(server.endpoint);
  for (
    const [args, cwd, expected] of [
      [[], "project", /no default/],
      [["--endpoint", `http://0.0.0.0:${port}`], "project", /must use https/],
      [["--endpoint", `http://me:hunter2@127.0.0.1:${port}`], "project", /no user, password/],
      [["--endpoint", server.endpoint, "--pin", "a".repeat(64)], "project", /needs an https/],
      [["--endpoint", `https://127.0.0.1:${port}`, "--pin", "abc"], "project", /64 hex/],
      [["--endpoint", server.endpoint], "user", /whole home/],
    ]
  ) {
    const { code, stderr } = await s.warrant(["pair", ...args], { cwd: s.folder(cwd) });
    assert.match(stderr, expected);
    assert.equal(code, 2);
  }
  assert.deepEqual(server.asked, []);
});

Deno.test("a pairing that fails says why, and leaves the last one whole", async () => {
  await using s = new Scratch();
  const [earlier, server] = [new FakeSarah(s), new FakeSarah(s)];
  pairWith(s, earlier);
  const before = stored(s);
  for (
    const [method, response, expected] of [
      ["POST", new Response(null, { status: 404 }), "computer_controller_disabled"],
      ["POST", Response.json({ code: "A" }), "invalid_pairing_response"],
      ["POST", Response.json({ error: "slow\x1b[2J\ndown" }, { status: 429 }), "slow\\u001b[2J down"],
      ["POST", Response.redirect(`${earlier.endpoint}/controller/pairings`, 307), "http_307"],
      ["POST", new Response("x".repeat(200_000)), "too long"],
      ["GET", new Response(null, { status: 410 }), "pairing_expired"],
      ["GET", Response.json({ status: "expired" }), "pairing_expired"],
      ["GET", Response.json({ token: "only" }), "pairing_not_found"],
      ["GET", new Response(null, { status: 500 }), "http_500"],
    ]
  ) {
    server.intercept = (request) => request.method === method && response;
    const { code, stderr } = await pair(s, server, ["--allow", "shell"]);
    assert(code === 1 && stderr.includes(expected), stderr);
  }
  assert.deepEqual([stored(s), tokenOf(s), earlier.asked], [before, earlier.token, []]);
});

Deno.test("over TLS nothing is sent unless the certificate is the pinned one, or an authority vouches for it", async () => {
  await using s = new Scratch();
  const [own, other] = [await certificate(s, "own"), await certificate(s, "other")];
  const server = new FakeSarah(s, own.tls);
  assert.match((await pair(s, server)).stderr, /certificate.*--pin/);
  assert.match((await pair(s, server, ["--pin", other.pin])).stderr, /not the pinned one/);
  pairWith(s, server, { pin: other.pin });
  await using misled = s.spawn(["up"]);
  await misled.prints("not the pinned one");
  await misled.kill();
  assert.deepEqual(server.asked, []);

  assert.equal((await pair(s, server, ["--pin", own.pin])).code, 0);
  await using up = s.spawn(["up"]);
  await up.prints("Connected to");
  assert.equal((await server.ask("probe")).event, "probe_result");
  await up.kill();

  const vouched = new FakeSarah(s, other.tls);
  const trusting = { env: { NODE_EXTRA_CA_CERTS: other.path } };
  const byAddress = { endpoint: vouched.endpoint.replace("localhost", "127.0.0.1") };
  assert.deepEqual([(await pair(s, byAddress, [], trusting)).code, vouched.asked], [1, []]);
  const { code, stderr } = await pair(s, vouched, [], trusting);
  assert.deepEqual([code, stored(s).pin], [0, undefined], stderr);
});

Deno.test("probe reports the owner's programs, and runs none from a root or a relative PATH entry", async () => {
  await using s = new Scratch();
  const root = s.folder("project");
  s.program("go", 'echo "go $1 in $PWD $ANTHROPIC_API_KEY"; echo second line');
  s.program("aider", "echo broken; exit 3");
  s.program("planted", `touch ${s.dir}/ran`);
  for (const path of [`${root}/crush`, `${root}/amp`, `${s.folder("near")}/goose`]) {
    Deno.linkSync(`${s.dir}/bin/planted`, path);
  }
  Deno.symlinkSync(`${root}/amp`, `${s.dir}/bin/amp`);
  const env = { PATH: `${root}:near:${s.dir}/bin`, ANTHROPIC_API_KEY: "made-up" };
  const report = await s.json(["probe", "--root", root], { env });
  const found = [...report.coding_agents, ...report.toolchains].filter(({ present }) => present);
  assert.deepEqual(found.map(({ name, version }) => [name, version]), [["aider", ""], ["go", "go version in /"], [
    "docker",
    "",
  ]]);
  assert.deepEqual(
    [report.schema, report.roots, report.hostname, report.coding_agents.length, report.toolchains.length],
    ["sarah.computer_probe.v1", [root], Deno.hostname(), 11, 14],
  );
  assert(!exists(`${s.dir}/ran`));
  assert.match((await s.warrant(["probe", "--root", root], { env })).stdout, /go +go version in \//);

  const roots = Array.from({ length: 60 }, (_, index) => s.folder(`${"d".repeat(250)}/`.repeat(3) + index));
  const crowded = await s.json(["probe", ...roots.flatMap((path) => ["--root", path])], { env });
  assert(JSON.stringify(crowded).length <= 32_768 && crowded.roots[0] === roots[0] && crowded.toolchains.length === 14);
});

Deno.test("up --service prints a service that holds no token, and warns that nobody will be there", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  pairWith(s, server);
  const { code, stdout, stderr } = await s.warrant(["up", "--service", "--root", s.folder('my "100%" $HOME')]);
  assert.equal(code, 0);
  assert(stdout.includes(`"up" "--root" "${s.dir}/my \\"100%%\\" $$HOME"\n`), stdout);
  assert(stdout.includes(`Environment="WARRANT_HOME=${s.home}"`) && !stdout.includes("smct_"));
  assert.match(stderr, /`shell` commands will be refused/);
  assert.deepEqual(server.asked, []);

  const [program, ...args] = /^ExecStart=(.*) "--root"/m.exec(stdout)[1].match(/"[^"]*"/g).map((word) =>
    JSON.parse(word)
  );
  await using service = s.spawn(args, { program });
  await service.prints("Connected to");
  assert.match(launchdPlist({ argv: ["a<&>b"], env: {}, logPath: "/log" }), /<string>a&#60;&#38;&#62;b<\/string>/);
});

Deno.test("import copies a Sarah controller's folder, which then connects", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  const { endpoint, machineId } = server;
  const valid = { endpoint, machineId, tier: "curated", roots: [s.folder("project")] };
  const agents = { good: { argv: ["good"], env: [] }, bad: { argv: [] } };
  s.file("user/.config/sarah-controller/config.json", JSON.stringify({ ...valid, agents, probePath: "", extra: 1 }));
  s.file("user/.config/sarah-controller/token", `${server.token}\n`);
  s.file("user/.config/sarah-controller/journal.log", '{"outcome":"ran"}\n');
  const { left } = await s.json(["import"]);
  assert.deepEqual(left.map(({ name }) => name), [
    "config.json: controller.agents.bad",
    "config.json: controller.extra",
  ]);
  assert.deepEqual(stored(s), { ...valid, agents: { good: agents.good } });
  assert.equal(Deno.readTextFileSync(`${s.home}/sarah-journal.log`), '{"outcome":"ran"}\n');
  assert.deepEqual((await s.json(["import"])).copied, []);
  assert.deepEqual((await s.json(["status"])).agents, ["good"]);
  await using up = s.spawn(["up"]);
  await up.prints("Connected to");
});

Deno.test("import mixes nothing into a pairing with another server", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  const { endpoint, machineId } = server;
  s.config({ controller: { endpoint, machineId } });
  s.file("old/config.json", JSON.stringify({ endpoint: "https://127.0.0.1:1", machineId: "m", tier: "shell" }));
  s.file("old/token", "smct_theirs");
  const { copied, left } = await s.json(["import", `${s.dir}/old`]);
  assert.deepEqual([copied, left.map(({ name }) => name)], [[], ["config.json", "token"]]);
  assert.deepEqual([stored(s), exists(`${s.home}/controller.token`)], [{ endpoint, machineId }, false]);
});

Deno.test("doctor says whether up would start", async () => {
  await using s = new Scratch();
  const server = new FakeSarah(s);
  const pairing = async () => (await s.json(["doctor", "--offline"])).find(({ id }) => id === "pairing");
  assert.equal((await pairing()).state, "skip");
  pairWith(s, server);
  assert.equal((await pairing()).state, "ok");
  Deno.chmodSync(`${s.home}/controller.token`, 0o644);
  assert.match((await pairing()).detail, /chmod 600/);
  assert.deepEqual(server.asked, []);
});

Deno.test("a missing or relative stored root, and a misspelt key, are named", async () => {
  await using s = new Scratch();
  s.folder("project");
  for (const root of [`${s.dir}/gone`, "project"]) {
    s.config({ controller: { roots: [root] } });
    const { code, stderr } = await s.warrant(["probe"]);
    assert(code === 1 && stderr.startsWith(root) && stderr.includes("controller.roots"), stderr);
  }
  s.config({ controller: { teir: "shell" } });
  assert.match((await s.warrant(["policy"])).stderr, /does not use: teir/);
});
