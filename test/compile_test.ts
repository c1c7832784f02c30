// A binary needs Deno's runtime, which is a download. Given `deno` in its place, the payload is whole but does not run.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import policy from "../policy/compartments.json" with { type: "json" };
import { compile, TARGETS } from "../scripts/compile.ts";
import { NOTICES } from "../scripts/notices.ts";
import { FakeSarah, pairWith } from "./support/fake_sarah.ts";
import { Installed } from "./support/main_job.ts";
import { PROJECT, Scratch } from "./support/scratch.ts";

const HERE = Object.keys(TARGETS).find((name) => TARGETS[name] === Deno.build.target);
const BUNDLE = [...Deno.readDirSync(`${PROJECT}/dist/lib`)].map(({ name }) => name).filter((name) => name !== "deno");

function granted(kind) {
  const entries = [...Object.values(policy.commands), ...Object.values(policy.workers)].flatMap((row) =>
    row[kind] ?? []
  );
  return [
    ...new Set(entries.flatMap((entry) => entry.startsWith("@") ? policy.variables.groups[entry.slice(1)] : entry)),
  ].sort();
}

Deno.test("a binary has a checksum, every part of the bundle, and exactly the policy's permissions", async () => {
  await using s = new Scratch();
  assert.equal(await compile(HERE, s.dir, { DENORT_BIN: Deno.execPath(), DENO_DIR: s.folder("deno") }), undefined);
  const checked = await s.warrant(["--check", `warrant-${HERE}.sha256`], { program: "sha256sum" });
  assert.equal(checked.stdout, `warrant-${HERE}: OK\n`);

  const binary = Buffer.from(Deno.readFileSync(`${s.dir}/warrant-${HERE}`).buffer);
  const start = binary.lastIndexOf('{"argv":[]');
  const payload = binary.subarray(start);
  for (const name of Object.keys(policy.workers)) assert(BUNDLE.includes(`${name}.js`), name);
  for (const path of [...BUNDLE.map((name) => `lib/${name}`), NOTICES]) {
    assert(payload.includes(Deno.readFileSync(`${PROJECT}/dist/${path}`)), path);
    assert(payload.includes(`"${path.replace("lib/", "")}"`), path);
  }

  const settings = JSON.parse(payload.subarray(0, Number(binary.readBigUInt64LE(start - 8))));
  // Deno always lists its usual hosts under `allow_import`. An empty list means all, so `deny_import` outweighs it.
  const { allow_import: _, ...permissions } = settings.permissions;
  assert.deepEqual(Object.fromEntries(Object.entries(permissions).filter(([, value]) => value !== null)), {
    ...{ allow_read: [], allow_write: [], allow_net: [], allow_run: [] },
    ...{ allow_env: granted("env"), allow_sys: granted("sys"), deny_ffi: [], deny_import: [], prompt: false },
  });
  assert.deepEqual([settings.entrypoint_key, settings.unstable_config.features], ["lib/main.js", ["worker-options"]]);
  assert.deepEqual([settings.node_modules, settings.env_vars_from_env_file], [null, {}]);
  assert.equal(settings.code_cache_key, null);
  assert(!settings.v8_flags.includes("--no-lazy"));
});

Deno.test("where the runtime cannot be downloaded, compile says just that and leaves no file", async () => {
  await using s = new Scratch();
  await using proxy = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("", { status: 403 }),
  );
  const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.addr.port}`, DENO_DIR: s.folder("deno") };
  s.file("out/warrant-darwin-arm64.sha256", "of an earlier build");
  assert.equal(
    await compile("darwin-arm64", `${s.dir}/out`, env),
    "Deno's runtime (denort) for darwin-arm64 could not be downloaded.",
  );
  assert.deepEqual([...Deno.readDirSync(`${s.dir}/out`)], []);
});

/** One file that unpacks the build and tells it, as Deno's runtime would, that this file is all of the program. */
async function oneFile(s) {
  const unpacked = `${s.dir}/unpacked`;
  const head = `#!/bin/sh
if [ ! -d ${unpacked} ]; then
  mkdir -p ${unpacked} && sed '1,/^exec /d' "$0" | tar --no-same-owner -xC ${unpacked}
  mv ${unpacked}/lib/main.js ${unpacked}/lib/rest.js
  echo "Deno.build = { ...Deno.build, standalone: true }; Deno.execPath = () => '$0'; await import('./rest.js');" \\
    > ${unpacked}/lib/main.js
fi
exec sh ${unpacked}/warrant "$@"
`;
  const script = 'printf %s "$1" > "$2" && tar -cC "$3" warrant lib >> "$2" && chmod +x "$2"';
  const path = `${s.folder("opt")}/warrant-${HERE}`;
  await new Deno.Command("sh", { args: ["-c", script, "sh", head, path, `${PROJECT}/dist`] }).output();
  return path;
}

Deno.test("as one file, Warrant starts its own steward, and names that file in hooks and services", async () => {
  await using p = new Installed();
  p.installed = await oneFile(p);
  assert.equal(await p.doMainJob(), p.installed);
  pairWith(p, new FakeSarah(p));
  const { stdout } = await p.warrant(["up", "--service"]);
  assert(stdout.includes(`ExecStart="${p.installed}" "up"`), stdout);
});
