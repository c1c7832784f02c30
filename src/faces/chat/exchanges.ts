// Chat ids and conversations. A browser stays busy until a `done` or `failed` names the id that it sent.
import type { Dialogue, News, RunEnd } from "../../base/dialogue.ts";
import { asFailure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { offersKey, withoutKeys } from "../../guard/offered_keys.ts";
import type { Report } from "./dialler.ts";
import type { Outbox } from "./outbox.ts";
import { endingText, Telling } from "./telling.ts";

const MAX_CHATS = 200;
/** A desktop numbers these from 1 each time that it starts. */
const DESKTOP_MINTED = /^chat-\d+$/;

/** Shared by the chat ids that have spoken in it. */
interface Thread {
  conversation?: number;
}

export class Exchanges {
  /** The id that the live conversation was last told under. */
  liveChat?: string;
  #live: Thread = {};
  readonly #threads = new Map<string, Thread>();
  /** Those that were closed over this connection. */
  readonly #closed = new Set<string>();
  #exchange?: { telling: Telling; chats: Set<string>; endings: RunEnd[]; isStopped?: boolean };
  #isBusy = false;
  #isSaying = false;

  constructor(
    private readonly dialogue: Dialogue,
    private readonly outbox: Outbox,
    private readonly report: Report,
    private readonly preface?: string,
  ) {}

  get isOpen(): boolean {
    return this.#exchange !== undefined;
  }

  relinked(isNewDesktop: boolean): void {
    this.#closed.clear();
    if (!isNewDesktop) return;
    for (const chat of this.#threads.keys()) if (DESKTOP_MINTED.test(chat)) this.#threads.delete(chat);
  }

  async say(chat: string, given: string): Promise<void> {
    const text = given.trim();
    if (offersKey(text)) return this.refuse(chat, t("chat.noKeys"));
    try {
      if (!this.#exchange) await this.#enter(chat);
    } catch (error) {
      return this.refuse(chat, asFailure(error).message);
    }
    const isFirst = !this.#exchange;
    if (this.preface && isFirst && !this.#live.conversation) this.outbox.notice(this.preface, chat);
    const exchange = this.#exchange ??= { telling: new Telling(chat, this.outbox), chats: new Set(), endings: [] };
    // A run may end as this is on its way. The exchange then stays open for the run that it starts.
    this.#isSaying = true;
    try {
      await this.dialogue.say(text);
      exchange.chats.add(chat);
      this.#join(chat);
      this.report(t(isFirst ? "serve.asked" : "serve.steered", { text: oneLine(withoutKeys(text), 100) }), "dim");
    } catch (error) {
      if (isFirst) this.#exchange = undefined;
      this.refuse(chat, asFailure(error).message);
      this.#isSaying = false;
      return this.settle();
    }
    this.#isSaying = false;
    this.#isBusy = true;
  }

  /** Turns one message down, and leaves alone a run that is under way for that id. */
  refuse(chat: string, reason: string): void {
    if (this.#exchange?.chats.has(chat)) return this.outbox.notice(reason, chat);
    this.outbox.tell({ t: "delta", chat, text: reason });
    this.outbox.tell({ t: "failed", chat, text: reason });
    this.#noteClosed(chat);
  }

  async cancel(chat: string): Promise<void> {
    if (this.#exchange) return await this.stop();
    // The panel may be waiting on a runtime that this one replaced.
    if (!chat || this.#closed.has(chat)) return;
    this.outbox.tell({ t: "done", chat, text: "", turns: 0, calls: 0, in_toks: 0, out_toks: 0, stopped_by: "stopped" });
    this.#noteClosed(chat);
  }

  async stop(): Promise<void> {
    if (!this.#exchange) return;
    this.#exchange.isStopped = true;
    await this.dialogue.stop();
  }

  /** Panels adopt the id that the next live transcript bears. */
  async resume(conversation: number): Promise<void> {
    await this.dialogue.resume(conversation);
    this.#live = { conversation };
    this.#join(this.liveChat = `r-${Date.now()}-${conversation}`);
  }

  hear(news: News): void {
    if (news.kind === "state") {
      this.#isBusy = news.state.isBusy;
      if (this.#exchange) this.#live.conversation = news.state.conversation;
    } else if (news.kind === "entry" && news.entry.kind === "ending") {
      this.#exchange?.endings.push(news.entry);
    } else if (this.#exchange) {
      this.#exchange.telling.hear(news);
    } else if (news.kind === "entry" && news.entry.kind === "notice") {
      this.outbox.notice(news.entry.text);
    }
  }

  /** Closes the exchange once nothing is left to do for it. */
  settle(): void {
    if (this.#isBusy || this.#isSaying || !this.#exchange?.endings.length) return;
    const { telling, chats, endings, isStopped = false } = this.#exchange;
    this.#exchange = undefined;
    telling.close(chats, endings, isStopped);
    for (const chat of chats) this.#noteClosed(chat);
    const last = endings.at(-1)!;
    this.report(endingText(last), last.outcome === "finished" ? "dim" : "yellow");
  }

  /** An id that is new starts a conversation, and one from earlier goes back to its own. */
  async #enter(chat: string): Promise<void> {
    const thread = this.#threads.get(chat);
    if (thread !== this.#live) {
      const earlier = thread?.conversation;
      // It may have been forgotten since.
      const isBack = earlier && await this.dialogue.resume(earlier).then(() => true, () => false);
      if (!isBack) await this.dialogue.startAfresh();
      this.#live = isBack ? thread : {};
    }
    this.liveChat = chat;
  }

  #join(chat: string): void {
    this.#threads.delete(chat);
    this.#threads.set(chat, this.#live);
    if (this.#threads.size > MAX_CHATS) this.#threads.delete(this.#threads.keys().next().value!);
  }

  #noteClosed(chat: string): void {
    if (this.#closed.add(chat).size > MAX_CHATS) this.#closed.delete(this.#closed.values().next().value!);
  }
}
