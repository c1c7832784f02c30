// Someone who types the manual's commands into a shell, in a small project of theirs.
import assert from "node:assert/strict";
import { LibraryProject } from "./libraries.ts";
import { PROJECT, WARRANT } from "./scratch.ts";

export const blocksOf = (page) =>
  [...Deno.readTextFileSync(`${PROJECT}/${page}`).matchAll(/^```sh\n([^]*?)\n```/gm)].map(([, text]) => text);

/** The one shell block of `page` that holds `words`. */
export function block(page, words) {
  const found = blocksOf(page).filter((text) => text.includes(words));
  assert.equal(found.length, 1, `${page}: ${words}`);
  return found[0];
}

/** `text` with the reader's own values in place of the manual's. */
export const filled = (text, values) =>
  Object.entries(values).reduce((text, [shown, own]) => text.replaceAll(shown, own), text);

export class Reader extends LibraryProject {
  constructor() {
    super();
    Deno.symlinkSync(WARRANT, `${this.dir}/bin/warrant`);
    this.folder("user/code");
    for (const name of ["project", "code/app"]) Deno.symlinkSync(this.root, `${this.userHome}/${name}`);
    // The suite does not need Node.
    for (const name of ["npm", "node"]) this.program(name, "grep -q mended src/parse.js");
    this.files({ "app/package.json": { scripts: { test: "node --test" } } });
    this.lock({ zod: "4.0.0" });
    this.install("app/node_modules/zod", "4.0.0", { "README.md": "## Errors\n\nsafeParse returns the error.\n" });
    this.commit();
  }

  /** Starts one command, which may be signalled. */
  start(line) {
    return this.use(this.spawn(["-c", `exec ${line}`], { program: "sh", cwd: this.root }));
  }

  startInTerminal(text) {
    return this.use(this.spawn(["-qec", `set -e\n${text}`, "/dev/null"], { program: "script", cwd: this.root }));
  }

  /** Every command but the last must succeed, and the last exit with `code`. All that they print must fit `wanted`. */
  async types(text, wanted, code = 0) {
    const ended = await this.piped(["-ec", `exec 2>&1\n${text}`], "", { program: "sh" });
    assert.equal(ended.code, code, `${text}\n${ended.stdout}`);
    assert.match(ended.stdout, wanted);
    return ended.stdout;
  }
}
