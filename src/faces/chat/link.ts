// The `chat-link` Worker: the dialogue's face in a desktop's chat panel.
import { NO_DESKTOP_MODE } from "../../base/chat_protocol.ts";
import type { State } from "../../base/dialogue.ts";
import { asFailure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { Bell, onAbort, Turnstile } from "../../base/waiting.ts";
import { type Monitor, serveJob } from "../../base/worker_job.ts";
import { dialogueThrough, newsFrom } from "../dialogue_client.ts";
import { Commands } from "./commands.ts";
import { keepDialling, type Report } from "./dialler.ts";
import { Exchanges } from "./exchanges.ts";
import { History } from "./history.ts";
import type { Incoming } from "./incoming.ts";
import { Outbox } from "./outbox.ts";
import { Status } from "./status.ts";

export interface ChatJob {
  socket: string;
  /** When runs use no desktop: what they have instead, which the room is told as each conversation starts. */
  preface?: string;
}

const MAX_WAITING = 200;
const WIND_UP_MS = 6000;

class ChatLink {
  readonly #outbox = new Outbox();
  readonly #report: Report = (text, style) => this.monitor.tell("report", { text, style });
  readonly #status: Status;
  readonly #exchanges: Exchanges;
  readonly #history: History;
  readonly #commands: Commands;
  /** Each keeps its order, and a slow export does not hold up a stop. */
  readonly #lanes = { talk: new Turnstile(), records: new Turnstile() };
  readonly #heardNews = new Bell();
  #waiting = 0;

  constructor(private readonly monitor: Monitor, preface?: string) {
    const dialogue = dialogueThrough(monitor);
    this.#status = new Status(dialogue, this.#outbox, this.#report, preface ? NO_DESKTOP_MODE : "auto");
    this.#exchanges = new Exchanges(dialogue, this.#outbox, this.#report, preface);
    this.#history = new History(dialogue, this.#outbox, this.#exchanges);
    this.#commands = new Commands(dialogue, this.#status, this.#exchanges, this.#history);
  }

  async run(socket: string): Promise<void> {
    const stopped = Promise.withResolvers<void>();
    using _stopping = onAbort(this.monitor.stopped, stopped.resolve);
    await Promise.race([this.#followNews(), this.#dial(socket), stopped.promise]);
    await this.#exchanges.stop();
    await this.#heardNews.until(() => !this.#exchanges.isOpen, WIND_UP_MS);
    await this.#outbox.flushed();
  }

  async #followNews(): Promise<void> {
    for await (const batch of newsFrom(this.monitor)) {
      let state: State | undefined;
      for (const news of batch) {
        this.#exchanges.hear(news);
        if (news.kind === "state") state = news.state;
      }
      this.#exchanges.settle();
      if (state) this.#status.update(state);
      this.#heardNews.ring();
    }
  }

  async #dial(socket: string): Promise<void> {
    await this.#heardNews.until(() => this.#status.state, Infinity);
    await keepDialling(socket, {
      report: this.#report,
      claim: () => this.monitor.ask("claim"),
      opened: (channel, isNewDesktop) => {
        this.#outbox.open(channel);
        this.#exchanges.relinked(isNewDesktop);
        this.#status.greet();
      },
      heard: (message) => void this.#take(message),
      closed: () => this.#outbox.close(),
    });
  }

  async #take(message: Incoming): Promise<void> {
    const chat = "chat" in message && message.chat || undefined;
    if (this.monitor.stopped.aborted) return;
    if (message.t === "welcome") return await this.#answer(message);
    if (this.#waiting >= MAX_WAITING && message.t !== "cancel") {
      return message.t === "say" ? this.#exchanges.refuse(message.chat, t("chat.flooded")) : undefined;
    }
    this.#waiting++;
    const isTalk = "chat" in message || (message.t === "transcript" && message.session === 0);
    using _turn = await this.#lanes[isTalk ? "talk" : "records"].enter();
    try {
      await this.#answer(message);
    } catch (error) {
      this.#outbox.notice(asFailure(error).message, chat);
    } finally {
      this.#waiting--;
    }
  }

  async #answer(message: Incoming): Promise<void> {
    switch (message.t) {
      case "welcome":
        this.#outbox.welcomed(message.features);
        return this.monitor.tell("linked");
      case "say":
        this.#commands.withdrawOffer();
        return await this.#exchanges.say(message.chat, message.text);
      case "cancel":
        return await this.#exchanges.cancel(message.chat);
      case "command": {
        const answer = await this.#commands.perform(message.kind, message.text);
        return answer ? this.#outbox.notice(answer, message.chat || undefined) : undefined;
      }
      case "sessions":
        return await this.#history.list();
      case "transcript":
        return await this.#history.show(message.session);
      case "forget":
        return await this.#history.forget(message.session, message.all);
      case "rename":
        return await this.#history.rename(message.session, message.text);
      case "export":
        return await this.#history.export(message.session, message.format || "md");
      case "image":
        return await this.#history.image(message.digest);
      case "pty.open":
        this.#outbox.send({ t: "pty.close", term: message.term, text: t("chat.noConsole") });
        return this.#outbox.notice(t("chat.noConsole"));
    }
  }
}

serveJob<ChatJob>(({ socket, preface }, monitor) => new ChatLink(monitor, preface).run(socket));
