// Pairing with a hub, and managing it.
import assert from "node:assert/strict";
import { createHash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { DatabaseSync } from "node:sqlite";
import * as tls from "node:tls";
import { networkOf } from "../src/hub/pairing.ts";
import { HubStore } from "../src/hub/store.ts";
import { APPLICANT, Hub, StandIn } from "./support/hub.ts";
import { exists, Scratch } from "./support/scratch.ts";

function inStore(s, sql) {
  using database = new DatabaseSync(`${s.home}/hub.db`, { timeout: 10_000 });
  database.exec(sql);
}

async function pinShownAt(port) {
  const socket = tls.connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const { raw } = socket.getPeerCertificate();
  socket.destroy();
  return createHash("sha256").update(raw).digest("hex");
}

function selfSigned(s, name) {
  const [cert, key] = [`${s.dir}/${name}.crt`, `${s.dir}/${name}.key`];
  const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub".split(" ");
  assert(new Deno.Command("openssl", { args: [...args, "-out", cert, "-keyout", key] }).outputSync().success);
  return { cert, key };
}

Deno.test("a code is approved once, its token is claimed once, and only hashes reach the disk", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  assert.equal(hub.command, `warrant pair --endpoint http://127.0.0.1:${hub.port}`);
  const { body: offer } = await hub.apply({ ...APPLICANT, name: "lap\ntop\x1b[2J" });
  assert.match(offer.code, /^[A-Z2-9]{4}-[A-Z2-9]{4}$/);
  assert.match(await (await fetch(offer.verify_url)).text(), /warrant hub approve CODE/);
  assert.deepEqual(await hub.poll(offer), { status: 200, body: { status: "pending" } });

  const { stdout } = await s.warrant(["hub", "approve", offer.code.replace("-", "").toLowerCase()]);
  assert.match(
    stdout,
    /^Approved lap top\\u001b\[2J \(linux-x64\), .* 127\.0\.0\.1\.\n +Tier: curated\n +Roots: \/srv\n/,
  );
  assert.match((await s.warrant(["hub", "approve", offer.code])).stderr, /approved already/);
  assert.equal((await hub.poll({ ...offer, poll_secret: "guess" })).status, 404);
  const polls = await Promise.all([hub.poll(offer), hub.poll(offer), hub.poll(offer)]);
  assert.deepEqual(polls.map(({ status }) => status).sort(), [200, 404, 404]);
  const { body: claim } = polls.find(({ status }) => status === 200);
  assert.match(claim.token, /^smct_[\w-]{43}$/);

  const machine = await new StandIn(hub.endpoint, claim).up();
  assert.deepEqual(machine.joined, { status: "ok", response: { protocol: "openagents.computer.v1" } });
  const files = ["hub.db", "hub.db-wal"].map((name) => `${s.home}/${name}`);
  const kept = files.map((path) => Deno.readTextFileSync(path)).join() + hub.running.stdout + hub.running.stderr;
  assert(kept.includes(createHash("sha256").update(claim.token).digest("hex")));
  assert(!kept.includes(claim.token) && !kept.includes(offer.poll_secret));
  for (const path of [...files, `${s.home}/run/hub.sock`]) assert.equal(Deno.statSync(path).mode & 0o777, 0o600, path);
});

Deno.test("codes expire, and only so many may wait", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const answers = await Promise.all(Array.from({ length: 12 }, () => hub.apply()));
  assert.deepEqual(
    answers.filter(({ status }) => status !== 201),
    Array(2).fill({ status: 429, body: { error: "rate_limited" } }),
  );
  const { body: offer } = answers.find(({ status }) => status === 201);
  assert.equal(Math.round((Date.parse(offer.expires_at) - Date.now()) / 120_000), 5);

  inStore(s, "UPDATE pairings SET expires_at = expires_at - 600000");
  assert.deepEqual(await hub.poll(offer), { status: 410, body: { status: "expired" } });
  assert.match((await s.warrant(["hub", "approve", offer.code])).stderr, /has expired/);
  assert.equal((await hub.apply()).status, 201);

  using store = new HubStore(s.home, "hub");
  for (let other = 1; other < 200; other++) assert(await store.startPairing(APPLICANT, `address ${other}`));
  assert.equal((await hub.apply()).status, 429);
  assert.deepEqual(["::ffff:192.0.2.7", "2001:db8::1", "2001:db8:0:0:a:b:c:d", "2001:db8::5:0:0:0:1"].map(networkOf), [
    "192.0.2.7",
    "2001:db8:0:0::/64",
    "2001:db8:0:0::/64",
    "2001:db8:0:5::/64",
  ]);
});

