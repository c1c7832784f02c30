// What the real npm installed in scripts/installs.ts, from a checkout that is gone.
import assert from "node:assert/strict";
import { Installed } from "../support/main_job.ts";
import { exists } from "../support/scratch.ts";

const INSTALLS = Deno.env.get("INSTALLS");

for (const source of ["tarball", "git"]) {
  Deno.test(`installed from ${source}, Warrant does its main job without the checkout or Node`, async () => {
    assert(!exists(`${INSTALLS}/checkout`));
    await using p = new Installed();
    p.installed = `${INSTALLS}/${source}/bin/warrant`;
    p.program("node", "exit 1");
    assert.equal(await p.doMainJob(), `${INSTALLS}/${source}/lib/node_modules/warrant/dist/warrant`);
  });
}

Deno.test("as a project's dependency with no install script run, it needs Node only for its first start", async () => {
  await using p = new Installed();
  p.installed = `${INSTALLS}/project/node_modules/.bin/warrant`;
  p.program("node", `exec '${Deno.env.get("NODE_BIN")}' "$@"`);
  assert.match((await p.warrant(["version"])).stdout, /^warrant \d/);
  p.program("node", "exit 1");
  assert.match((await p.warrant(["version"])).stdout, /^warrant \d/);
});
