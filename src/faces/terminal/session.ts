// The terminal's face: it draws the dialogue's news, and turns keys into requests.
import { parseKey, type Terminal, TuiAltScreen } from "@earendil-works/pi-tui";
import type { Dialogue, Entry, News, Question, State } from "../../base/dialogue.ts";
import { asFailure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import type { Monitor } from "../../base/worker_job.ts";
import { dialogueThrough } from "../dialogue_client.ts";
import { answerDialog } from "./answering.ts";
import type { Block } from "./block.ts";
import { commandNamed, completions, palette, toggleMode } from "./commands.ts";
import { Composer } from "./composer.ts";
import { type Dialog, Picker, waitingDialog } from "./dialogs.ts";
import { entryBlock, noticeBlock, questionBlock, type Tone } from "./entry_blocks.ts";
import { COLUMNS_FOR_PANEL, frameRows, welcomeBlock } from "./frame.ts";
import type { Size } from "./job.ts";
import { connect } from "./model_commands.ts";
import { useTheme } from "./paint.ts";
import { harmless, SPINNER_MS } from "./rows.ts";
import type { Stage } from "./stage.ts";
import { BUILT_IN_THEMES, type Theme } from "./theme.ts";
import { TranscriptView } from "./transcript_view.ts";

/** A question takes the keyboard only after this long without typing, so keys that were meant for the input go there. */
const QUIET_MS = 500;
const QUESTION_KEY = "terminal question";
const CANCELLED = Symbol("cancelled");
const NO_FIGURES = { estimated: 0, models: [], cost: "" };

interface OpenDialog {
  dialog: Dialog<unknown>;
  result: PromiseWithResolvers<unknown>;
}

export class Session implements Stage {
  readonly dialogue: Dialogue;
  readonly left = Promise.withResolvers<void>();
  state: State = { mode: "auto", language: "en", languages: [], isBusy: false, meter: NO_FIGURES, terminal: {} };
  readonly #tui: TuiAltScreen;
  readonly #transcript = new TranscriptView();
  readonly #composer: Composer;
  readonly #sent: string[] = [];
  /** A command's dialog. It comes before a question, which must not catch what is typed into it. */
  #open: OpenDialog | undefined;
  #answering: Dialog<string> | undefined;
  #hint: string | undefined;
  #lastKey: string | undefined;
  #showsAll = false;
  #hasOwnTheme = false;
  #busySince = 0;
  #notes = 0;
  #quietTimer: ReturnType<typeof setTimeout> | undefined;
  #nextTick: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly device: Terminal & Size,
    private readonly monitor: Monitor,
    private readonly hasColour: boolean,
  ) {
    this.dialogue = dialogueThrough(monitor);
    this.#tui = new TuiAltScreen(device, true, undefined, { mouse: false });
    this.#composer = new Composer(this.#tui, completions, (text) => this.#attempt(() => this.#submit(text)));
    this.#wear(BUILT_IN_THEMES.dark);
    this.#reset([]);
  }

  start(): void {
    this.#tui.setLayoutRoot({ render: () => this.#frame(), invalidate(): void {} });
    this.#tui.start();
    this.drawNow();
  }

  drawNow(): void {
    this.#tui.renderNow();
  }

  resize(size: Size): void {
    Object.assign(this.device, size);
    this.#tui.requestRender(true);
  }

  take(news: News): void {
    if (news.kind === "entry") this.#put(news.entry);
    if (news.kind === "text") this.#transcript.get(news.key)?.append?.(news.text);
    if (news.kind === "dropped") this.#transcript.drop(news.key);
    if (news.kind === "reset") this.#reset(news.entries);
    if (news.kind === "state") this.#adopt(news.state);
    this.#tui.requestRender();
  }

  /** `key` is harmless. */
  press(key: string): void {
    const name = parseKey(key) ?? "";
    const isRepeated = name === this.#lastKey && this.#hint !== undefined;
    [this.#lastKey, this.#hint] = [name, undefined];
    const input = this.#open?.dialog ?? this.#answering ?? this.#composer;
    if (name === "ctrl+c") return this.#cancel(isRepeated);
    if (this.#look(name, Boolean(input.hasList))) return;
    if (this.#open) {
      return name === "escape" ? this.#close(undefined) : this.#open.dialog.press(key, (result) => this.#close(result));
    }
    if (name === "shift+tab") return this.#attempt(() => toggleMode(this));
    if (name === "ctrl+p") return this.#attempt(() => palette(this));
    if (name === "ctrl+d" && this.#composer.isEmpty) return this.leave();
    if (this.#answering) {
      return name === "escape" ? this.#answer(undefined) : this.#answering.press(key, (text) => this.#answer(text));
    }
    if (name === "ctrl+r") return this.#attempt(() => this.#recall());
    this.#composer.press(key);
    this.#awaitQuiet();
  }

  async show<Result>(dialog: Dialog<Result>): Promise<Result | undefined> {
    this.#open?.result.reject(CANCELLED);
    const { result } = this.#open = { dialog, result: Promise.withResolvers() };
    this.#tui.requestRender();
    return await result.promise as Result | undefined;
  }

  async wait<Result>(title: string, text: string, work: Promise<Result>): Promise<Result | undefined> {
    const dialog = waitingDialog(title, text);
    try {
      return await Promise.race([work, this.show(dialog)]);
    } finally {
      if (this.#open?.dialog === dialog) this.#close(undefined);
    }
  }

  add(block: Block): void {
    const key = `terminal ${++this.#notes}`;
    this.#transcript.put(key, block);
    if (this.state.isBusy) this.#transcript.follow();
    else this.#transcript.showFrom(key);
    this.#tui.requestRender();
  }

  note(text: string, tone: Tone = "plain"): void {
    this.add(noticeBlock(text, tone));
  }

  themeNames(): Promise<string[]> {
    return this.monitor.ask("themes") as Promise<string[]>;
  }

  async wearTheme(name: string): Promise<void> {
    this.#wear(await this.monitor.ask("theme", name) as Theme);
    this.#hasOwnTheme = true;
  }

  /** Unless the person chose a theme. */
  suitBackground(isLight: boolean): void {
    if (isLight && !this.#hasOwnTheme) this.#wear(BUILT_IN_THEMES.light);
  }

  async togglePanel(): Promise<void> {
    const showsPanel = !this.state.terminal.showsPanel;
    if (this.device.columns < COLUMNS_FOR_PANEL) {
      this.#hint = t(showsPanel ? "session.panelWaits" : "session.panelOff", { columns: COLUMNS_FOR_PANEL });
    }
    this.state.terminal.showsPanel = showsPanel;
    await this.dialogue.setTerminal(this.state.terminal);
  }

  leave(): void {
    this.left.resolve();
  }

  #frame(): string[] {
    const { state } = this;
    const dialog = this.#open?.dialog ?? this.#answering;
    clearTimeout(this.#nextTick);
    if (state.isBusy || this.#open) this.#nextTick = setTimeout(() => this.#tui.requestRender(), SPINNER_MS);
    const placeholder = t(state.isBusy ? "session.steer" : "session.placeholder");
    return frameRows({
      state,
      transcript: this.#transcript,
      input: (width, height) => dialog?.render(width, height) ?? this.#composer.render(width, height, placeholder),
      hasDialog: Boolean(dialog),
      hint: this.#hint,
      busySince: this.#busySince,
    }, this.device);
  }

  #wear(theme: Theme): void {
    useTheme(this.hasColour ? theme : undefined);
    this.#transcript.layOutAfresh();
    this.#tui.requestRender();
  }

  #put(entry: Entry): void {
    this.#transcript.put(entry.key, entryBlock(entry, () => this.#showsAll));
  }

  #reset(entries: Entry[]): void {
    this.#transcript.clear();
    this.#transcript.put("terminal welcome", welcomeBlock());
    for (const entry of entries) {
      this.#put(entry);
      if (entry.kind === "person") this.#keep(entry.text);
    }
  }

  #adopt(state: State): void {
    const before = this.state;
    this.state = state;
    if (state.isBusy && !before.isBusy) this.#busySince = Date.now();
    if (state.language !== before.language) this.#transcript.layOutAfresh();
    if (state.question?.id !== before.question?.id) this.#pose(state.question);
  }

  #pose(question: Question | undefined): void {
    this.#answering = undefined;
    this.#transcript.drop(QUESTION_KEY);
    if (!question) return this.#transcript.follow();
    this.#transcript.put(QUESTION_KEY, questionBlock(question));
    this.#transcript.showFrom(QUESTION_KEY);
    this.#awaitQuiet();
  }

  #awaitQuiet(): void {
    clearTimeout(this.#quietTimer);
    const { question } = this.state;
    if (!question) return;
    this.#quietTimer = setTimeout(() => {
      if (this.state.question?.id !== question.id || this.#open) return;
      this.#answering ??= answerDialog(question);
      this.#tui.requestRender();
    }, QUIET_MS);
  }

  #answer(answer: string | undefined): void {
    const { id } = this.state.question!;
    this.#answering = undefined;
    this.#attempt(() => this.dialogue.answer({ id, answer }).finally(() => this.#awaitQuiet()));
  }

  #close(result: unknown): void {
    this.#open?.result.resolve(result);
    this.#open = this.#answering = undefined;
    this.#awaitQuiet();
    this.#tui.requestRender();
  }

  /** Acts on a key that changes only what is in view, and says whether it was one. */
  #look(name: string, hasList: boolean): boolean {
    const transcript = this.#transcript;
    const half = Math.max(1, transcript.height >> 1);
    if (name === "pageUp" || name === "pageDown") transcript.scroll(name === "pageUp" ? -half : half);
    else if (name === "ctrl+b") this.#attempt(() => this.togglePanel());
    else if (name === "ctrl+l") this.#tui.requestRender(true);
    else if (name === "ctrl+z") this.#attempt(async () => this.resize(await this.monitor.ask("suspend") as Size));
    else if (name === "ctrl+o") {
      this.#showsAll = !this.#showsAll;
      transcript.layOutAfresh();
    } else if (hasList) return false;
    else if (name === "up" || name === "down") transcript.scroll(name === "up" ? -1 : 1);
    else if (name === "home") transcript.showFrom();
    else if (name === "end") transcript.follow();
    else return false;
    return true;
  }

  #cancel(isRepeated: boolean): void {
    if (this.state.isBusy) this.#attempt(() => this.dialogue.stop());
    if (this.#open) {
      this.#open.result.reject(CANCELLED);
      return this.#close(undefined);
    }
    if (this.state.isBusy) return;
    if (!this.#composer.isEmpty) this.#composer.editor.setText("");
    else if (isRepeated) this.leave();
    else this.#hint = t("session.againToLeave");
  }

  async #submit(text: string): Promise<void> {
    if (!text) return;
    // A first word with a second slash in it is a path.
    const [, word, rest = ""] = /^\/([^\s/]*)(.*)$/s.exec(text) ?? [];
    const command = word && commandNamed(word);
    if (command) return void await command(this, rest.trim());
    if (word !== undefined && !rest.startsWith("/")) {
      this.#hint = t("session.unknownCommand");
      return this.#composer.restore(text);
    }
    if (this.state.whyNotReady && !this.state.provider && !this.state.isBusy) {
      // The message waits in the input while a model is set up.
      this.#composer.restore(text);
      return await connect(this, "");
    }
    this.#transcript.follow();
    try {
      await this.dialogue.say(text.replace(/^\/\//, "/"));
    } finally {
      this.#keep(text);
    }
  }

  #keep(text: string): void {
    const shown = harmless(text);
    this.#composer.editor.addToHistory(shown);
    this.#sent.push(shown);
  }

  async #recall(): Promise<void> {
    const choices = [...new Set(this.#sent.toReversed())].map((text) => ({ value: text, label: text }));
    const text = await this.show(new Picker({ title: t("session.earlier"), choices }));
    if (text) this.#composer.restore(text);
  }

  /** A refusal is shown, and the session goes on. */
  #attempt(work: () => Promise<unknown>): void {
    work().catch((error) => error !== CANCELLED && this.note(asFailure(error).message, "error"))
      .finally(() => this.#tui.requestRender());
  }
}
