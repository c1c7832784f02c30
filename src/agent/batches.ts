// A desktop's `batch` holds other calls. The run's limits judge each as if it were made alone.
import { isRecord } from "../base/shape.ts";
import { type JsonObject, type Tool, toTool } from "../mcp/catalogue.ts";
import type { Entry, Toolbox } from "./toolbox.ts";

export interface Action {
  tool: Tool;
  args: JsonObject;
}

/** The call itself, then every action inside it. A desktop that is attached as another server has a prefix. */
export function actionsOf({ tool, origin }: Entry, args: unknown, toolbox: Toolbox): Action[] {
  const actions: Action[] = [{ tool, args: isRecord(args) ? args : {} }];
  // The list grows as it is walked, which takes in a batch inside a batch.
  for (const { tool: { name: outer }, args: { actions: held } } of actions) {
    if (!/(^|__)batch$/.test(outer) || !Array.isArray(held)) continue;
    for (const action of held.filter(isRecord).filter(({ tool }) => typeof tool === "string")) {
      const name = outer.replace(/batch$/, "") + action.tool;
      const entry = toolbox.entries.find((entry) => entry.origin === origin && entry.tool.name === name);
      actions.push({ tool: entry?.tool ?? toTool({ name }), args: isRecord(action.arguments) ? action.arguments : {} });
    }
  }
  return actions;
}
