import { t } from "../base/language.ts";
import { sleep } from "../base/waiting.ts";
import { changesThings, type JsonObject, type Tool } from "../mcp/catalogue.ts";
import { Controls } from "../mcp/controls.ts";
import { emergencyOf } from "../mcp/denials.ts";
import { type Outcome, textOf, textOutcome } from "../mcp/outcome.ts";
import type { Session } from "../mcp/session.ts";
import type { Run } from "./run.ts";

/** A desktop ends a pause by itself after 15 minutes. */
const PAUSE = { retryMs: 2000, longestMs: 16 * 60_000 };

/** Names a call in the events about it. */
export interface CallLabel {
  id: string;
  name: string;
  by: "model" | "runtime";
}

/** A run's use of its server: no change without a record, the controls when needed, and a stop when a person says. */
export class Desk {
  readonly #controls: Controls;
  readonly #listening: Promise<void>;
  #ownCalls = 0;

  constructor(private readonly run: Run, private readonly session: Session, private readonly roomWaitMs: number) {
    this.#controls = new Controls({
      has: (name) => session.hidesTools || session.tools.some((tool) => tool.name === name),
      call: (name, args, signal) => this.#ownCall(name, args, signal),
      anyTakeInterrupts: session.settings !== undefined,
      onTaken: (person) => run.stop("interrupted", t("run.taken", { person: person || t("run.someone") })),
      onWaiting: () => run.notice(t("run.waitingForControls", { seconds: roomWaitMs / 1000 })),
    }, run.signal);
    session.onEvent = (event) => this.#controls.handleEvent(event);
    session.onClose = (reason) => run.stop("failed", t("run.disconnected", { reason }));
    // Not awaited here, so that it overlaps the first request to the model.
    this.#listening = this.#controls.listen().then((hears) => {
      if (!hears && !run.signal.aborted) run.notice(t("run.noEvents"));
    });
  }

  /** Makes a call of the model's. `recorded` is its `call` event on the way to disk. */
  async call(label: CallLabel, tool: Tool, args: JsonObject, recorded: Promise<boolean>): Promise<Outcome> {
    await this.#listening;
    if (changesThings(tool, args) || tool.requiresControl) await recorded; // A failure has stopped the run.
    const send = (): Promise<Outcome> => this.#send(label, tool, args, this.run.signal);
    return await this.#controls.use(send, tool.requiresControl, this.roomWaitMs);
  }

  async leave(): Promise<void> {
    await this.#listening;
    this.session.onEvent = this.session.onClose = undefined;
    await this.#controls.release();
    await this.session.close();
  }

  async #ownCall(name: string, args: JsonObject, signal?: AbortSignal): Promise<Outcome> {
    const label: CallLabel = { id: `runtime_${++this.#ownCalls}`, name, by: "runtime" };
    const started = performance.now();
    const outcome = await this.run.record({ kind: "call", ...label, arguments: args })
      ? await this.#send(label, { name }, args, signal)
      : textOutcome("It could not be recorded.", "skipped");
    this.run.record({ kind: "result", ...label, ...outcome, ms: Math.round(performance.now() - started) });
    return outcome;
  }

  /** Every reply passes here, because a desktop reports a person's abort only once, to whichever call comes next. */
  async #send(
    label: CallLabel,
    tool: Pick<Tool, "name" | "timeoutMs">,
    args: JsonObject,
    signal?: AbortSignal,
  ): Promise<Outcome> {
    const { run } = this;
    const onProgress = (message: string): void => run.show({ kind: "progress", id: label.id, message });
    for (let paused = 0;; paused += PAUSE.retryMs) {
      const outcome = await this.session.call(tool, args, { signal, onProgress });
      const emergency = emergencyOf(outcome);
      if (!emergency && outcome.denial !== "room") return outcome;

      const text = textOf(outcome.content);
      if (paused === 0) run.record({ kind: "refused", ...label, denial: outcome.denial!, text });
      if (emergency === "pause" && paused < PAUSE.longestMs) {
        await sleep(PAUSE.retryMs, signal);
        continue;
      }
      if (emergency) run.stop(emergency === "abort" ? "interrupted" : "failed", t("run.emergency", { text }));
      return outcome;
    }
  }
}
