// Which version each kind of lockfile gives, and where that version's source is found.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { strToU8, zipSync } from "fflate";
import { LibraryProject } from "./support/libraries.ts";

const MEMBER = { project_root: "packages/a" };
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** Each locks lamp 1.2.0 for the root, 2.0.0 for a member, and 3.0.0 for @acme/desk. */
const WORKSPACES = {
  "npm 1": ["package-lock.json", {
    lockfileVersion: 1,
    dependencies: {
      "@acme/desk": { version: "0.1.0", dependencies: { lamp: { version: "3.0.0" } } },
      a: { version: "file:packages/a", dependencies: { lamp: { version: "2.0.0" } } },
      lamp: { version: "1.2.0" },
    },
  }],
  "npm 3, as a shrinkwrap": ["npm-shrinkwrap.json", {
    lockfileVersion: 3,
    packages: {
      "": { name: "app" },
      "node_modules/@acme/desk": { version: "0.1.0" },
      "node_modules/@acme/desk/node_modules/lamp": { version: "3.0.0" },
      "node_modules/a": { resolved: "packages/a", link: true },
      "node_modules/lamp": { version: "1.2.0" },
      "packages/a/node_modules/lamp": { version: "2.0.0" },
    },
  }],
  "pnpm 5": [
    "pnpm-lock.yaml",
    "lockfileVersion: 5.4\nimporters:\n  .:\n    dependencies:\n      '@acme/desk': 0.1.0_wood@1.0.0\n      lamp: 1.2.0\n" +
    "  packages/a:\n    dependencies:\n      lamp: 2.0.0\npackages:\n  /@acme/desk/0.1.0_wood@1.0.0:\n    dev: false\n" +
    "  /lamp/3.0.0:\n    resolution: {integrity: sha512-AA==}\n",
  ],
  "pnpm 9": [
    "pnpm-lock.yaml",
    "lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n    devDependencies:\n      lamp:\n        specifier: ^1\n" +
    "        version: 1.2.0(wood@1.0.0)\n\n  packages/a:\n    dependencies:\n      lamp:\n        specifier: ^2\n" +
    "        version: 2.0.0\n\npackages:\n\n  '@acme/desk@0.1.0':\n    resolution: {integrity: sha512-AA==}\n\n" +
    "  lamp@3.0.0:\n    resolution: {integrity: sha512-AA==}\n\nsnapshots:\n\n  lamp@3.0.0: {}\n",
  ],
  "classic yarn, with CRLF": [
    "yarn.lock",
    ('# yarn lockfile v1\n\n"@acme/desk@*":\n  version "0.1.0"\n  dependencies:\n    lamp "^3"\n\n' +
      'lamp@1.2.0, lamp@^1:\n  version "1.2.0"\n\nlamp@^2:\n  version "2.0.0"\n\nlamp@^3:\n  version "3.0.0"\n')
      .replaceAll("\n", "\r\n"),
  ],
  "yarn berry": [
    "yarn.lock",
    '__metadata:\n  version: 8\n\n"@acme/desk@npm:*":\n  version: 0.1.0\n  dependencies:\n    lamp: "npm:^3"\n\n' +
    '"lamp@npm:1.2.0, lamp@npm:^1":\n  version: 1.2.0\n\n"lamp@npm:^2":\n  version: 2.0.0\n\n"lamp@npm:^3":\n  version: 3.0.0\n',
  ],
  "deno 3": ["deno.lock", {
    version: "3",
    packages: {
      specifiers: { "npm:lamp@^1": "npm:lamp@1.2.0", "npm:lamp@^2": "npm:lamp@2.0.0" },
      npm: { "@acme/desk@0.1.0": {}, "lamp@1.2.0": {}, "lamp@2.0.0": {}, "lamp@3.0.0": {} },
    },
    workspace: { dependencies: ["npm:lamp@^1"], members: { "packages/a": { dependencies: ["npm:lamp@^2"] } } },
  }],
  "deno 5": ["deno.lock", {
    version: "5",
    specifiers: { "npm:lamp@1": "1.2.0_wood@1.0.0", "npm:lamp@2": "2.0.0" },
    npm: { "@acme/desk@0.1.0_@acme+wood@1.0.0": {}, "lamp@1.2.0_wood@1.0.0": {}, "lamp@2.0.0": {}, "lamp@3.0.0": {} },
    workspace: {
      dependencies: ["npm:lamp@1"],
      members: { "packages/a": { packageJson: { dependencies: ["npm:lamp@2"] } } },
    },
  }],
};

