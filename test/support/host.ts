// A host's session, played by sending its events to the hook.
import assert from "node:assert/strict";
import { BUGFIX } from "./ledger.ts";

export const riskOf = (action) => ({
  risk: { action, intent: "tidy", blast_radius: "a folder", safety_case: "a copy" },
});

export class HostSession {
  #calls = 0;

  constructor(project, id = "s1", host = "claude-code") {
    Object.assign(this, { project, id, host });
  }

  /** What the hook printed, or undefined. */
  async send(hook_event_name, fields = {}, options = {}) {
    const event = { session_id: this.id, cwd: this.project.root, hook_event_name, ...fields };
    const { code, stdout, stderr } = await this.project.piped(["hook", this.host], event, options);
    assert.deepEqual([code, stderr], [0, ""]);
    assert.doesNotMatch(stdout, /"permissionDecision":"allow"/);
    return stdout ? JSON.parse(stdout) : undefined;
  }

  async start(fields = { source: "startup" }) {
    return (await this.send("SessionStart", fields))?.hookSpecificOutput.additionalContext;
  }

  /** Why the call was refused, or undefined. */
  async refusal(tool_name, tool_input, fields = {}) {
    const answer = await this.send("PreToolUse", {
      tool_name,
      tool_input,
      tool_use_id: `t${++this.#calls}`,
      ...fields,
    });
    if (!answer) return undefined;
    const { permissionDecisionReason, ...rest } = answer.hookSpecificOutput;
    assert.deepEqual(rest, { hookEventName: "PreToolUse", permissionDecision: "deny" });
    return permissionDecisionReason;
  }

  before(command, fields) {
    return this.refusal("Bash", { command }, fields);
  }

  after(command, stdout = "", fields = {}) {
    const tool_response = this.host === "codex" ? stdout : { stdout, stderr: "", interrupted: false };
    return this.send("PostToolUse", { ...this.#shell(command), tool_response, ...fields });
  }

  fail(command, error = "Exit code 1\n1 failed", fields = {}) {
    return this.send("PostToolUseFailure", { ...this.#shell(command), error, ...fields });
  }

  stop(last_assistant_message = "Done.", fields = {}) {
    return this.send("Stop", { last_assistant_message, stop_hook_active: false, ...fields });
  }

  /** Performs an operation, and reports it as a call of the MCP tool. */
  async sentinel(operation, input = BUGFIX) {
    const reply = await this.project.ask(operation, input);
    await this.send("PostToolUse", {
      tool_name: "mcp__warrant__sentinel",
      tool_input: { operation, ...input },
      tool_response: [{ type: "text", text: JSON.stringify(reply) }],
    });
    return reply.run_id;
  }

  #shell(command) {
    return { tool_name: "Bash", tool_input: { command }, tool_use_id: `t${this.#calls}` };
  }
}
