// Hands a prompt to one of the owner's ACP agents.
import type { Compartment } from "../../base/compartment.ts";
import { reasonOf } from "../../base/failure.ts";
import { variables } from "../../base/home.ts";
import { t } from "../../base/language.ts";
import type { AcpAgent, AgentExit, AgentRequest, Job, Refusal } from "../../base/machine_protocol.ts";
import { oneLine } from "../../base/text.ts";
import type { Guard } from "../../guard/guard.ts";
import type { Entry } from "../../guard/journal.ts";
import { refusal } from "../../guard/path_verdict.ts";
import type { ControllerSettings } from "../settings.ts";
import type { Agent } from "./agent.ts";
import { Catalogue } from "./catalogue.ts";
import { Delegation } from "./delegation.ts";
import type { Ending, Session } from "./messages.ts";
import { Permissions } from "./permissions.ts";
import { Redaction } from "./redaction.ts";
import { Transcript } from "./transcript.ts";
import { readVariables } from "./variables.ts";

const DEFAULT_MS = 240_000;
const LONGEST_MS = 3_600_000;
const MAX_DETAIL = 2_000;
const MAX_PROMPT = 1 << 20;
const BASE_VARIABLES = ["PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "SHELL", "USER", "TERM"];

type Outcome = Ending & { session?: Session; output?: string; truncated?: boolean };

export class Delegator {
  readonly #catalogue: Catalogue;

  constructor(
    home: string,
    private readonly settings: ControllerSettings,
    private readonly compartment: Compartment,
    private readonly guard: Guard,
  ) {
    this.#catalogue = new Catalogue(home, settings, compartment);
  }

  inventory(): Promise<AcpAgent[]> {
    return this.#catalogue.inventory();
  }

  async delegate(request: AgentRequest, job: Job): Promise<AgentExit | Refusal> {
    const began = performance.now();
    const cwd = this.#admit(request);
    const agent = typeof cwd === "string" ? await this.#catalogue.find(request.agent_id) : undefined;
    const named = await readVariables(this.compartment, agent?.variables ?? []);
    const redaction = new Redaction([...Object.values(named), request.inference_grant ?? ""]);
    await using entry = await this.guard.journal.begin({
      requestId: job.id,
      argv: agent?.argv ?? ["agent", request.agent_id],
      cwd: typeof cwd === "string" ? cwd : request.cwd ?? "",
      detail: redaction.text(request.prompt.slice(0, MAX_PROMPT)),
    });
    if (typeof cwd !== "string") {
      await entry.end("refused", `${cwd.reason}: ${cwd.detail}`);
      return cwd;
    }
    const outcome = agent
      ? await this.#run({ ...agent, env: { ...named, ...agent.env } }, redaction, request, cwd, job, entry)
      : await this.#missing(request.agent_id);
    const { status, stopReason = "", session, output = "", truncated = false } = outcome;
    const detail = oneLine(outcome.detail ?? "", MAX_DETAIL);
    await entry.end(status, detail || stopReason);
    return {
      status,
      stop_reason: stopReason,
      session_id: session?.id ?? "",
      output,
      truncated,
      duration_ms: Math.round(performance.now() - began),
      detail,
      agent_id: request.agent_id,
      model: session?.model ?? "",
      reasoning_effort: session?.effort ?? "",
      mode: session?.mode ?? "",
    };
  }

  /** Gives the working directory of a request that may go ahead. */
  #admit({ prompt, cwd }: AgentRequest): string | Refusal {
    if (!prompt.trim()) return refusal("empty_command", "delegation.noPrompt");
    if (prompt.length > MAX_PROMPT) return refusal("denied_argument", "delegation.longPrompt", { limit: MAX_PROMPT });
    const folder = this.guard.workingDirectory(cwd);
    const isAllowed = this.guard.limits.tier !== "probe";
    return isAllowed || typeof folder !== "string" ? folder : refusal("tier_insufficient", "delegation.probeTier");
  }

  async #missing(id: string): Promise<Outcome> {
    const ids = (await this.inventory()).map(({ id }) => id).join(", ") || "-";
    const detail = t("delegation.notAvailable", { id: oneLine(id, 64), ids });
    return { status: "refused", detail: `agent_not_available: ${detail} ${this.#catalogue.advice(id)}` };
  }

  async #run(
    agent: Agent,
    redaction: Redaction,
    request: AgentRequest,
    cwd: string,
    job: Job,
    entry: Entry,
  ): Promise<Outcome> {
    const stopped = AbortSignal.any([job.signal, AbortSignal.timeout(timeLimit(request.timeout_ms))]);
    const env = { ...variables(BASE_VARIABLES), ...agent.env, ...inferenceFor(request) };
    const transcript = new Transcript(redaction, (text) => job.onOutput(text));
    const permissions = new Permissions(this.guard, this.guard.limits.tier, cwd, this.settings.curatedExecute);
    const delegation = new Delegation(job, stopped, entry, permissions, transcript);
    const prompt = (agent.preface ?? "") + request.prompt;
    const turn = { cwd, prompt, resume: request.resume_session_id || request.session_id, setUp: agent.setUp };

    let ending: Ending;
    try {
      await agent.prepare?.(stopped);
      ending = await delegation.run(this.compartment, { argv: agent.argv, env, cwd }, turn);
    } catch (error) {
      ending = { status: "unavailable", detail: reasonOf(error) };
    }
    if (stopped.aborted && ending.status !== "completed") {
      ending = {
        status: stopped.reason === job.signal.reason ? "cancelled" : "timeout",
        stopReason: ending.stopReason,
      };
    }
    return { ...ending, detail: redaction.text(ending.detail ?? ""), session: delegation.session, ...transcript.end() };
  }
}

function timeLimit(asked: number | undefined): number {
  return asked !== undefined && asked > 0 ? Math.ceil(Math.min(asked, LONGEST_MS)) : DEFAULT_MS;
}

/** A server may pay for the model of the agent called `probe`, and of no other. */
function inferenceFor({ agent_id, inference_grant, inference_url }: AgentRequest): Record<string, string> {
  if (agent_id !== "probe" || !inference_grant) return {};
  const route = inference_url ? { PROBE_INFERENCE_URL: inference_url, PROBE_TRANSPORT: "openai" } : undefined;
  return { PROBE_INFERENCE_GRANT: inference_grant, ...route };
}
