// A git project that holds credentials, as a root for the guard.
import assert from "node:assert/strict";
import { Scratch } from "./scratch.ts";

/** Not shaped like a secret, so only the guard can keep it in. */
export const CANARY = "plumtreecanary";

export class Project extends Scratch {
  root = this.folder("app");

  constructor() {
    super();
    this.file("user/.gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n");
    this.file("outside/notes.txt", CANARY);
    this.file("app/README.md", "# Lantern\n");
    this.git("init");
    this.commit();
  }

  git(...args) {
    const { success, stdout, stderr } = new Deno.Command("git", { args, cwd: this.root, env: this.env, clearEnv: true })
      .outputSync();
    assert(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout).trim();
  }

  commit() {
    this.git("add", "-A");
    this.git("commit", "-m", "A change");
  }

  /** A text is split at its spaces. Whatever the command, the canary must not come back. */
  async exec(tier, command, flags = ["--yes"], env = {}) {
    const argv = typeof command === "string" ? command.split(" ") : command;
    const args = ["exec", "--allow", tier, "--root", this.root, "--json", ...flags, "--", ...argv];
    const { stdout, stderr } = await this.warrant(args, { env });
    assert(!(stdout + stderr).includes(CANARY), `${command}: ${stdout}`);
    assert(stdout, stderr);
    return JSON.parse(stdout);
  }

  async output(tier, command) {
    const result = await this.exec(tier, command);
    assert.equal(result.exit_code, 0, `${command}: ${JSON.stringify(result)}`);
    return result.output;
  }
}
