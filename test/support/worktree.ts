// A git project whose fingerprint is taken in this process.
import { Worktree } from "../../src/ledger/worktree/worktree.ts";
import { LedgerProject } from "./ledger.ts";

export class Tree extends LedgerProject {
  store = `${this.home}/stores/project`;

  /** A new object each time, so that only the cache on disk is shared. */
  worktree(root = this.root, home = this.home) {
    const folder = `${home}/stores/${root === this.root ? "project" : "other"}`;
    return new Worktree({ project: { root, home, folder, hash: "" }, compartment: {} });
  }

  /** Records the rules, with this scratch user's git settings. */
  async start(root = this.root) {
    const { get } = Deno.env;
    Deno.env.get = (name) => this.env[name];
    const taking = this.worktree(root).baseline();
    Deno.env.get = get;
    return this.baseline = JSON.parse(JSON.stringify(await taking));
  }

  digest(root) {
    return this.worktree(root).fingerprint(this.baseline);
  }

  files(root) {
    return this.worktree(root).files(this.baseline);
  }

  sh(script) {
    const { success, stderr } = new Deno.Command("sh", {
      args: ["-ec", script],
      cwd: this.root,
      env: this.env,
      clearEnv: true,
    })
      .outputSync();
    if (!success) throw new Error(`${script}: ${new TextDecoder().decode(stderr)}`);
  }
}
