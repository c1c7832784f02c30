// The signed head, kept outside the database. Line 0 says how many runs there are, and line N how far run N reaches.
// Lines have one width, so sealing an event rewrites a single disk sector however many runs there are.
import type { Tip } from "./chain.ts";
import { writeFully } from "../base/durable.ts";
import type { SigningKey } from "./signing_key.ts";

const LINE_BYTES = 256;

export class Seal implements Disposable {
  constructor(
    private readonly file: Deno.FsFile,
    private readonly store: string,
    private readonly key: SigningKey,
  ) {}

  /** Held while a run is added, and by readers, so that they see whole lines. */
  async lock(exclusive: boolean): Promise<Disposable> {
    if (!this.file.tryLockSync(exclusive)) await this.file.lock(exclusive);
    return { [Symbol.dispose]: () => this.file.unlockSync() };
  }

  get isEmpty(): boolean {
    return this.file.statSync().size === 0;
  }

  /** The number of runs. Undefined when the line is absent or forged. */
  async runs(): Promise<number | undefined> {
    const { claim, isGenuine } = this.#read(0);
    return await isGenuine ? Number(claim) : undefined;
  }

  /** What a run's line says. Another thread checks its signature meanwhile, and an absent line is not genuine. */
  tip(run: number): Tip & { isGenuine: Promise<boolean> } {
    const { claim, isGenuine } = this.#read(run);
    const [events, hash = ""] = claim.split(" ");
    return { events: Number(events), hash, isGenuine };
  }

  async setRuns(runs: number): Promise<void> {
    await this.#write(0, String(runs));
  }

  async setTip(run: number, { events, hash }: Tip): Promise<void> {
    await this.#write(run, `${events} ${hash}`);
  }

  sync(): void {
    this.file.syncDataSync();
  }

  [Symbol.dispose](): void {
    this.file.close();
  }

  #read(index: number): { claim: string; isGenuine: Promise<boolean> } {
    const bytes = new Uint8Array(LINE_BYTES);
    this.file.seekSync(index * LINE_BYTES, Deno.SeekMode.Start);
    this.file.readSync(bytes);
    const line = new TextDecoder().decode(bytes);
    const [signature = "", ...words] = line.trimEnd().split(" ");
    const claim = words.join(" ");
    const isWhole = line === asLine(signature, claim);
    return { claim, isGenuine: this.key.verify(this.#statement(index, claim), isWhole ? signature : "") };
  }

  async #write(index: number, claim: string): Promise<void> {
    const line = asLine(await this.key.sign(this.#statement(index, claim)), claim);
    this.file.seekSync(index * LINE_BYTES, Deno.SeekMode.Start);
    writeFully(this.file, new TextEncoder().encode(line));
  }

  #statement(index: number, claim: string): string {
    return `warrant seal 1 ${this.store} ${index} ${claim}`;
  }
}

function asLine(signature: string, claim: string): string {
  return `${signature} ${claim}`.padEnd(LINE_BYTES - 1) + "\n";
}
