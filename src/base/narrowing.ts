// What one connection or run may call. Every step can only take away.
import { matchesName } from "./glob.ts";

/** Widest first. */
export const LEVELS = ["full", "approve", "safe", "readonly"] as const;
export type Level = typeof LEVELS[number];
/** A tool's name, or the start of one and a `*`. */
export const TOOL_PATTERN = /^([^*,\s]+\*?|\*)$/;
/** The protocol's way of saying that the allow-lists have nothing in common. */
const NOTHING = "\u0000none";

export interface Proposal {
  name: string;
  isChange: boolean;
  isDangerous: boolean;
}

export class Narrowing {
  level: Level = "full";
  deny: string[] | null = null;
  allow: string[] | null = null;

  narrow({ level, deny = [], allow = [] }: { level?: Level | ""; deny?: string[]; allow?: string[] }): void {
    if (level && LEVELS.indexOf(level) > LEVELS.indexOf(this.level)) this.level = level;
    if (deny.length > 0) this.deny = [...new Set([...this.deny ?? [], ...deny])];
    if (allow.length > 0) this.allow = intersection(this.allow ?? ["*"], allow);
  }

  judge({ name, isChange, isDangerous }: Proposal): "allow" | "ask" | "refuse" {
    const isListed = (patterns: string[]): boolean => patterns.some((pattern) => matchesName(pattern, name));
    if (isListed(this.deny ?? []) || !isListed(this.allow ?? ["*"])) return "refuse";
    if (this.level === "readonly" && isChange) return "refuse";
    if (!isDangerous || this.level === "full") return "allow";
    return this.level === "approve" ? "ask" : "refuse";
  }
}

/** Two prefix patterns share names only when one covers the other, and then they share the narrower. */
function intersection(first: string[], second: string[]): string[] {
  const covered = (narrow: string[], wide: string[]): string[] =>
    narrow.filter((pattern) => wide.some((other) => matchesName(other, pattern)));
  const shared = [...new Set([...covered(first, second), ...covered(second, first)])];
  return shared.length > 0 ? shared : [NOTHING];
}
