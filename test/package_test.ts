// The tarball, laid out as npm would. test/peers/install_test.ts has the real npm, which needs its registry.
import assert from "node:assert/strict";
import project from "../deno.json" with { type: "json" };
import { pack } from "../scripts/package.ts";
import { FakeChat } from "./support/fake_chat.ts";
import { FakeAnthropic } from "./support/fake_anthropic.ts";
import { FakeServer } from "./support/fake_server.ts";
import { Installed } from "./support/main_job.ts";
import { PROJECT, Scratch } from "./support/scratch.ts";

Deno.test("the tarball needs only Deno, holds the licences, and does the main job through a link", async () => {
  await using p = new Installed();
  const folder = p.folder("my prefix/node_modules/warrant");
  await p.warrant(["--no-same-owner", "-xzf", await pack(p.dir), "-C", folder, "--strip-components=1"], {
    program: "tar",
  });
  const read = (name) => Deno.readTextFileSync(`${folder}/${name}`);
  const { version, bin, ...manifest } = JSON.parse(read("package.json"));
  assert.equal(version, project.version);
  assert.deepEqual(Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key)), ["dependencies"]);
  assert.deepEqual(Object.keys(manifest.dependencies), ["deno"]);
  for (const name of [".ci/run", "package.json", "container/Containerfile"]) {
    assert(Deno.readTextFileSync(`${PROJECT}/${name}`).includes(`deno@${manifest.dependencies.deno} `), name);
  }
  assert.match(read("LICENSE"), /Apache License/);
  for (
    const notice of [/^zod [\d.]+ \(MIT\)\n\nMIT License/m, /^ws /m, /^@modelcontextprotocol\/sdk /m, /noVNC.*Mozilla/]
  ) {
    assert.match(read("dist/THIRD-PARTY-NOTICES.txt"), notice);
  }

  p.installed = `${p.dir}/bin/warrant`;
  Deno.symlinkSync(`../my prefix/node_modules/warrant/${bin.warrant}`, p.installed);
  const { code, stderr } = await p.warrant(["version"]);
  assert.deepEqual([code, stderr], [
    1,
    "Warrant cannot find the Deno that it was installed with. Install Warrant again.\n",
  ]);

  const deno = `${p.folder("my prefix/node_modules/warrant/node_modules/deno")}/deno`;
  await p.warrant([Deno.execPath(), deno], { program: "cp", wrap: [] });
  p.program("node", "echo Node would slow every start >&2; exit 1");
  assert.equal(await p.doMainJob(), `${folder}/dist/warrant`);

  const touch = (name) =>
    p.warrant(["exec", "--allow", "shell", "--yes", "--root", folder, "--", "touch", `${folder}/${name}`]);
  assert.equal((await touch("README.md")).code, 0);
  for (const name of [bin.warrant, "dist/lib/main.js"]) assert.match((await touch(name)).stdout, /Read-only/);
});

Deno.test("the container's command and variables wait for a desktop, and then answer its chat", async () => {
  await using s = new Scratch();
  const file = Deno.readTextFileSync(`${PROJECT}/container/Containerfile`);
  assert.doesNotMatch(file, /^EXPOSE/m);
  assert.match(file, /^ARG UID=1000\n[^]*^USER \$UID$/m);
  const listed = (instruction) => JSON.parse(new RegExp(`^${instruction} (.*)`, "m").exec(file)[1]);
  const [sockets, home, ...others] = listed("VOLUME").map((path) => s.folder(path.slice(1)));
  assert.deepEqual(others, []);
  for (const [, name, path] of file.matchAll(/^ENV (HOME|WARRANT_\w+)=(.*)/gm)) s.env[name] = s.dir + path;
  const model = new FakeAnthropic(s, ["Hello."]);
  const serve = s.use(s.spawn(listed("CMD"), { env: model.env, cwd: home }));
  await serve.prints("sentineldesk-agent.sock");
  await FakeServer.start(s, [], { path: `${sockets}/mcp.sock` });
  const chat = await new FakeChat(s, { path: `${sockets}/sentineldesk-agent.sock` }).listen();
  await serve.prints("Connected to the chat");
  assert.equal((await chat.ask("c-1", "greet me")).text, "Hello.");
  assert(Deno.statSync(`${home}/.warrant/agent.db`).isFile);
});
