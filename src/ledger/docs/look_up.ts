// SKELETON (docs). The docs tool.
import type { Surroundings } from "../surroundings.ts";

/** Parses `input` by DocsInput, and gives the JSON reply. */
export function lookUpDocs(
  _around: Surroundings,
  _input: unknown,
  _signal: AbortSignal,
): Promise<Record<string, unknown>> {
  throw new Error("not built");
}
