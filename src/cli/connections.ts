// All that a Worker is to be connected to: the desktop, and the config's other MCP servers.
import type { Compartment } from "../base/compartment.ts";
import type { Config } from "../base/config.ts";
import type { ServerSettings } from "../base/config_shape.ts";
import type { DesktopSettings } from "../base/desktop_protocol.ts";
import { failure, reasonOf } from "../base/failure.ts";
import { builtInSocket, variable, variables } from "../base/home.ts";
import { t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { hostAndPort, isLoopback, parseUrl } from "../base/url.ts";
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
      if (!server.disabled) await connections.#planServer(name, server);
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

  async #planServer(name: string, server: ServerSettings): Promise<void> {
    const { command, args = [], env, cwd, url, headers = {} } = server;
    const place = `mcpServers.${name}`;
    if (!/^[\w.-]{1,40}$/.test(name) || Boolean(command) === Boolean(url)) {
      throw failure("servers.malformed", { place });
    }
    // Warrant may read only the variables that its policy lists, and sending the text as it stands would be wrong.
    if (/\$\{[\w:-]+\}/.test(JSON.stringify([url, headers, env]))) throw failure("servers.variable", { place });
    if (url) {
      const address = parseUrl(`${place}.url`, url, true);
      const isLocal = isLoopback(address);
      if (this.settings.offline && !isLocal) return narrate(t("servers.offline", { name }), "yellow");
      if (!isLocal && address.protocol === "http:" && Object.keys(headers).length > 0) {
        throw failure("provider.plainHttp", { url: address.origin });
      }
      return void this.servers.push({ name, url: address.href, headers });
    }
    const { Bridge } = await import("./bridge.ts");
    const argv = [...this.compartment.program("$mcp-servers", command), ...args];
    const bridge = new Bridge(this.home, name, { argv, cwd, env: { ...variables(SERVER_VARIABLES), ...env } });
    this.#bridges.set(name, bridge);
    this.servers.push({ name, socket: bridge.socket });
  }
}
