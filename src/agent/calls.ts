import policy from "../../policy/tools.json" with { type: "json" };
import { isRecord } from "../base/shape.ts";
import { changesThings, type JsonObject, reachesDisplay, type Tool } from "../mcp/catalogue.ts";
import { type Outcome, textOutcome } from "../mcp/outcome.ts";
import type { Profile, Reply, ToolCall } from "../providers/provider.ts";
import { argumentProblem } from "./arguments.ts";
import { actionsOf } from "./batches.ts";
import type { Desk } from "./desk.ts";
import type { Answer } from "./events.ts";
import type { Limits } from "./limits.ts";
import { CALL_TOOL, DELEGATE, FINISH, TOOL_SEARCH } from "./own_tools.ts";
import type { Agent } from "./run.ts";
import { inTurns, isWait, type Scheduled } from "./schedule.ts";
import { shownToModel } from "./shown.ts";
import type { CallLabel, Entry, Toolbox } from "./toolbox.ts";
import { hasTwin, TWIN, twinArguments } from "./twins.ts";

export interface MadeCall {
  name: string;
  args: unknown;
  outcome: Outcome;
  isChange: boolean;
  actsOnScreen: boolean;
}

interface Planned extends Scheduled, Omit<MadeCall, "outcome"> {
  label: CallLabel;
  entry?: Entry;
  usesScreen: boolean;
}

/** Puts exactly this call to a person. */
export type AskPerson = (name: string, args: JsonObject) => Promise<Answer>;

/** Takes each of a reply's calls through the run's limits to exactly one result. */
export class Calls {
  constructor(
    private readonly profile: Profile,
    private readonly toolbox: Toolbox,
    private readonly limits: Limits,
    private readonly desk: Desk | undefined,
    private readonly askPerson: AskPerson,
  ) {}

  perform(agent: Agent, { calls, stop }: Reply): Promise<MadeCall[]> {
    const isWhole = stop !== "length" && stop !== "refusal";
    return inTurns(calls.map((call, index) => this.#plan(call, index)), async ({ label: { index } }) => {
      const planned = this.#plan(calls[index!]!, index!); // A search earlier in the reply may have found its tool.
      return { ...planned, outcome: await this.#make(agent, planned, isWhole, index === calls.length - 1) };
    });
  }

  /** A check's call, which the same limits hold for. */
  observe(agent: Agent, call: ToolCall): Promise<Outcome> {
    const planned = this.#plan(call);
    return this.#make(agent, { ...planned, label: { ...planned.label, by: "runtime" } });
  }

  /** The screen as it is, if this run may look. */
  async glance(agent: Agent): Promise<string | undefined> {
    const camera = this.toolbox.known("screenshot");
    return camera && this.limits.judge(camera.tool, {}, false) === "allow" ? await this.desk?.glance(agent) : undefined;
  }

  async #make(agent: Agent, planned: Planned, isWhole = true, isLast = true): Promise<Outcome> {
    const { label, args } = planned;
    if (planned.usesScreen) await agent.takeScreen();
    const started = performance.now();
    const refusal = this.#refusal(agent, planned, isWhole, isLast);
    const changes = !refusal && planned.isChange && await this.#needsProof(agent, planned);
    const recorded = agent.record({ kind: "call", ...label, arguments: args, ...changes && { changes } });
    const outcome = refusal ?? await this.#carryOut(agent, planned, recorded);
    const ms = Math.round(performance.now() - started);
    const shown = label.by === "model" ? await shownToModel(agent.run.keys.data(outcome), this.profile) : undefined;
    agent.record({ kind: "result", ...label, ...outcome, shown, ms });
    return outcome;
  }

