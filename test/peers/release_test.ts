// The release workflow and the compose file, read by the real programs.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { TARGETS } from "../../scripts/compile.ts";
import { PROJECT, Scratch } from "../support/scratch.ts";

const WORKFLOW = `${PROJECT}/.github/workflows/release.yml`;

Deno.test("the release workflow passes actionlint, covers every target, and lets only its last job write", async () => {
  await using s = new Scratch();
  const { code, stdout, stderr } = await s.warrant([WORKFLOW], { program: Deno.env.get("ACTIONLINT_BIN") });
  assert.deepEqual([code, stdout, stderr], [0, "", ""]);
  const { permissions, jobs } = parse(Deno.readTextFileSync(WORKFLOW));
  assert.deepEqual(jobs.binary.strategy.matrix.include.map(({ target }) => target), Object.keys(TARGETS));
  // On a Linux runner, only the container that the whole suite runs in gets a sandbox.
  const testing = jobs.binary.steps.filter(({ run }) => run?.includes("task test"));
  assert.deepEqual(testing.map((step) => [step.if, /task (test[:\w]*)/.exec(step.run)[1]]), [
    ["runner.os == 'macOS'", "test:portable"],
    ["runner.os == 'Linux'", "test"],
  ]);
  assert.deepEqual([permissions, ...Object.values(jobs).map((job) => job.permissions)], [
    {},
    { contents: "read" },
    { contents: "read" },
    { contents: "write" },
  ]);
});

Deno.test("compose reads the example as two volumes and no port", async () => {
  await using s = new Scratch();
  const args = ["--file", `${PROJECT}/container/compose.yaml`, "config", "--format", "json"];
  const { stdout, stderr } = await s.warrant(args, { program: Deno.env.get("COMPOSE_BIN") });
  assert.equal(stderr, "");
  const { build, ports, volumes } = JSON.parse(stdout).services.warrant;
  assert.equal(ports, undefined);
  const file = Deno.readTextFileSync(`${build.context}/${build.dockerfile}`);
  assert.deepEqual(volumes.map(({ target }) => target), JSON.parse(/^VOLUME (.*)/m.exec(file)[1]));
});
