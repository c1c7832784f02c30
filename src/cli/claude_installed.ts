import { variable } from "../base/home.ts";
import { findProgram } from "../guard/programs.ts";

export function isClaudeInstalled(): boolean {
  return findProgram("claude", "/", variable("PATH")?.split(":") ?? []) !== undefined;
}
