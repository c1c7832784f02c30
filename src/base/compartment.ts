import { failure } from "./failure.ts";
import {
  type Bindings,
  CLASSES,
  COMMAND_GRANTS,
  type CommandName,
  type Grant,
  unionOf,
  WORKER_GRANTS,
  type WorkerName,
  workerPermissions,
} from "./grants.ts";
import { MonitoredWorker } from "./monitored_worker.ts";
import { partUrl, selfArgv } from "./self.ts";

/** The main thread's share of a command's row in policy/compartments.json. */
export class Compartment {
  readonly #grant: Grant;

  /** Gives up every class and variable that neither the command nor its Workers need. */
  constructor(command: CommandName) {
    const grant = this.#grant = COMMAND_GRANTS[command];
    const rows = [grant, ...(grant.workers ?? []).map((name) => WORKER_GRANTS[name as WorkerName])];
    for (const name of CLASSES) {
      if (!rows.some((row) => row[name])) Deno.permissions.revokeSync({ name });
    }
    for (const variable of unionOf("env")) {
      if (!grant.env?.includes(variable)) Deno.permissions.revokeSync({ name: "env", variable });
    }
  }

  /** The start of the argv for a program that the row lists. For a `$name`, `configured` is what the owner set. */
  program(name: string, configured: string = name): string[] {
    if (!this.#grant.run?.includes(name)) throw failure("compartment.notGranted", { name });
    return name === "warrant" ? selfArgv() : [configured];
  }

  startWorker(name: WorkerName, bindings: Bindings): MonitoredWorker {
    if (!this.#grant.workers?.includes(name)) throw failure("compartment.notGranted", { name });
    const permissions = workerPermissions(name, { ...bindings, yaml: [decodeURIComponent(partUrl("yaml").pathname)] });
    return new MonitoredWorker(new Worker(partUrl(name), { type: "module", name, deno: { permissions } }));
  }

  /** Gives up what was needed only to get started. Workers that already run keep their grants. */
  settle(hostsPrograms = false, holdsGuard = false): void {
    const { keeps = [], keepsWithPrograms = [], keepsWithGuard = [] } = this.#grant;
    this.#keepOnly([...keeps, ...hostsPrograms ? keepsWithPrograms : [], ...holdsGuard ? keepsWithGuard : []]);
  }

  /** A Worker gets only what its monitor still holds. Call `settle` once that one has started. */
  settleButForWorker(): void {
    const { keeps = [], keepsForWorker = [] } = this.#grant;
    this.#keepOnly([...keeps, ...keepsForWorker]);
  }

  #keepOnly(kept: string[]): void {
    for (const name of CLASSES) {
      if (!kept.includes(name)) Deno.permissions.revokeSync({ name });
    }
  }
}
