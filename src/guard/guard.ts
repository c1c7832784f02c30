import type { Compartment } from "../base/compartment.ts";
import type { Job, Refusal, RunExit, RunRequest, Tier } from "../base/machine_protocol.ts";
import { Journal } from "./journal.ts";

export type Confirm = (question: string, signal?: AbortSignal) => Promise<"yes" | "no" | "nobody">;

export interface Limits {
  tier: Tier;
  roots: string[];
  preApproved: string[];
  curatedRun: Record<string, string[]>;
}

export class Guard implements AsyncDisposable { // SKELETON
  readonly journal: Journal;
  constructor(home: string, readonly limits: Limits, _compartment: Compartment, readonly confirm: Confirm) {
    this.journal = new Journal(home);
  }
  /** Journals, judges, confirms, sandboxes, runs and masks. */
  run(_request: RunRequest, _job: Job): Promise<RunExit | Refusal> {
    throw new Error("SKELETON");
  }
  /** The real working directory: the first root when none is given. A relative one starts there. */
  workingDirectory(_cwd: string | undefined): string | Refusal {
    return this.limits.roots[0]!;
  }
  /** Refuses a path that, links resolved, is outside the roots or a credential, or for a write, runs later (.git). */
  judgePath(_path: string, _cwd: string, _access: "read" | "write"): Refusal | undefined {
    return undefined;
  }
  /** The rules that hold at every tier (denied commands, wrappers, paths), for a command that will not be sandboxed. */
  judgeArgv(_argv: string[], _cwd: string): Refusal | undefined {
    return undefined;
  }
  async [Symbol.asyncDispose](): Promise<void> {}
}
