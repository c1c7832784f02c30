// What a run may call. Each rule can only take away.
import { matchesName } from "../base/glob.ts";
import { type Level, Narrowing } from "../base/narrowing.ts";
import { changesThings, type JsonObject, type Tool } from "../mcp/catalogue.ts";
import { ASK_HUMAN, FINISH } from "./own_tools.ts";

export interface Rules {
  level: Level;
  deny: string[];
  ask: string[];
  /** Spares another server's changing calls the question. It lifts nothing else. */
  allow: string[];
  asksBeforeChanges: boolean;
  usesTwins: boolean;
}

export type Verdict = "allow" | "ask" | "refuse";

export class Limits {
  readonly #narrowing = new Narrowing();

  constructor(readonly rules: Rules) {
    this.#narrowing.narrow({ level: rules.level });
  }

  /** A desktop is a sandbox, and another server may be anything, so its changes are asked about. */
  judge(tool: Tool, args: JsonObject, isOtherServer: boolean): Verdict {
    if (tool === FINISH) return "allow"; // Each of its observations is judged.
    const { deny, ask, allow, asksBeforeChanges } = this.rules;
    if (deny.some((pattern) => mayMean(pattern, tool))) return "refuse";
    const isChange = changesThings(tool, args) || Boolean(args.as_root);
    const isDangerous = tool.isDangerous || Boolean(args.as_root) || (isChange && tool.isReadOnly);
    const verdict = this.#narrowing.judge({ name: tool.name, isChange, isDangerous });
    if (verdict !== "allow") return verdict;
    const needsAllowing = isOtherServer && !allow.some((pattern) => matchesName(pattern, tool.name));
    const needsYes = needsAllowing || (asksBeforeChanges && tool.name !== ASK_HUMAN.name);
    return ask.some((pattern) => mayMean(pattern, tool)) || (isChange && needsYes) ? "ask" : "allow";
  }

  /** The patterns that limit none of `tools`, and so may be misspelt. */
  idlePatterns(tools: Tool[]): string[] {
    return [...this.rules.deny, ...this.rules.ask].filter((pattern) => !tools.some((tool) => mayMean(pattern, tool)));
  }
}

/** A pattern that takes something away is read generously: in any case, with or without the server's name, dots or not. */
function mayMean(pattern: string, { name }: Tool): boolean {
  const loosely = (text: string): string => text.toLowerCase().replace(/[^\w*-]/g, "_");
  return [name, name.replace(/^.*?__/, "")].some((form) => matchesName(loosely(pattern), loosely(form)));
}
