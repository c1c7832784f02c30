// The sandbox's two buses: AT-SPI's, whose only service is its registry, and a session bus with no service at all.
import { Bell, within } from "../../base/waiting.ts";
import { INSIDE, type Sockets } from "../layout.ts";
import { programFor } from "../needs.ts";
import type { Programs } from "../programs.ts";
import { BUS_FOLDER } from "./environment.ts";

export const MAX_MESSAGE = 8 << 20;
const START_MS = 10_000;
/** One that ends sooner is started again only when a tool asks, so that a broken one cannot spin. */
const STEADY_MS = 5000;

const REGISTRY = "org.a11y.atspi.Registry";
const OWN_SETTINGS = {
  accessibility: `<listen>unix:path=${INSIDE.busSocket}</listen><servicedir>${BUS_FOLDER}/services</servicedir>
    <limit name="max_message_size">${MAX_MESSAGE}</limit><limit name="max_replies_per_connection">50000</limit>`,
  session: "",
};
/** `$1` is the bus's name, `$2` its settings and `$3` the registry, if it has one. It prints its address when ready. */
const DAEMON = `mkdir -p ${BUS_FOLDER}/services && cd ${BUS_FOLDER} && printf %s "$2" > "$1.conf" || exit
  [ "$3" ] && printf '[D-BUS Service]\\nName=${REGISTRY}\\nExec=%s\\n' "$3" > services/${REGISTRY}.service
  exec dbus-daemon --config-file="$1.conf" --nofork --nosyslog --print-address 2> /dev/null`;

type BusName = keyof typeof OWN_SETTINGS;

export class BusDaemon {
  readonly ended: Bell = new Bell();
  readonly #running = new Map<BusName, Promise<boolean>>();

  constructor(private readonly programs: Programs, private readonly sockets: Sockets) {}

  /** Starts what does not run, and gives the path of our socket. Undefined when it cannot run. It never rejects. */
  async start(): Promise<string | undefined> {
    if (!programFor("accessibility")) return undefined;
    // GTK 4 crashes when it finds the first bus without the second. They are apart because an application ends with
    // its session bus.
    const [isUp] = await Promise.all([this.#keep("accessibility"), this.#keep("session")]);
    return isUp ? this.sockets.bus : undefined;
  }

  #keep(name: BusName): Promise<boolean> {
    if (!this.#running.has(name)) this.#running.set(name, this.#run(name));
    return this.#running.get(name)!;
  }

  async #run(name: BusName): Promise<boolean> {
    const settings = `<busconfig><type>${name}</type><auth>EXTERNAL</auth>
      <listen>unix:path=${BUS_FOLDER}/${name}</listen>${OWN_SETTINGS[name]}
      <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
    </busconfig>`;
    const started = performance.now();
    const listening = Promise.withResolvers<boolean>();
    const daemon = this.programs.start(DAEMON, {
      args: [name, settings, name === "session" ? "" : programFor("accessibility")!],
      keep: 2000,
      onOutput: () => `${daemon.stdout}`.includes("guid=") && listening.resolve(true),
    });
    daemon.exited.then(() => {
      listening.resolve(false);
      this.#running.delete(name);
      if (performance.now() - started > STEADY_MS) void this.#keep(name);
      this.ended.ring();
    });
    if (await within(START_MS, listening.promise) && (name === "session" || this.#takeSocket())) return true;
    daemon.kill();
    return false;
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
