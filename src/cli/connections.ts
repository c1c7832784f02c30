// All that a Worker is to be connected to: the desktop, a hub, and the config's other MCP servers.
import type { Compartment } from "../base/compartment.ts";
import type { Config } from "../base/config.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { asFailure, failure, reasonOf } from "../base/failure.ts";
import { builtInSocket, variable, variables } from "../base/home.ts";
import { infoOf } from "../base/files.ts";
import { t } from "../base/language.ts";
import { hubSocket } from "../base/machine_calls.ts";
import { narrate } from "../base/output.ts";
import { tryToOpen } from "../base/socket.ts";
import { hostAndPort, isLoopback } from "../base/url.ts";
import { discover, type Found, goesWithoutDesktop } from "../mcp/discovery.ts";
import type { ServerAddress } from "../mcp/other_servers.ts";
import type { Bridge } from "./bridge.ts";
import { type CommandLine, usageError } from "./flags.ts";
import { secretsOfServer } from "./held_keys.ts";

/** All that a server's program sees of the environment, besides what its entry gives it. */
const SERVER_VARIABLES = ["PATH", "HOME", "USER", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"];

export class Connections implements AsyncDisposable {
  /** Empty when no desktop was found, and then `prepare` says why. */
  socket = "";
  /** Stands for this desktop, however it was reached. */
  identity = "";
  found!: Promise<Found>;
  /** False under --no-desktop, and where none was found and none can be started. */
  hasDesktop = true;
  /** The socket of a running hub, once `planHub` has found one. */
  hub?: string;
  readonly servers: ServerAddress[] = [];
  /** Why each entry that cannot be used is left out. */
  readonly problems: string[] = [];
  readonly #bridges = new Map<string, Bridge>();
  #container?: Bridge;

  private constructor(
    private readonly compartment: Compartment,
    private readonly home: string,
    private readonly settings: DesktopSettings,
  ) {}

  /** Starts nothing yet. */
  static async plan(
    line: CommandLine,
    compartment: Compartment,
    home: string,
    config: Config,
    settings: DesktopSettings,
  ): Promise<Connections> {
    const connections = new Connections(compartment, home, settings);
    if (line.has("no-desktop")) connections.hasDesktop = false;
    else await connections.#planDesktop(line.text("sock"), line.text("container"));
    for (const [name, server] of Object.entries(config.mcpServers ?? {})) {
      await connections.#planServer(name, server).catch((error) => {
        connections.problems.push(t("servers.unusable", { name, reason: asFailure(error).message }));
      });
    }
    return connections;
  }

  async planHub(): Promise<void> {
    const socket = hubSocket(this.home);
    if (socket === this.socket) return;
    if (!infoOf(socket) || await tryToOpen(socket)) {
      const isMissed = infoOf(socket) || (!this.hasDesktop && infoOf(`${this.home}/hub.db`));
      return isMissed ? narrate(t("machines.hubDown"), "yellow") : undefined;
    }
    if (this.settings.offline) narrate(t("machines.hubOffline"), "yellow");
    else this.hub = socket;
  }

  /** What the Worker must be granted. */
  get bindings(): { socket: string[]; servers: string[] } {
    return {
      socket: [this.socket, this.hub ?? "", ...this.#bridges.values().map(({ socket }) => socket)].filter(Boolean),
      servers: this.servers.flatMap((server) => "url" in server ? [hostAndPort(server.url)] : []),
    };
  }

  get hostsPrograms(): boolean {
    return this.#bridges.size > 0 || this.#container !== undefined;
  }

  /** Makes the desktop's socket answer, starting the built-in one if need be. */
  async prepareDesktop(): Promise<void> {
    try {
      this.#container?.open();
    } catch (error) {
      throw failure("docker.cannotRun", { reason: reasonOf(error) });
    }
    if (!this.hasDesktop) return await this.#hintAtContainer();
    const { needsStart } = await this.found.catch(async (error) => {
      await this.#hintAtContainer();
      throw error;
    });
    if (!needsStart) return;
    narrate(t("desktop.starting"), "dim");
    const { launchDesktop } = await import("../desktop/launch.ts");
    await Promise.all([this.#hintAtContainer(), launchDesktop(this.compartment, this.home, this.settings)]);
  }

  /** One that does not start is left out when the Worker finds its socket dead. */
  startServers(): void {
    for (const problem of this.problems) narrate(problem, "yellow");
    for (const [name, bridge] of this.#bridges) {
      try {
        bridge.open();
      } catch (error) {
        narrate(`${name}: ${reasonOf(error)}`, "yellow");
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.#container, ...this.#bridges.values()].map((bridge) => bridge?.[Symbol.asyncDispose]()));
  }

  async #hintAtContainer(): Promise<void> {
    const name = await (await import("./docker.ts")).findContainer(this.compartment);
    if (name) narrate(t("docker.running", { name }), "yellow");
  }

  async #planDesktop(flag: string | undefined, container: string | undefined): Promise<void> {
    const docker = (): Promise<typeof import("./docker.ts")> => import("./docker.ts");
    if (container) {
      if (!/^\w[\w.-]*$/.test(container)) throw usageError("usage.badContainer", { name: container });
      this.#container = (await docker()).containerBridge(this.compartment, this.home, container, flag);
      this.found = Promise.resolve({ socket: this.#container.socket, needsStart: false });
    } else {
      const askDocker = async (): Promise<string | undefined> => (await docker()).findVolume(this.compartment);
      this.found = discover({ os: Deno.build.os, flag, variable, askDocker, builtInSocket: builtInSocket(this.home) });
    }
    const found = await this.found.catch(() => undefined);
    this.hasDesktop = !goesWithoutDesktop(Deno.build.os, found);
    this.socket = this.hasDesktop && found?.socket || "";
    this.identity = container ?? this.socket;
  }

  async #planServer(given: string, settings: unknown): Promise<void> {
    const entry = (await import("./server_entry.ts")).serverEntry(given, settings);
    const name = given.replace(/[^\w.-]+/g, "_").slice(0, 40);
    if (!entry) return;
    if ("url" in entry) {
      if (this.settings.offline && !isLoopback(entry.url)) return narrate(t("servers.offline", { name }), "yellow");
      return void this.servers.push({ name, url: entry.url.href, headers: entry.headers });
    }
    const { Bridge } = await import("./bridge.ts");
    const { argv: [command, ...args], env, cwd } = entry;
    const argv = [...this.compartment.program("$mcp-servers", command), ...args];
    const bridge = new Bridge(
      this.compartment,
      this.home,
      name,
      { argv, cwd, env: { ...variables(SERVER_VARIABLES), ...env } },
      [...Object.values(env), ...secretsOfServer(settings)],
    );
    this.#bridges.set(given, bridge);
    this.servers.push({ name, socket: bridge.socket });
  }
}
