// Puts a run's parts together: its tools, what the model is told, and the agents that use them.
import { EXIT, failure } from "../base/failure.ts";
import { t } from "../base/language.ts";
import { within } from "../base/waiting.ts";
import type { Monitor } from "../base/worker_job.ts";
import type { Tool } from "../mcp/catalogue.ts";
import type { MachineTools } from "../mcp/machines.ts";
import type { OtherServer } from "../mcp/other_servers.ts";
import { type Outcome, textOutcome } from "../mcp/outcome.ts";
import type { Session } from "../mcp/session.ts";
import type { Provider } from "../providers/provider.ts";
import { answerFromFace, approvalFromRoom } from "./asking.ts";
import { Calls } from "./calls.ts";
import { Desk } from "./desk.ts";
import type { Audience } from "./directions.ts";
import type { Answer, Ending } from "./events.ts";
import { Limits, type Rules } from "./limits.ts";
import { workGoal } from "./loop.ts";
import { Offer } from "./offer.ts";
import { ASK_HUMAN, CALL_TOOL, DELEGATE, FINISH, REMEMBER, SKILL_READ, TOOL_SEARCH } from "./own_tools.ts";
import { briefingFor, type Guarded, systemPrompt } from "./prompt.ts";
import type { Check } from "./proof/check.ts";
import { Examiner } from "./proof/examiner.ts";
import { Signoff } from "./proof/signoff.ts";
import type { Run } from "./run.ts";
import { resultLimitFor } from "./shown.ts";
import type { SkillFolder } from "./skills/folders.ts";
import { SkillLibrary } from "./skills/library.ts";
import { Steering } from "./steering.ts";
import { type Call, Toolbox } from "./toolbox.ts";

export interface Orders {
  role: string;
  rules: Rules;
  toolsPerGoal: number;
  roomWaitMs: number;
  memories: string[];
  /** The user's own. */
  checks: Check[];
  skillFolders: SkillFolder[];
  /** Present when the run has no desktop. */
  guarded?: Guarded;
  /** The language's name, unless it is English. */
  language?: string;
  audience?: Audience;
}

const SUB_AGENT =
  "You are a sub-agent. Do only this task, and answer in plain text with all that the agent who gave it needs.";

export class Crew {
  readonly #desk?: Desk;
  readonly #offer: Offer;
  readonly #calls: Calls;
  readonly #toolbox: Toolbox;
  readonly #limits: Limits;
  readonly #examiner: Examiner;
  readonly #signoff: Signoff;
  readonly #skills: Promise<SkillLibrary>;

  constructor(
    private readonly run: Run,
    private readonly provider: Provider,
    private readonly session: Session | undefined,
    private readonly machines: MachineTools,
    private readonly others: OtherServer[],
    private readonly orders: Orders,
    private readonly monitor: Monitor,
  ) {
    const desk = this.#desk = session && new Desk(run, session, orders.roomWaitMs);
    const limits = this.#limits = new Limits(orders.rules);
    const asks = orders.audience?.asks;
    // Only a desktop's own tools lead here.
    const callDesktop = (tool: Tool, call: Call): Promise<Outcome> =>
      asks === "person" && tool.name === ASK_HUMAN.name ? answerFromFace(monitor, call) : desk!.call(tool, call);
    const toolbox = this.#toolbox = new Toolbox(session?.hidesTools ?? false, callDesktop);
    this.#skills = SkillLibrary.load(orders.skillFolders, session !== undefined);
    this.#offer = new Offer(provider, toolbox, limits, orders.toolsPerGoal, (call) => callDesktop(TOOL_SEARCH, call));
    this.#calls = new Calls(
      provider.profile,
      toolbox,
      limits,
      desk,
      (name, args) =>
        asks === "room" ? approvalFromRoom(desk, name, args) : this.#askMonitor("approve", { name, args }),
    );
    this.#examiner = new Examiner(run, toolbox, limits, this.#calls);
    this.#signoff = new Signoff(run, this.#examiner, orders.checks);

