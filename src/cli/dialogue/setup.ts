// What the next message would meet: the model, the mode and the language. It follows changes that other processes make.
import type { Compartment } from "../../base/compartment.ts";
import { type Config, configPath } from "../../base/config.ts";
import { asFailure } from "../../base/failure.ts";
import { infoOf } from "../../base/files.ts";
import { t } from "../../base/language.ts";
import { hostAndPort, keepLoopbackDirect } from "../../base/url.ts";
import { sleep, Turnstile } from "../../base/waiting.ts";
import { chooseProvider } from "../../providers/choice.ts";
import type { ProviderChoice } from "../../providers/provider.ts";
import type { Reach } from "../../providers/reach.ts";
import { chooseLanguage } from "../choose_language.ts";
import type { CommandLine } from "../flags.ts";
import { inspect } from "../inspect.ts";
import { wishesFrom } from "../prepare_run.ts";
import { rulesFrom } from "../rules.ts";
import { droppedKeyFiles, openConfig } from "../settings.ts";

const POLL_MS = 500;
/** Each look for Ollama starts a Worker, so they grow rarer. */
const LOOK_MS = { first: 1000, longest: 15_000 };

export class Setup {
  config: Config = {};
  language = "en";
  asksBeforeChanges = false;
  choice?: ProviderChoice;
  /** Why there is no choice. */
  problem?: unknown;
  readonly #turns = new Turnstile();
  #stamp = "";
  #ollama?: { url: string; reach?: Reach; waitMs: number; due: number; isAsked?: boolean };

  constructor(
    private readonly home: string,
    private readonly compartment: Compartment,
    private readonly lineFor: (config: Config) => CommandLine,
    private readonly onChange: () => void,
  ) {}

  get provider(): string | undefined {
    return this.choice?.isGuess && this.whyNotReady ? undefined : this.choice?.name;
  }

  get model(): string | undefined {
    return this.choice?.model ?? this.#ollama?.reach?.models?.find(({ callsTools }) => callsTools)?.name;
  }

  get whyNotReady(): string | undefined {
    if (!this.choice) return asFailure(this.problem).message;
    if (!this.#ollama) return undefined;
    const { url, reach } = this.#ollama;
    if (!reach) return this.choice.isGuess && !this.choice.model ? t("dialogue.looking") : undefined;
    if (reach.state === "reachable" && this.model) return undefined;
    if (this.choice.isGuess) return t("dialogue.noModel");
    return t(reach.state === "reachable" ? "dialogue.noOllamaModel" : "dialogue.noOllama", { url });
  }

  /** Reads the config again. Never throws, and waits for no server. */
  async refresh(): Promise<void> {
    using _turn = await this.#turns.enter();
    this.#stamp = this.#stampNow();
    try {
      const config = this.config = await openConfig(this.home);
      const line = this.lineFor(config);
      this.language = await chooseLanguage(line);
      this.asksBeforeChanges = rulesFrom(line, config).rules.asksBeforeChanges;
      this.choice = chooseProvider(wishesFrom(line), config);
    } catch (error) {
      [this.choice, this.problem] = [undefined, error];
    }
    const url = this.choice?.name === "ollama" ? this.choice.url : undefined;
    if (url !== this.#ollama?.url) this.#ollama = url ? { url, waitMs: LOOK_MS.first, due: 0 } : undefined;
    this.onChange();
  }

  /** Something suggests that Ollama has come or gone. */
  doubt(): void {
    if (this.#ollama) this.#ollama.due = 0;
  }

  async watch(closed: AbortSignal): Promise<void> {
    while (!closed.aborted) {
      if (this.#stampNow() !== this.#stamp) await this.refresh();
      void this.#lookForOllama();
      await sleep(POLL_MS, closed);
    }
  }

  #stampNow(): string {
    const { ino, size, mode, mtime, ctime } = infoOf(configPath(this.home)) ?? {};
    try {
      return JSON.stringify([ino, size, mode, mtime, ctime, droppedKeyFiles(this.home)]);
    } catch {
      return ""; // The home cannot be read, and `refresh` says so.
    }
  }

  async #lookForOllama(): Promise<void> {
    const ollama = this.#ollama;
    if (!ollama || ollama.isAsked || Date.now() < ollama.due) return;
    ollama.isAsked = true;
    keepLoopbackDirect();
    const grant = { provider: [hostAndPort(ollama.url)] };
    const reaches = await inspect(this.compartment, "reach", [this.choice!], grant, "keepsRights").catch(() => []);
    ollama.isAsked = false;
    ollama.reach = reaches[0] ?? { state: "unreachable" };
    ollama.due = this.whyNotReady ? Date.now() + ollama.waitMs : Infinity;
    ollama.waitMs = Math.min(2 * ollama.waitMs, LOOK_MS.longest);
    this.onChange();
  }
}