for (const [kind, [name, lockfile]] of Object.entries(WORKSPACES)) {
  Deno.test(`${kind}: each folder gets its own version, and another locked one can be named`, async () => {
    await using s = new LibraryProject();
    s.files({
      [`app/${name}`]: lockfile,
      "app/package.json": { dependencies: { lamp: "^1" } },
      "app/packages/a/package.json": { dependencies: { lamp: "^2" } },
    });
    const nested = kind.startsWith("pnpm")
      ? ".pnpm/lamp@3.0.0"
      : kind.startsWith("deno")
      ? ".deno/lamp@3.0.0"
      : "@acme/desk";
    s.install("app/node_modules/lamp", "1.2.0");
    s.install("app/packages/a/node_modules/lamp", "2.0.0");
    s.install(`app/node_modules/${nested}/node_modules/lamp`, "3.0.0");
    s.install("app/node_modules/@acme/desk", "0.1.0");
    assert.deepEqual(
      await Promise.all([s.found("lamp"), s.found("lamp", MEMBER), s.found("lamp@3"), s.found("@acme/desk/legs")]),
      [
        ["1.2.0", "node_modules/lamp/README.md"],
        ["2.0.0", "packages/a/node_modules/lamp/README.md"],
        ["3.0.0", `node_modules/${nested}/node_modules/lamp/README.md`],
        ["0.1.0", "node_modules/@acme/desk/README.md"],
      ],
    );
  });
}

Deno.test("pnpm 6 without a workspace, and an alias by either name", async () => {
  await using s = new LibraryProject();
  s.file(
    "app/pnpm-lock.yaml",
    "lockfileVersion: '6.0'\ndependencies:\n  light:\n    specifier: npm:lamp@1\n    version: /lamp@1.2.0\n",
  );
  s.install("app/node_modules/.pnpm/lamp@1.2.0/node_modules/lamp", "1.2.0");
  Deno.symlinkSync(".pnpm/lamp@1.2.0/node_modules/lamp", `${s.root}/node_modules/light`);
  for (const name of ["light", "lamp"]) {
    assert.deepEqual(await s.found(name), ["1.2.0", "node_modules/light/README.md"]);
  }
});

Deno.test("yarn's Plug'n'Play archives are searched", async () => {
  await using s = new LibraryProject();
  s.file("app/yarn.lock", '__metadata:\n  version: 8\n\n"@acme/desk@npm:*":\n  version: 0.1.0\n');
  const archive = ".yarn/berry/cache/@acme-desk-npm-0.1.0-0123456789-10c0.zip";
  s.file(`user/${archive}`, zipSync({ "node_modules/@acme/desk/README.md": strToU8("Dimming") }));
  assert.deepEqual(await s.found("@acme/desk"), ["0.1.0", `~/${archive}#README.md`]);
  await s.cite({ kind: "docs", id: (await s.docs("@acme/desk")).results[0].id });
  assert.equal(await s.claimStatus(), "supported");
});

Deno.test("Deno's cache holds npm packages, JSR packages and modules imported by address", async () => {
  await using s = new LibraryProject();
  const cached = (path) => `user/deno/remote/https/modules.example/${sha256(path)}`;
  const trailer = '\n// denoCacheMetadata={"headers":{"x":"dimming"}}';
  s.install("user/deno/npm/npm.example/lamp/1.2.0", "1.2.0");
  s.files({
    "app/deno.lock": {
      version: "5",
      npm: { "lamp@1.2.0": {} },
      jsr: { "@acme/desk@0.1.0": {} },
      remote: { "https://modules.example/x/shade@v2.0.0/mod.ts": "00" },
    },
    [cached("/@acme/desk/0.1.0_meta.json")]: JSON.stringify({ manifest: { "/mod.ts": {}, "/absent.ts": {} } }) +
      trailer,
    [cached("/@acme/desk/0.1.0/mod.ts")]: `export function dimming() {}${trailer}`,
    [cached("/x/shade@v2.0.0/mod.ts")]: `export const dimming = 2;${trailer}`,
  });
  const options = { env: { DENO_DIR: `${s.userHome}/deno` } };
  assert.deepEqual(await s.found("lamp", {}, options), ["1.2.0", "~/deno/npm/npm.example/lamp/1.2.0/README.md"]);
  const excerpts = async (name) => (await s.docs(name, "dimming", {}, options)).results.map(({ excerpt }) => excerpt);
  assert.deepEqual(await excerpts("jsr:@acme/desk"), ["export function dimming() {}"]);
  assert.deepEqual(await excerpts("shade"), ["export const dimming = 2;"]);
});

