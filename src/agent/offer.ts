import * as z from "zod/mini";
import policy from "../../policy/tools.json" with { type: "json" };
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { t } from "../base/language.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { ListedTool, type Tool, toTool } from "../mcp/catalogue.ts";
import { type Outcome, textOf, textOutcome } from "../mcp/outcome.ts";
import type { Provider, ToolSpec } from "../providers/provider.ts";
import { systemPrompt } from "./prompt.ts";
import { Ranking } from "./ranking.ts";
import type { Run } from "./run.ts";
import { CALL_TOOL, TOOL_SEARCH, type Toolbox } from "./toolbox.ts";

const RANKED_FOR_GOAL = 12;
const FOUND_PER_SEARCH = 6;

const ServerSearch = z.object({ tools: z.array(ListedTool) });

/** Which tools the model is told about. What was once sent is only ever added to. */
export class Offer {
  #ranking?: Ranking;

  constructor(private readonly run: Run, private readonly provider: Provider, private readonly toolbox: Toolbox) {}

  /** Opens a conversation with the system prompt, the core tools and those that suit the goal. */
  open(goal: string, sandbox: DesktopSettings | undefined): void {
    const { toolbox, provider } = this;
    const usable = this.#usable();
    const core = policy.core.names.flatMap((name) => usable.filter((tool) => tool.name === name));
    const rest = usable.filter((tool) => !core.includes(tool));
    const ranked = rest.length <= RANKED_FOR_GOAL
      ? rest
      : this.#rank(goal).filter((tool) => !core.includes(tool)).slice(0, RANKED_FOR_GOAL);
    const reach = provider.needsDeclaredTools ? [TOOL_SEARCH] : [TOOL_SEARCH, CALL_TOOL];
    const system = systemPrompt({
      toolNames: usable.map((tool) => toolbox.nameOf(tool)),
      hasVision: provider.hasVision,
      isDesktop: usable.some((tool) => tool.visibility),
      sandbox,
    });
    this.run.record({ kind: "offered", system, tools: this.#specs([...reach, ...core, ...ranked]) });
  }

  /** Answers `tool_search`. The server is asked only when it keeps tools out of its list. */
  async search(query: string, askServer: (search: Tool) => Promise<Outcome>): Promise<Outcome> {
    if (this.toolbox.hidesTools) {
      const answer = await askServer(TOOL_SEARCH);
      const listed = ServerSearch.safeParse(jsonOrUndefined(textOf(answer.content))).data?.tools;
      if (!listed) return answer;
      for (const tool of listed) if (!this.toolbox.known(tool.name)) this.toolbox.add(toTool(tool));
      this.#ranking = undefined;
    }
    const found = this.#rank(query).slice(0, FOUND_PER_SEARCH);
    if (found.length === 0) return textOutcome("No tool matches. Try other words.");
    if (!this.provider.needsDeclaredTools) {
      const lines = found.map((tool) => JSON.stringify(this.toolbox.specOf(tool) ?? this.#rawSpec(tool)));
      return textOutcome(`Call these with call_tool:\n${lines.join("\n")}`);
    }
    const specs = this.#specs(found);
    const declared = new Set(this.run.conversation.tools.map(({ name }) => name));
    this.run.record({ kind: "offered", tools: specs.filter(({ name }) => !declared.has(name)) });
    return textOutcome(`These are now declared: ${specs.map(({ name }) => name).join(", ")}`);
  }

  #usable(): Tool[] {
    const withheld = [...policy.runtimeOnly.names, ...this.provider.hasVision ? [] : policy.needVision.names];
    return this.toolbox.catalogue.filter(({ name }) => !withheld.includes(name));
  }

  #rank(query: string): Tool[] {
    return (this.#ranking ??= new Ranking(this.#usable())).rank(query);
  }

  #specs(tools: Tool[]): ToolSpec[] {
    return tools.flatMap((tool) => {
      const spec = this.toolbox.specOf(tool);
      if (!spec) this.run.notice(t("run.toolLeftOut", { name: tool.name }));
      return spec ?? [];
    });
  }

  #rawSpec(tool: Tool): ToolSpec {
    return { name: this.toolbox.nameOf(tool), description: tool.description, schema: tool.inputSchema };
  }
}
