// What a run may call. Each rule can only take away.
import { matchesName } from "../base/glob.ts";
import { type Level, Narrowing } from "../base/narrowing.ts";
import { changesThings, type JsonObject, type Tool } from "../mcp/catalogue.ts";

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
    this.#narrowing.narrow({ level: rules.level, deny: rules.deny });
  }

  /** A desktop is a sandbox, and another server may be anything, so its changes are asked about. */
  judge(tool: Tool, args: JsonObject, isOtherServer: boolean): Verdict {
    const { ask, allow, asksBeforeChanges } = this.rules;
    const isListed = (patterns: string[]): boolean => patterns.some((pattern) => matchesName(pattern, tool.name));
    const isChange = changesThings(tool, args) || Boolean(args.as_root);
    const isDangerous = tool.isDangerous || Boolean(args.as_root) || (isChange && tool.isReadOnly);
    const verdict = this.#narrowing.judge({ name: tool.name, isChange, isDangerous });
    if (verdict !== "allow") return verdict;
    return isListed(ask) || (isChange && (asksBeforeChanges || (isOtherServer && !isListed(allow)))) ? "ask" : "allow";
  }
}