    toolbox.addOwn(TOOL_SEARCH, (call) => this.#offer.search(call));
    // It is unwrapped before it gets here, so only its schema is ever used.
    toolbox.addOwn(CALL_TOOL, () => textOutcome("Name the tool to call.", "bad_arguments"));
    toolbox.addOwn(
      SKILL_READ,
      async ({ args }) => (await this.#skills).read(String(args.name), args.file as string | undefined),
    );
    toolbox.addOwn(DELEGATE, (call) => this.#delegate(call));
    toolbox.addOwn(REMEMBER, (call) => this.#remember(call));
    toolbox.addOwn(FINISH, (call) => this.#signoff.finish(call));
    if (asks === "person" && !desk) toolbox.addOwn(ASK_HUMAN, (call) => answerFromFace(monitor, call));
    toolbox.addMachines(machines);
    toolbox.addDesktop(session?.tools ?? []);
    for (const server of others) toolbox.addServer(server);
  }

  /** Throws for a check of the user's that could never pass, before the run starts and anything is spent. */
  async vetChecks(): Promise<void> {
    const { signal } = this.run;
    for (const check of this.orders.checks) {
      if (this.#toolbox.hidesTools && !this.#toolbox.known(check.tool)) {
        this.#offer.learnFrom(await this.session!.call(TOOL_SEARCH, { query: check.tool }, { signal }));
      }
      const [problem, detail = ""] = await this.#examiner.obstacleTo(check) ?? [];
      if (!problem) continue;
      const why = `${t(`proof.problem.${problem}`, { tool: check.tool })} ${detail}`.trim();
      throw failure("usage.badCheck", { check: JSON.stringify(check.claim), problem: why }, EXIT.usage);
    }
  }

  async work(goal: string): Promise<Ending> {
    const { hidesTools, entries } = this.#toolbox;
    const idle = hidesTools ? [] : this.#limits.idlePatterns(entries.map(({ tool }) => tool));
    if (idle.length > 0) this.run.notice(t("run.idleRules", { patterns: idle.join(", ") }));
    await this.#brief(goal);
    const opening = this.#desk?.listen();
    const ending = await workGoal(this.run.main, this.provider, this.#calls, {
      signoff: this.#signoff,
      steering: this.#steering(),
      opening,
    });
    await Promise.all([
      this.#desk?.leave(),
      this.machines.close(),
      ...this.others.map(({ session }) => session.close()),
    ]);
    return ending;
  }

  #steering(): Steering | undefined {
    const { run, orders: { audience, rules } } = this;
    if (!audience) return undefined;
    const offerToolsFor = (text: string): void => void this.#offer.forGoal(run.main, text);
    const steering = new Steering(run, this.provider.profile.window, offerToolsFor, Boolean(audience.foldsFirst));
    steering.listen(this.monitor, rules).catch(() => {}); // The monitor has stopped answering, so the run is over.
    return steering;
  }

  /** A conversation that is carried on is told only what is new. */
  async #brief(goal: string): Promise<void> {
    const { main } = this.run;
    const { conversation } = main;
    const { profile } = this.provider;
    const skills = await this.#skills;
    const room = resultLimitFor(profile);
    const { usable, withheld } = this.#offer.catalogue;
    const system = conversation.system ? undefined : systemPrompt({
      usable: usable.map(({ alias }) => alias),
      withheld: withheld.map(({ alias }) => alias),
      room,
      isDesktop: this.session?.isDesktop ?? false,
      skills: skills.listing(room),
    });
    const circumstances = { ...this.orders, hasVision: profile.hasVision, sandbox: this.session?.settings };
    const items = briefingFor(circumstances, conversation.briefing);
    const newSkills = system
      ? ""
      : skills.listing(room, [conversation.system, ...conversation.briefing.values()].join("\n"));
    if (newSkills) items[`skills ${conversation.briefing.size}`] = newSkills;
    if (Object.keys(items).length > 0) main.record({ kind: "briefed", items });
    this.#offer.forGoal(main, goal, system);
  }

  async #delegate({ agent: parent, args }: Call): Promise<Outcome> {
    if (parent.number !== undefined) return textOutcome("A sub-agent cannot delegate. Do the task yourself.", "policy");
    using agent = this.run.delegate(String(args.task));
    agent.record({ kind: "note", text: SUB_AGENT });
    this.#offer.forGoal(agent, String(args.task));
    const { outcome, answer = "", reason = "" } = await workGoal(agent, this.provider, this.#calls);
    if (outcome === "finished") return textOutcome(answer);
    return textOutcome(`${reason}\n${answer}`.trim(), this.run.stoppedAs ? "cancelled" : "tool_error");
  }

  /** The monitor keeps the memory, and decides whether a person must be asked first. */
  async #remember({ agent, args }: Call): Promise<Outcome> {
    if (agent.number !== undefined) return textOutcome("A sub-agent cannot keep memories.", "policy");
    try {
      const answer = await this.#askMonitor("remember", args.fact);
      if (answer === "yes") return textOutcome("Remembered.");
      return textOutcome(`Not kept. ${t("memory.needsYes")}`, "approval");
    } catch (error) {
      return textOutcome((error as Error).message, "tool_error");
    }
  }

  /** A question that is still open when the run stops counts as unanswered. */
  async #askMonitor(request: string, payload: unknown): Promise<Answer> {
    const { signal } = this.run;
    return !signal.aborted && await within(Infinity, this.monitor.ask(request, payload) as Promise<Answer>, signal) ||
      "nobody";
  }
}