Deno.test("what is malformed or too large is refused, and the hub goes on", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  for (const applicant of [null, [], {}, { ...APPLICANT, tier: "root" }, { ...APPLICANT, name: " " }]) {
    assert.deepEqual(await hub.apply(applicant), { status: 422, body: { error: "invalid_pairing" } });
  }
  assert.equal((await hub.apply({ ...APPLICANT, name: "x".repeat(200_000) })).status, 413);
  assert.equal((await hub.apply(APPLICANT, { origin: "https://page.example" })).status, 403);
  assert.equal((await hub.http("/elsewhere")).status, 404);
  for (
    const bytes of [
      "nonsense\r\n\r\n",
      "GET // HTTP/1.1\r\n\r\n",
      "POST /controller/pairings HTTP/1.1\r\ncontent-length: 9\r\n\r\n{",
    ]
  ) {
    await once(connect(hub.port, "127.0.0.1").end(bytes).resume(), "close");
  }
  assert(!await new StandIn(hub.endpoint, { token: "smct_guess", machine_id: "x" }).open());

  const { body } = await hub.apply({ ...APPLICANT, platform: "p".repeat(99), roots: Array(40).fill("/r".repeat(400)) });
  const { platform, roots } = await s.json(["hub", "approve", body.code]);
  assert.deepEqual([platform.length, roots.length, roots[0].length], [40, 16, 512]);
});

Deno.test("a connection that says nothing is closed, in the clear, under TLS and as a websocket", async () => {
  await using s = new Scratch();
  await using other = new Scratch();
  const [plain, secure] = await Promise.all([Hub.start(s), Hub.start(other, "0.0.0.0:0")]);
  const joined = await plain.machine("joined");
  const unjoined = new StandIn(plain.endpoint, await plain.pair());
  assert(await unjoined.open());
  const silent = [
    connect(plain.port, "127.0.0.1"),
    connect(secure.port, "127.0.0.1"),
    tls.connect({ host: "127.0.0.1", port: secure.port, rejectUnauthorized: false }),
  ];
  const closings = silent.map((socket) =>
    new Promise((resolve) => socket.on("error", () => {}).resume().on("close", resolve))
  );
  await Promise.all([unjoined.closed, ...closings]);
  assert.equal((await joined.heartbeat()).status, "ok");
});

Deno.test("machines are listed with their state, and revoked while the hub runs or not", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const [first, second] = [await hub.machine("first", { tier: "shell", roots: ["/new"] }), await hub.machine("second")];
  const [twin] = [await hub.pair("twin"), await hub.pair("twin")];
  const states = async () => (await s.json(["hub", "machines"])).map(({ name, online }) => `${name} ${online}`);
  assert.deepEqual(await states(), ["first true", "second true", "twin false", "twin false"]);
  assert.match(
    (await s.warrant(["hub", "machines"])).stdout,
    new RegExp(`${first.id} +first +online +linux-x64 +shell +/new`),
  );
  assert((await s.warrant(["hub", "revoke", "twin"])).stderr.includes(twin.machine_id));

  const call = hub.client().call("machine_run", { machine: "first", argv: ["ls"] });
  await first.next("run");
  assert.equal((await s.warrant(["hub", "revoke", first.id])).code, 0);
  await first.closed;
  assert.equal((await call).reason, "machine_revoked");
  assert(!await first.open());

  await hub.running.kill();
  assert.deepEqual(await states(), ["second false", "twin false", "twin false"]);
  assert.deepEqual(await s.json(["hub", "revoke", "second"]), { id: second.id });
  await hub.startAgain();
  assert(!await second.open());
  await new StandIn(hub.endpoint, twin).up();
});

