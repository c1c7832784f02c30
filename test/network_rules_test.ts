// The network's rules as pure functions. Nothing here resolves or dials.
import assert from "node:assert/strict";
import { BlockList } from "node:net";
import * as fc from "fast-check";
import policy from "../policy/network.json" with { type: "json" };
import { isListed, parseAuthority, parsePattern } from "../src/base/host_pattern.ts";
import { whyNotPublic } from "../src/desktop/network/addresses.ts";
import { Consent } from "../src/desktop/network/consent.ts";
import { HostLog } from "../src/desktop/network/host_log.ts";
import { judge } from "../src/desktop/network/judge.ts";
import { Scratch } from "./support/scratch.ts";

const { limits } = policy;
const SEEDED = { seed: 7, numRuns: 3000 };
const words = (text) => text.trim().split(/\s+/);
const dotted = (number) => [24, 16, 8, 0].map((shift) => number >>> shift & 255).join(".");

Deno.test("only public addresses pass, up to the edge of each range", () => {
  const refused = words(`0.0.0.0 0 127.0.0.1 127.255.255.255 127.1 0x7f.1 0177.0.0.1 2130706433 10.0.0.0 10.255.255.255
    172.16.0.0 172.31.255.255 192.168.0.1 169.254.0.1 100.64.0.0 100.127.255.255 192.0.0.8 198.19.0.1 224.0.0.1
    255.255.255.255 :: ::1 0:0:0:0:0:0:0:1 ::127.0.0.1 ::ffff:127.0.0.1 ::FFFF:a00:1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1
    64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 fc00::1 fdff::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 100::1
    example.com 1.2.3.4.5 256.1.1.1 1.1.1.1:80 :::`);
  assert.deepEqual([...refused, ""].filter((address) => !whyNotPublic(address)), []);
  const open = words(`1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 172.15.255.255
    172.32.0.0 169.253.255.255 192.169.0.0 223.255.255.255 2001:200::1 2003::1 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1`);
  assert.deepEqual(open.filter((address) => whyNotPublic(address)), []);
});

Deno.test("this machine's own public addresses are refused, and its IPv6 neighbours", () => {
  const own = ["11.0.0.7/20", "2a00:1:2:3::7/64", "fe80::1%eth0/64"];
  const addresses = words("11.0.0.7 ::ffff:11.0.0.7 2a00:1:2:3::7 2a00:1:2:3::1 11.0.0.8 2a00:1:2:4::7");
  assert.deepEqual(addresses.filter((address) => !whyNotPublic(address, own)), ["11.0.0.8", "2a00:1:2:4::7"]);
});

Deno.test("every spelling of an address is judged as Node's block list judges the plain one", () => {
  const lists = { ipv4: new BlockList(), ipv6: new BlockList() };
  const edges = [];
  for (const range of Object.keys(policy.refused)) {
    const [start, length] = range.split("/");
    const family = start.includes(":") ? "ipv6" : "ipv4";
    lists[family].addSubnet(start, Number(length), family);
    const first = start.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
    if (family === "ipv4") edges.push(first, first + 2 ** (32 - length));
  }
  const nearEdge = fc.tuple(fc.constantFrom(...edges), fc.integer({ min: -2, max: 2 })).map(([a, b]) => a + b >>> 0);
  fc.assert(
    fc.property(fc.oneof(nearEdge, fc.integer().map((number) => number >>> 0)), (number) => {
      const plain = dotted(number);
      const groups = `${(number >>> 16).toString(16)}:${(number & 65_535).toString(16)}`;
      const spellings = [
        ...[plain, `${number}`, `0x${number.toString(16)}`, `${number >>> 24}.${number & 0xffffff}`, `${plain}.`],
        plain.replace(/\d+/g, (part) => `0${Number(part).toString(8)}`),
        ...[`::ffff:${plain}`, `0:0:0:0:0:FFFF:${groups}`, `64:ff9b::${groups}`],
      ];
      for (const spelling of spellings) {
        assert.equal(Boolean(whyNotPublic(spelling)), lists.ipv4.check(plain), spelling);
      }
      assert(whyNotPublic(`2002:${groups}::1`) && whyNotPublic(`::${plain}`));
    }),
    SEEDED,
  );
  const group = fc.nat(65_535).map((number) => number.toString(16));
  const first = fc.oneof(group, fc.constantFrom("2000", "2001", "2002", "3fff"));
  fc.assert(
    fc.property(first, group, group, (a, b, c) => {
      const address = `${a}:${b}:1::${c}`;
      assert.equal(Boolean(whyNotPublic(address)), lists.ipv6.check(address, "ipv6"), address);
    }),
    SEEDED,
  );
});

