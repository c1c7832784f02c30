// What a tool of one of Warrant's own MCP servers is.
import * as z from "zod/mini";
import type { $ZodShape } from "zod/v4/core";
import { parseShape } from "../base/shape.ts";

export interface Call {
  /** The client's id for this call, or a fresh one. */
  id: string;
  isRepeat: boolean;
  /** Aborts when the client cancels the call. A connection that drops cancels nothing. */
  signal: AbortSignal;
  /** Sets the line that the next progress report carries. */
  onOutput(text: string): void;
}

export interface Answer {
  text: string;
  /** The kind of failure. Absent on success. */
  denial?: string;
  structured?: Record<string, unknown>;
}

export class Denied extends Error {
  constructor(message: string, readonly denial: string) {
    super(message);
  }
}

/** `Subject` is what the tool works on. */
export interface ServedTool<Subject> {
  /** Its entry in `tools/list`. */
  listing: {
    name: string;
    description: string;
    inputSchema: Record<string, unknown>;
    annotations: Record<string, boolean>;
  };
  run(args: unknown, call: Call, subject: Subject): Promise<Answer>;
}

interface Definition<Shape extends $ZodShape, Subject> {
  name: string;
  description: string;
  isReadOnly: boolean;
  input: Shape;
  run(args: z.output<z.ZodMiniObject<Shape>>, call: Call, subject: Subject): Promise<Answer>;
}

export function servedTool<Shape extends $ZodShape, Subject>(
  { name, description, isReadOnly, input, run }: Definition<Shape, Subject>,
): ServedTool<Subject> {
  const shape = z.strictObject(input);
  const { properties, required } = z.toJSONSchema(shape, { io: "input" });
  return {
    listing: {
      name,
      description,
      inputSchema: { type: "object", properties, required },
      annotations: { readOnlyHint: isReadOnly, destructiveHint: !isReadOnly },
    },
    run: (args, call, subject) =>
      run(parseShape(shape, args, (problem) => new Denied(problem, "bad_arguments")), call, subject),
  };
}
