import { JsonChannel } from "../base/json_channel.ts";
import { onAbort, within } from "../base/waiting.ts";
import { KeptText } from "./kept_text.ts";
import { MAX_STEWARD_LINE, type Order, Report } from "./steward_messages.ts";
import { ToolError } from "./tool.ts";

const HELPER_MS = 30_000;

export interface StartOptions {
  args?: string[];
  input?: string;
  /** In place of `input`, for a program that is told more with `write`. */
  keepsInputOpen?: boolean;
  /** Aborting kills the program and its group. */
  signal?: AbortSignal;
  /** The most characters kept of each stream. */
  keep?: number;
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
}

export interface Program {
  stdout: KeptText;
  stderr: KeptText;
  exited: Promise<number>;
  write(text: string): void;
  kill(): void;
}

/** The server's end of the steward: the only way in which it runs a program or touches a file. */
export class Programs {
  readonly #channel: JsonChannel;
  readonly #listeners = new Map<number, (report: Report) => void>();
  #nextId = 0;
  /** Resolves when the steward is gone. */
  readonly closed: Promise<void>;

  constructor(socket: Deno.Conn) {
    this.#channel = new JsonChannel(socket, MAX_STEWARD_LINE);
    this.closed = this.#channel.receive((message) => {
      const report = Report.parse(message);
      this.#listeners.get(report.id)?.(report);
    });
  }

  start(script: string, options: StartOptions = {}): Program {
    const { args = [], input, keepsInputOpen, signal, keep = 4 << 20, onOutput } = options;
    signal?.throwIfAborted();
    const id = ++this.#nextId;
    const send = (order: Order): void => void this.#channel.send(order);
    const { promise: exited, resolve } = Promise.withResolvers<number>();
    const program = {
      stdout: new KeptText(keep),
      stderr: new KeptText(keep),
      exited,
      write: (write: string) => send({ id, write }),
      kill: () => send({ id, kill: true }),
    };
    send({ id, script, args, input, keepsInputOpen });
    const watch = signal && onAbort(signal, program.kill);
    this.#listeners.set(id, (report) => {
      if ("text" in report) {
        program[report.stream].add(report.text);
        return onOutput?.(report.text, report.stream);
      }
      this.#listeners.delete(id);
      watch?.[Symbol.dispose]();
      resolve(report.exitCode);
    });
    return program;
  }

  /** Runs a short script of our own, and gives what it printed. Any failure is a tool's error. */
  async output(script: string, options: StartOptions = {}): Promise<string> {
    const { stdout, stderr, exited, kill } = this.start(script, options);
    const code = await within(HELPER_MS, exited);
    if (code === 0) return stdout.toString();
    kill();
    if (code === undefined) throw new ToolError(`It did not finish within ${HELPER_MS / 1000} s.`);
    throw new ToolError(stderr.toString().trim().replace(/^bash: line \d+: /gm, "") || `It failed with code ${code}.`);
  }

  close(): void {
    this.#channel.close();
  }
}
