// SKELETON (checks). Runs a check in its sandbox.
import type { CheckSpec } from "../criterion.ts";
import type { BaseTrial, CheckOutcome } from "../events.ts";
import type { Surroundings } from "../surroundings.ts";

export interface CheckJob {
  spec: CheckSpec;
  /** Already decided from the owner's policy. `spec.network` is only a wish. */
  network: boolean;
  signal: AbortSignal;
  /** Masked text, as it comes. */
  onOutput(text: string): void;
}

export interface CheckEnding {
  /** `not_started`: refused, or no such program or folder. `output` then says why. */
  outcome: CheckOutcome;
  exit_code?: number;
  duration_ms: number;
  /** Masked and bounded, keeping its start and its end. */
  output: string;
}

export class CheckRunner {
  constructor(private readonly around: Surroundings) {}

  /** Throws when there is no sandbox. */
  async run({ spec }: CheckJob): Promise<CheckEnding> {
    const { capture } = await import("../../guard/executor.ts");
    const { exitCode, stdout, stderr } = await capture({
      argv: spec.argv,
      env: { PATH: Deno.env.get("PATH")! },
      cwd: this.around.project.root,
    }, 60_000);
    return {
      outcome: exitCode === 0 ? "passed" : "failed",
      exit_code: exitCode ?? 124,
      duration_ms: 1,
      output: stdout + stderr,
    };
  }

  /** `files` are those of the worktree that count, as paths from the root. */
  tryOnBase(
    _job: CheckJob,
    _commit: string,
    _files: string[],
  ): Promise<Pick<BaseTrial, "outcome" | "detail"> & { output: string }> {
    return Promise.resolve({ outcome: "inconclusive", output: "" });
  }
}
