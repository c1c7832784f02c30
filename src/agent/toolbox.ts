import { type JsonObject, type Tool, toTool } from "../mcp/catalogue.ts";
import type { ToolSpec } from "../providers/provider.ts";
import { portableSchema } from "../providers/schema.ts";

const MAX_DESCRIPTION = 2000;

function ownTool(name: string, description: string, properties: JsonObject, required: string[]): Tool {
  const inputSchema = { type: "object", properties, required };
  return { name, description, inputSchema, isReadOnly: true, requiresControl: false };
}

export const TOOL_SEARCH: Tool = ownTool(
  "tool_search",
  "Finds more tools, by name or by what they do, and gives their arguments.",
  { query: { type: "string" } },
  ["query"],
);

export const CALL_TOOL: Tool = ownTool(
  "call_tool",
  "Calls a tool that is not declared here, such as one that tool_search found.",
  { name: { type: "string" }, arguments: { type: "object" } },
  ["name"],
);

/** Every tool that a run can call, under names that all providers accept. */
export class Toolbox {
  readonly #byAlias = new Map<string, Tool>();
  readonly #aliases = new Map<Tool, string>();
  readonly #byName = new Map<string, Tool>();

  /** `hidesTools`: the server has more than it lists, so a name that we do not know is still worth sending. */
  constructor(catalogue: Tool[], readonly hidesTools: boolean) {
    // A desktop's own tool_search is replaced by ours. Any other server's is kept, under another name.
    const kept = catalogue.filter((tool) => tool.name !== TOOL_SEARCH.name || !tool.visibility);
    const needsAlias = (tool: Tool): number => Number(safeName(tool.name) !== tool.name);
    for (const tool of [TOOL_SEARCH, CALL_TOOL, ...kept.sort((a, b) => needsAlias(a) - needsAlias(b))]) this.add(tool);
  }

  /** The server's tools. */
  get catalogue(): Tool[] {
    return [...this.#aliases.keys()].filter((tool) => tool !== TOOL_SEARCH && tool !== CALL_TOOL);
  }

  add(tool: Tool): Tool {
    let alias = safeName(tool.name);
    for (let copy = 2; this.#byAlias.has(alias); copy++) alias = `${safeName(tool.name).slice(0, 58)}_${copy}`;
    this.#byAlias.set(alias, tool);
    this.#aliases.set(tool, alias);
    this.#byName.set(tool.name, tool);
    return tool;
  }

  known(name: string): Tool | undefined {
    return this.#byAlias.get(name) ?? this.#byName.get(name);
  }

  find(name: string): Tool | undefined {
    return this.known(name) ?? (this.hidesTools ? toTool({ name }) : undefined);
  }

  nameOf(tool: Tool): string {
    return this.#aliases.get(tool)!;
  }

  /** Undefined when its schema is one that would fail the whole request. */
  specOf(tool: Tool): ToolSpec | undefined {
    const schema = portableSchema(tool.inputSchema);
    const description = tool.description.slice(0, MAX_DESCRIPTION).toWellFormed();
    return schema && { name: this.nameOf(tool), description, schema };
  }
}

function safeName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
}
