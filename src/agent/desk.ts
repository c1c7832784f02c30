import { t } from "../base/language.ts";
import { sleep, Turnstile } from "../base/waiting.ts";
import type { JsonObject, Tool } from "../mcp/catalogue.ts";
import { Controls } from "../mcp/controls.ts";
import { emergencyOf } from "../mcp/denials.ts";
import { type Outcome, textOf, textOutcome } from "../mcp/outcome.ts";
import type { Session } from "../mcp/session.ts";
import { ASK_HUMAN } from "./own_tools.ts";
import type { Agent, Run } from "./run.ts";
import type { Call, CallLabel } from "./toolbox.ts";
import { TWIN } from "./twins.ts";

/** A desktop ends a pause by itself after 15 minutes. */
const PAUSE = { retryMs: 2000, longestMs: 16 * 60_000 };

/** A run's use of its desktop: the controls when they are needed, and a stop when a person says so. */
export class Desk {
  readonly #controls: Controls;
  readonly #questions = new Turnstile();
  #listening?: Promise<void>;
  #ownCalls = 0;
  #isTerminalOpen = false;

  constructor(private readonly run: Run, private readonly session: Session, private readonly roomWaitMs: number) {
    this.#controls = new Controls({
      has: (name) => session.hidesTools || session.tools.some((tool) => tool.name === name),
      call: (name, args, signal) => this.#ownCall(run.main, name, args, signal),
      anyTakeInterrupts: session.settings !== undefined,
      onTaken: (person) => run.stop("interrupted", t("run.taken", { person: person || t("run.someone") })),
      onWaiting: () => run.notice(t("run.waitingForControls", { seconds: roomWaitMs / 1000 })),
    }, run.signal);
    session.onEvent = (event) => this.#controls.handleEvent(event);
    session.onClose = (reason) => run.stop("failed", t("run.disconnected", { reason }));
  }

  /** Subscribes to the desktop's events. It overlaps the first request to the model. */
  listen(): Promise<void> {
    return this.#listening = this.#controls.listen().then((hears) => {
      if (!hears && !this.run.signal.aborted) this.run.notice(t("run.noEvents"));
    });
  }

  async call(tool: Tool, call: Call): Promise<Outcome> {
    await this.#listening;
    return await this.#controls.use(
      () => this.#send(tool, call, this.run.signal),
      tool.requiresControl,
      this.roomWaitMs,
    );
  }

  /** Opens the terminal first. Once only, since an older desktop opens another each time. */
  async inTerminal(tool: Tool, call: Call): Promise<Outcome> {
    await this.#listening;
    if (!this.#isTerminalOpen) {
      const open = (): Promise<Outcome> => this.#ownCall(call.agent, TWIN.opener, {}, this.run.signal);
      const opened = await this.#controls.use(open, true, this.roomWaitMs);
      if (opened.denial) return opened;
    }
    const outcome = await this.call(tool, call);
    this.#isTerminalOpen = !/"terminal_closed": ?true/.test(textOf(outcome.content)) &&
      !(outcome.denial && textOf(outcome.content).includes(TWIN.opener));
    return outcome;
  }

  /** A value that differs whenever the screen does. */
  async glance(agent: Agent): Promise<string | undefined> {
    const { content } = await this.#ownCall(agent, "screenshot", {}, this.run.signal);
    return content.find((block) => block.type === "image")?.data;
  }

  /** A room has one prompt open at a time. */
  async askRoom(question: JsonObject): Promise<Outcome> {
    using _turn = await this.#questions.enter();
    return await this.#ownCall(this.run.main, ASK_HUMAN.name, question, this.run.signal);
  }

  async leave(): Promise<void> {
    await this.#listening;
    this.session.onEvent = this.session.onClose = undefined;
    await this.#controls.release();
    await this.session.close();
  }

  async #ownCall(agent: Agent, name: string, args: JsonObject, signal?: AbortSignal): Promise<Outcome> {
    const label: CallLabel = { id: `runtime_${++this.#ownCalls}`, name, by: "runtime" };
    const started = performance.now();
    const outcome = await agent.record({ kind: "call", ...label, arguments: args })
      ? await this.#send({ name }, { agent, label, args }, signal)
      : textOutcome("It could not be recorded.", "skipped");
    agent.record({ kind: "result", ...label, ...outcome, ms: Math.round(performance.now() - started) });
    return outcome;
  }

  /** Every reply passes here, because a desktop reports a person's abort only once, to whichever call comes next. */
  async #send(
    tool: Pick<Tool, "name" | "timeoutMs">,
    { agent, label, args }: Call,
    signal?: AbortSignal,
  ): Promise<Outcome> {
    const { run } = this;
    const onProgress = (message: string): void => run.show({ kind: "progress", id: label.id, message });
    for (let paused = 0;; paused += PAUSE.retryMs) {
      const outcome = await this.session.call(tool, args, { signal, onProgress });
      const emergency = emergencyOf(outcome);
      if (!emergency && outcome.denial !== "room") return outcome;

      const text = textOf(outcome.content);
      if (paused === 0) agent.record({ kind: "refused", ...label, denial: outcome.denial!, text });
      if (emergency === "pause" && paused < PAUSE.longestMs) {
        await sleep(PAUSE.retryMs, signal);
        continue;
      }
      if (emergency) run.stop(emergency === "abort" ? "interrupted" : "failed", t("run.emergency", { text }));
      return outcome;
    }
  }
}
