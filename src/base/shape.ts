import * as z from "zod/mini";
import { type $ZodType, toDotPath } from "zod/v4/core";
import english from "zod/v4/locales/en.js";

/** Parses outside data. On a mismatch, throws what `refuse` makes of the first problem and its place. */
export function parseShape<T>(shape: $ZodType<T>, value: unknown, refuse: (problem: string) => Error): T {
  const parsed = z.safeParse(shape, value);
  if (parsed.success) return parsed.data;
  const { path, message } = z.safeParse(shape, value, { error: english().localeError }).error!.issues[0]!;
  throw refuse(path.length ? `${toDotPath(path)}: ${message}` : message);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value of a JSON text, or undefined when it is not JSON. */
export function jsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Far above real use, and far below what would overflow the stack of whatever walks a value. */
export const DEEPEST = 100;

export function nestsTooDeep(value: unknown, room = DEEPEST): boolean {
  return value instanceof Object && (room === 0 || Object.values(value).some((inner) => nestsTooDeep(inner, room - 1)));
}
