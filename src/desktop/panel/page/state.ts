// All that the page shows, in one value. Whatever changes it draws the page again.
import type { View } from "../../owner_messages.ts";
import type { RuntimeStatus } from "../messages.ts";
import { kept } from "./kept.ts";
import type { Entry, Message } from "./thread.ts";

export type Conversation = Message<"sessions">["list"][number];

export type Sheet =
  | { kind: "models" | "usage" }
  | { kind: "export"; session: number }
  | { kind: "image"; digest: string };

export interface State {
  desktop: "connecting" | "here" | "gone";
  seat?: string;
  room: View;
  runtime?: RuntimeStatus;
  isBusy: boolean;
  /** The live conversation's id on the chat link. A new one starts a new conversation. */
  chat: string;
  entries: Entry[];
  /** Until its first message, the runtime's figures are still those of the conversation that was left. */
  isAfresh?: boolean;
  /** What the chat's column holds. A past conversation has no entries until they have come. */
  pane: { kind: "live" | "history" } | { kind: "past"; conversation: Conversation; entries?: Entry[] };
  /** What the runtime said while the live conversation was out of sight. */
  aside?: string;
  conversations?: Conversation[];
  sheet?: Sheet;
  desktopLanguage?: string;
  chosenLanguage?: string;
  chosenTheme?: string;
}

export function newChatId(): string {
  return `c-${Date.now()}-${Math.floor(Math.random() * 1e6)}`;
}

const current: State = {
  desktop: "connecting",
  room: { controller: "nobody" },
  isBusy: false,
  chat: newChatId(),
  entries: [],
  pane: { kind: "live" },
  chosenLanguage: kept("language"),
  chosenTheme: kept("theme"),
};

export const state: Readonly<State> = current;

let draw = (): void => {};

export function drawWith(drawer: () => void): void {
  draw = drawer;
}

export function change(changes: Partial<State>): void {
  Object.assign(current, changes);
  draw();
}
