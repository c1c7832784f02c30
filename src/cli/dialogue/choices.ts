// What a person picks in a face. Each choice is checked, and then saved to the config.
import type { Compartment } from "../../base/compartment.ts";
import { readConfig } from "../../base/config.ts";
import type { Edit } from "../../base/config_update.ts";
import type { Dialogue, ProviderOffer } from "../../base/dialogue.ts";
import { failure } from "../../base/failure.ts";
import { findLanguage, languages } from "../choose_language.ts";
import type { FlagName } from "../flags.ts";
import { openConfig } from "../settings.ts";
import type { ConversationFlags } from "./conversation_flags.ts";
import type { Setup } from "./setup.ts";

export type Argument<Name extends keyof Dialogue> = Parameters<Dialogue[Name]>[0];

export class Choices {
  constructor(
    private readonly home: string,
    private readonly compartment: Compartment,
    private readonly flags: ConversationFlags,
    private readonly setup: Setup,
  ) {}

  async providers(): Promise<ProviderOffer[]> {
    const { offers } = await import("./offers.ts");
    this.setup.doubt();
    return await offers(this.compartment, await openConfig(this.home), this.#isOffline);
  }

  async connect(wish: Argument<"connect">): Promise<ProviderOffer> {
    const { tryOut } = await import("./offers.ts");
    const { offer, edits } = await tryOut(this.compartment, await readConfig(this.home), this.#isOffline, wish);
    this.setup.doubt();
    await this.#save(edits);
    return offer;
  }

  async model({ provider, model }: Argument<"setModel">): Promise<void> {
    (await import("./offers.ts")).checkModel({ provider, model }, await readConfig(this.home), this.#isOffline);
    await this.#save([[["provider"], provider], [["model"], model]], "provider", "model");
  }

  async mode(mode: Argument<"setMode">): Promise<void> {
    await this.#save([[["mode"], mode]], "mode");
  }

  async language(given: string): Promise<void> {
    const code = findLanguage(given);
    if (!code) throw failure("dialogue.unknownLanguage", { given, known: languages().join(", ") });
    await this.#save([[["language"], code]], "language");
  }

  async terminal(settings: Argument<"setTerminal">): Promise<void> {
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    await this.#save(given.map(([name, value]) => [["terminal", name], value]));
  }

  get #isOffline(): boolean {
    return this.flags.line.has("offline");
  }

  /** The config now decides what the `picked` flags did. */
  async #save(edits: Edit[], ...picked: FlagName[]): Promise<void> {
    await (await import("../../base/config_update.ts")).updateConfig(this.home, () => edits);
    this.flags.pick(...picked);
    await this.setup.refresh();
  }
}
