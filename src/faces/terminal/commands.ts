// The slash commands, the palette of them, and the help.
import { t } from "../../base/language.ts";
import { blockOf } from "./block.ts";
import { type Choice, Field, Picker } from "./dialogs.ts";
import { chooseModel, connect } from "./model_commands.ts";
import { paint } from "./paint.ts";
import { hanging, padded, wrapped } from "./rows.ts";
import type { Stage } from "./stage.ts";

type Command = (stage: Stage, argument: string) => unknown;

const COMMANDS = {
  help: (stage) => stage.add(blockOf(helpRows)),
  connect,
  model: chooseModel,
  mode: toggleMode,
  panel: (stage) => stage.togglePanel(),
  new: (stage) => stage.dialogue.startAfresh(),
  resume,
  compact,
  memory: remember,
  language: chooseLanguage,
  theme: chooseTheme,
  stop: (stage) => stage.state.isBusy ? stage.dialogue.stop() : stage.note(t("session.nothingToStop")),
  exit: (stage) => stage.leave(),
} satisfies Record<string, Command>;
type Name = keyof typeof COMMANDS;

const NAMES = Object.keys(COMMANDS) as Name[];
const ALIASES = new Map<string, Name>([["context", "panel"], ["cost", "panel"], ["clear", "new"], ["quit", "exit"]]);

const WIDTH_FOR_COLUMNS = 56;
const KEYS = {
  send: "Enter",
  newLine: "Ctrl+J, Alt+Enter",
  cancel: "Ctrl+C",
  leave: "Ctrl+D",
  palette: "Ctrl+P",
  mode: "Shift+Tab",
  panel: "Ctrl+B",
  details: "Ctrl+O",
  scroll: "↑ ↓, PgUp PgDn",
  ends: "Home, End",
  move: "Ctrl+A, Ctrl+E",
  earlier: "Shift+↑ ↓",
  search: "Ctrl+R",
};

export function commandNamed(word: string): Command | undefined {
  const name = word.toLowerCase();
  return NAMES.includes(name as Name) ? COMMANDS[name as Name] : COMMANDS[ALIASES.get(name)!];
}

/** An exact name comes first. An alias is offered only once some of it is typed. */
export function completions(start: string): Choice<string>[] {
  return [...NAMES, ...start ? ALIASES.keys() : []].filter((name) => name.startsWith(start))
    .sort((a, b) => Number(b === start) - Number(a === start))
    .map((name) => ({ value: name, label: `/${name}`, note: t(`slash.${ALIASES.get(name) ?? name as Name}`) }));
}

export async function palette(stage: Stage): Promise<void> {
  const name = await stage.show(new Picker({ title: t("session.commands"), choices: completions("") }));
  if (name) await commandNamed(name)!(stage, "");
}

export async function toggleMode(stage: Stage): Promise<void> {
  await stage.dialogue.setMode(stage.state.mode === "ask" ? "auto" : "ask");
}

function helpRows(width: number): string[] {
  const row = (name: string, text: string): string[] =>
    width < WIDTH_FOR_COLUMNS
      ? [`  ${paint.accent(name)}`, ...hanging("    ", wrapped(text, width - 4))]
      : hanging(`  ${paint.accent(padded(name, 19))}`, wrapped(text, width - 21));
  return [
    paint.bold(t("session.commands")),
    ...NAMES.flatMap((name) => row(`/${name}`, t(`slash.${name}`))),
    "",
    paint.bold(t("session.keysTitle")),
    ...Object.entries(KEYS).flatMap(([name, keys]) => row(keys, t(`shortcut.${name as keyof typeof KEYS}`))),
  ];
}

function ago(at: string, times: Intl.RelativeTimeFormat): string {
  const minutes = Math.max(0, Date.now() - Date.parse(at)) / 60_000;
  const [unit, size] = minutes < 60
    ? ["minute", 1] as const
    : minutes < 1440
    ? ["hour", 60] as const
    : ["day", 1440] as const;
  return times.format(-Math.floor(minutes / size), unit);
}

async function resume(stage: Stage, argument: string): Promise<void> {
  if (/^\d{1,9}$/.test(argument)) return await stage.dialogue.resume(Number(argument));
  const title = t("slash.resume");
  const past = await stage.wait(title, t("session.reading"), stage.dialogue.conversations());
  if (!past) return;
  if (past.length === 0) return stage.note(t("session.noConversations"));
  const times = new Intl.RelativeTimeFormat(stage.state.language, { style: "short" });
  const choices = past.map(({ id, title, turns, at, cost, isLive }) => ({
    value: id,
    label: title,
    note: t("session.conversation", { id, ago: ago(at, times), turns, cost }),
    isCurrent: isLive,
  }));
  const id = await stage.show(new Picker({ title, choices, filter: argument }));
  if (id !== undefined) await stage.dialogue.resume(id);
}

async function compact(stage: Stage): Promise<void> {
  const title = t("session.compactTitle");
  const note = await stage.wait(title, t("session.reading"), stage.dialogue.foldCost());
  if (note === undefined) return;
  const choices = [{ value: false, label: t("session.compactNo") }, { value: true, label: t("session.compactYes") }];
  if (!await stage.show(new Picker({ title, note, choices }))) return;
  await stage.dialogue.fold();
  stage.note(t("session.willCompact"));
}

async function remember(stage: Stage, argument: string): Promise<void> {
  const fact = argument || await stage.show(new Field({ title: t("slash.memory") }));
  if (fact) await stage.dialogue.remember(fact);
}

async function chooseLanguage(stage: Stage, argument: string): Promise<void> {
  const { language, languages } = stage.state;
  const choices = languages.map((code) => ({
    value: code,
    label: `${code}  ${new Intl.DisplayNames(code, { type: "language" }).of(code)}`,
    isCurrent: code === language,
  }));
  const code = argument || await stage.show(new Picker({ title: t("slash.language"), choices }));
  if (code) await stage.dialogue.setLanguage(code);
}

async function chooseTheme(stage: Stage, argument: string): Promise<void> {
  const title = t("slash.theme");
  const names = argument ? [] : await stage.wait(title, t("session.reading"), stage.themeNames());
  if (!names) return;
  const choices = names.map((name) => ({ value: name, label: name, isCurrent: name === stage.state.terminal.theme }));
  const theme = argument || await stage.show(new Picker({ title, choices }));
  if (!theme) return;
  await stage.wearTheme(theme);
  await stage.dialogue.setTerminal({ ...stage.state.terminal, theme });
}
