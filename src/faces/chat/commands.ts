// The slash commands. A browser can send any kind, offered or not.
import type { ToDesktop } from "../../base/chat_protocol.ts";
import type { Dialogue } from "../../base/dialogue.ts";
import { failure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { holdsKey } from "../../guard/offered_keys.ts";
import type { Exchanges } from "./exchanges.ts";
import type { History } from "./history.ts";
import type { Status } from "./status.ts";

const CONFIRM_MS = 120_000;
const LANGUAGE_MS = 2000;

/** An `id` picks the panel's own words, and an entry with no `kind` makes it send `cancel`. */
export function palette(): Extract<ToDesktop, { protocol: number }>["commands"] {
  return [
    { name: "/model", kind: "model", id: "cmd.model", what: t("chat.what.model") },
    { name: "/compact", kind: "compact", id: "cmd.compact", what: t("chat.what.compact") },
    { name: "/memory", kind: "memory", id: "cmd.memory", what: t("chat.what.memory") },
    { name: "/language", kind: "language", what: t("chat.what.language") },
    { name: "/stop", id: "cmd.stop", what: t("chat.what.stop") },
  ];
}

export class Commands {
  /** The cost of a fold was told, and asking again until then is a yes. */
  #foldOfferEnds = 0;

  constructor(
    private readonly dialogue: Dialogue,
    private readonly status: Status,
    private readonly exchanges: Exchanges,
    private readonly history: History,
  ) {}

  /** Gives what to tell the room. Neither an unknown kind nor its text is repeated, since either may be a key. */
  async perform(kind: string, given: string): Promise<string | undefined> {
    const text = given.trim();
    if (/^connect|key/i.test(kind) || holdsKey(text)) throw failure("chat.noKeys");
    if (kind === "compact") return await this.#fold();
    this.withdrawOffer();
    if (kind === "model") return await this.#setModel(text);
    if (kind === "memory") return await this.#remember(text);
    if (kind === "language") return await this.#setLanguage(text);
    if (kind === "resume") return await this.#resume(text);
    throw failure("chat.unknownCommand", { commands: palette().map(({ name }) => name).join(", ") });
  }

  withdrawOffer(): void {
    this.#foldOfferEnds = 0;
  }

  async #fold(): Promise<string> {
    if (Date.now() < this.#foldOfferEnds) {
      this.withdrawOffer();
      await this.dialogue.fold();
      return t("chat.willFold");
    }
    const cost = await this.dialogue.foldCost();
    this.#foldOfferEnds = Date.now() + CONFIRM_MS;
    return t("chat.confirmFold", { cost });
  }

  async #setModel(text: string): Promise<string> {
    const [, provider, model] = /^([^/\s]+)\/(\S+)$/.exec(text) ?? [];
    if (!provider || !model) throw failure("chat.modelUsage");
    await this.dialogue.setModel({ provider, model });
    return t("chat.modelSet", { model: text });
  }

  /** The dialogue says what it kept. */
  async #remember(fact: string): Promise<undefined> {
    if (!fact) throw failure("chat.memoryUsage");
    await this.dialogue.remember(fact);
  }

  async #setLanguage(code: string): Promise<string> {
    if (code) {
      await this.dialogue.setLanguage(code);
      // The answer is in the new language, which comes with the next state.
      await this.status.changed.until(() => this.status.state!.language === code, LANGUAGE_MS);
    }
    const { language, languages } = this.status.state!;
    return t("chat.language", { language, languages: languages.join(", ") });
  }

  async #resume(text: string): Promise<string> {
    if (!/^[1-9]\d{0,8}$/.test(text)) throw failure("chat.needsSession");
    await this.exchanges.resume(Number(text));
    await this.history.show(0);
    await this.history.list();
    return t("chat.resumed", { id: text });
  }
}
