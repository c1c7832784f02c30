// The README and docs/ lead only to pages, headings, commands and flags that exist.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { marked } from "marked";
import project from "../deno.json" with { type: "json" };
import english from "../lang/en.json" with { type: "json" };
import { COMMANDS } from "../src/cli/commands.ts";
import { exists, PROJECT } from "./support/scratch.ts";

const pagesIn = (folder) =>
  [...Deno.readDirSync(`${PROJECT}/${folder}`)].map(({ name }) => `${folder}/${name}`).filter((path) =>
    path.endsWith(".md")
  );
const [TOP, REFERENCE] = [pagesIn("docs"), pagesIn("docs/reference")];
const PAGES = new Map(["README.md", "CHANGELOG.md", ...TOP, ...REFERENCE].map((page) => {
  const tokens = [];
  marked.walkTokens(marked.lexer(Deno.readTextFileSync(`${PROJECT}/${page}`)), (token) => void tokens.push(token));
  return [page, tokens];
}));
const tokensOf = (page, ...types) => PAGES.get(page).filter(({ type }) => types.includes(type));

/** As GitHub names a heading. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) => text.toLowerCase().replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-"));

const linksOf = (page) =>
  tokensOf(page, "link", "image").filter(({ href }) => !/^\w+:/.test(href)).map(({ href }) => {
    const [path, anchor] = href.split("#");
    return { page, href, anchor, target: path ? join(dirname(page), path) : page };
  });

/** What follows `program` wherever a page shows it as a command, up to the end of that command. */
function shown(program) {
  const command = new RegExp(`(?:^|[|(] ?|\\S=\\S+ |-- |&& )${program}( [^|#)>\\n]*|$)`, "gm");
  return [...PAGES.keys()].flatMap((page) =>
    tokensOf(page, "code", "codespan").flatMap(({ type, text }) => {
      const lines = text.replace(type === "code" ? /\\\n/g : /\n/g, " ");
      return [...lines.matchAll(command)].map(([, rest]) => ({ page, rest: rest.trim() }));
    })
  );
}

/** The words of a command line that its help does not know. */
function unknownIn(rest) {
  const words = rest.replace(/"[^"]*"|'[^']*'/g, "TEXT").split(" -- ")[0].split(/[\s[\]]+/).filter(Boolean);
  const name = /^[a-z]/.test(words[0] ?? "") ? words.shift() : "session";
  if (!Object.hasOwn(COMMANDS, name)) return [name];
  const flags = [...COMMANDS[name].flags, "language", "help", "version"].map((flag) => `--${flag}`);
  const usage = english[`help.${name}.usage`];
  const takesAWord = new RegExp(`^warrant ${name} +[a-z]`, "m").test(usage);
  const isUnknownWord = takesAWord && /^[a-z][a-z-]*$/.test(words[0] ?? "") &&
    !new RegExp(`^warrant ${name} +(\\S+\\|)?${words[0]}\\b`, "m").test(usage);
  return words.filter((word, at) => /^--/.test(word) ? !flags.includes(word) : at === 0 && isUnknownWord);
}

Deno.test("every relative link and anchor resolves", () => {
  const links = [...PAGES.keys()].flatMap(linksOf);
  assert(links.length > 100);
  const broken = links.filter(({ target, anchor }) =>
    !exists(`${PROJECT}/${target}`) || (anchor && !anchorsOf(target).includes(anchor))
  );
  assert.deepEqual(broken.map(({ page, href }) => `${page}: ${href}`), []);
});

Deno.test("the README links every top page, and those link every reference page", () => {
  const unlinked = (pages, from) =>
    pages.filter((page) => !from.flatMap(linksOf).some(({ target }) => target === page));
  assert.deepEqual([...unlinked(TOP, ["README.md"]), ...unlinked(REFERENCE, TOP)], []);
});

Deno.test("every command, flag and task that is shown exists", () => {
  assert.deepEqual(["fly", "desktop fly", "audit --offline"].flatMap(unknownIn), ["fly", "fly", "--offline"]);
  // `warrant format`, `seal` and `commit` begin lines of stored files.
  const commands = shown("(?:dist/)?warrant").filter(({ rest }) => !/^(format|seal|commit) /.test(rest));
  const tasks = shown("(?:npx -y deno@\\S+|deno) task").filter(({ rest }) => rest);
  assert(commands.length > 100 && tasks.length > 5);
  const wrong = [
    ...commands.filter(({ rest }) => unknownIn(rest).length > 0),
    ...tasks.filter(({ rest }) => !Object.hasOwn(project.tasks, rest.split(" ")[0])),
  ];
  assert.deepEqual(wrong, []);
});

Deno.test("every page that a message names exists", () => {
  const named = Object.values(english).join("\n").match(/docs\/[\w/-]+\.md/g);
  assert.deepEqual(named.filter((page) => !PAGES.has(page)), []);
});
