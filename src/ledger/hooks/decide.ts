// One event in, one decision out. All that is here is on the lean path. What needs the worktree or the ledger is the prover's.
import { reasonOf } from "../../base/failure.ts";
import { homePath, variable } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import { within } from "../../base/waiting.ts";
import { findProject, type Project } from "../project.ts";
import { type Hazard, hazardIn, Survey, trespassAtPath, trespassIn, type Whereabouts } from "../risk.ts";
import { briefing } from "./briefing.ts";
import { endingOf } from "./ending.ts";
import { ALLOW, block, type Decision, type HookEvent, NOOP } from "./event.ts";
import { hasFailed, judgeRetry, keyOfCommand, mayChangeThings, recordFailure, standingFailure } from "./retries.ts";
import { Session } from "./session.ts";
import { expectRun, tieRuns } from "./ties.ts";

export interface Prover {
  /** The fingerprint now. The first one is kept as the session's start. If the start failed, none is tried again. */
  worktree(isStart?: boolean): Promise<string | undefined>;
  passGate(command: string, hazard: Hazard): Promise<Decision>;
  signOff(mayBlock: boolean): Promise<Decision>;
}

/** Gives nothing for a folder that cannot be a project. */
export type ProverOf = (session: Session) => Promise<Prover | undefined>;

export class Hearing {
  /** A tool call stays in doubt until it is known to be neither risky nor a trespass. */
  #isInDoubt: boolean;
  #isOwedBriefing = false;

  constructor(private readonly event: HookEvent, private readonly proverOf: ProverOf) {
    this.#isInDoubt = event.kind === "before_tool";
  }

  /** Never throws, and answers by the event's deadline. */
  async decide(): Promise<Decision> {
    const { deadlineMs } = this.event;
    const late = (): Decision => this.undecided(t("hook.late", { seconds: deadlineMs / 1000 }));
    return await within(deadlineMs, this.#decide().catch((error) => this.undecided(reasonOf(error)))) ?? late();
  }

  /** A fault of Warrant's refuses what may be risky, and holds up nothing else. */
  undecided(reason: string): Decision {
    if (this.#isInDoubt) return refusalFor(reason);
    if (this.event.kind === "stop") return { decision: "allow", message: t("hook.unverified", { reason }) };
    return this.#isOwedBriefing ? { decision: "continue", reason: briefing([]) } : NOOP;
  }

  async #decide(): Promise<Decision> {
    const { kind } = this.event;
    if (kind === "before_tool") return await this.#beforeTool();
    if (kind === "other") return NOOP;
    const session = await Session.of(this.event, homePath());
    if (session.isOutsideProjects) return NOOP;
    if (kind === "session_start") return await this.#start(session);
    if (kind === "after_tool") return await this.#afterTool(session);
    if (kind === "prompt") return await this.#prompt(session);
    return await this.#stop(session);
  }

  async #stop(session: Session): Promise<Decision> {
    const ending = endingOf(this.event.message);
    const goesThrough = await session.update((state) => {
      const isPause = ending === "pause" || (ending === "unstated" && (state.isIdle || this.event.isWaiting));
      if (isPause) state.blocks = 0;
      return isPause;
    });
    return goesThrough ? ALLOW : await (await this.proverOf(session))?.signOff(!this.event.isWaiting) ?? NOOP;
  }

  async #start(session: Session): Promise<Decision> {
    const { wasBriefed, runs } = await session.read();
    if (!wasBriefed) {
      const prover = await this.proverOf(session);
      if (!prover) return NOOP;
      this.#isOwedBriefing = true;
      await session.update((state) => state.wasBriefed = true);
      session.pruneOld();
      await prover.worktree(true);
    }
    return { decision: "continue", reason: briefing(runs) };
  }

  /** The user may have mended what failed. And hooks that were trusted after the session began start here. */
  async #prompt(session: Session): Promise<Decision> {
    const { wasBriefed } = await session.update((state) => Object.assign(state, { failures: [] }));
    return wasBriefed ? NOOP : await this.#start(session);
  }

  async #beforeTool(): Promise<Decision> {
    const { event, event: { cwd, tool, tool: { command } } } = this;
    const home = homePath();
    // A home that cannot be written must not hold up a harmless call.
    const opening = Session.of(event, home);
    const { root } = await opening.then(({ project }) => project, () => this.#projectWithoutSession(home));
    const where: Whereabouts = { cwd, root, home, userHome: variable("HOME") };
    const survey = new Survey(command ?? "", where);
    const trespass = trespassIn(survey) ||
      tool.paths.values().map((path) => trespassAtPath(path, where)).find(Boolean);
    if (trespass) return block(`Warrant refused this: ${sentence(trespass)} No gate opens it. Ask the user instead.`);
    const hazard = command && hazardIn(survey);
    this.#isInDoubt = Boolean(hazard);
    const session = await opening;
    if (hazard) {
      const prover = session.isOutsideProjects ? undefined : await this.proverOf(session);
      return await prover?.passGate(command, hazard) ?? block(
        `Warrant holds this command: ${sentence(hazard)} ${root} cannot be a project, so no run can open the ` +
          "high-risk gate here. Ask the user to run it, or to start the session in a project's folder.",
      );
    }
    if (session.isOutsideProjects) return ALLOW;
    const key = command ? await keyOfCommand(event) : "";
    const isRetry = await session.update((state) => {
      if (mayChangeThings(tool)) state.isIdle = false;
      if (tool.isEdit) state.failures = [];
      return standingFailure(state, key);
    });
    const worktree = isRetry && await (await this.proverOf(session))?.worktree();
    const decision = worktree ? await session.update((state) => judgeRetry(state, key, worktree)) : ALLOW;
    if (decision === ALLOW) await expectRun(event, session);
    return decision;
  }

  async #afterTool(session: Session): Promise<Decision> {
    const { event, event: { tool } } = this;
    const isFailure = hasFailed(event);
    // Asked for first, because the lean path hands over there, and must have recorded nothing.
    const worktree = isFailure && await (await this.proverOf(session))?.worktree();
    await tieRuns(event, session);
    const key = tool.command ? await keyOfCommand(event) : "";
    await session.update((state) => {
      const isChange = mayChangeThings(tool);
      if (isChange) state.isIdle = false;
      if (worktree) recordFailure(state, event, key, worktree);
      else state.failures = isChange ? [] : state.failures.filter(({ command }) => command !== key);
    });
    return NOOP;
  }

  #projectWithoutSession(home: string): Promise<Pick<Project, "root">> {
    const { origin, cwd } = this.event;
    return findProject(origin ?? cwd, home).catch(() => ({ root: cwd }));
  }
}

export function refusalFor(problem: string): Decision {
  return block(`Warrant could not judge this call, which may be risky, so it is refused. Tell the user: ${problem}`);
}

export function sentence({ reason }: Hazard): string {
  return reason.replace(/\.?$/, ".");
}
