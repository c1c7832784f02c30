// The accessibility bus: a dbus-daemon in the sandbox, whose only service is AT-SPI's registry.
import { within } from "../../base/waiting.ts";
import { INSIDE, type Sockets } from "../layout.ts";
import { programFor } from "../needs.ts";
import type { Programs } from "../programs.ts";
import { BUS_FOLDER } from "./environment.ts";

export const MAX_MESSAGE = 8 << 20;
const START_MS = 10_000;
/** One that ends sooner is started again only when a tool asks, so that a broken one cannot spin. */
const STEADY_MS = 5000;

const SETTINGS = `<busconfig>
  <type>accessibility</type>
  <listen>unix:path=${BUS_FOLDER}/bus</listen>
  <listen>unix:path=${INSIDE.busSocket}</listen>
  <auth>EXTERNAL</auth>
  <servicedir>${BUS_FOLDER}/services</servicedir>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
  <limit name="max_message_size">${MAX_MESSAGE}</limit>
  <limit name="max_replies_per_connection">50000</limit>
</busconfig>`;
/** `$1` is the settings and `$2` the registry. It prints its address once it listens. */
const DAEMON = `mkdir -p ${BUS_FOLDER}/services && cd ${BUS_FOLDER} && printf %s "$1" > settings &&
  printf '[D-BUS Service]\\nName=org.a11y.atspi.Registry\\nExec=%s\\n' "$2" > services/org.a11y.atspi.Registry.service &&
  exec dbus-daemon --config-file=settings --nofork --nosyslog --print-address`;

export class BusDaemon {
  #running?: Promise<string | undefined>;

  constructor(private readonly programs: Programs, private readonly sockets: Sockets) {}

  /** Starts it unless it runs, and gives the path of our socket. Undefined when it cannot run. It never rejects. */
  start(): Promise<string | undefined> {
    const registry = programFor("accessibility");
    return registry ? this.#running ??= this.#run(registry) : Promise.resolve(undefined);
  }

  async #run(registry: string): Promise<string | undefined> {
    const started = performance.now();
    const listening = Promise.withResolvers<boolean>();
    const daemon = this.programs.start(DAEMON, {
      args: [SETTINGS, registry],
      keep: 2000,
      onOutput: () => `${daemon.stdout}`.includes("guid=") && listening.resolve(true),
    });
    daemon.exited.then(() => {
      listening.resolve(false);
      this.#running = undefined;
      if (performance.now() - started > STEADY_MS) void this.start();
    });
    if (await within(START_MS, listening.promise) && this.#takeSocket()) return this.sockets.bus;
    daemon.kill();
  }

  /** Once it is moved, the sandbox cannot put a link to some other socket in its place. */
  #takeSocket(): boolean {
    const { busInside, bus } = this.sockets;
    try {
      Deno.renameSync(busInside, bus);
      return Deno.lstatSync(bus).isSocket === true;
    } catch {
      return false;
    }
  }
}
