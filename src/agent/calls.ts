import policy from "../../policy/tools.json" with { type: "json" };
import { isRecord } from "../base/shape.ts";
import type { JsonObject, Tool } from "../mcp/catalogue.ts";
import { type Outcome, textOutcome } from "../mcp/outcome.ts";
import type { Provider, Reply, ToolCall } from "../providers/provider.ts";
import { argumentProblem } from "./arguments.ts";
import type { CallLabel, Desk } from "./desk.ts";
import type { Offer } from "./offer.ts";
import type { Run } from "./run.ts";
import { shownToModel } from "./shown.ts";
import { CALL_TOOL, TOOL_SEARCH, type Toolbox } from "./toolbox.ts";

/** Takes each of a reply's calls to exactly one result. */
export class Calls {
  constructor(
    private readonly run: Run,
    private readonly provider: Provider,
    private readonly toolbox: Toolbox,
    private readonly offer: Offer,
    private readonly desk: Desk,
  ) {}

  async perform({ calls, stop }: Reply): Promise<void> {
    for (const call of calls) {
      const { name, arguments: args } = this.#unwrapped(call);
      const tool = this.toolbox.find(name);
      const label: CallLabel = { id: call.id, name: tool?.name ?? name, by: "model" };
      const started = performance.now();
      const recorded = this.run.record({ kind: "call", ...label, arguments: args });
      const outcome = this.#refusal(name, tool, args, stop) ??
        await this.#carryOut(label, tool!, args as JsonObject, recorded);
      const ms = Math.round(performance.now() - started);
      this.run.record({ kind: "result", ...label, ...outcome, shown: await shownToModel(outcome, this.provider), ms });
    }
  }

  /** Every rule judges the tool inside a `call_tool`. */
  #unwrapped(call: ToolCall): Omit<ToolCall, "id"> {
    const inner = call.arguments;
    if (this.toolbox.find(call.name) !== CALL_TOOL || argumentProblem(CALL_TOOL, inner)) return call;
    const { name, arguments: args = {} } = inner as { name: string; arguments?: JsonObject };
    return this.#unwrapped({ id: call.id, name, arguments: args });
  }

  #refusal(name: string, tool: Tool | undefined, args: unknown, stop: string): Outcome | undefined {
    if (this.run.stoppedAs) return textOutcome("The run was stopped before this call.", "skipped");
    if (stop === "length" || stop === "refusal") return textOutcome("The reply that held it was cut off.", "skipped");
    if (!tool) return textOutcome(`No tool is named ${JSON.stringify(name)}.`, "unknown_tool");
    if (policy.runtimeOnly.names.includes(tool.name)) {
      return textOutcome("Warrant handles the controls and events itself. Just use the tools that you need.", "policy");
    }
    const problem = isRecord(args) ? argumentProblem(tool, args) : "The arguments are not a JSON object.";
    return problem ? textOutcome(problem, "bad_arguments") : undefined;
  }

  #carryOut(label: CallLabel, tool: Tool, args: JsonObject, recorded: Promise<boolean>): Promise<Outcome> {
    if (tool !== TOOL_SEARCH) return this.desk.call(label, tool, args, recorded);
    return this.offer.search(String(args.query), (search) => this.desk.call(label, search, args, recorded));
  }
}
