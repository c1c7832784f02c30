// What a run has in place of a desktop: the guarded tools for this machine.
import type { Compartment } from "../base/compartment.ts";
import type { Config } from "../base/config.ts";
import { unlessMissing } from "../base/failure.ts";
import { makePrivateFolder } from "../base/home.ts";
import { t } from "../base/language.ts";
import type { MonitoredWorker } from "../base/monitored_worker.ts";
import { narrate } from "../base/output.ts";
import { type ControllerSettings, controllerSettings } from "../controller/settings.ts";
import type { Confirm } from "../guard/guard.ts";
import type { LocalServerJob } from "../hub/local_messages.ts";
import type { CommandLine } from "./flags.ts";
import { LocalMachine } from "./local_machine.ts";
import { withFlags } from "./machine_settings.ts";

export class NoDesktop implements AsyncDisposable {
  readonly settings: ControllerSettings;
  /** Where the engine finds the tools. */
  readonly socket: string;
  readonly #isOffline: boolean;
  #machine?: LocalMachine;
  #server?: MonitoredWorker;

  /** Starts nothing yet. The tier and roots that are stored were granted to a paired server, and not to this run. */
  constructor(
    line: CommandLine,
    private readonly compartment: Compartment,
    private readonly home: string,
    config: Config,
  ) {
    const stored = controllerSettings(config, home);
    this.settings = withFlags({ ...stored, tier: "curated", roots: [], registryAgents: false }, line, home, [
      Deno.cwd(),
    ]);
    this.socket = `${home}/run/${Deno.pid}.0`;
    this.#isOffline = line.has("offline");
  }

  /** Resolves once the socket answers. */
  async open(confirm: Confirm): Promise<void> {
    const { home, settings, compartment, socket } = this;
    narrate(t("noDesktop.attached", { tier: settings.tier, roots: settings.roots.join(", ") }), "yellow");
    makePrivateFolder(`${home}/run`);
    this.#removeSocket();
    const machine = this.#machine = new LocalMachine(home, settings, compartment, confirm, this.#isOffline);
    const server = this.#server = compartment.startWorker("machine-server", { socket: [socket] });
    const listening = Promise.withResolvers<unknown>();
    const job: LocalServerJob = { socket, machine: machine.listing };
    await Promise.race([server.run(job, { ...machine.requests, listening: listening.resolve }), listening.promise]);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server?.end(undefined);
    this.#removeSocket();
    await this.#machine?.[Symbol.asyncDispose]();
  }

  #removeSocket(): void {
    unlessMissing(() => Deno.removeSync(this.socket));
  }
}
