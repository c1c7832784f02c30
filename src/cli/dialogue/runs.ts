// Gives each message a run, or hands it to the run that is under way.
import * as z from "zod/mini";
import type { Audience, Direction } from "../../agent/directions.ts";
import type { Ending, RunEvent } from "../../agent/events.ts";
import type { Compartment } from "../../base/compartment.ts";
import { asFailure, EXIT } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { Bell } from "../../base/waiting.ts";
import type { CommandLine } from "../flags.ts";
import type { Host } from "../monitor_run.ts";
import { type PreparedRun, prepareRun } from "../prepare_run.ts";
import { goalToCarryOn } from "../resume.ts";
import type { Questions } from "./questions.ts";
import type { Thread } from "./thread.ts";

const MOST_OPTIONS = 20;
/** A model wrote it, and its mistakes should not end a run. */
const Asked = z.object({ text: z.catch(z.string(), ""), options: z.catch(z.optional(z.array(z.string())), undefined) });

/** What runs need of their dialogue. */
export interface Surroundings {
  compartment: Compartment;
  asks: Audience["asks"];
  questions: Questions;
  thread(): Thread;
  /** The flags of the next run. */
  line(): Promise<CommandLine>;
  onChange(): void;
  onReady(run: PreparedRun): void;
  /** No ending when the run could not start. */
  onEnd(ending?: Ending): void;
}

interface ModelName {
  provider: string;
  model?: string;
}

class LiveRun {
  readonly stop = new AbortController();
  readonly over = new AbortController();
  /** It has sent its first request. */
  isAtWork = false;
  readonly #directions: Direction[] = [];
  readonly #bell = new Bell();
  readonly #models: { own?: ModelName; picked?: ModelName } = {};

  get canHear(): boolean {
    return !this.stop.signal.aborted && !this.over.signal.aborted;
  }

  /** Hands the run over once both are known and differ. A model may be picked while the run is still choosing its own. */
  compare(models: { own: ModelName } | { picked: ModelName }): void {
    const { own, picked } = Object.assign(this.#models, models);
    if (own && picked && (own.provider !== picked.provider || own.model !== picked.model)) {
      this.direct({ kind: "handOver" });
    }
  }

  direct(direction: Direction): void {
    this.#directions.push(direction);
    this.#bell.ring();
  }

  async directions(): Promise<Direction[]> {
    await this.#bell.until(() => this.#directions.length > 0, Infinity, this.over.signal);
    return this.#directions.splice(0);
  }
}

export class Runs {
  isBusy = false;
  /** Resolves when it is no longer busy. */
  idle: Promise<void> = Promise.resolve();
  #run?: LiveRun;
  /** Said to the run that is under way, and not yet on its record. */
  #steers: string[] = [];
  /** Said while no run could hear it. */
  #waiting: string[] = [];

  constructor(private readonly around: Surroundings) {}

  get isAtWork(): boolean {
    return this.#run?.isAtWork ?? false;
  }

  say(text: string): void {
    this.around.thread().entries.said(text);
    if (this.#run?.canHear) return this.#steer(text);
    this.#waiting.push(text);
    if (!this.isBusy) this.idle = this.#work();
  }

  direct(direction: Direction): void {
    this.#run?.direct(direction);
  }

  useModel(picked: ModelName): void {
    this.#run?.compare({ picked });
  }

  stop(): void {
    this.#steers.push(...this.#waiting.splice(0));
    this.#run?.stop.abort();
  }

  #steer(text: string): void {
    this.#steers.push(text);
    this.direct({ kind: "steer", text });
  }

  async #work(): Promise<void> {
    const thread = this.around.thread();
    this.isBusy = true;
    this.around.onChange();
    for (let goal; (goal = this.#waiting.shift()) !== undefined;) {
      const run = this.#run = new LiveRun();
      for (const text of this.#waiting.splice(0)) this.#steer(text);
      const ending = await this.#perform(goal, run, thread);
      const isStopped = run.stop.signal.aborted || (ending?.outcome === "interrupted" && !ending.isHandedOver);
      if (isStopped) this.#dropSteers(thread);
      this.#waiting.unshift(...this.#steers.splice(0));
      if (ending?.isHandedOver && isStopped) thread.entries.broke("interrupted", t("run.stoppedByUser"));
      else if (ending?.isHandedOver) this.#waiting.unshift(goalToCarryOn(thread.tally.latestStart!));
      this.#run = undefined;
      this.around.onEnd(ending);
    }
    this.isBusy = false;
    this.around.onChange();
  }

  #dropSteers({ entries }: Thread): void {
    for (const text of this.#steers.splice(0)) {
      entries.withdraw(text);
      entries.notice(t("dialogue.dropped", { text: oneLine(text, 80) }), "warning");
    }
  }

  /** Never throws. */
  async #perform(goal: string, run: LiveRun, thread: Thread): Promise<Ending | undefined> {
    const { compartment, asks } = this.around;
    const resumed = thread.id === undefined ? undefined : { run: thread.id, events: [...thread.events] };
    const audience = { asks, foldsFirst: thread.wantsFold };
    let ending: Ending | undefined;
    let looksForModel = false;
    try {
      const { monitorRun } = await import("../monitor_run.ts");
      await using prepared = await prepareRun({ goal, resumed, audience }, await this.around.line(), compartment);
      const { name: provider, model, isGuess } = prepared.job.choice;
      looksForModel = Boolean(isGuess) && !model;
      run.compare({ own: { provider, model } });
      ending = await monitorRun(prepared, this.#host(prepared, run, thread)).finally(() => run.over.abort());
    } catch (error) {
      const { message, exit } = asFailure(error);
      if (thread.id === resumed?.run) thread.entries.withdraw(goal);
      if (ending) thread.entries.notice(message, "warning");
      // The command line's advice is of flags, which cannot be given here.
      else if (looksForModel && exit === EXIT.noProvider) thread.entries.broke("failed", t("dialogue.connectFirst"));
      else thread.entries.broke(exit === EXIT.interrupted ? "interrupted" : "failed", message);
    }
    return ending;
  }

  #host(prepared: PreparedRun, run: LiveRun, thread: Thread): Host {
    const { asks, questions, onChange, onReady } = this.around;
    const withdrawn = AbortSignal.any([run.stop.signal, run.over.signal]);
    const observe = (event: RunEvent): void => {
      if (event.kind === "steered") this.#steers.shift();
      if (event.kind === "ended") run.over.abort();
      if (event.kind === "request" && !run.isAtWork && prepared.job.audience!.foldsFirst) thread.wantsFold = false;
      run.isAtWork ||= event.kind === "request";
    };
    return {
      face: {
        recorded(event, receipt, bill): void {
          observe(event);
          thread.add(event, receipt, bill);
          onChange();
        },
        live(event): void {
          const isUsual = event.kind === "notice" && (!run.isAtWork || event.text === t("run.noEvents"));
          if (!isUsual || !thread.wasTold(event.text)) thread.entries.live(event);
        },
      },
      ask: (text, signal = withdrawn) =>
        asks === "room" ? Promise.resolve("nobody") : questions.approve(text, AbortSignal.any([signal, withdrawn])),
      stopped: run.stop.signal,
      onReady: () => onReady(prepared),
      requests: {
        directions: () => run.directions(),
        async question(payload): Promise<string | undefined> {
          if (asks === "room") return undefined;
          const { text, options } = Asked.parse(payload);
          const question = { kind: "question", text, options: options?.slice(0, MOST_OPTIONS) } as const;
          return (await questions.ask(question, withdrawn))?.answer;
        },
      },
    };
  }
}
