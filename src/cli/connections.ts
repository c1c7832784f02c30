// All that a Worker is to be connected to: the desktop, and the config's other MCP servers.
import type { Compartment } from "../base/compartment.ts";
import type { Config } from "../base/config.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { asFailure, failure, reasonOf } from "../base/failure.ts";
import { builtInSocket, variable, variables } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { hostAndPort, isLoopback } from "../base/url.ts";
import { discover, type Found } from "../mcp/discovery.ts";
import type { ServerAddress } from "../mcp/other_servers.ts";
import type { Bridge } from "./bridge.ts";
import { type CommandLine, usageError } from "./flags.ts";

/** All that a server's program sees of the environment, besides what its entry gives it. */
const SERVER_VARIABLES = ["PATH", "HOME", "USER", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME"];

export class Connections implements AsyncDisposable {
  /** Empty when no desktop was found, and then `prepare` says why. */
  socket = "";
  /** Stands for this desktop, however it was reached. */
  identity = "";
  found!: Promise<Found>;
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
    await connections.#planDesktop(line.text("sock"), line.text("container"));
    for (const [name, server] of Object.entries(config.mcpServers ?? {})) {
      await connections.#planServer(name, server).catch((error) => {
        connections.problems.push(t("servers.unusable", { name, reason: asFailure(error).message }));
      });
    }
    return connections;
  }

  /** What the Worker must be granted. */
  get bindings(): { socket: string[]; servers: string[] } {
    return {
      socket: [this.socket, ...this.#bridges.values().map(({ socket }) => socket)].filter(Boolean),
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
    if (!(await this.found).needsStart) return;
    narrate(t("desktop.starting"), "dim");
    await (await import("../desktop/launch.ts")).launchDesktop(this.compartment, this.home, this.settings);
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

  async #planDesktop(flag: string | undefined, container: string | undefined): Promise<void> {
    const docker = (): Promise<typeof import("./docker.ts")> => import("./docker.ts");
    if (container) {
      if (!/^\w[\w.-]*$/.test(container)) throw usageError("usage.badContainer", { name: container });
      this.#container = (await docker()).containerBridge(this.compartment, this.home, container, flag);
      this.found = Promise.resolve({ socket: this.#container.socket, needsStart: false });
    } else {
      const askDocker = async (): Promise<string | undefined> => (await docker()).findVolume(this.compartment);
      this.found = discover({ flag, variable, askDocker, builtInSocket: builtInSocket(this.home) });
    }
    this.socket = await this.found.then(({ socket }) => socket, () => "");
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
      this.home,
      name,
      { argv, cwd, env: { ...variables(SERVER_VARIABLES), ...env } },
      Object.values(env),
    );
    this.#bridges.set(given, bridge);
    this.servers.push({ name, socket: bridge.socket });
  }
}
