// What one of the desktop's tools is.
import * as z from "zod";
import { KEYS } from "../base/desktop_protocol.ts";
import type { ActionLog } from "./action_log.ts";
import type { Desktop } from "./desktop.ts";
import type { Need } from "./needs.ts";
import type { Room } from "./room.ts";

export interface Nature {
  risk: "read" | "write" | "danger";
  visibility: "hidden" | "visible" | "injects";
  requiresControl: boolean;
}

export const READS: Nature = { risk: "read", visibility: "hidden", requiresControl: false };
export const ARRANGES: Nature = { risk: "write", visibility: "visible", requiresControl: true };
export const INJECTS: Nature = { risk: "write", visibility: "injects", requiresControl: true };
export const LAUNCHES: Nature = { risk: "danger", visibility: "visible", requiresControl: true };
export const TYPES_COMMANDS: Nature = { risk: "danger", visibility: "injects", requiresControl: true };
export const OFF_SCREEN: Nature = { risk: "danger", visibility: "hidden", requiresControl: false };
/** Addresses the people in the room, so it works whoever has the controls. */
export const SPEAKS: Nature = { risk: "write", visibility: "visible", requiresControl: false };

export interface Call {
  desktop: Desktop;
  room: Room;
  log: ActionLog;
  /** The same object for every call of one connection. */
  connection: object;
  /** Aborts when the call is cancelled, its connection closes, or a person takes the controls from under it. */
  signal: AbortSignal;
  /** Sets the line that the next progress report carries. */
  onOutput(text: string): void;
  /** Replaces the topics that this connection hears. */
  subscribe(topics: string[]): void;
  /** Throws what the gate would, were this connection to make that call now. */
  check(name: string, args: Record<string, unknown>): { tool: DesktopTool; isDangerous: boolean };
  /** Makes another call as this connection, through the gate and into the log. Gives its answer or its error. */
  perform(name: string, args: Record<string, unknown>): Promise<unknown>;
}

export class ToolError extends Error {
  constructor(detail: string | object, readonly denial: string = "tool_error", readonly png?: Uint8Array) {
    super(typeof detail === "string" ? detail : JSON.stringify(detail));
  }
}

export class Picture {
  constructor(readonly png: Uint8Array, readonly caption: string) {}
}

/** Text, a picture, or a value that is sent as JSON. */
export type Answer = string | Picture | object;

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  nature: Nature;
  description: string;
  /** Without it, or without every one of a list, the tool is left out of the catalogue. */
  needs?: Need | Need[];
  /** It reaches the screen, and its result is not to say what changed. */
  isUnwatched?: true;
  /** It ends at once when it is cancelled, and says how far it got. */
  answersCancel?: true;
  input?: Shape;
  /** For a reading tool that some arguments turn into a change. */
  changes?(args: z.output<z.ZodObject<Shape>>): boolean;
  run(args: z.output<z.ZodObject<Shape>>, call: Call): Answer | Promise<Answer>;
}

export interface DesktopTool extends Omit<Definition<z.ZodRawShape>, "input"> {
  shape: z.ZodObject;
  /** Its entry in `tools/list`. */
  listing: object;
}

export function tool<Shape extends z.ZodRawShape>({ input, ...definition }: Definition<Shape>): DesktopTool {
  const { name, description, nature } = definition;
  const shape = z.strictObject(input ?? {});
  const { properties, required } = z.toJSONSchema(shape, { io: "input", override: dropImpliedBounds });
  const annotations = {
    readOnlyHint: nature.risk === "read",
    destructiveHint: nature.risk === "danger",
    [KEYS.requiresControl]: nature.requiresControl,
    [KEYS.visibility]: nature.visibility,
  };
  const listing = { name, description, inputSchema: { type: "object", properties, required }, annotations };
  return { ...definition, shape, listing } as DesktopTool;
}

/** Every integer would otherwise spend tokens on saying that it is a safe one. */
function dropImpliedBounds({ jsonSchema }: { jsonSchema: { minimum?: number; maximum?: number } }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

export const AS_ROOT: z.ZodOptional<z.ZodBoolean> = z.boolean().optional().describe("Always refused here");

export function timeout(defaultMs: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).default(defaultMs);
}
