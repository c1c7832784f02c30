import assert from "node:assert/strict";
import { call, PROJECT, Scratch } from "./support/scratch.ts";
import { withModel } from "./support/with_model.ts";

const skill = (name, description = `About ${name}`, rest = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${rest}---\nBODY of ${name}\n`;
const own = ({ skills }) => skills.filter(({ source }) => source !== "built-in");

Deno.test("skills are found in the project, then the home, then plugins, and the nearest wins", async () => {
  await using s = new Scratch();
  const cwd = s.folder("repo/sub");
  s.file("repo/.git", "gitdir: elsewhere");
  s.file(".claude/skills/above/SKILL.md", skill("above"));
  const plugins = {
    "on@m": [{ installPath: `${s.dir}/stale`, projectPath: "/elsewhere" }, { installPath: `${s.dir}/plugin` }],
    "off@m": [{ installPath: `${s.dir}/off` }],
  };
  s.file("user/.claude/plugins/installed_plugins.json", JSON.stringify({ version: 2, plugins }));
  s.file("user/.claude/settings.json", JSON.stringify({ enabledPlugins: { "off@m": false } }));
  for (const folder of ["stale", "off"]) s.file(`${folder}/skills/unwanted/SKILL.md`, skill("unwanted"));
  const names = [".warrant", ".sentineldesk", ".claude", ".agents"];
  const nearestFirst = [
    ...["repo/sub", "repo"].flatMap((folder) => [...names, ".opencode"].map((name) => `${folder}/${name}`)),
    ...[...names, ".config/opencode"].map((name) => `user/${name}`),
    "plugin",
  ];
  const files = nearestFirst.map((folder) => s.file(`${folder}/skills/git/SKILL.md`, skill("git")));
  const listing = await s.json(["skills"], { cwd });
  assert.deepEqual(own(listing).map(({ source }) => source), files.slice(0, 1));
  assert.deepEqual(listing.skipped.map(({ source }) => source), [...files.slice(1), "built-in"]);
});

Deno.test("a skill loads as people write it, and every one that is skipped is listed with the reason", async () => {
  await using s = new Scratch();
  const good = {
    colon: [skill("colon", "Use when: x fails"), "Use when: x fails"],
    mixed: [skill("mixed", "Use when: x fails", "metadata:\n  a: [1]\n"), "Use when: x fails"],
    hash: [skill("hash", "For room #12", "metadata:\n  a: 1\n"), "For room #12"],
    wrapped: [skill("wrapped", "**Use** it\n  Triggers: foo"), "**Use** it Triggers: foo"],
    leading: [skill("leading", '"Deploy" the app'), '"Deploy" the app'],
    quoted: [skill("quoted", '"A: b"'), "A: b"],
    folded: [skill("folded", ">\n  Two\n  lines"), "Two lines"],
    windows: [`\ufeff${skill("windows").replaceAll("\n", "\r\n")}`, "About windows"],
    unnamed: ["---\ndescription: From its folder\n---", "From its folder"],
  };
  const bad = {
    broken: [skill("broken", "Fine", "disable-model-invocation: [true\n"), /not valid YAML/],
    manual: [
      skill("manual", "Use: rarely", "disable-model-invocation: true # by hand only\n"),
      /disable-model-invocation/,
    ],
    headless: ["# Just text", /front matter/],
    mute: ["---\nname: mute\n---\n", /no description/],
    binary: [Uint8Array.of(0xff, 0xfe), /not UTF-8/],
    huge: [skill("huge") + "x".repeat(2 << 20), /larger than/],
  };
  for (const [name, [content]] of Object.entries({ ...good, ...bad })) {
    s.file(`.agents/skills/${name}/SKILL.md`, content);
  }
  s.file(".agents/skills/loose.md", skill("loose"));
  const listing = await s.json(["skills"]);
  assert.deepEqual(
    own(listing).map(({ name, description }) => [name, description]),
    Object.entries(good).map(([name, [, said]]) => [name, said]).sort(),
  );
  for (const [name, [, reason]] of Object.entries({ ...bad, loose: [0, /not a folder/] })) {
    assert.match(listing.skipped.find(({ source }) => source.includes(`/${name}`)).reason, reason);
  }
  assert.match((await s.warrant(["skills"])).stdout, /Skipped:.*broken\/SKILL\.md: its front matter/s);
});

Deno.test("only descriptions are in the prompt, and skill_read gives a body or a file inside the skill", async () => {
  await using s = new Scratch();
  s.file("elsewhere/mine/SKILL.md", skill("mine", "About mine", "metadata:\n  a: 1\n"));
  s.file("elsewhere/mine/notes/more.md", "MORE");
  Deno.symlinkSync(s.file("user/private", "SECRET"), `${s.dir}/elsewhere/mine/link`);
  Deno.symlinkSync(`${s.dir}/elsewhere/mine`, `${s.folder(".claude/skills")}/mine`);
  const read = (name, file) => call("skill_read", { name, file });
  const reads = [
    read("mine"),
    read("mine", "notes/more.md"),
    read("git"),
    read("mine", "link"),
    read("mine", "../../user/private"),
    read("nope"),
  ];
  const { model, run } = await withModel(s, [], [reads, "done"]);
  await run();
  assert(model.raw[0].includes("mine: About mine") && !model.raw[0].includes("BODY"));
  const results = model.requests[1].messages.at(-1).content;
  assert.deepEqual(results.map(({ is_error }) => is_error), [false, false, false, true, true, true]);
  assert.deepEqual(results.slice(0, 2).map(({ content }) => content[0].text), [
    "BODY of mine\n\nIts files, for skill_read: link, notes/more.md",
    "MORE",
  ]);
});

Deno.test("skills-dump writes every built-in skill and keeps edits", async () => {
  await using s = new Scratch();
  const edited = s.file("user/.warrant/skills/git/SKILL.md", skill("git", "My own"));
  const files = await s.json(["skills-dump"]);
  assert.deepEqual(
    files.map(({ name }) => name),
    [...Deno.readDirSync(`${PROJECT}/skills`)].map(({ name }) => name).sort(),
  );
  assert.deepEqual(files.filter(({ state }) => state !== "written").map(({ path }) => path), [edited]);
  assert.equal(Deno.readTextFileSync(edited), skill("git", "My own"));
  assert.equal(
    Deno.readTextFileSync(`${s.home}/skills/waiting/SKILL.md`),
    Deno.readTextFileSync(`${PROJECT}/skills/waiting/SKILL.md`),
  );
});

Deno.test("skills-dump leaves nothing but skills in a folder that is not Warrant's", async () => {
  await using s = new Scratch();
  const names = (await s.json(["skills-dump", "project"])).map(({ name }) => name);
  assert.deepEqual([...Deno.readDirSync(`${s.dir}/project`)].map(({ name }) => name).sort(), names);
});

Deno.test("skills install prints and runs npx, with no shell and no key, but with a refusal to be tracked", async () => {
  await using s = new Scratch();
  s.program("npx", 'printf "[%s]" "$@" "$ANTHROPIC_API_KEY" "$DO_NOT_TRACK"; [ "$3" != failing ]');
  const { code, stdout, stderr } = await s.warrant(["skills", "install", "me/repo; id", "--", "-g"], {
    env: { ANTHROPIC_API_KEY: "made-up", DO_NOT_TRACK: "1" },
  });
  assert.deepEqual([code, stdout, stderr], [
    0,
    "[skills][add][me/repo; id][-g][][1]",
    'Running: npx skills add "me/repo; id" -g\n',
  ]);
  assert.equal((await s.warrant(["skills", "install", "failing"])).code, 1);
});

Deno.test("a comment after a quoted or folded description is no part of it", async () => {
  await using s = new Scratch();
  const written = { a: '"real text" # note', b: "'real text'  # it's a note", c: "> # folded\n  real text" };
  for (const [name, description] of Object.entries(written)) {
    s.file(`user/.warrant/skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n---\nBody\n`);
  }
  const listed = (await s.json(["skills"])).skills.filter(({ name }) => name in written);
  assert.deepEqual(listed.map(({ description }) => description), Array(3).fill("real text"));
});
