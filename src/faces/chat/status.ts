// The panel's header, picker and palette. Each status replaces the last, so each is whole.
import type { Dialogue, ProviderOffer, State } from "../../base/dialogue.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { Bell } from "../../base/waiting.ts";
import { palette } from "./commands.ts";
import type { Report } from "./dialler.ts";
import type { Outbox } from "./outbox.ts";

const MAX_MODELS_EACH = 500;

/** No key is taken here, so the room is told where one is. */
function withRemedy(why: string): string {
  return why === t("dialogue.noModel") ? t("chat.howToConnect", { why }) : why;
}

export class Status {
  state?: State;
  readonly changed = new Bell();
  #offers: ProviderOffer[] = [];
  #asked = 0;
  #lastSent = "";

  constructor(
    private readonly dialogue: Dialogue,
    private readonly outbox: Outbox,
    private readonly report: Report,
    private readonly mode: string,
  ) {}

  update(state: State): void {
    const before = this.state;
    this.state = state;
    if (!before || before.whyNotReady !== state.whyNotReady || before.provider !== state.provider) {
      const { whyNotReady, provider = "", model = "" } = state;
      if (!whyNotReady) this.report(t("serve.ready", { model: `${provider} ${model}`.trim() }), "dim");
      else if (whyNotReady !== t("dialogue.looking")) {
        this.report(t("serve.notReady", { why: withRemedy(whyNotReady) }), "yellow");
      }
      if (before) void this.#askProviders();
    }
    this.#send("status");
    this.changed.ring();
  }

  /** Providers can be slow to answer, so the picker's list follows. */
  greet(): void {
    this.#send("hello");
    void this.#askProviders();
  }

  async #askProviders(): Promise<void> {
    const asked = ++this.#asked;
    const offers = await this.dialogue.providers().catch(() => this.#offers);
    if (asked !== this.#asked) return;
    this.#offers = offers;
    this.#send("status");
  }

  #send(type: "hello" | "status"): void {
    const { whyNotReady, provider, model, meter, language, isBusy } = this.state!;
    const usable = this.#offers.filter(({ isReachable }) => isReachable).map(({ name }) => name);
    const fields = {
      protocol: 1,
      version: VERSION,
      ready: !whyNotReady,
      why: whyNotReady && oneLine(withRemedy(whyNotReady), 600),
      provider,
      model,
      mode: this.mode,
      providers: [...new Set(provider && !whyNotReady ? [...usable, provider] : usable)],
      models: this.#offers.flatMap(({ name, models }) =>
        models.slice(0, MAX_MODELS_EACH).map(({ id, note }) => ({ provider: name, id, note }))
      ),
      commands: palette(),
      language,
    };
    // The figures move at every step, and a panel that cannot show them is not sent the catalogue again for that.
    const whole = { ...fields, meter, busy: isBusy };
    const telling = JSON.stringify(this.outbox.isRich ? whole : [fields, isBusy]);
    if (type === "hello" || telling !== this.#lastSent) this.outbox.send({ t: type, ...whole });
    this.#lastSent = telling;
  }
}
