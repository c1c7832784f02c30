// Joins a program's stdio to a private socket, so that a Worker can talk to it and still start no program.
import shapes from "../../policy/secrets.json" with { type: "json" };
import type { Compartment } from "../base/compartment.ts";
import { unlessMissing } from "../base/failure.ts";
import { makePrivateFolder } from "../base/home.ts";
import { narrate } from "../base/output.ts";
import { Secret } from "../base/secret.ts";
import { listenPrivately } from "../base/socket.ts";
import { oneLine } from "../base/text.ts";
import { within } from "../base/waiting.ts";
import { endGroup, type Launch, startTied } from "../guard/executor.ts";
import { Mask } from "../guard/mask.ts";

/** How long a program has to end by itself once its input is closed. */
const GRACE_MS = 300;
const SHORTEST_SECRET = 6;
const KEPT_COMPLAINT = 400;

let bridges = 0;

export class Bridge implements AsyncDisposable {
  readonly socket: string;
  #child?: Deno.ChildProcess;
  #tie?: Disposable;
  #listener?: Deno.Listener;

  /** `secrets` are never shown, should the program echo them. */
  constructor(
    private readonly compartment: Compartment,
    private readonly home: string,
    private readonly name: string,
    private readonly launch: Launch,
    private readonly secrets: string[] = [],
  ) {
    this.socket = `${home}/run/${Deno.pid}.${++bridges}`;
  }

  /** Throws if the program cannot be started. */
  open(): void {
    makePrivateFolder(`${this.home}/run`);
    this.#removeSocket();
    const launch: Launch = { ...this.launch, stdin: "piped", stdout: "piped", stderr: "piped" };
    ({ child: this.#child, tie: this.#tie } = startTied(this.compartment.program("/bin/sh"), launch));
    this.#listener = listenPrivately(this.socket);
    void this.#relay(this.#listener, this.#child);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#listener?.[Symbol.dispose]();
    this.#removeSocket();
    if (!this.#child) return;
    await within(GRACE_MS, this.#child.status);
    endGroup(this.#child);
    this.#tie?.[Symbol.dispose]();
  }

  #removeSocket(): void {
    unlessMissing(() => Deno.removeSync(this.socket));
  }

  /** What the program says on stderr is shown only if it fails. */
  async #relay(listener: Deno.Listener, child: Deno.ChildProcess): Promise<void> {
    let complaint = "";
    const heard = child.stderr.pipeThrough(new TextDecoderStream())
      .pipeTo(
        new WritableStream({ write: (text) => void (complaint = (complaint + text).slice(-4 * KEPT_COMPLAINT)) }),
      );
    using worker = await listener.accept().catch(() => undefined);
    if (!worker) return void await Promise.allSettled([child.stdin.close(), child.stdout.cancel()]);
    listener[Symbol.dispose]();
    worker.readable.pipeTo(child.stdin, { preventCancel: true }).catch(() => {});
    await child.stdout.pipeTo(worker.writable, { preventClose: true }).catch(() => {});
    const [status] = await within(GRACE_MS, Promise.all([child.status, heard])) ?? [];
    if (!status || status.success || status.signal || !complaint.trim()) return;
    const text = this.secrets.filter((value) => value.length >= SHORTEST_SECRET).reduce(
      (text, value) => new Secret(value).scrub(text),
      complaint,
    );
    narrate(`${this.name}: ${oneLine(new Mask(shapes).text(text), KEPT_COMPLAINT)}`, "yellow");
  }
}
