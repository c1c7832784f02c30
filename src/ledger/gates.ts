// Asks whether a run's proof is complete, and records a signoff or a risky action only while it is.
import { t } from "../base/language.ts";
import type { Mask } from "../guard/mask.ts";
import { Tampered } from "../trail/reader.ts";
import type { Author, Run } from "./events.ts";
import type { Examiner } from "./examiner.ts";
import { type Gap, openRisk, riskGaps, signoffGaps } from "./gaps.ts";
import type { Input } from "./input.ts";
import type { Judgement } from "./judgement.ts";
import { gapsInReply, type Reply } from "./reply.ts";
import type { LedgerStore } from "./store.ts";

export class Gates {
  constructor(
    private readonly store: LedgerStore,
    private readonly examiner: Examiner,
    private readonly by: Author,
    private readonly mask: Mask,
  ) {}

  /** Changes nothing. */
  verify({ run_id, gate = "signoff", action }: Input<"verify">): Promise<Reply> {
    return this.#atGate({ run_id, gate }, async (run) => {
      const judged = await this.examiner.judge(run);
      return this.#verdict(run, judged, gate === "high-risk" ? riskGaps(run, action && this.mask.text(action)) : []);
    });
  }

  close({ run_id }: Input<"close">): Promise<Reply> {
    return this.#atGate({ run_id, gate: "signoff" }, ({ id }) =>
      this.store.update(id, async (run, append) => {
        const worktree = await this.examiner.worktree.fingerprint(run.baseline);
        const judged = await this.examiner.judge(run, worktree);
        const verdict = this.#verdict(run, judged, []);
        if (!verdict.ok) return verdict;
        if (run.signoff?.worktree !== worktree) {
          const claims = judged.claims.map(({ isBacked: _, ...claim }) => claim);
          const checks = judged.checks.map(({ id, origin, check, counts }) => ({ id, origin, spec: check, counts }));
          await append({ kind: "signoff", data: { by: this.by, worktree, claims, checks } });
        }
        return { ...verdict, signoff: { at: run.signoff!.at, worktree } };
      }));
  }

  /** Verifies the high-risk gate for `action` and, if it is open, uses it up, in one transaction. */
  passHighRiskGate(run_id: string | undefined, command: string): Promise<Reply> {
    const action = this.mask.text(command);
    return this.#atGate({ run_id, gate: "high-risk" }, ({ id }) =>
      this.store.update(id, async (run, append) => {
        const verdict = this.#verdict(run, await this.examiner.judge(run), riskGaps(run, action));
        if (verdict.ok) await append({ kind: "risk_used", data: { action: openRisk(run, action)! } });
        return verdict;
      }));
  }

  /** A run that is missing or was tampered with is a gap like any other. */
  async #atGate(
    { run_id, gate }: { run_id?: string; gate: string },
    judge: (run: Run) => Promise<Reply>,
  ): Promise<Reply> {
    const shut = (gap: Gap): Reply => ({ run_id, ok: false, gate, claims: [], ...gapsInReply([gap]) });
    try {
      const run = await this.store.read(run_id);
      if (run) return { ...await judge(run), gate };
      return shut({ kind: "no_run", reason: this.store.missing(run_id).message, action: t("next.assess") });
    } catch (error) {
      if (!(error instanceof Tampered)) throw error;
      return shut({ kind: "tampered", reason: error.message, action: t("next.assess") });
    }
  }

  /** Its claims are those that no longer stand as they were stated. */
  #verdict(run: Run, judged: Judgement, more: Gap[]): Reply {
    const gaps = [...more, ...signoffGaps(run, judged)];
    const claims = judged.claims.filter(({ id, status }) => status !== (run.statements.get(id)?.status ?? "open"));
    const statuses = claims.map(({ id, status }) => ({ id, status }));
    return { run_id: run.id, ok: gaps.length === 0, claims: statuses, ...gapsInReply(gaps) };
  }
}
