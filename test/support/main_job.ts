// What any installed form of Warrant must do.
import assert from "node:assert/strict";
import { LedgerProject } from "./ledger.ts";
import { PROJECT } from "./scratch.ts";

/** Covers this checkout and its build. */
const WITHOUT_CHECKOUT = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', PROJECT];

/** A project whose Warrant is the program `installed`, which cannot see the checkout. */
export class Installed extends LedgerProject {
  installed;

  spawn(args, options) {
    return super.spawn(args, { wrap: WITHOUT_CHECKOUT, program: this.installed, ...options });
  }

  /** A proven run on the real desktop, and a signoff. Gives the program that a hook would run, having run it. */
  async doMainJob() {
    const script = this.file("free-disk.json", Deno.readFileSync(`${PROJECT}/examples/free-disk.json`));
    const { code, stderr, ended } = await this.run(["--provider", "script", "--model", script]);
    assert.equal(code, 0, stderr);
    assert.match(JSON.stringify(ended), /% \/home\/desktop/);
    assert.match((await this.warrant(["history", "0"])).stdout, /df reported how full the disk is/);
    await this.prove();
    assert.equal((await this.ask("close")).code, 0);
    assert.equal((await this.warrant(["audit"])).code, 0);

    await this.piped(["hook", "install", "claude-code", "--scope", "project"]);
    const read = (name) => JSON.parse(Deno.readTextFileSync(`${this.root}/${name}`));
    const [{ hooks: [{ command }] }] = read(".claude/settings.json").hooks.PreToolUse;
    const event = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "git reset --hard" } };
    assert.match((await this.piped(["-c", command], event, { program: "sh" })).stdout, /"deny"/);
    return read(".mcp.json").mcpServers.warrant.command;
  }
}
