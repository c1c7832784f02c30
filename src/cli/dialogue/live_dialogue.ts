// One person's or room's conversation with the agent, across its runs.
import type { Audience } from "../../agent/directions.ts";
import type { Ending } from "../../agent/events.ts";
import type { Compartment } from "../../base/compartment.ts";
import type { Config } from "../../base/config.ts";
import type { Dialogue, News } from "../../base/dialogue.ts";
import { asFailure, EXIT, failure } from "../../base/failure.ts";
import { absolute, builtInSocket, homePath } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import { Turnstile } from "../../base/waiting.ts";
import { withBills } from "../../faces/entries.ts";
import { readPrices } from "../../providers/price_file.ts";
import type { CommandLine } from "../flags.ts";
import { termsFrom, wishesFrom } from "../prepare_run.ts";
import { rulesFrom } from "../rules.ts";
import { openConfig } from "../settings.ts";
import { settingsFrom } from "../shared_folders.ts";
import { type Argument, Choices } from "./choices.ts";
import { ConversationFlags } from "./conversation_flags.ts";
import { foldCost, foldSizes } from "./fold_cost.ts";
import { Newsfeed } from "./newsfeed.ts";
import { panelAddress } from "./panel_address.ts";
import { Past } from "./past.ts";
import { Questions } from "./questions.ts";
import { Runs } from "./runs.ts";
import { Setup } from "./setup.ts";
import { standing } from "./standing.ts";
import { Thread } from "./thread.ts";

type Tone = "plain" | "warning";

export class LiveDialogue implements Dialogue, AsyncDisposable {
  readonly #home = homePath();
  readonly #feed = new Newsfeed();
  readonly #closed = new AbortController();
  /** Messages and choices take effect in the order in which they were made. */
  readonly #turns = new Turnstile();
  readonly #questions = new Questions(() => this.#publish());
  readonly #flags: ConversationFlags;
  readonly #setup: Setup;
  readonly #choices: Choices;
  readonly #runs: Runs;
  readonly #past: Past;
  #thread = new Thread();
  #panelAddress?: string;

