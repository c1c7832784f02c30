import { within } from "../../base/waiting.ts";
import { endGroup, type Launch, startTied } from "../../guard/executor.ts";

/** How long an agent has to save its session and end what it started. */
const GRACE_MS = 3_000;

/** A running agent. Its bytes pass through here unread. */
export class AgentProcess implements AsyncDisposable {
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #output: ReadableStreamDefaultReader<Uint8Array>;
  #status?: Deno.CommandStatus;

  /** Throws if the program cannot be started. */
  constructor(launch: Launch, shell: string[]) {
    const { child, tie } = startTied(shell, { ...launch, stdin: "piped", stdout: "piped" });
    this.#child = child;
    this.#input = child.stdin.getWriter();
    this.#output = child.stdout.getReader();
    // Whatever it leaves behind would hold its output open.
    void child.status.then((status) => {
      this.#status = status;
      endGroup(child);
      tie[Symbol.dispose]();
    });
  }

  /** Undefined at the end. */
  async read(): Promise<Uint8Array | undefined> {
    const { value } = await this.#output.read();
    if (!value) await within(GRACE_MS, this.#child.status);
    return value;
  }

  /** An agent that has gone is noticed by its reader. */
  async write(bytes: Uint8Array): Promise<void> {
    await this.#input.write(bytes).catch(() => {});
  }

  /** Its signal or exit code, once it has ended. */
  get ending(): string | number | undefined {
    return this.#status?.signal ?? this.#status?.code;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#input.close().catch(() => {});
    if (!this.#status) this.#child.kill("SIGTERM");
    if (!await within(GRACE_MS, this.#child.status)) endGroup(this.#child);
    await this.#child.status;
    await this.#output.cancel().catch(() => {});
  }
}
