// A git project with a bug and a check that shows it, driven through the ledger's commands.
import assert from "node:assert/strict";
import { Project } from "./project.ts";

export const TESTS = {
  id: "tests",
  text: "the suite passes",
  check: { argv: ["grep", "-q", "mended", "src/parse.js"] },
};
export const BUGFIX = {
  summary: "Fix parser",
  task_kind: "bugfix",
  claims: [{ text: "Escaped quotes parse", kind: "behavioral_fact", materiality: "critical" }],
  criteria: [TESTS],
};
export const PROOF = {
  run_checks: ["tests"],
  evidence: [{ claim: "c1", kind: "file", path: "src/parse.js" }, { claim: "c1", kind: "check", criterion: "tests" }],
  claims: [{ id: "c1", status: "supported" }],
};

export class LedgerProject extends Project {
  constructor() {
    super();
    this.file("app/src/parse.js", "broken\n");
    this.file("app/.gitignore", "build/\n");
    this.commit();
  }

  /** Runs Warrant in the project, with `input` on stdin. */
  async piped(args, input = "", options = {}) {
    const running = this.spawn(args, { cwd: this.root, ...options });
    const text = typeof input === "string" || input instanceof Uint8Array ? input : JSON.stringify(input);
    await running.stdin.write(typeof text === "string" ? new TextEncoder().encode(text) : text).catch(() => {});
    await running.stdin.close().catch(() => {});
    return running.done;
  }

  /** The reply, with the exit `code`. */
  async ask(operation, input = {}, ...flags) {
    const { code, stdout, stderr } = await this.piped([operation, "--json", ...flags], input);
    assert(stdout, stderr);
    return { code, ...JSON.parse(stdout) };
  }

  /** The error that an operation must end in. */
  async refusal(operation, input, ...flags) {
    const { code, stdout, stderr } = await this.piped([operation, "--json", ...flags], input);
    assert(code !== 0 && stdout === "", stdout);
    return stderr;
  }

  mend() {
    this.file("app/src/parse.js", "mended\n");
  }

  /** Takes a bugfix up to the point where it could be closed, and gives its id. */
  async prove() {
    const { run_id } = await this.ask("assess", BUGFIX);
    await this.ask("checkpoint", { run_checks: ["tests"] });
    this.mend();
    assert.deepEqual((await this.ask("checkpoint", PROOF)).unresolved, []);
    return run_id;
  }
}

/** Each gap as `kind:id:status`. */
export const gapsOf = ({ unresolved }) =>
  unresolved.map(({ kind, id, status }) => [kind, id, status].filter(Boolean).join(":"));
