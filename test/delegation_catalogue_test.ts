// The registry, and the pinned adapter's lockfile.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import policy from "../policy/delegation.json" with { type: "json" };
import lockfile from "../src/controller/delegation/claude_lock.json" with { type: "json" };
import { quoted } from "../src/base/shell_text.ts";
import { testAgent } from "./support/acp_agent.ts";
import { Delegating } from "./support/delegating.ts";
import { Hub } from "./support/hub.ts";
import { eventually, exists, Scratch } from "./support/scratch.ts";

const RUN_AGENT = `exec ${quoted(testAgent().argv)}`;
const OPTED_IN = { allow: ["curated", "registry-agents"] };

/** Serves `files`, and `agents` as the index. A path under /moved is redirected. */
function registry(s) {
  const served = { files: {}, agents: [], asked: [] };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const { pathname } = new URL(url);
    served.asked.push(pathname);
    if (pathname.startsWith("/moved")) return Response.redirect(url.replace("/moved", ""));
    if (pathname === "/registry.json") return Response.json({ version: "1.0.0", agents: served.agents });
    return new Response(served.files[pathname], { status: served.files[pathname] ? 200 : 404 });
  });
  s.use({ [Symbol.asyncDispose]: () => server.shutdown() });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  served.settings = { registryUrl: `${origin}/registry.json` };
  served.add = (id, name, bytes, more) => {
    served.files[`/${name}`] = bytes;
    const build = { archive: `${origin}/moved/${name}`, cmd: "./bin/agent", sha256: hash("sha256", bytes), ...more };
    served.agents.push({ id, version: "1.0.0", distribution: { binary: { [`linux-${Deno.build.arch}`]: build } } });
  };
  return served;
}

function packed(s, ...argv) {
  new Deno.Command(argv[0], { args: argv.slice(1), cwd: s.dir }).outputSync();
  return Deno.readFileSync(`${s.dir}/packed`);
}

Deno.test("the registry is asked only after the opt-in, and an earlier layer wins", async () => {
  await using s = new Scratch();
  const served = registry(s);
  const npx = (id, name) => ({ id, version: "2.0.0", distribution: { npx: { package: name, args: ["--acp"] } } });
  served.agents.push(
    npx("mine", "a@1"),
    npx("theirs", "@scope/b@2.0.0"),
    npx("option", "--call=x"),
    npx("../up", "c@1"),
  );
  s.program("npx", `echo "$@" > ${s.dir}/npx-arguments; ${RUN_AGENT}`);
  const controller = { ...served.settings, agents: { mine: testAgent() } };
  assert.match((await new Delegating(s, controller).delegate("theirs", "Hello.")).detail, /^agent_not_available/);
  assert.deepEqual(served.asked, []);

  const host = new Delegating(s, controller, OPTED_IN);
  assert.deepEqual((await host.inventory()).map(({ id, source }) => `${id} ${source}`), [
    "mine config",
    "theirs registry",
  ]);
  assert.equal((await host.delegate("theirs", "Hello.")).output, "Hello.");
  assert.match(Deno.readTextFileSync(`${s.dir}/npx-arguments`), / -y @scope\/b@2\.0\.0 --acp\n$/);
});

Deno.test("a registry's binary runs only if its hash matches and it lies in its own folder", async () => {
  await using s = new Scratch();
  const served = registry(s);
  s.program("agent", RUN_AGENT);
  s.program("marks", `touch ${s.dir}/ran`);
  const marks = Deno.readFileSync(`${s.dir}/bin/marks`);
  Deno.symlinkSync(`${s.dir}/bin/marks`, `${s.dir}/bin/link`);
  const archive = packed(s, "tar", "-czf", "packed", "bin");
  served.add("bare", "agent", Deno.readFileSync(`${s.dir}/bin/agent`));
  served.add("tarred", "a.tar.gz", archive);
  served.add("zipped", "a.zip", packed(s, "python3", "-m", "zipfile", "-c", "packed", "bin"));
  served.add("altered", "marks", marks, { sha256: "0".repeat(64) });
  served.add("unhashed", "marks", marks, { sha256: undefined });
  served.add("climbing", "marks", marks, { cmd: "../../../../../bin/marks" });
  served.add("linked", "a.tar.gz", archive, { cmd: "bin/link" });
  served.add("local", "marks", marks, { archive: `file://${s.dir}/bin/marks` });
  const host = new Delegating(s, served.settings, OPTED_IN);

  for (const id of ["bare", "tarred", "zipped", "bare"]) {
    const exit = await host.delegate(id, "Hello.");
    assert.equal(exit.output, "Hello.", exit.detail);
  }
  assert.equal(served.asked.filter((path) => path === "/agent").length, 1);
  const why = {
    altered: /SHA-256/,
    unhashed: /^agent_not_available/,
    climbing: /^agent_not_available/,
    linked: /does not hold/,
    local: /https/,
  };
  for (const id in why) assert.match((await host.delegate(id, "Hello.")).detail, why[id]);
  assert(!exists(`${s.dir}/ran`));
  assert.deepEqual([...Deno.readDirSync(`${s.home}/registry-agents/altered-1.0.0`)], []);
});

Deno.test("a registry that fails is named as the cause, and the other layers still work", async () => {
  await using s = new Scratch();
  const registryUrl = `${registry(s).settings.registryUrl}.gone`;
  const host = new Delegating(s, { registryUrl, agents: { mine: testAgent() } }, OPTED_IN);
  assert.match((await host.delegate("theirs", "Hello.")).detail, /Available: mine\..*HTTP 404/);
});

Deno.test("the lockfile fixes the pinned version, and every package by its hash", () => {
  const { "": project, ...packages } = lockfile.packages;
  assert.deepEqual(project.dependencies, { [policy.pinned.package]: policy.pinned.version });
  assert.deepEqual(Object.values(packages).filter((entry) => entry.resolved || !/^sha512-/.test(entry.integrity)), []);
});

Deno.test("pair fetches the adapter only when told to, from the lockfile, and whole or not at all", async () => {
  await using s = new Scratch();
  const hub = await Hub.start(s);
  const folder = `${s.home}/agents/claude-${policy.pinned.version}`;
  const dist = `node_modules/${policy.pinned.package}/dist`;
  const npm = (last) => s.program("npm", `echo "$@" > ${s.dir}/npm; mkdir -p ${dist}; touch ${dist}/index.js; ${last}`);
  async function pair(...flags) {
    const pairing = s.spawn([
      "pair",
      "--endpoint",
      hub.endpoint,
      "--allow",
      "curated",
      "--root",
      s.folder("project"),
      ...flags,
    ]);
    const [, code] = await eventually(() => /hub approve (\S{9})/.exec(pairing.stdout));
    await s.warrant(["hub", "approve", code]);
    return await pairing.done;
  }

  npm("echo EINTEGRITY >&2; exit 1");
  assert.match((await pair()).stderr, /was not fetched/);
  assert(!exists(`${s.dir}/npm`));
  const failed = await pair("--yes");
  assert.deepEqual([failed.code, /EINTEGRITY/.test(failed.stderr), [...Deno.readDirSync(`${s.home}/agents`)]], [
    0,
    true,
    [],
  ]);
  npm("");
  await pair("--yes");
  assert.match(Deno.readTextFileSync(`${s.dir}/npm`), /^ci --ignore-scripts /);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(`${folder}/package-lock.json`)), lockfile);
  const [{ id, source, version }] = await new Delegating(s, {}).inventory();
  assert.deepEqual([id, source, version], ["claude", "pinned", policy.pinned.version]);
});
