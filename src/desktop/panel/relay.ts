// The desktop's part in the chat link: one runtime, and any number of pages.
import { MAX_CHAT_LINE, RICH_CHAT, type ToDesktop, type ToRuntime } from "../../base/chat_protocol.ts";
import { JsonChannel } from "../../base/json_channel.ts";
import { t } from "../../base/language.ts";
import { within } from "../../base/waiting.ts";
import { offersKey } from "../../guard/offered_keys.ts";
import { Backlog } from "./backlog.ts";
import type { RuntimeStatus, ToPage } from "./messages.ts";
import { RuntimeMessage } from "./shapes.ts";

const PROTOCOL = 1;
const IMAGE_MS = 15_000;
/** Messages that a runtime may leave unread. It is sent no more until it catches up. */
const MAX_UNREAD = 256;
const MAX_OPEN_CHATS = 64;

export type Show = (message: ToPage) => void;
type Image = Extract<ToDesktop, { t: "image" }>;

export class Relay {
  /** Each page, with the past transcripts and exports that it has asked for and not yet had. */
  readonly #pages = new Map<Show, Set<string>>();
  readonly #backlog = new Backlog();
  readonly #openChats = new Set<string>();
  readonly #images = new Map<string, PromiseWithResolvers<Image>>();
  #runtime?: { channel: JsonChannel; unread: number; status?: RuntimeStatus };
  #chat?: string;

  constructor(private readonly onRuntime: (isConnected: boolean) => void) {}

  /** The newest connection wins. */
  async serve(socket: Deno.Conn): Promise<void> {
    this.#dropRuntime();
    const channel = new JsonChannel(socket, MAX_CHAT_LINE);
    const runtime = this.#runtime = { channel, unread: 0 };
    this.onRuntime(true);
    await channel.receive((line) => {
      const message = RuntimeMessage.safeParse(line).data;
      if (message && this.#runtime === runtime) this.#hear(message);
    }).finally(() => this.#runtime === runtime && this.#dropRuntime());
  }

  admit(show: Show): Disposable {
    this.#pages.set(show, new Set());
    [...this.#backlog.messages, this.#link()].forEach((message) => show(message));
    return { [Symbol.dispose]: () => void this.#pages.delete(show) };
  }

  pass(message: ToRuntime, from: Show): void {
    if (message.t === "say") return this.#say(message, from);
    if (message.t === "export" || message.t === "transcript") this.#pages.get(from)?.add(subjectOf(message));
    this.#send(message);
  }

  async image(digest: string): Promise<Image | undefined> {
    if (!this.#runtime?.status) return undefined;
    if (!this.#images.has(digest)) {
      this.#images.set(digest, Promise.withResolvers());
      this.#send({ t: "image", digest });
    }
    return await within(IMAGE_MS, this.#images.get(digest)!.promise).finally(() => this.#images.delete(digest));
  }

  #say({ chat, text }: Extract<ToRuntime, { t: "say" }>, from: Show): void {
    const at = Date.now();
    const status = this.#runtime?.status;
    const isFlooded = this.#openChats.size >= MAX_OPEN_CHATS || (this.#runtime?.unread ?? 0) >= MAX_UNREAD;
    if (!status || isFlooded) return from({ t: "failed", chat, text: "", at });
    const detail = whyWithheld(text, status);
    if (detail) return from({ t: "progress", chat, kind: "notice", detail, at });
    this.#record({ t: "said", chat, text, fresh: chat !== this.#chat && !this.#isBusy, at });
    this.#chat = chat;
    this.#openChats.add(chat);
    this.#broadcast(this.#link());
    this.#send({ t: "say", chat, text });
  }

  #hear(message: ToDesktop): void {
    const at = Date.now();
    switch (message.t) {
      case "hello":
      case "status":
        this.#runtime!.status = message;
        if (message.t === "hello") {
          this.#send({ t: "welcome", protocol: PROTOCOL, features: [RICH_CHAT] });
          // It may be in a conversation that this desktop has not seen.
          this.#send({ t: "transcript" });
        }
        return this.#broadcast(this.#link());
      case "image":
        return this.#images.get(message.digest)?.resolve(message);
      case "pty.close":
        return;
      case "sessions":
        return this.#broadcast({ ...message, at });
      case "export":
        return this.#deliver({ ...message, at });
      case "transcript":
        if (message.session > 0) return this.#deliver({ ...message, at });
        this.#chat = message.chat;
        return this.#record({ ...message, at });
      case "done":
      case "failed":
        this.#openChats.delete(message.chat);
        this.#record({ ...message, at });
        return this.#broadcast(this.#link());
      default:
        return this.#record({ ...message, at });
    }
  }

  #dropRuntime(): void {
    if (!this.#runtime) return;
    this.#runtime.channel.close();
    this.#runtime = undefined;
    for (const chat of this.#openChats) this.#record({ t: "failed", chat, text: "", at: Date.now() });
    this.#openChats.clear();
    for (const [digest, { resolve }] of this.#images) resolve({ t: "image", digest });
    this.#broadcast(this.#link());
    this.onRuntime(false);
  }

  #send(message: ToRuntime): void {
    const runtime = this.#runtime;
    if (!runtime || runtime.unread >= MAX_UNREAD) return;
    runtime.unread++;
    runtime.channel.send({ ...message, at: Date.now() }).then(() => runtime.unread--);
  }

  get #isBusy(): boolean {
    return this.#openChats.size > 0 || this.#runtime?.status?.busy === true;
  }

  #link(): ToPage {
    const status = this.#runtime?.status;
    const offered = status && { ...status, commands: status.commands.filter(({ local }) => !local) };
    return { t: "link", status: offered, busy: this.#isBusy };
  }

  #record(message: ToPage): void {
    this.#backlog.add(message);
    this.#broadcast(message);
  }

  #broadcast(message: ToPage): void {
    for (const show of this.#pages.keys()) show(message);
  }

  #deliver(message: Extract<ToPage, { t: "export" | "transcript" }>): void {
    for (const [show, awaited] of this.#pages) if (awaited.delete(subjectOf(message))) show(message);
  }
}

/** A key must reach neither the room nor the model, and one may follow a local command. */
function whyWithheld(text: string, { commands }: RuntimeStatus): string | undefined {
  const name = text.split(/\s/, 1)[0]!;
  if (commands.some((command) => command.local && command.name === name)) return t("desktop.localCommand", { name });
  return offersKey(text) ? t("desktop.keyWithheld") : undefined;
}

/** A runtime may answer a request to export the live conversation with that conversation's id. */
function subjectOf({ t, session }: { t: "export" | "transcript"; session?: number }): string {
  return t === "export" ? t : `${t} ${session}`;
}
