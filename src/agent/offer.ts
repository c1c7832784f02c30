import * as z from "zod/mini";
import policy from "../../policy/tools.json" with { type: "json" };
import { t } from "../base/language.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { ListedTool, toTool } from "../mcp/catalogue.ts";
import { type Outcome, textOf, textOutcome } from "../mcp/outcome.ts";
import type { Provider, ToolSpec } from "../providers/provider.ts";
import type { Limits } from "./limits.ts";
import { CALL_TOOL } from "./own_tools.ts";
import { Ranking } from "./ranking.ts";
import type { Agent } from "./run.ts";
import { HOW_TO_CALL, signatureOf } from "./signature.ts";
import { type Call, type Entry, specOf, type Toolbox } from "./toolbox.ts";

const FOUND_PER_SEARCH = 6;
/** In characters: for a tool that may suit the goal, and for one that the model asked about. */
const LINE_LENGTH = { ranked: 420, found: 2500 };

const ServerSearch = z.object({ tools: z.array(z.extend(ListedTool, { risk: z.optional(z.string()) })) });

/** Which tools the model is told about. What was once sent is only ever added to. */
export class Offer {
  #ranking?: Ranking;

  /** `perGoal` is how many tools are chosen for each goal. Zero is all. */
  constructor(
    private readonly provider: Provider,
    private readonly toolbox: Toolbox,
    private readonly limits: Limits,
    private readonly perGoal: number,
    private readonly callDesktop: (call: Call) => Promise<Outcome>,
  ) {}

  /** The servers' tools, split into those that this run can use and those that it cannot. */
  get catalogue(): { usable: Entry[]; withheld: Entry[] } {
    const served = this.toolbox.entries.filter(({ origin }) => origin !== "runtime");
    const { usable = [], withheld = [] } = Object.groupBy(
      served,
      (entry) => this.#isUsable(entry) ? "usable" : "withheld",
    );
    return { usable, withheld };
  }

  /**
   * Offers the core tools and those that suit `goal`. What depends on the goal goes in a message, after all that every
   * run shares, so that the provider's cache serves that part to any goal. `system` opens a conversation.
   */
  forGoal(agent: Agent, goal: string, system?: string): void {
    const { usable } = this.catalogue;
    const own = this.toolbox.entries.filter((entry) => entry.origin === "runtime" && this.#isUsable(entry));
    const core = [...policy.core.names, ...policy.machines.names].flatMap((name) =>
      usable.filter(({ tool }) => tool.name === name)
    );
    const rest = usable.filter((entry) => !core.includes(entry));
    const takesAll = this.perGoal === 0 || rest.length <= this.perGoal;
    const chosen = takesAll ? rest : this.#rank(goal).filter((entry) => !core.includes(entry)).slice(0, this.perGoal);
    const isFirst = system !== undefined;
    if (this.provider.needsDeclaredTools || (isFirst && takesAll)) {
      return void agent.record({
        kind: "offered",
        system,
        tools: this.#undeclared(agent, [...own, ...core, ...chosen]),
      });
    }
    // A conversation that began with another provider may lack the way to call what is only described.
    const tools = this.#undeclared(agent, isFirst ? [...own, ...core] : own.filter(({ tool }) => tool === CALL_TOOL));
    const told = new Set(agent.conversation.described.flatMap((described) => described!.names));
    const specs = this.#undeclared(agent, isFirst ? chosen : [...own, ...core, ...chosen])
      .filter(({ name }) => !told.has(name) && name !== CALL_TOOL.name);
    const text = `Tools that may suit this goal. ${describe(specs, LINE_LENGTH.ranked)}`;
    const described = specs.length > 0 ? { names: specs.map(({ name }) => name), text } : undefined;
    if (tools.length > 0 || described || isFirst) agent.record({ kind: "offered", system, tools, described });
  }

  /** Answers `tool_search`. The desktop is asked only when it keeps tools out of its list. */
  async search(call: Call): Promise<Outcome> {
    const { agent } = call;
    if (this.toolbox.hidesTools) {
      const answer = await this.callDesktop(call);
      if (!this.learnFrom(answer)) return answer;
    }
    const found = this.#rank(String(call.args.query)).slice(0, FOUND_PER_SEARCH);
    if (found.length === 0) return textOutcome("No tool matches. Try other words.");
    if (!this.provider.needsDeclaredTools) {
      const specs = found.map((entry) =>
        specOf(entry) ?? { ...entry.tool, name: entry.alias, schema: entry.tool.inputSchema }
      );
      return textOutcome(describe(specs, LINE_LENGTH.found));
    }
    agent.record({ kind: "offered", tools: this.#undeclared(agent, found) });
    return textOutcome(`These are now declared: ${found.map(({ alias }) => alias).join(", ")}`);
  }

  /** Adds the tools that a desktop's own search found. False when its answer lists none. */
  learnFrom({ content }: Outcome): boolean {
    const listed = ServerSearch.safeParse(jsonOrUndefined(textOf(content))).data?.tools;
    if (!listed) return false;
    this.toolbox.addDesktop(
      listed.filter(({ name }) => !this.toolbox.known(name)).map(({ risk, ...tool }) =>
        toTool({ ...tool, annotations: { readOnlyHint: risk === "read", destructiveHint: risk !== "write" } })
      ),
    );
    this.#ranking = undefined;
    return true;
  }

  #isUsable({ tool, origin }: Entry): boolean {
    if (tool === CALL_TOOL) return !this.provider.needsDeclaredTools;
    if (policy.runtimeOnly.names.includes(tool.name)) return false;
    if (policy.needVision.names.includes(tool.name) && !this.provider.profile.hasVision) return false;
    return this.limits.judge(tool, {}, origin === "server") !== "refuse";
  }

  #rank(query: string): Entry[] {
    const entries = new Map(this.catalogue.usable.map((entry) => [entry.tool, entry]));
    const ranked = (this.#ranking ??= new Ranking([...entries.keys()])).rank(query).map((tool) => entries.get(tool)!);
    // The model knows a tool by its alias, which the ranking does not.
    const named = this.toolbox.known(query.trim());
    return named && entries.has(named.tool) ? [...new Set([named, ...ranked])] : ranked;
  }

  #undeclared({ run, conversation }: Agent, entries: Entry[]): ToolSpec[] {
    const declared = new Set(conversation.tools.map(({ name }) => name));
    return entries.filter(({ alias }) => !declared.has(alias)).flatMap((entry) => {
      const spec = specOf(entry);
      if (!spec) run.notice(t("run.toolLeftOut", { name: entry.tool.name }));
      return spec ?? [];
    });
  }
}

function describe(specs: ToolSpec[], lineLength: number): string {
  return [HOW_TO_CALL, ...specs.map((spec) => signatureOf(spec, lineLength))].join("\n");
}