  constructor(line: CommandLine, compartment: Compartment, private readonly asks: Audience["asks"]) {
    const [thread, onChange] = [(): Thread => this.#thread, (): void => this.#publish()];
    const lineFor = (config: Config): CommandLine => this.#flags.forNextRun(config, this.#thread.tally.latestStart);
    this.#thread.entries.tell = (news) => this.#feed.add(news);
    this.#flags = new ConversationFlags(line);
    this.#setup = new Setup(this.#home, compartment, lineFor, () => this.#afterSetup());
    this.#choices = new Choices(this.#home, compartment, this.#flags, this.#setup);
    this.#past = new Past(this.#home, compartment, thread);
    this.#runs = new Runs({
      ...{ compartment, asks, thread, onChange },
      questions: this.#questions,
      line: () => this.#setup.refresh().then(() => lineFor(this.#setup.config)),
      onReady: ({ connections }) => void this.#findPanel(connections.socket),
      onEnd: (ending) => this.#afterRun(ending),
    });
  }

  /** Throws for a wrong flag or a broken config. */
  async begin(resume: number | undefined): Promise<void> {
    this.#setup.config = await openConfig(this.#home);
    await (resume === undefined ? this.#setup.refresh() : this.resume(resume));
    const { line } = this.#flags;
    termsFrom(line);
    wishesFrom(line);
    rulesFrom(line, this.#setup.config);
    await settingsFrom(line, this.#home);
    const { choice, problem } = this.#setup;
    if (!choice && (line.has("provider") || line.has("model")) && asFailure(problem).exit === EXIT.usage) throw problem;
    void this.#setup.watch(this.#closed.signal);
    if (line.has("no-desktop") || line.has("container")) return;
    void this.#findPanel(absolute(line.text("sock") ?? builtInSocket(this.#home)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort();
    this.#runs.stop();
    await this.#runs.idle;
  }

  notify(text: string, tone?: Tone): void {
    this.#thread.entries.notice(text, tone);
  }

  /** False leaves it to the log, which is where a room's narration goes. */
  narrate(text: string, tone: Tone): boolean {
    // What comes before a run is at work is about its setting, and every run would say it again.
    const isAboutSetting = !this.#runs.isAtWork && (this.#runs.isBusy || this.asks === "person");
    if (isAboutSetting && this.#thread.wasTold(text)) return true;
    if (this.asks === "person") this.notify(text, tone);
    return this.asks === "person";
  }

  news(): Promise<News[]> {
    return this.#feed.next();
  }

  async say(text: string): Promise<void> {
    using _turn = await this.#turns.enter();
    if (!this.#closed.signal.aborted) this.#runs.say(text);
  }

  async stop(): Promise<void> {
    this.#runs.stop();
    using _turn = await this.#turns.enter();
    this.#runs.stop(); // A message that came before may have been waiting for its turn.
  }

  answer(reply: Argument<"answer">): Promise<void> {
    return Promise.resolve(this.#questions.answer(reply));
  }

  async startAfresh(): Promise<void> {
    using _turn = await this.#turns.enter();
    if (this.#runs.isBusy) throw failure("dialogue.busy");
    this.#flags.startAfresh();
    await this.#turnTo(new Thread());
  }

  async resume(id: number): Promise<void> {
    using _turn = await this.#turns.enter();
    if (this.#runs.isBusy) throw failure("dialogue.busy");
    const thread = new Thread();
    for (const [{ event, receipt }, bill] of withBills(await this.#past.chain(id), readPrices(this.#home))) {
      thread.add(event, receipt, bill);
    }
    thread.entries.settle();
    if (thread.events.at(-1)!.kind !== "ended") {
      thread.entries.notice(t("dialogue.notEnded", { run: thread.id! }), "warning");
    }
    this.#flags.resume(thread.events, this.#setup.config);
    await this.#turnTo(thread);
  }

  async foldCost(): Promise<string> {
    await this.#setup.refresh();
    const { tally } = this.#thread;
    const { provider = tally.latestStart?.provider ?? "", model = tally.latestStart?.model ?? "" } = this.#setup;
    return foldCost(tally, readPrices(this.#home), { provider, model });
  }

  fold(): Promise<void> {
    foldSizes(this.#thread.tally);
    this.#thread.wantsFold = true;
    return Promise.resolve(this.#runs.direct({ kind: "fold" }));
  }

  async remember(fact: string): Promise<void> {
    this.notify(await (await import("../consent.ts")).keepFact(this.#home, fact));
  }

  async setModel(choice: Argument<"setModel">): Promise<void> {
    using _turn = await this.#turns.enter();
    await this.#choices.model(choice);
    this.#runs.useModel(choice);
  }

  readonly providers: Dialogue["providers"] = () => this.#choices.providers();
  readonly connect: Dialogue["connect"] = (wish) => this.#choices.connect(wish);
  readonly setMode: Dialogue["setMode"] = (mode) => this.#inTurn(() => this.#choices.mode(mode));
  readonly setLanguage: Dialogue["setLanguage"] = (code) => this.#inTurn(() => this.#choices.language(code));
  readonly setTerminal: Dialogue["setTerminal"] = (settings) => this.#inTurn(() => this.#choices.terminal(settings));

  readonly conversations: Dialogue["conversations"] = () => this.#past.conversations();
  readonly transcript: Dialogue["transcript"] = (id) => this.#past.transcript(id);
  readonly exported: Dialogue["exported"] = (wish) => this.#past.exported(wish);
  readonly image: Dialogue["image"] = (digest) => this.#past.image(digest);
  readonly rename: Dialogue["rename"] = (wish) => this.#past.rename(wish);

  async forget(which: Argument<"forget">): Promise<void> {
    using _turn = await this.#turns.enter();
    // The trail can be rewritten only while nothing is added to it.
    if (this.#runs.isBusy) throw failure("dialogue.busy");
    await this.#past.forget(which);
  }

  async #inTurn(work: () => Promise<void>): Promise<void> {
    using _turn = await this.#turns.enter();
    await work();
  }

  async #turnTo(thread: Thread): Promise<void> {
    this.#thread = thread;
    thread.entries.tell = (news) => this.#feed.add(news);
    this.#feed.add({ kind: "reset", entries: thread.entries.all });
    await this.#setup.refresh();
  }

  /** Whoever changed the mode, a run keeps to the one that the face shows. */
  #afterSetup(): void {
    if (this.asks === "person") this.#runs.direct({ kind: "mode", asksBeforeChanges: this.#setup.asksBeforeChanges });
    this.#publish();
  }

  #afterRun(ending: Ending | undefined): void {
    // Checks belong to a goal, so they last until it is met.
    if (ending?.outcome === "finished") this.#flags.drop("check");
    if (!ending || ending.outcome === "failed" || this.#setup.whyNotReady) this.#setup.doubt();
  }

  async #findPanel(socket: string): Promise<void> {
    this.#panelAddress = socket === builtInSocket(this.#home) ? await panelAddress(this.#home) : undefined;
    this.#publish();
  }

  #publish(): void {
    this.#feed.addState({
      ...standing(this.#setup, this.#thread),
      mode: this.#setup.asksBeforeChanges && this.asks === "person" ? "ask" : "auto",
      isBusy: this.#runs.isBusy,
      question: this.#questions.open,
      panelAddress: this.#panelAddress,
    });
  }
}
