import type { CommandName } from "../base/grants.ts";
import { t, type TextKey } from "../base/language.ts";
import { print, table } from "../base/output.ts";
import { COMMANDS } from "./commands.ts";
import { commandNamed } from "./enter.ts";
import { type CommandLine, type FlagName, FLAGS } from "./flags.ts";

/** The steward is started only by Warrant itself. */
export const LISTED = (Object.keys(COMMANDS) as CommandName[]).filter((name) => name !== "steward");

/** Where a flag means something else than it does in a run. */
const OWN_MEANINGS: Partial<Record<`${CommandName} ${FlagName}`, TextKey>> = {
  "desktop offline": "flag.offline.desktop",
  "docs root": "flag.root.docs",
  "doctor offline": "flag.offline.asking",
  "exec max-time": "flag.max-time.exec",
  "providers offline": "flag.offline.asking",
  "tools no-desktop": "flag.no-desktop.tools",
};

export function aboutFlag(command: CommandName, flag: FlagName): string {
  const own = OWN_MEANINGS[`${command} ${flag}`];
  return own ? t(own) : t(`flag.${flag}`);
}

export function main({ words: [word] }: CommandLine): void {
  if (word === undefined) {
    return print(t("help.overview", { commands: table(LISTED.map((name) => ["", name, t(`help.${name}`)])) }));
  }
  const name = commandNamed(word);
  const flags = COMMANDS[name].flags.map((flag) => ["", `--${flag} ${FLAGS[flag]}`, aboutFlag(name, flag)]);
  print([t(`help.${name}`), t(`help.${name}.usage`), table(flags)].filter(Boolean).join("\n\n"));
}
