import policy from "../../../policy/tools.json" with { type: "json" };
import { REDACTED } from "../../base/secret.ts";
import { changesThings, type JsonObject } from "../../mcp/catalogue.ts";
import type { Outcome } from "../../mcp/outcome.ts";
import type { Calls } from "../calls.ts";
import type { Limits } from "../limits.ts";
import type { Run } from "../run.ts";
import type { Toolbox } from "../toolbox.ts";
import { argumentProblem } from "../arguments.ts";
import type { Check, Finding, Problem } from "./check.ts";
import { flawIn, weigh } from "./conditions.ts";
import { observationOf } from "./observation.ts";

const NOT_OBSERVERS = [...policy.proof.notObservers.names, ...policy.runtimeOnly.names, ...policy.needVision.names];

/** Makes the observation that a check names, and judges it. */
export class Examiner {
  #observations = 0;

  constructor(
    private readonly run: Run,
    private readonly toolbox: Toolbox,
    private readonly limits: Limits,
    private readonly calls: Calls,
  ) {}

  /** Why Warrant could never make this check afresh, and any detail. Nothing is observed. */
  async obstacleTo(check: Check): Promise<[Problem, string?] | undefined> {
    const problem = await this.#flawIn(check);
    if (problem) return [problem];
    const { tool, origin } = this.toolbox.known(check.tool)!;
    if (this.limits.judge(tool, check.arguments, origin === "server") === "refuse") return ["refused"];
    const detail = argumentProblem(tool, check.arguments);
    return detail ? ["refused", detail] : undefined;
  }

  async examine(check: Check, by: Finding["by"]): Promise<Finding> {
    const name = this.toolbox.known(check.tool)?.tool.name ?? check.tool;
    const flaw = await this.#flawIn(check);
    const mayBeRecorded = by === "model" && (flaw === "notReadOnly" || flaw === "unknownTool");
    const made = flaw ? mayBeRecorded && this.#recorded(name, check.arguments) : await this.#observe(check);
    if (!made) {
      const isCommand = "command" in check.arguments || "argv" in check.arguments;
      return { ...check, by, passed: false, problem: flaw === "notReadOnly" && isCommand ? "notLatest" : flaw };
    }
    const seen = observationOf(name, check.arguments, made);
    // What is on record has lost its keys.
    if (mayBeRecorded) seen.isMasked ||= seen.text.includes(REDACTED);
    // Users may look for what they like, even for a word that they gave the tool.
    const { problem, observed } = flaw && !seen.isCommand
      ? { problem: flaw, observed: undefined }
      : weigh(check, by === "user" ? { ...seen, news: seen.text } : seen, this.run.keys.inPlace(seen.text));
    return { ...check, by, passed: !problem, problem, call: made.id, observed };
  }

  async #flawIn(check: Check): Promise<Problem | undefined> {
    const flaw = flawIn(check);
    const entry = this.toolbox.known(check.tool);
    if (flaw || !entry) return flaw ?? "unknownTool";
    if (entry.origin === "runtime" || NOT_OBSERVERS.includes(entry.tool.name)) return "notObserver";
    const onlyReads = !changesThings(entry.tool, check.arguments) ||
      await entry.onlyReads?.(check.arguments, this.run.signal);
    return onlyReads ? undefined : "notReadOnly";
  }

  async #observe(check: Check): Promise<Outcome & { id: string }> {
    const id = `check_${++this.#observations}`;
    return { ...await this.calls.observe(this.run.main, { id, name: check.tool, arguments: check.arguments }), id };
  }

  #recorded(name: string, args: JsonObject): Outcome & { id: string } | undefined {
    const { latest } = this.run.changes;
    const gist = ({ timeout_ms: _, ...rest }: JsonObject): string => JSON.stringify(Object.entries(rest).sort());
    const isSame = latest?.call.name === name && gist(latest.call.arguments as JsonObject) === gist(args);
    return isSame ? latest.result : undefined;
  }
}
