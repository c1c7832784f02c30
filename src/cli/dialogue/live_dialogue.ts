// One person's or room's conversation with the agent, across its runs.
import type { Audience } from "../../agent/directions.ts";
import type { Ending } from "../../agent/events.ts";
import type { Compartment } from "../../base/compartment.ts";
import { type Config, readConfig } from "../../base/config.ts";
import type { Edit } from "../../base/config_update.ts";
import type { Dialogue, News, ProviderOffer, State } from "../../base/dialogue.ts";
import { asFailure, EXIT, failure } from "../../base/failure.ts";
import { absolute, builtInSocket, homePath } from "../../base/home.ts";
import { Turnstile } from "../../base/waiting.ts";
import { withBills } from "../../faces/entries.ts";
import { MODELS, windowOf } from "../../providers/models.ts";
import { readPrices } from "../../providers/price_file.ts";
import { languageNamed, languages } from "../choose_language.ts";
import type { CommandLine } from "../flags.ts";
import { termsFrom, wishesFrom } from "../prepare_run.ts";
import { rulesFrom } from "../rules.ts";
import { openConfig } from "../settings.ts";
import { settingsFrom } from "../shared_folders.ts";
import { ConversationFlags } from "./conversation_flags.ts";
import { foldCost, foldSizes } from "./fold_cost.ts";
import { Newsfeed } from "./newsfeed.ts";
import { panelAddress } from "./panel_address.ts";
import { Past } from "./past.ts";
import { Questions } from "./questions.ts";
import { Runs } from "./runs.ts";
import { Setup } from "./setup.ts";
import { Thread } from "./thread.ts";

type Tone = "plain" | "warning";
type Argument<Name extends keyof Dialogue> = Parameters<Dialogue[Name]>[0];

export class LiveDialogue implements Dialogue, AsyncDisposable {
  readonly #home = homePath();
  readonly #feed = new Newsfeed();
  readonly #closed = new AbortController();
  /** Messages and choices take effect in the order in which they were made. */
  readonly #turns = new Turnstile();
  readonly #questions = new Questions(() => this.#publish());
  readonly #flags: ConversationFlags;
  readonly #setup: Setup;
  readonly #runs: Runs;
  readonly #past: Past;
  #thread = new Thread();
  #panelAddress?: string;

  constructor(line: CommandLine, private readonly compartment: Compartment, private readonly asks: Audience["asks"]) {
    const [thread, onChange] = [(): Thread => this.#thread, (): void => this.#publish()];
    const lineFor = (config: Config): CommandLine => this.#flags.forNextRun(config, this.#thread.tally.latestStart);
    this.#thread.entries.tell = (news) => this.#feed.add(news);
    this.#flags = new ConversationFlags(line);
    this.#setup = new Setup(this.#home, compartment, lineFor, () => this.#afterSetup());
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

  async providers(): Promise<ProviderOffer[]> {
    const { offers } = await import("./offers.ts");
    this.#setup.doubt();
    return await offers(this.compartment, await openConfig(this.#home), this.#isOffline);
  }

  async connect(wish: Argument<"connect">): Promise<ProviderOffer> {
    const { tryOut } = await import("./offers.ts");
    const { offer, edits } = await tryOut(this.compartment, await readConfig(this.#home), this.#isOffline, wish);
    this.#setup.doubt();
    await this.#save(edits);
    return offer;
  }

  async setModel({ provider, model }: Argument<"setModel">): Promise<void> {
    using _turn = await this.#turns.enter();
    (await import("./offers.ts")).checkModel({ provider, model }, await readConfig(this.#home), this.#isOffline);
    await this.#save([[["provider"], provider], [["model"], model]], "provider", "model");
    this.#runs.useModel({ provider, model });
  }

  async setMode(mode: Argument<"setMode">): Promise<void> {
    using _turn = await this.#turns.enter();
    await this.#save([[["mode"], mode]], "mode");
  }

  async setLanguage(code: string): Promise<void> {
    using _turn = await this.#turns.enter();
    await this.#save([[["language"], languageNamed(code)]], "language");
  }

  async setTerminal(settings: Argument<"setTerminal">): Promise<void> {
    using _turn = await this.#turns.enter();
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    await this.#save(given.map(([name, value]) => [["terminal", name], value]));
  }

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

  get #isOffline(): boolean {
    return this.#flags.line.has("offline");
  }

  /** The config now decides what the `picked` flags did. */
  async #save(edits: Edit[], ...picked: Parameters<ConversationFlags["pick"]>): Promise<void> {
    await (await import("../../base/config_update.ts")).updateConfig(this.#home, () => edits);
    this.#flags.pick(...picked);
    await this.#setup.refresh();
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
    const { whyNotReady, provider, language, config: { terminal }, asksBeforeChanges, choice } = this.#setup;
    const { id: conversation, tally } = this.#thread;
    // A server that was asked for its model has named it only to a run.
    const model = this.#setup.model ??
      (tally.latestStart?.provider === provider ? tally.latestStart?.model : undefined);
    const { meter } = tally;
    if (!tally.isOn({ provider, model })) meter.window = choice && (choice.context ?? listedWindow(choice.name, model));
    this.#feed.addState(
      {
        ...{ whyNotReady, provider, model, language, conversation, meter },
        mode: asksBeforeChanges && this.asks === "person" ? "ask" : "auto",
        languages: languages(),
        isBusy: this.#runs.isBusy,
        question: this.#questions.open,
        panelAddress: this.#panelAddress,
        terminal: { showsPanel: terminal?.showsPanel, theme: terminal?.theme },
      } satisfies State,
    );
  }
}

function listedWindow(provider: string, model = ""): number | undefined {
  return MODELS.find((listed) => listed.provider === provider && listed.id === model)?.window ?? windowOf(model);
}