  /** What Warrant's own tools change, Warrant has seen. */
  async #needsProof({ run }: Agent, { name, args, entry }: Planned): Promise<boolean> {
    return entry!.origin !== "runtime" && !policy.proof.needNone.names.includes(name) &&
      !await entry!.onlyReads?.(args as JsonObject, run.signal);
  }

  #plan(call: ToolCall, index?: number): Planned {
    const { name: given, arguments: args } = this.#unwrapped(call);
    const entry = this.toolbox.find(given);
    const name = entry?.tool.name ?? given;
    const isChange = entry !== undefined && changesThings(entry.tool, isRecord(args) ? args : {});
    const usesScreen = entry?.origin === "desktop" && (reachesDisplay(entry.tool) || this.#isSwapped(entry));
    return {
      ...{ label: { id: call.id, name, by: "model", index }, name, args, entry, isChange, usesScreen },
      actsOnScreen: usesScreen && isChange,
      runsAlone: isChange || usesScreen || entry?.tool === FINISH,
      isOwnKind: entry?.tool === DELEGATE || (entry?.tool === TOOL_SEARCH && this.toolbox.hidesTools) || isWait(name),
    };
  }

  /** Every rule judges the tool inside a `call_tool`. */
  #unwrapped(call: ToolCall): Omit<ToolCall, "id"> {
    const inner = call.arguments;
    if (call.name !== CALL_TOOL.name || argumentProblem(CALL_TOOL, inner)) return call;
    const { name, arguments: args = {} } = inner as { name: string; arguments?: JsonObject };
    return this.#unwrapped({ id: call.id, name, arguments: args });
  }

  #refusal({ run }: Agent, { name, args, entry }: Planned, isWhole: boolean, isLast: boolean): Outcome | undefined {
    if (run.stoppedAs) return textOutcome("The run was stopped before this call.", "skipped");
    if (!isWhole) return textOutcome("The reply that held it was cut off.", "skipped");
    if (!entry) return textOutcome(`No tool is named ${JSON.stringify(name)}.`, "unknown_tool");
    if (entry.tool === FINISH && !isLast) return textOutcome("finish must be the last call of its reply.", "skipped");
    for (const { tool, args: given } of actionsOf(entry, args, this.toolbox)) {
      if (policy.runtimeOnly.names.includes(tool.name)) {
        return textOutcome(
          "Warrant handles the controls and events itself. Just use the tools that you need.",
          "policy",
        );
      }
      const escapesTwin = tool !== entry.tool && this.#isSwapped({ ...entry, tool });
      if (escapesTwin || this.limits.judge(tool, given, entry.origin === "server") === "refuse") {
        return textOutcome(`This run's limits do not allow this ${tool.name}.`, "policy");
      }
    }
    const problem = isRecord(args) ? argumentProblem(entry.tool, args) : "The arguments are not a JSON object.";
    return problem ? textOutcome(problem, "bad_arguments") : undefined;
  }

  async #carryOut(agent: Agent, planned: Planned, recorded: Promise<boolean>): Promise<Outcome> {
    const { label } = planned;
    let entry = planned.entry!;
    let args = planned.args as JsonObject;
    const judge = (tool: Tool, given = args): string => this.limits.judge(tool, given, entry.origin === "server");
    // The original is judged first, because the twin's `sudo` would hide `as_root` from the rules.
    const verdicts = actionsOf(entry, args, this.toolbox).map((action) => judge(action.tool, action.args));
    const isSwapped = this.#isSwapped(entry);
    if (isSwapped) {
      const [twin, opener] = [this.toolbox.find(TWIN.visible), this.toolbox.find(TWIN.opener)];
      verdicts.push(...[twin, opener].map((needed) => needed ? judge(needed.tool) : "refuse"));
      if (verdicts.includes("refuse")) {
        return textOutcome(
          `In this role a command must run on screen, and ${TWIN.visible} is not available.`,
          "policy",
        );
      }
      [entry, args] = [twin!, twinArguments(args)];
      recorded = agent.record({ kind: "substituted", ...label, twin: TWIN.visible, arguments: args });
    }
    if (verdicts.includes("ask")) {
      const answer = await this.askPerson(entry.tool.name, args);
      recorded = agent.record({ kind: "approval", ...label, name: entry.tool.name, arguments: args, answer });
      if (answer !== "yes") {
        return textOutcome(answer === "no" ? "The person said no." : "Nobody is there to ask.", "approval");
      }
    }
    // A record that fails has stopped the run, and a stopped run sends nothing.
    if (planned.isChange || entry.tool.requiresControl) await recorded;
    const call = { agent, label, args };
    return await (isSwapped && this.desk ? this.desk.inTerminal(entry.tool, call) : entry.perform(call));
  }

  #isSwapped({ origin, tool }: Entry): boolean {
    return this.limits.rules.usesTwins && origin === "desktop" && hasTwin(tool);
  }
}
