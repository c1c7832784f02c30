// The rules that keep each part auditable alone.
import assert from "node:assert/strict";
import english from "../lang/en.json" with { type: "json" };
import { PARTS } from "../scripts/build.ts";
import { PAGE_ENTRY } from "../scripts/page.ts";
import { PROJECT } from "./support/scratch.ts";

const LAYERS = [
  "cli",
  "faces",
  "agent",
  "providers",
  "mcp",
  "desktop",
  "controller",
  "hub",
  "ledger",
  "guard",
  "trail",
  "base",
];
const STANDALONE = ["guard/executor.ts", "guard/mask.ts", "guard/roots.ts", "trail/chain.ts"];
const ENTRIES = ["main.ts", PAGE_ENTRY, ...Object.values(PARTS).filter((path) => path.endsWith(".ts"))];

/** Each of our modules, by its path under src/, with those that it imports, for types too. */
const imports = new Map();
for (const entry of ENTRIES) {
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry], cwd: PROJECT })
    .output();
  const ours = (specifier = "") => specifier.split(`${PROJECT}/src/`)[1];
  for (const { specifier, dependencies = [] } of JSON.parse(new TextDecoder().decode(stdout)).modules) {
    if (ours(specifier)) {
      imports.set(
        ours(specifier),
        dependencies.map(({ code, type }) => ours((code ?? type).specifier)).filter(Boolean),
      );
    }
  }
}
const source = (path) => Deno.readTextFileSync(`${PROJECT}/src/${path}`);
const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

function reachableFrom(path, seen = new Set()) {
  for (const next of imports.get(path)) if (!seen.has(next)) reachableFrom(next, seen.add(next));
  return [...seen];
}

Deno.test("every file under src/ is part of the program", () => {
  const args = [`${PROJECT}/src`, "-type", "f", "-not", "-name", "deno.json", "-printf", "%P\n"];
  const { stdout } = new Deno.Command("find", { args }).outputSync();
  assert.deepEqual([...imports.keys()].sort(), new TextDecoder().decode(stdout).trim().split("\n").sort());
});

Deno.test("imports point down the list of layers", () => {
  for (const [path, targets] of imports) {
    assert.notEqual(layerOf(path), -1, path);
    assert.deepEqual(targets.filter((target) => layerOf(target) < layerOf(path)), [], path);
  }
});

Deno.test("the agent, the providers and the faces cannot reach the machine", () => {
  for (const path of [...imports.keys()].filter((path) => /^(agent|providers|faces)\//.test(path))) {
    assert.deepEqual(
      reachableFrom(path).filter((target) => /^(desktop|controller|hub)\/|executor/.test(target)),
      [],
      path,
    );
  }
});

Deno.test("the modules that are audited alone import nothing of ours", () => {
  for (const path of STANDALONE) assert.deepEqual(imports.get(path), [], path);
});

Deno.test("only the executor starts a process, and only the output module prints", () => {
  const users = (pattern) => [...imports.keys()].filter((path) => pattern.test(source(path)));
  assert.deepEqual(users(/Deno\.(Command|spawn|run)\b|child_process/), ["guard/executor.ts"]);
  assert.deepEqual(users(/console\.|Deno\.std(out|err)\b(?!\.isTerminal)/).sort(), [
    "base/output.ts",
    "base/screen_output.ts",
  ]);
});

Deno.test("all interface text comes from lang/, and all of lang/ is used", () => {
  const code = [...imports.keys()].map(source).join("\n");
  assert.deepEqual(code.match(/\b(print|narrate|notice|new Failure)\(\s*["`][A-Za-z]+ [a-z]+.*/g), null);
  const families = [...code.matchAll(/\b(?:t|failure)\(`([\w.]+)\$\{/g)].map(([, prefix]) => prefix);
  const unused = Object.keys(english).filter((key) =>
    !code.includes(`"${key}"`) && !families.some((prefix) => key.startsWith(prefix))
  );
  assert.deepEqual(unused, []);
});