Deno.test("a listed host matches itself, and nothing that only looks like it", () => {
  const patterns = ["Example.COM", "*.example.org", "nas.test:8080", "bücher.test", "[fd00::1]"];
  const passing = (hosts) => hosts.filter((host) => isListed(patterns, { port: 80, ...parseAuthority(host) }));
  const listed = words(
    "example.com:1 EXAMPLE.com.:443 a.b.example.org:80 nas.test:8080 xn--bcher-kva.test [fd00:0::1]",
  );
  assert.deepEqual(passing(listed), listed);
  assert.deepEqual(
    passing(words("a.example.com myexample.com example.com.test example.org aexample.org nas.test:81")),
    [],
  );
  const malformed = words(
    "* *.* a.*.test https://a.test a.test/x u@a.test a.test:0 a.test:65536 a..test *.10.0.0.1 ::1",
  );
  assert.deepEqual([...malformed, "", "a b", `${"a".repeat(64)}.test`].filter(parsePattern), []);
});

Deno.test("a name is resolved once, only when it may be reached, and gives only the addresses that passed", async () => {
  async function judged(host, rules, { answer, found = ["11.0.0.1"], port = 443 } = {}) {
    const steps = [];
    const around = {
      rules: () => Promise.resolve(rules),
      consent: answer && new Consent(() => Promise.resolve(steps.push("asked") && answer)),
      resolve: () => Promise.resolve(steps.push("resolved") && found),
      ownAddresses: () => ["11.0.0.7/8"],
      panelPort: () => Promise.resolve(4000),
    };
    const outcome = await judge({ host, port }, around).catch(({ reason }) => [reason]);
    return [...steps, ...outcome].join(" ");
  }
  const [allow, allowPrivate] = [["a.test"], ["a.test"]];
  const cases = [
    [judged("a.test", {}), "resolved 11.0.0.1"],
    [judged("a.test", {}, { port: 4000 }), "resolved 11.0.0.1"],
    [judged("a.test", {}, { found: ["10.0.0.1", "11.0.0.1", "::1"] }), "resolved 11.0.0.1"],
    [judged("a.test", { allow }, { found: ["11.0.0.7"] }), "resolved private"],
    [judged("a.test", {}, { found: [] }), "resolved unresolved"],
    [judged("a.test", { allowPrivate }, { found: ["10.0.0.1"], answer: "no" }), "resolved 10.0.0.1"],
    [judged("a.test", { allowPrivate }, { found: ["127.0.0.1"], port: 4000 }), "resolved panel"],
    [judged("a.test", undefined), "config"],
    [judged("b.test", { allow, listedOnly: true }, { answer: "yes" }), "unlisted"],
    [judged("11.0.0.1", { listedOnly: true }), "unlisted"],
    [judged("a.test", { allow }, { answer: "no" }), "resolved 11.0.0.1"],
    [judged("b.test", { allow }, { answer: "no" }), "asked declined"],
    [judged("b.test", {}, { answer: "yes" }), "asked resolved 11.0.0.1"],
    [judged("11.0.0.1", {}, { answer: "nobody" }), "asked unattended"],
    [judged("10.0.0.1", {}, { answer: "yes" }), "private"],
    [judged("x.localhost", {}, { answer: "yes" }), "private"],
  ];
  assert.deepEqual(await Promise.all(cases.map(([outcome]) => outcome)), cases.map(([, expected]) => expected));
});

Deno.test("silence is a no, and a flood of hosts cannot bury the person", async () => {
  let [answer, now] = ["silence", 0];
  const asked = [];
  const consent = new Consent((host) => Promise.resolve(asked.push(host) && answer), () => now);
  const hosts = Array.from({ length: 100 }, (_, index) => `h${index}`);
  const refusals = await Promise.all(hosts.map((host) => consent.refusalOf(host)));
  assert.deepEqual([asked, refusals.slice(0, 2), refusals.at(-1)], [["h0"], ["declined", "unattended"], "flooded"]);

  answer = "no";
  for (const host of hosts) await consent.refusalOf(host);
  assert.deepEqual(asked, hosts.slice(0, limits.refusedPrompts));

  [answer, now] = ["yes", limits.refusedPromptsMs];
  assert.deepEqual([await consent.refusalOf("h0"), await consent.refusalOf("h99")], ["declined", undefined]);
});

Deno.test("the log is bounded, and refusals do not push out the hosts that were reached", async () => {
  await using s = new Scratch();
  const folder = s.folder("log");
  const log = new HostLog(`${folder}/hosts`);
  for (let count = 0; count < 3; count++) log.add({ host: "a.test", port: 443, outcome: "allowed", path: "/x" });
  const long = `${"x".repeat(60)}.`.repeat(4);
  for (let count = 0; count < 11_000; count++) log.add({ host: long + count, port: 80, outcome: "unlisted" });
  assert.throws(() => log.add({ host: "a.test/path", port: 80, outcome: "allowed" }));
  const sizes = [...Deno.readDirSync(folder)].map(({ name }) => Deno.statSync(`${folder}/${name}`).size);
  assert(sizes.length === 3 && Math.max(...sizes) < limits.logBytes + 400, `${sizes}`);
  const [first, second] = log.latest(Infinity);
  assert.deepEqual([Object.keys(first), first.host, second.port], [["time", "host", "port", "outcome"], "a.test", 80]);
  assert.equal(log.latest(1)[0].host, `${long}10999`);
});
