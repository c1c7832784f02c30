// What may be typed where, read from the table of commands and from their help.
import type { CommandName } from "../../base/grants.ts";
import { t } from "../../base/language.ts";
import { REGISTRY_AGENTS, TIERS } from "../../base/machine_protocol.ts";
import { LEVELS } from "../../base/narrowing.ts";
import { PROVIDER_NAMES } from "../../providers/kinds.ts";
import { COMMANDS } from "../commands.ts";
import { type FlagName, FLAGS } from "../flags.ts";
import { aboutFlag, LISTED } from "../help.ts";
import { ROLES } from "../rules.ts";

declare const LANGUAGES: string[];

export interface Word {
  text: string;
  about: string;
}

export interface Vocabulary {
  /** By the words before them, flags aside, such as "hook install". The commands are under "". */
  words: Map<string, Word[]>;
  /** By command. With none, they are the session's. */
  flags: Map<string, Word[]>;
  /** By each flag that takes a value. */
  values: Map<string, readonly string[] | "folder" | "file">;
}

const CHOICES: Partial<Record<FlagName, readonly string[]>> = {
  allow: [...TIERS, REGISTRY_AGENTS],
  format: ["md", "text", "json"],
  gate: ["signoff", "high-risk"],
  language: LANGUAGES,
  mode: ["auto", "ask"],
  policy: LEVELS,
  provider: PROVIDER_NAMES,
  role: ROLES,
  scope: ["user", "project"],
};

/** A line of usage, as far as its words are meant literally: `warrant hook install|uninstall claude-code|codex`. */
const LITERAL_START = /^warrant((?: [a-z][a-z|-]*)+)/gm;

export function vocabulary(): Vocabulary {
  const commands = LISTED.map((name) => ({ text: name, about: t(`help.${name}`) }));
  const words = new Map<string, Word[]>([["", commands], ["help", commands]]);
  const add = (before: string, [choices, ...rest]: string[]): void => {
    for (const text of choices?.split("|") ?? []) {
      const known = words.get(before) ?? [];
      if (!known.some((word) => word.text === text)) words.set(before, [...known, { text, about: "" }]);
      add(`${before} ${text}`.trim(), rest);
    }
  };
  for (const name of LISTED) {
    for (const [, start] of t(`help.${name}.usage`).matchAll(LITERAL_START)) add("", start!.trim().split(" "));
  }

  const flagsOf = (command: CommandName): Word[] => [
    ...COMMANDS[command].flags.map((flag) => ({ text: `--${flag}`, about: aboutFlag(command, flag) })),
    { text: "--language", about: "" },
    { text: "--help", about: t("help.help") },
  ];
  const flags = new Map<string, Word[]>(LISTED.map((name) => [name, flagsOf(name)]));
  flags.set("", [...flags.get("session")!, { text: "--version", about: t("help.version") }]);

  const values: Vocabulary["values"] = new Map();
  for (const [flag, value] of Object.entries(FLAGS).filter(([, value]) => value)) {
    const path = value === "DIR" ? "folder" : ["FILE", "PATH", "MODEL"].includes(value) ? "file" : [];
    values.set(`--${flag}`, CHOICES[flag as FlagName] ?? path);
  }
  return { words, flags, values };
}
