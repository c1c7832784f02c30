import type { EventOf, RunEvent } from "../../agent/events.ts";
import type { Config } from "../../base/config.ts";
import { CommandLine, type FlagName, FLAGS } from "../flags.ts";
import { inheritFrom } from "../resume.ts";

/** The flags of the live conversation: those given, and those of a run that it carries on, less what the person picked. */
export class ConversationFlags {
  line: CommandLine;
  readonly #picked = new Set<FlagName>();
  /** Another session that stops asking changes the config, and must not make this one stop. */
  #hasAsked = false;

  constructor(private readonly given: CommandLine) {
    this.line = without(given, []);
  }

  /** From now on the config decides these. */
  pick(...flags: FlagName[]): void {
    for (const flag of flags) this.#picked.add(flag);
    if (flags.includes("mode")) this.#hasAsked = false;
    this.drop(...flags);
  }

  drop(...flags: FlagName[]): void {
    this.line = without(this.line, flags);
  }

  startAfresh(): void {
    this.line = without(this.given, [...this.#picked]);
  }

  resume(events: RunEvent[], config: Config): void {
    const line = without(this.given, [...this.#picked]);
    // A script's conversation has no model to keep, so it takes one that the owner has named.
    const wasScript = events.findLast((event) => event.kind === "started")!.provider === "script";
    const borrows = wasScript && !line.has("provider") && (this.#picked.has("model") || config.provider === "script");
    if (borrows) line.add("provider", ["script"]);
    inheritFrom(events, line);
    const picked = [...this.#picked].filter((flag) => flag === "mode" || flag === "language");
    this.line = without(line, borrows ? [...picked, "provider"] : picked);
  }

  /** A model that was only guessed stays, so that a new key does not send a local conversation elsewhere. */
  forNextRun(config: Config, latest?: EventOf<"started">): CommandLine {
    const line = without(this.line, []);
    if (config.mode === "ask") this.#hasAsked = true;
    else if (this.#hasAsked && !line.has("mode")) line.add("mode", ["ask"]);
    const isNamed = line.has("provider") || line.has("model") || config.provider || config.model;
    if (latest && !isNamed) {
      line.add("provider", [latest.provider]);
      line.add("model", [latest.model]);
    }
    return line;
  }
}

function without(line: CommandLine, flags: FlagName[]): CommandLine {
  const copy = new CommandLine([]);
  for (const flag of Object.keys(FLAGS) as FlagName[]) {
    if (line.has(flag) && !flags.includes(flag)) copy.add(flag, line.all(flag));
  }
  return copy;
}
