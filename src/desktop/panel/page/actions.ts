// What a person can do, whether by a button or a slash command.
import { keep } from "./kept.ts";
import { send } from "./link.ts";
import { change, type Conversation, newChatId, state } from "./state.ts";
import { t } from "./texts.ts";

export interface Command {
  name: string;
  what: string;
  /** Picking it from the list only starts the line. */
  needsText?: boolean;
  run(text: string): void;
}

/** The commands that the page can describe in its own language, which may not be the runtime's. */
const DESCRIBED = ["compact", "language", "memory", "model", "stop"] as const;

function describe(name: string): string | undefined {
  const word = DESCRIBED.find((known) => name === `/${known}`);
  return word && t(`panel.page.command.${word}`);
}

function notice(text: string): void {
  change({ entries: [...state.entries, { kind: "notice", text }] });
}

export function command(kind: string, text: string): void {
  send({ t: "command", kind, text, chat: state.chat });
}

export function stop(): void {
  send({ t: "cancel", chat: state.chat });
}

export function showLive(): void {
  change({ pane: { kind: "live" }, aside: undefined });
}

export function startAfresh(): void {
  if (state.isBusy) return notice(t("panel.page.stopFirst"));
  change({ chat: newChatId(), entries: [], isAfresh: true });
  showLive();
}

export function showHistory(): void {
  send({ t: "sessions" });
  change({ pane: { kind: "history" }, aside: undefined });
}

export function showPast(conversation: Conversation): void {
  if (conversation.live && !state.isAfresh && state.entries.length > 0) return showLive();
  send({ t: "transcript", session: conversation.id });
  change({ pane: { kind: "past", conversation }, aside: undefined });
}

export function resume(id: number | string): void {
  send({ t: "command", kind: "resume", text: String(id) });
  showLive();
}

export function chooseLanguage(code: string): void {
  keep("language", code);
  change({ chosenLanguage: code });
  if (state.runtime?.commands.some(({ kind }) => kind === "language")) command("language", code);
}

/** Those that the runtime announces, and the page's own. */
export function commands(): Command[] {
  const offered = (state.runtime?.commands ?? []).map(({ name, kind, what = "" }): Command => ({
    name,
    what: describe(name) ?? what,
    needsText: kind === "memory" || kind === "language",
    run(text): void {
      if (!kind) stop();
      else if (!text && name === "/model") change({ sheet: { kind: "models" } });
      else command(kind, text);
    },
  }));
  const own: Command[] = [
    { name: "/new", what: t("panel.page.new"), run: startAfresh },
    { name: "/resume", what: t("panel.page.command.resume"), run: (id) => id ? resume(id) : showHistory() },
    { name: "/cost", what: t("panel.page.usage"), run: () => change({ sheet: { kind: "usage" } }) },
    { name: "/export", what: t("panel.page.export"), run: () => change({ sheet: { kind: "export", session: 0 } }) },
    { name: "/connect", what: t("panel.page.command.connect"), run: () => notice(t("panel.page.addKey")) },
    { name: "/help", what: t("panel.page.command.help"), run: listCommands },
  ];
  return [...offered.filter(({ name }) => !own.some((other) => other.name === name)), ...own];
}

function listCommands(): void {
  notice(commands().map(({ name, what }) => `\`${name}\` ${what}`).join("\n"));
}

export function submit(line: string): void {
  const name = line.split(/\s/, 1)[0]!;
  const known = commands().find((entry) => entry.name === name);
  if (known) known.run(line.slice(name.length).trim());
  else send({ t: "say", chat: state.chat, text: line });
}
