// The shape of policy/commands.json. A list of single words is one text there.
import policy from "../../policy/commands.json" with { type: "json" };

interface Examples {
  reason: string;
  allow: string[];
  refuse: string[];
}

/** What of the roots a command is shown. Only `history` includes git's objects. */
export type Sight = "nothing" | "names" | "contents" | "history";

export interface CuratedRule extends Examples {
  /** Each is the words that a command starts with. */
  commands: string[];
  sees: Sight;
  only?: string;
  never?: string;
  /** A pattern for an option's value. */
  values?: Record<string, string>;
  operands?: false;
  operandsWith?: string;
  refusedOperand?: string;
  takesRevisions?: boolean;
  network?: boolean;
  /** Folders in the user's home that the program needs. */
  settings?: string[];
}

export interface Syntax {
  valued?: string;
  attached?: string;
  text?: string;
  patternUnless?: string;
  singleDash?: boolean;
  allText?: boolean;
}

export interface CommandRules {
  version: number;
  limits: typeof policy.limits;
  denied: (Examples & { names: string; neededByPrograms?: boolean })[];
  wrappers: Examples & { names: string; fetching: string; after: Record<string, string> };
  starters: Examples & { arguments: Record<string, string>; texts: Record<string, string>; commands: string[] };
  removal: Examples & { names: string; filters: string };
  paths: Examples & { harmless: string[] };
  syntax: { programs: Record<string, Syntax> };
  curated: CuratedRule[];
}

export const RULES = policy as unknown as CommandRules;

export function wordsOf(list = ""): string[] {
  return list ? list.split(" ") : [];
}

/** A program may be called `constructor`. */
export function entryOf<Value>(table: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
