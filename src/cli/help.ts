import type { CommandName } from "../base/grants.ts";
import { t } from "../base/language.ts";
import { print, table } from "../base/output.ts";
import { COMMANDS } from "./commands.ts";
import { commandNamed } from "./enter.ts";
import { type CommandLine, FLAGS } from "./flags.ts";

/** The steward is started only by Warrant itself. */
export const LISTED = (Object.keys(COMMANDS) as CommandName[]).filter((name) => name !== "steward");

export function main({ words: [word] }: CommandLine): void {
  if (word === undefined) {
    return print(t("help.overview", { commands: table(LISTED.map((name) => ["", name, t(`help.${name}`)])) }));
  }
  const name = commandNamed(word);
  const flags = COMMANDS[name].flags.map((flag) => ["", `--${flag} ${FLAGS[flag]}`, t(`flag.${flag}`)]);
  print([t(`help.${name}`), t(`help.${name}.usage`), table(flags)].filter(Boolean).join("\n\n"));
}
