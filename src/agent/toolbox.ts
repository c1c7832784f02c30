import { type JsonObject, type Tool, toTool } from "../mcp/catalogue.ts";
import type { MachineTools } from "../mcp/machines.ts";
import type { OtherServer } from "../mcp/other_servers.ts";
import type { Outcome } from "../mcp/outcome.ts";
import type { CallOptions } from "../mcp/session.ts";
import { safeName } from "../providers/history.ts";
import type { ToolSpec } from "../providers/provider.ts";
import { portableSchema } from "../providers/schema.ts";
import { TOOL_SEARCH } from "./own_tools.ts";
import type { Agent } from "./run.ts";

const MAX_DESCRIPTION = 2000;

/** Names a call in the events about it. */
export interface CallLabel {
  id: string;
  name: string;
  by: "model" | "runtime";
  index?: number;
}

export interface Call {
  agent: Agent;
  label: CallLabel;
  args: JsonObject;
}

export interface Entry {
  tool: Tool;
  /** Its name for the model, which all providers accept. */
  alias: string;
  origin: "runtime" | "desktop" | "machine" | "server";
  perform(call: Call): Promise<Outcome>;
  /** For a tool that may change things: whether this call is known not to. */
  onlyReads?(args: JsonObject, signal: AbortSignal): Promise<boolean>;
}

/** Another server's tool goes by this name everywhere, in rules too. */
export function qualified(server: string, tool: Tool): Tool {
  return { ...tool, name: `${server}__${tool.name}`, requiresControl: false };
}

/** Every tool that a run can call. */
export class Toolbox {
  readonly entries: Entry[] = [];
  readonly #byAlias = new Map<string, Entry>();
  readonly #byName = new Map<string, Entry>();

  /** `hidesTools`: the desktop has more than it lists, so a name that we do not know is still worth sending. */
  constructor(
    readonly hidesTools: boolean,
    private readonly callDesktop: (tool: Tool, call: Call) => Promise<Outcome>,
  ) {}

  addOwn(tool: Tool, perform: (call: Call) => Outcome | Promise<Outcome>): void {
    this.#add({ tool, origin: "runtime", perform: (call) => Promise.try(perform, call) });
  }

  /** A desktop's own tool_search gives way to ours. A tool that only shares a name with one of ours gets another. */
  addDesktop(tools: Tool[]): void {
    const needsAlias = (tool: Tool): number => Number(safeName(tool.name) !== tool.name);
    const kept = tools.filter(({ name, visibility }) => name !== TOOL_SEARCH.name || !visibility);
    for (const tool of kept.sort((a, b) => needsAlias(a) - needsAlias(b))) this.#add(this.#onDesktop(tool));
  }

  addMachines(machines: MachineTools): void {
    for (const tool of machines.tools) {
      this.#add({
        tool,
        origin: "machine",
        perform: (call) => machines.call(tool, call.args, optionsFor(call)),
        onlyReads: (args, signal) => machines.onlyReads(tool, args, signal),
      });
    }
  }

  addServer({ name, session }: OtherServer): void {
    for (const tool of session.tools) {
      const perform = (call: Call): Promise<Outcome> => session.call(tool, call.args, optionsFor(call));
      this.#add({ tool: qualified(name, tool), origin: "server", perform });
    }
  }

  known(name: string): Entry | undefined {
    return this.#byAlias.get(name) ?? this.#byName.get(name);
  }

  find(name: string): Entry | undefined {
    return this.known(name) ?? (this.hidesTools ? { ...this.#onDesktop(toTool({ name })), alias: name } : undefined);
  }

  #onDesktop(tool: Tool): Omit<Entry, "alias"> {
    return { tool, origin: "desktop", perform: (call) => this.callDesktop(tool, call) };
  }

  #add(unnamed: Omit<Entry, "alias">): void {
    const { name } = unnamed.tool;
    let alias = safeName(name);
    for (let copy = 2; this.#byAlias.has(alias); copy++) alias = `${safeName(name).slice(0, 58)}_${copy}`;
    const entry = { ...unnamed, alias };
    this.entries.push(entry);
    this.#byAlias.set(alias, entry);
    this.#byName.set(name, entry);
  }
}

function optionsFor({ agent: { run }, label: { id } }: Call): CallOptions {
  return { signal: run.signal, onProgress: (message) => run.show({ kind: "progress", id, message }) };
}

/** Undefined when its schema is one that would fail the whole request. */
export function specOf({ tool, alias }: Entry): ToolSpec | undefined {
  const schema = portableSchema(tool.inputSchema);
  return schema && { name: alias, description: tool.description.slice(0, MAX_DESCRIPTION).toWellFormed(), schema };
}
