// Takes a person's directions while a run goes on, and applies them between the main agent's turns.
import { t } from "../base/language.ts";
import type { Monitor } from "../base/worker_job.ts";
import { foldNow } from "./compaction.ts";
import type { Direction } from "./directions.ts";
import type { Rules } from "./limits.ts";
import type { Run } from "./run.ts";

export class Steering {
  readonly #unread: string[] = [];
  #wantsHandOver = false;

  constructor(
    private readonly run: Run,
    private readonly window: number | undefined,
    private readonly offerToolsFor: (text: string) => void,
    private wantsFold: boolean,
  ) {}

  get hasUnread(): boolean {
    return this.#unread.length > 0;
  }

  /** Goes on until the Worker is ended. A change of mode holds from the very next call. */
  async listen(monitor: Monitor, rules: Rules): Promise<void> {
    for (;;) {
      for (const direction of await monitor.ask("directions") as Direction[]) {
        if (direction.kind === "steer") this.#unread.push(direction.text);
        else if (direction.kind === "mode") rules.asksBeforeChanges = direction.asksBeforeChanges;
        else if (direction.kind === "fold") this.wantsFold = true;
        else this.#wantsHandOver = true;
      }
    }
  }

  beforeTurn(): void {
    const { run } = this;
    if (run.stoppedAs) return;
    if (this.wantsFold) foldNow(run.main, this.window);
    this.wantsFold = false;
    for (const text of this.#unread.splice(0)) {
      run.record({ kind: "steered", text });
      this.offerToolsFor(text);
    }
    if (this.#wantsHandOver) run.stop("interrupted", t("run.handedOver"), true);
  }
}
