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
    const claim = await this.#read(0);
    return claim === undefined ? undefined : Number(claim);
  }

  /** The sealed tip of a run. Undefined when the line is absent or forged. */
  async tip(run: number): Promise<Tip | undefined> {
    const [events, hash] = (await this.#read(run))?.split(" ") ?? [];
    return hash === undefined ? undefined : { events: Number(events), hash };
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

  async #read(index: number): Promise<string | undefined> {
    const bytes = new Uint8Array(LINE_BYTES);
    this.file.seekSync(index * LINE_BYTES, Deno.SeekMode.Start);
    this.file.readSync(bytes);
    const line = new TextDecoder().decode(bytes);
    const [signature = "", ...words] = line.trimEnd().split(" ");
    const claim = words.join(" ");
    const isGenuine = line === asLine(signature, claim) &&
      await this.key.verify(this.#statement(index, claim), signature);
    return isGenuine ? claim : undefined;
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
