// Runs a criterion's check and records what happened, with the state of the project on either side of it.
import type { Job } from "../base/machine_protocol.ts";
import { type CheckJob, CheckRunner } from "./checks/runner.ts";
import type { OwnedCriterion } from "./criterion.ts";
import type { LedgerEvent, Run } from "./events.ts";
import type { Examiner } from "./examiner.ts";
import type { LedgerStore } from "./store.ts";
import type { Surroundings } from "./surroundings.ts";

const CHANGES_KEPT = 5;

export type Watcher = Pick<Job, "signal" | "onOutput">;

export class Witness {
  readonly #runner: CheckRunner;

  constructor(around: Surroundings, private readonly store: LedgerStore, private readonly examiner: Examiner) {
    this.#runner = new CheckRunner(around);
  }

  /** Gives the check's output. The ledger is not locked while it runs. */
  async runCheck(run: Run, criterion: OwnedCriterion, { signal, onOutput }: Watcher): Promise<string> {
    const { examiner } = this;
    const about = { criterion: criterion.id, spec: criterion.check };
    const job: CheckJob = { spec: criterion.check, network: examiner.hasNetwork(criterion), signal, onOutput };
    await this.#record(run, { kind: "check_started", data: { ...about, place: "worktree" } });
    const before = await examiner.conditions(run, job.spec);
    const { output, ...ending } = await this.#runner.run(job);
    const after = await examiner.conditions(run, job.spec);
    const changed = before.worktree === after.worktree
      ? before.inputs === after.inputs ? undefined : job.spec.inputs
      : examiner.worktree.changedBetween(before.worktree, after.worktree).slice(0, CHANGES_KEPT);
    const data = { ...about, ...ending, network: job.network, before, after, changed };
    const recorded = await this.#record(run, { kind: "check", data }, output);

    const { commit } = run.baseline;
    if (!commit || ending.outcome !== "passed" || signal.aborted) return output;
    const judged = (await examiner.judge(recorded, after.worktree)).checks.find(({ id }) => id === criterion.id);
    if (judged?.status !== "passed" || judged.counts) return output;
    await this.#record(run, { kind: "check_started", data: { ...about, place: "base" } });
    const files = await examiner.worktree.files(run.baseline);
    const { output: onBase, ...trial } = await this.#runner.tryOnBase(job, commit, files);
    await this.#record(run, { kind: "base_trial", data: { ...about, commit, ...trial } }, onBase);
    return output;
  }

  #record({ id }: Run, event: LedgerEvent, output?: string): Promise<Run> {
    return this.store.update(id, (run, append) => append(event, output).then(() => run));
  }
}
