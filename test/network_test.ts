// The proxy, from inside the real desktop. Every name here is in the test's own hosts file, and leads to its own server.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createConnection } from "node:net";
import { PassThrough } from "node:stream";
import policy from "../policy/network.json" with { type: "json" };
import { proxyServer } from "../src/desktop/network/forwarding.ts";
import { connect, joinAsPerson } from "./support/desktop.ts";
import { eventually, exists, Scratch } from "./support/scratch.ts";

const NAMES = "localhost site.test other.test yes.test no.test slow.test";
const LARGE = randomBytes(8 << 20);
const words = (text) => text.split(" ");
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

async function setUp(s, network, flags = []) {
  const requests = [];
  const server = s.use(Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    requests.push({ url: request.url, headers: Object.fromEntries(request.headers) });
    if (request.method === "POST") return new Response(digest(await request.bytes()));
    if (pathname === "/large") return new Response(new Blob([LARGE]).stream());
    return new Response("served", { headers: [["set-cookie", "a=1"], ["set-cookie", "b=2"]] });
  }));
  const configure = (network) => s.config({ desktop: { network } });
  configure(network);
  s.file("hosts", `127.0.0.1 ${NAMES}\n`, 0o644);
  s.file("nsswitch.conf", "hosts: files\n", 0o644);
  const mounts = 'for name in hosts nsswitch.conf; do mount --bind $name /etc/$name || exit; done; exec "$@"';
  const wrap = ["unshare", "--mount", "sh", "-c", mounts, "sh"];
  const { code, stderr } = await s.warrant(["desktop", "start", ...flags], { wrap });
  assert.equal(code, 0, stderr);
  const desktop = await connect(s);
  const { port } = server.addr;
  return {
    ...{ desktop, requests, port, configure },
    get: (host, options = "") => desktop.output(`curl -si --noproxy '' ${options} http://${host}:${port}/ || true`),
    /** What the proxy answers to these very bytes. */
    async raw(text) {
      await desktop.ok("write_file", { path: "request", content: text });
      return await desktop.output("exec 3<>/dev/tcp/127.0.0.1/3128; cat request >&3; cat <&3; true");
    },
  };
}

