// A command that goes on, and the time between things that it says.
import { Bell } from "../../src/base/waiting.ts";
import { median } from "../measure.ts";

const PATIENCE_MS = 60_000;
const ROUNDS = 3;

export class Running implements AsyncDisposable {
  readonly #more = new Bell();
  #unread = "";

  constructor(private readonly child: Deno.ChildProcess) {
    for (const stream of [child.stdout, child.stderr]) void this.#read(stream);
  }

  /** Waits for `wanted` in what has not been waited for yet. */
  async says(wanted: RegExp): Promise<RegExpExecArray> {
    const found = await this.#more.until(() => wanted.exec(this.#unread), PATIENCE_MS);
    if (!found) throw new Error(`No ${wanted} in: ${this.#unread.slice(-2000)}`);
    this.#unread = this.#unread.slice(found.index + found[0].length);
    return found;
  }

  async type(keys: string): Promise<void> {
    this.#unread = "";
    const writer = this.child.stdin.getWriter();
    await writer.write(new TextEncoder().encode(keys)).finally(() => writer.releaseLock());
  }

  async ended(): Promise<void> {
    if (!(await this.child.status).success) throw new Error(this.#unread);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.child[Symbol.asyncDispose]();
  }

  async #read(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<void> {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) {
      this.#unread += text;
      this.#more.ring();
    }
  }
}

/** Times a step of a scenario, under the name of its row. */
export type Step = <Result>(row: string, work: () => Promise<Result>) => Promise<Result>;

/** Each step's median, over a few rounds after one that is not counted. */
export async function stepTimes(scenario: (step: Step) => Promise<void>): Promise<Record<string, number>> {
  const times = new Map<string, number[]>();
  for (let round = 0; round <= ROUNDS; round++) {
    await scenario(async (row, work) => {
      const started = performance.now();
      const result = await work();
      if (round > 0) times.getOrInsert(row, []).push(performance.now() - started);
      return result;
    });
  }
  return Object.fromEntries(times.entries().map(([row, all]) => [row, median(all)]));
}