Deno.test("cargo: the member's own version, from the registry's sources or vendor, and never a release for a commit", async () => {
  await using s = new LibraryProject();
  const crate = (name, version, rest = 'source = "registry+https://crates.example"') =>
    `[[package]]\nname = "${name}"\nversion = "${version}"\n${rest}\n`;
  const source = (folder, version) => ({
    [`${folder}/Cargo.toml`]: `[package]\nname = "x"\nversion = "${version}"\n`,
    [`${folder}/src/lib.rs`]: "pub fn dimming() {}",
  });
  s.files({
    "app/Cargo.lock": crate("app", "0.1.0", 'dependencies = ["lamp_core 1.2.0"]') +
      crate("a", "0.1.0", 'dependencies = ["lamp_core 2.0.0"]') +
      crate("lamp_core", "1.2.0") + crate("lamp_core", "2.0.0") +
      crate("fork", "1.0.0", 'source = "git+https://git.example/fork#00"'),
    "app/Cargo.toml": '[package]\nname = "app"\n',
    "app/packages/a/Cargo.toml": '[package]\nname = "a"\n',
    ...source("user/.cargo/registry/src/index-00/lamp_core-1.2.0", "1.2.0"),
    ...source("user/.cargo/registry/src/index-00/fork-1.0.0", "1.0.0"),
    ...source("app/vendor/lamp_core", "2.0.0"),
  });
  assert.deepEqual(await s.found("lamp-core"), ["1.2.0", "~/.cargo/registry/src/index-00/lamp_core-1.2.0/src/lib.rs"]);
  assert.deepEqual(await s.found("lamp_core", MEMBER), ["2.0.0", "vendor/lamp_core/src/lib.rs"]);
  assert.match((await s.docs("fork")).notes[0], /not installed/);
});

for (
  const [name, environment] of [["uv.lock", "app/.venv"], [
    "poetry.lock",
    "user/.cache/pypoetry/virtualenvs/app-py3.12",
  ]]
) {
  Deno.test(`${name}: any spelling of the name, the installed one of two versions, and only its own files`, async () => {
    await using s = new LibraryProject();
    const site = `${environment}/lib/python3.12/site-packages`;
    s.files({
      [`app/${name}`]: ["1.2.0", "2.0.0"].map((version) => `[[package]]\nname = "py-lamp"\nversion = "${version}"\n`)
        .join("\n"),
      [`${site}/Py_Lamp-1.2.0.dist-info/RECORD`]: "lamp/core.py,sha256=AA,20\r\n../../../../src/notes.py,,\r\n",
      [`${site}/lamp/core.py`]: "def dimming(): pass",
      [`${site}/other/core.py`]: "dimming = 1",
      "app/src/notes.py": "dimming = 2",
    });
    const { version, results } = await s.docs("PY.Lamp");
    assert.deepEqual([version, results.map(({ excerpt }) => excerpt)], ["1.2.0", ["def dimming(): pass"]]);
    assert.match(await s.refusal("docs", { library: "lamp", topic: "x" }), /Similar names: py-lamp/);
  });
}

Deno.test("go: a package's path or a short name, replacements, the module cache and vendor", async () => {
  await using s = new LibraryProject();
  s.files({
    "app/go.mod":
      "module app\n\nrequire example.com/desk v0.1.0\n\nrequire (\n\texample.com/Acme/lamp/v2 v2.1.0 // indirect\n" +
      "\texample.com/local v1.0.0\n)\n\nreplace example.com/desk => example.com/fork v0.2.0\nreplace (\n\texample.com/local v1.0.0 => ../local\n)\n",
    "user/go/pkg/mod/example.com/!acme/lamp/v2@v2.1.0/lamp.go": "func Dimming() {}",
    "app/vendor/modules.txt": "# example.com/desk v0.1.0 => example.com/fork v0.2.0\n## explicit\nexample.com/desk\n",
    "app/vendor/example.com/desk/desk.go": "func Dimming() {}",
  });
  for (const name of ["lamp", "example.com/Acme/lamp/v2/bulb"]) {
    assert.deepEqual(await s.found(name), ["v2.1.0", "~/go/pkg/mod/example.com/!acme/lamp/v2@v2.1.0/lamp.go"]);
  }
  assert.deepEqual(await s.found("example.com/desk"), ["v0.2.0", "vendor/example.com/desk/desk.go"]);
  assert.match(await s.refusal("docs", { library: "example.com/local", topic: "x" }), /not a dependency in go.mod/);
});

Deno.test("a prefix picks the ecosystem, and a damaged lockfile is named but not quoted", async () => {
  await using s = new LibraryProject();
  assert.match(await s.refusal("docs", { library: "lamp", topic: "x" }), /no usable lockfile/);
  s.lamp();
  s.files({ "app/uv.lock": '[[package]]\nname = "lamp"\nversion = "9.0"\n', "app/Cargo.lock": "private words" });
  const { version, notes } = await s.docs("lamp");
  assert.equal(version, "1.2.0");
  assert.match(notes.join(" "), /Cargo.lock cannot be read.*Also locked: 9.0 \(uv.lock\)/);
  assert.doesNotMatch(notes.join(" "), /private/);
  assert.equal((await s.docs("pypi:lamp")).version, "9.0");
});