Deno.test("the desktop reaches what config allows, and every host is logged", async (t) => {
  await using s = new Scratch();
  const { desktop, requests, port, configure, get, raw } = await setUp(s, {});
  const site = `http://site.test:${port}`;

  await t.step("the proxy starts at first use, and the sandbox's own localhost does not need it", async () => {
    assert.equal((await desktop.sh(`curl -s http://localhost:${port}`)).exit_code, 7);
    assert(!exists(`${s.home}/run/assets/p`));
    assert.match((await s.warrant(["desktop", "log"])).stderr, /no host yet/);
  });

  await t.step("loopback is refused by name and in any spelling, with the way to allow it", async () => {
    assert.match(await get("site.test"), /^HTTP\/1.1 403 Not a public.*allowPrivate.*\r\n\r\nWarrant.*allowPrivate/s);
    for (const host of words("site.test localhost host.internal 127.0.0.1 2130706433 0x7f.1 [::ffff:127.0.0.1]")) {
      assert.match(await raw(`CONNECT ${host}:${port} HTTP/1.1\r\n\r\n`), /^HTTP\/1.1 403 Not a public/, host);
    }
    assert.deepEqual(requests, []);
  });

  await t.step("a name that config allows works at once, plain and tunnelled, both ways", async () => {
    configure({ allowPrivate: [`site.test:${port}`, "host.internal", "localhost"] });
    assert.match(await get("site.test"), /200 OK.*a=1.*b=2.*served$/s);
    assert.match(await get("host.internal"), /served$/);
    assert.match(await get("other.test"), /403/);
    for (const way of ["", "--proxytunnel", "--http1.0"]) {
      assert.equal(
        await desktop.output(`curl -sS ${way} ${site}/large | tee large | sha256sum`),
        `${digest(LARGE)}  -`,
      );
      assert.equal(await desktop.output(`curl -sS ${way} --data-binary @large '${site}/secret?secret'`), digest(LARGE));
    }
    assert.equal(await desktop.output(`curl -sS -X POST -T - ${site} < large`), digest(LARGE));
    assert.match(await raw(`CONNECT site.test:${port} HTTP/1.1\r\n\r\nGET / HTTP/1.0\r\nHost: a\r\n\r\n`), /served$/);
    assert.match(await get("other.test", "--data-binary @large -H Expect:"), /403/);
  });

  await t.step("a plain connection serves one request, for the host that was judged", async () => {
    requests.length = 0;
    const first = `GET ${site}/one HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: Basic eDp5\r\n\r\n`;
    const answer = await raw(`${first}GET http://localhost:${port}/two HTTP/1.1\r\nHost: localhost\r\n\r\n`);
    assert.equal(answer.match(/HTTP\/1.1/g).length, 1);
    assert.deepEqual(requests, [{ url: `${site}/one`, headers: { host: `site.test:${port}`, connection: "close" } }]);
  });

  await t.step("malformed and oversized requests are turned away", async () => {
    const lines = [
      "GET /",
      `GET https://site.test:${port}/`,
      `GET http://u@site.test:${port}/`,
      "CONNECT site.test",
      "?",
    ];
    for (const line of lines) assert.match(await raw(`${line} HTTP/1.1\r\n\r\n`), /^HTTP\/1.1 400/, line);
    const padding = "x".repeat(policy.limits.headerBytes);
    assert.match(await raw(`GET ${site}/ HTTP/1.1\r\nX: ${padding}\r\n\r\n`), /^HTTP\/1.1 431/);
    assert.equal(requests.length, 1);
  });

  await t.step("more connections than the limit are all served in the end", async () => {
    const count = policy.limits.connections + 40;
    const many = `curl -s -Z --parallel-immediate --parallel-max 300 '${site}/[1-${count}]' | grep -o served | wc -l`;
    assert.equal(await desktop.output(many), `${count}`);
  });

  await t.step("the panel stays out of reach", async () => {
    const panel = new URL((await s.json(["desktop", "status"])).panel).port;
    for (const host of ["localhost", "host.internal"]) {
      assert.match(await raw(`CONNECT ${host}:${panel} HTTP/1.1\r\n\r\n`), /403 Warrant's panel/);
    }
  });

  await t.step("a list restricts it, and a broken config closes it", async () => {
    configure({ allowPrivate: ["site.test"], listedOnly: true });
    assert.match(await get("other.test"), /403 Only listed/);
    assert.match(await get("site.test"), /served$/);
    configure({ allowPrivate: ["site.test"], listedonly: true });
    assert.match(await get("site.test"), /403 Warrant's config.json/);
  });

  await t.step("git and Chromium find the proxy by themselves", async () => {
    configure({ allowPrivate: ["site.test"], listedOnly: true });
    await desktop.sh(`git ls-remote ${site}/repository`);
    assert(requests.some(({ url }) => url.startsWith(`${site}/repository/info/refs`)));
    assert.match(await desktop.output(`chromium --headless --dump-dom ${site}/`), /served/);
  });

  await t.step("the log has hosts and no more, and outlasts the desktop", async () => {
    await s.warrant(["desktop", "stop"]);
    const entries = await s.json(["desktop", "log"]);
    const outcomes = entries.filter(({ host }) => host === "site.test").map(({ outcome }) => outcome);
    assert.deepEqual([...new Set(outcomes)], ["private", "allowed", "config"]);
    const path = `${s.home}/desktop/hosts-allowed.jsonl`;
    assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
    assert.doesNotMatch(Deno.readTextFileSync(path), /secret|large/);
    assert.deepEqual(await s.json(["desktop", "log", "--limit", "2"]), entries.slice(-2));
    const { stdout, stderr } = await s.warrant(["desktop", "log"]);
    assert.match(stdout, new RegExp(`^\\S+Z +config +site.test:${port}$`, "m"));
    assert.match(stderr, /warrant doctor/);
  });
});

Deno.test("while a folder is shared, a host that is not listed needs a person's yes", async () => {
  await using s = new Scratch();
  const { desktop, port, get, configure } = await setUp(s, { allowPrivate: ["site.test"] }, [
    "--read",
    s.folder("docs"),
  ]);
  assert.match(await get("site.test"), /served$/);
  assert.match(await get("yes.test"), /403 A folder is shared and nobody.*desktop join.*network\.allow/);
  // Through a tunnel, curl itself says only 403.
  const { network } = await desktop.sh(`curl -s https://yes.test:${port}`);
  assert.match(network, /^yes\.test: .*nobody was there.*warrant desktop join.*desktop\.network\.allow/);
  assert.equal((await desktop.sh("true")).network, undefined);

  const person = await joinAsPerson(s);
  const other = await connect(s);
  const approved = get("yes.test");
  await person.prints("reach yes.test");
  // The agent's own question waits its turn.
  const question = other.ok("ask_human", { question: "Tea?" });
  await other.ok("room_state");
  await person.type("yes");
  // A yes lets the name be resolved, and does not lift the address rule.
  assert.match(await approved, /403 Not a public/);
  await person.prints("Tea?");
  await person.type("green");
  assert.match(JSON.stringify(await question), /green/);

  const declined = get("no.test");
  await person.prints("reach no.test");
  await person.type("no");
  assert.match(await declined, /403 .*did not approve/);
  assert.match(await get("no.test"), /403 .*did not approve/);
  assert.match(await get("yes.test"), /403 Not a public/);
  assert.equal(person.stdout.match(/wants to reach/g).length, 2);
  configure({ allowPrivate: ["no.test"] });
  assert.match(await get("no.test"), /served$/);

  // The load's own time runs out while the person thinks. It also starts the browser.
  await desktop.ok("request_control");
  const loading = desktop.call("browser_goto", { url: `http://slow.test:${port}`, timeout_ms: 1000 });
  await person.prints("reach slow.test");
  await other.ok("browser_open"); // Its turn comes once the load has been given up.
  configure({ allowPrivate: ["slow.test"] });
  await person.type("yes");
  assert.match((await loading).text, /^Now at t1 .*slow\.test/);
  assert.equal(await desktop.ok("browser_text"), "served");

  const abandoned = get("other.test");
  await person.prints("reach other.test");
  await person.kill();
  assert.match(await abandoned, /403 .*nobody is there/);
});

Deno.test("--offline closes it, whatever config allows", async () => {
  await using s = new Scratch();
  const { desktop, get, requests } = await setUp(s, { allowPrivate: ["site.test"] }, ["--offline"]);
  for (const way of ["", "--proxytunnel"]) assert.match(await get("site.test", way), /403 .*--offline/);
  assert.deepEqual([requests, await desktop.output("find /run/warrant/assets -type s")], [[], ""]);
});

Deno.test("a client that never ends its headers, or falls silent, is dropped", async () => {
  await using s = new Scratch();
  const cases = [
    [{ headerMs: 50 }, "GET http://"],
    [{ idleMs: 50 }, "CONNECT site.test:443 HTTP/1.1\r\n\r\n"],
  ];
  for (const [index, [shorter, text]] of cases.entries()) {
    const limits = { ...policy.limits, headerMs: 1e6, idleMs: 1e6, ...shorter };
    await using server = proxyServer(() => Promise.resolve(new PassThrough()), limits);
    await once(server.listen(`${s.dir}/${index}`), "listening");
    const client = createConnection(`${s.dir}/${index}`).on("error", () => {}).resume();
    client.write(text);
    await eventually(() => client.destroyed);
  }
});

Deno.test("a misspelt limit stops the desktop from starting", async () => {
  await using s = new Scratch();
  const cases = [
    [{ netwrok: {} }, /netwrok/],
    [{ network: { listed: true } }, /listed/],
    [{ network: { allow: ["https://site.test/"] } }, /desktop\.network\.allow.*no scheme or path/],
  ];
  for (const [desktop, message] of cases) {
    s.config({ desktop });
    const { code, stderr } = await s.warrant(["desktop", "start"]);
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});