Deno.test("a home has one hub, which leaves no socket behind, and IPv6 works", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s, "[::1]:0");
  assert.equal(hub.command, `warrant pair --endpoint 'http://[::1]:${hub.port}'`);
  const second = await s.warrant(["hub", "--listen", "localhost:0"]);
  assert.deepEqual([second.code, /is running .* already/.test(second.stderr)], [1, true]);
  const elsewhere = await s.warrant(["hub", "--listen", `[::1]:${hub.port}`], {
    env: { WARRANT_HOME: s.folder("other") },
  });
  assert.match(elsewhere.stderr, /cannot listen on \[::1\]:\d+: .*in use/);
  await hub.machine();
  assert.equal((await hub.client().call("machine_list"))[0].online, true);
  assert.equal((await hub.running.kill("SIGTERM")).code, 0);
  assert(!exists(`${s.home}/run/hub.sock`));
});

Deno.test("beyond loopback there is only TLS, with a certificate that is kept and pinned", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s, "0.0.0.0:0");
  assert.equal(
    hub.command,
    `warrant pair --endpoint https://${Deno.hostname()}:${hub.port} --pin ${await pinShownAt(hub.port)}`,
  );
  await assert.rejects(fetch(`http://127.0.0.1:${hub.port}/machines`));
  assert.equal(Deno.statSync(`${s.home}/hub.pem`).mode & 0o777, 0o600);
  await hub.running.kill();
  await hub.startAgain();
  assert.equal(await pinShownAt(hub.port), hub.pin);
});

Deno.test("the owner's certificate is served, and a wrong one is explained", async () => {
  await using s = new Scratch();
  const [own, other] = [selfSigned(s, "own"), selfSigned(s, "other")];
  const junk = s.file("junk.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----");
  for (
    const [cert, key, message] of [
      [own.cert, other.key, /does not belong/],
      [own.key, own.key, /holds no certificate/],
      [own.cert, own.cert, /holds no private key/],
      [junk, own.key, /cannot be used/],
    ]
  ) assert.match((await s.warrant(["hub", "--listen", "0.0.0.0:0", "--cert", cert, "--key", key])).stderr, message);

  const hub = await Hub.start(s, "0.0.0.0:0", ["--cert", own.cert, "--key", own.key]);
  const pin = new X509Certificate(Deno.readTextFileSync(own.cert)).fingerprint256.replaceAll(":", "").toLowerCase();
  assert.deepEqual([hub.pin, await pinShownAt(hub.port), hub.command.includes("--pin")], [pin, pin, false]);
});

Deno.test("wrong usage and a store that cannot be read are explained", async () => {
  await using s = new Scratch();
  for (
    const [args, code, message] of [
      [[], 2, /Say where the hub listens/],
      [["--listen", "7443"], 2, /a host and a port/],
      [["--listen", "127.0.0.1:70000"], 2, /a host and a port/],
      [["--listen", "127.0.0.1:0", "--cert", "a"], 2, /go together/],
      [["machines", "--listen", "127.0.0.1:0"], 2, /does not take --listen/],
      [["approve"], 2, /one more word/],
      [["approve", "AAAA-AAAA"], 1, /No machine is waiting/],
      [["revoke", "nobody"], 1, /There is no machine/],
    ]
  ) {
    const result = await s.warrant(["hub", ...args]);
    assert.match(result.stderr, message);
    assert.equal(result.code, code);
  }
  s.file("user/.warrant/hub.db", "");
  inStore(s, "PRAGMA user_version = 2");
  assert.match((await s.warrant(["hub", "machines"])).stderr, /format 2.*Upgrade/);
  s.file("user/.warrant/hub.db", "not a database ".repeat(99));
  assert.match((await s.warrant(["hub", "machines"])).stderr, /hub\.db cannot be used/);
});
