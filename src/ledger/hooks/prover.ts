// The decisions that need the worktree or the ledger.
import { Failure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { oneLine } from "../../base/text.ts";
import { Tampered } from "../../trail/reader.ts";
import { Ledger } from "../ledger.ts";
import type { Reply } from "../reply.ts";
import type { Hazard } from "../risk.ts";
import type { Surroundings } from "../surroundings.ts";
import { type Prover, sentence } from "./decide.ts";
import { ALLOW, block, type Decision, digestOf } from "./event.ts";
import { HOOKS } from "./rules.ts";
import type { Session } from "./session.ts";
import { runsOf } from "./ties.ts";

const WAY_OUT = "If you cannot, or need the user, say plainly that you are not done, or ask.";
const NO_RUN = "Warrant: files changed in this session, but no run records any proof. Call `assess` with your claims " +
  `and a check, then \`checkpoint\` to run it and cite the evidence (MCP tool \`sentinel\`, or \`warrant\`). ${WAY_OUT}`;
const RISK = `"risk": {"action": the exact command, "intent", "blast_radius", "safety_case"}`;

export function proverOf(session: Session, compartment: Surroundings["compartment"]): Prover | undefined {
  try {
    return new LedgerProver(session, new Ledger({ project: session.project, compartment }));
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

class LedgerProver implements Prover {
  constructor(private readonly session: Session, private readonly ledger: Ledger) {}

  async worktree(isStart = false): Promise<string | undefined> {
    const { worktree: files } = this.ledger.examiner;
    const { start, wasBriefed } = await this.session.read();
    if (wasBriefed && !start && !isStart) return undefined;
    const baseline = start?.baseline ?? await files.baseline();
    const worktree = await files.fingerprint(baseline);
    await this.session.update((state) => state.start ??= { baseline, worktree });
    return worktree;
  }

  async passGate(command: string, hazard: Hazard): Promise<Decision> {
    const held = `Warrant holds this command for the high-risk gate: ${sentence(hazard)}`;
    const refusals: Reply[] = [];
    for (const id of (await this.#runs()).toReversed()) {
      const reply = await this.ledger.gates.passHighRiskGate(id, command);
      if (reply.ok) return ALLOW;
      refusals.push(reply);
    }
    const nearest = refusals.find(({ unresolved }) => unresolved.every(({ kind }) => kind !== "risk")) ?? refusals[0];
    const gaps = nearest ? gapsText(nearest) : "This session has no run. Begin one with `assess`.";
    return block(`${held}\n${gaps}\nThe gate opens once, for a proven run with a checkpoint that has ${RISK}.`);
  }

  async signOff(mayBlock: boolean): Promise<Decision> {
    const runs = await this.#runs();
    if (runs.length === 0) return await this.#withoutRun(mayBlock);
    const [closed, unproven]: [string[], Reply[]] = [[], []];
    for (const run_id of runs) {
      const signed = await this.#signedWorktree(run_id);
      // A later run answers for the changes that came after a signoff.
      if (signed && run_id !== runs.at(-1)) continue;
      const reply = await this.ledger.gates.close({ run_id });
      if (!reply.ok) unproven.push(reply);
      else if (reply.signoff!.worktree !== signed) closed.push(run_id);
    }
    if (unproven.length > 0) return await this.#withGaps(unproven, mayBlock);
    await this.session.update((state) => Object.assign(state, { blocks: 0, isIdle: true, conceded: undefined }));
    return closed.length > 0 ? { decision: "allow", message: t("hook.closed", { runs: closed.join(", ") }) } : ALLOW;
  }

  async #withoutRun(mayBlock: boolean): Promise<Decision> {
    const worktree = await this.worktree();
    return await this.session.update((state) => {
      const hasChanged = worktree !== state.start?.worktree;
      if (hasChanged && mayBlock && !state.wasAskedForRun) {
        state.wasAskedForRun = true;
        return block(NO_RUN);
      }
      state.isIdle = !hasChanged || mayBlock;
      return hasChanged ? { decision: "allow", message: t("hook.noRun") } : ALLOW;
    });
  }

  /** Once it has given way, it blocks again only when the gaps or the files are different. */
  async #withGaps(unproven: Reply[], mayBlock: boolean): Promise<Decision> {
    const gaps = unproven.map(gapsText).join("\n");
    const situation = await digestOf(gaps, await this.worktree());
    return await this.session.update((state) => {
      if (mayBlock && state.conceded !== situation && state.blocks < HOOKS.stops.blocksInARow) {
        Object.assign(state, { blocks: state.blocks + 1, isIdle: false });
        return block(`Warrant: this work is not proven, so it is not done.\n${gaps}\nClose these gaps. ${WAY_OUT}`);
      }
      if (mayBlock) Object.assign(state, { blocks: 0, isIdle: true, conceded: situation });
      const runs = unproven.map(({ run_id }) => run_id);
      const gap = oneLine(unproven[0]!.unresolved[0]!.reason, 300);
      return { decision: "allow", message: t("hook.unproven", { runs: runs.join(", "), gap, run: runs[0]! }) };
    });
  }

  async #runs(): Promise<string[]> {
    return await runsOf(this.session, await this.ledger.store.list(HOOKS.limits.runs));
  }

  /** A run that was tampered with counts as open, so that closing it says so. */
  async #signedWorktree(id: string): Promise<string | undefined> {
    try {
      return (await this.ledger.store.read(id))?.signoff?.worktree;
    } catch (error) {
      if (!(error instanceof Tampered)) throw error;
    }
  }
}

function gapsText({ run_id, unresolved, more, next_actions }: Reply): string {
  const gaps = [...unresolved.map(({ reason }) => reason), ...more ? [`${more} more`] : []];
  return [`Run ${run_id}:`, ...gaps.map((gap) => `- ${gap}`), `Next: ${next_actions.join(" ")}`].join("\n");
}
