/** A server that does not know `seq` sees twice whatever was unacknowledged at a drop, so that is kept short. */
const AFTER_OUTPUT_MS = 250;

interface Actions {
  beat(): void;
  acknowledge(count: number): void;
  giveUp(): void;
}

/** Finds a link that is half open. A socket keeps order, so an answer also proves that every earlier push arrived. */
export class Heartbeat implements Disposable {
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dueAt = Infinity;
  #pushedSinceBeat = 0;
  /** How many pushes the beat that is under way will acknowledge. */
  #covered: number | undefined;

  constructor(private readonly intervalMs: number, private readonly actions: Actions) {}

  start(): void {
    this.#beatWithin(this.intervalMs);
  }

  pushed(count: number, isUrgent: boolean): void {
    this.#pushedSinceBeat += count;
    if (count > 0) this.#beatWithin(isUrgent ? 0 : AFTER_OUTPUT_MS);
  }

  answered(): void {
    if (this.#covered === undefined) return;
    this.actions.acknowledge(this.#covered);
    this.#covered = undefined;
    this.#beatWithin(this.#pushedSinceBeat > 0 ? AFTER_OUTPUT_MS : this.intervalMs);
  }

  #beatWithin(ms: number): void {
    if (this.#covered !== undefined || performance.now() + ms >= this.#dueAt) return;
    this.#dueAt = performance.now() + ms;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#beat(), ms);
  }

  #beat(): void {
    this.#covered = this.#pushedSinceBeat;
    this.#pushedSinceBeat = 0;
    this.#dueAt = Infinity;
    this.#timer = setTimeout(this.actions.giveUp, this.intervalMs);
    this.actions.beat();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}
