// This machine, as a server or an agent may use it.
import type { Compartment } from "../base/compartment.ts";
import type {
  AgentExit,
  AgentRequest,
  Job,
  Machine,
  ProbeReport,
  Refusal,
  RunExit,
  RunRequest,
} from "../base/machine_protocol.ts";
import { type Confirm, Guard } from "../guard/guard.ts";
import { Delegator } from "./delegation/delegator.ts";
import { probeMachine } from "./probe.ts";
import type { ControllerSettings } from "./settings.ts";

export class ThisMachine implements Machine, AsyncDisposable {
  readonly guard: Guard;
  readonly #delegator: Delegator;

  /** `settings.roots` must be approved real paths. */
  constructor(home: string, settings: ControllerSettings, private readonly compartment: Compartment, confirm: Confirm) {
    this.guard = new Guard(home, settings, compartment, confirm);
    this.#delegator = new Delegator(home, settings, compartment, this.guard);
  }

  /** The report that a link opens with, which nobody asked for and so is not journalled. */
  async report(): Promise<ProbeReport> {
    return await probeMachine(this.guard.limits.roots, await this.#delegator.inventory(), this.compartment);
  }

  async probe(job: Job): Promise<ProbeReport> {
    await using entry = await this.guard.journal.begin({ requestId: job.id, argv: ["probe"], cwd: "" });
    const report = await this.report();
    await entry.end("answered");
    return report;
  }

  run(request: RunRequest, job: Job): Promise<RunExit | Refusal> {
    return this.guard.run(request, job);
  }

  delegate(request: AgentRequest, job: Job): Promise<AgentExit | Refusal> {
    return this.#delegator.delegate(request, job);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.guard[Symbol.asyncDispose]();
  }
}
