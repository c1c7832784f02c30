// The built-in skills are prose, so nothing else notices when a tool or an argument that they name changes.
import assert from "node:assert/strict";
import policy from "../policy/tools.json" with { type: "json" };
import { argumentProblem } from "../src/agent/arguments.ts";
import * as ownTools from "../src/agent/own_tools.ts";
import { TOOLS } from "../src/desktop/tools/catalogue.ts";
import { PROJECT } from "./support/scratch.ts";

const MAX_DESCRIPTION = 85;
const BODY_LINES = { least: 15, most: 40 };
const FRONT_MATTER = /^---\nname: (.*)\ndescription: (.*)\n---\n\n([^]*)\n$/;
const CODE = /^```.*\n([^]*?)\n```$|`([^`]+)`/gm;
const SNAKE_CASE = /\b[a-z][a-z\d]*(?:_[a-z\d]+)+\b/g;

const OWN_TOOLS = new Map(Object.values(ownTools).map((tool) => [tool.name, tool]));
const KNOWN_WORDS = new Set([
  ...TOOLS.keys(),
  ...OWN_TOOLS.keys(),
  ...[...TOOLS.values()].flatMap(({ shape }) => Object.keys(shape.shape)),
  // The fields of results, and the kinds of denial.
  ...[...sources(`${PROJECT}/src/desktop`), Deno.readTextFileSync(`${PROJECT}/src/mcp/denials.ts`)]
    .flatMap((source) => source.match(/\b[a-z_]+(?=: )/g) ?? []),
]);

const skills = [...Deno.readDirSync(`${PROJECT}/skills`)].map(({ name: folder }) => {
  const text = Deno.readTextFileSync(`${PROJECT}/skills/${folder}/SKILL.md`);
  const [, name, description, body] = text.match(FRONT_MATTER) ?? assert.fail(`${folder}: malformed front matter`);
  return { folder, name, description, body };
});

function sources(folder) {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
    isDirectory ? sources(`${folder}/${name}`) : Deno.readTextFileSync(`${folder}/${name}`)
  );
}

function callProblem(name, json) {
  let args;
  try {
    args = JSON.parse(json);
  } catch {
    return "is not JSON";
  }
  if (OWN_TOOLS.has(name)) return argumentProblem(OWN_TOOLS.get(name), args);
  const inner = name === "batch" &&
    args.actions?.map(({ tool, arguments: given = {} }) => callProblem(tool, JSON.stringify(given))).find(Boolean);
  if (inner) return inner;
  return TOOLS.has(name) ? TOOLS.get(name).shape.safeParse(args).error?.message : "calls no known tool";
}

function codeProblem(code) {
  if (code.includes("\n")) return "is broken across lines";
  const [, word, json] = code.match(/^([a-z][a-z\d_]*)(?: (\{.*))?$/) ?? [];
  if (policy.runtimeOnly.names.includes(word)) return "is only for the runtime";
  if (json) return callProblem(word, json);
  if (word?.includes("_") && !KNOWN_WORDS.has(word)) return "is no tool, argument, field or denial";
}

function problemsIn(text) {
  const code = [...text.matchAll(CODE)].flatMap(([, block, span]) => span ?? block.split("\n"));
  const bare = text.replace(CODE, "").match(SNAKE_CASE) ?? [];
  return [
    ...code.filter(codeProblem).map((piece) => `${piece} ${codeProblem(piece)}`),
    ...bare.map((word) => `${word} is not in backticks`),
  ];
}

Deno.test("there are 24 built-in skills, each one file", () => {
  assert.equal(skills.length, 24);
  for (const { folder } of skills) assert.equal([...Deno.readDirSync(`${PROJECT}/skills/${folder}`)].length, 1, folder);
});

Deno.test("each skill has its folder's name, a short plain description and a short body", () => {
  for (const { folder, name, description, body } of skills) {
    assert.equal(name, folder);
    assert.match(name, /^[a-z\d]+(-[a-z\d]+)*$/);
    assert.match(description, /^Read (when|before) .*\.$/);
    assert.doesNotMatch(description, /: | #/);
    assert.ok(description.length <= MAX_DESCRIPTION, `${folder}: a description of ${description.length} characters`);
    const lines = body.split("\n").length;
    assert.ok(lines >= BODY_LINES.least && lines <= BODY_LINES.most, `${folder}: a body of ${lines} lines`);
  }
});

Deno.test("skills name only real tools, and their example calls pass the schemas", () => {
  const problems = skills.flatMap(({ folder, description, body }) =>
    problemsIn(`${description}\n${body}`).map((problem) => `${folder}: ${problem}`)
  );
  assert.deepEqual(problems, []);
});

Deno.test("the check finds each kind of mistake", () => {
  assert.deepEqual(problemsIn('`wait {"ms": 1}`, `timeout_ms`, `exit_code`, `bad_arguments`, `skill_read`'), []);
  for (
    const mistake of [
      "`get_weather`",
      "get_active_window",
      "`request_control`",
      "`release_control {}`",
      "`exit_code {}`",
      '`sleep {"ms": 1}`',
      "`wait {ms: 1}`",
      '`wait {"ms": "1"}`',
      '`wait {"ms": 1, "seconds": 1}`',
      '`wait\n{"ms": 1}`',
      "`tool_search {}`",
      '`batch {"actions": [{"tool": "wait"}]}`',
      "```text\nterminal_open {}\nterminal_run {}\n```",
    ]
  ) assert.equal(problemsIn(mistake).length, 1, mistake);
});
