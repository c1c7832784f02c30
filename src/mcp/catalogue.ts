import * as z from "zod/mini";
import policy from "../../policy/tools.json" with { type: "json" };
import { KEYS } from "../base/desktop_protocol.ts";

export type JsonObject = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  inputSchema: JsonObject;
  /** False unless the server says otherwise. */
  isReadOnly: boolean;
  /** True for any change, unless the server says otherwise. */
  isDangerous: boolean;
  requiresControl: boolean;
  /** Absent on a server that is not a desktop. */
  visibility?: string;
  timeoutMs?: number;
}

const AnyObject = z.record(z.string(), z.unknown());

/** The SDK's own shape would strip the desktop's annotations. */
export const ListedTool = z.object({
  name: z.string(),
  description: z.nullish(z.string()),
  inputSchema: z.nullish(AnyObject),
  annotations: z.nullish(AnyObject),
});

export function toTool({ name, description, inputSchema, annotations }: z.infer<typeof ListedTool>): Tool {
  const visibility = annotations?.[KEYS.visibility];
  const timeoutMs = annotations?.[KEYS.timeoutMs];
  return {
    name,
    description: description ?? "",
    inputSchema: inputSchema ?? { type: "object" },
    isReadOnly: annotations?.readOnlyHint === true,
    isDangerous: annotations?.readOnlyHint !== true && annotations?.destructiveHint !== false,
    requiresControl: annotations?.[KEYS.requiresControl] === true,
    visibility: typeof visibility === "string" ? visibility : undefined,
    timeoutMs: typeof timeoutMs === "number" ? timeoutMs : undefined,
  };
}

/** Whether a call may change something, and so must be on disk before it is sent. */
export function changesThings(tool: Tool, args: JsonObject): boolean {
  const { always, withArguments } = policy.readsWithEffects;
  const triggers = Object.entries(withArguments).find(([name]) => name === tool.name)?.[1] ?? [];
  return !tool.isReadOnly || always.includes(tool.name) ||
    triggers.some((argument) => args[argument] && args[argument] !== "inline");
}

/** A tool that may change things and does not say where counts as reaching the display. */
export function reachesDisplay({ name, visibility, isReadOnly, requiresControl }: Tool): boolean {
  return requiresControl || policy.readsScreen.names.includes(name) ||
    (visibility ? visibility !== "hidden" : !isReadOnly);
}
