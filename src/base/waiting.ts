/** Waits for `work`, for `ms` at most or until `signal` aborts. Gives undefined when `work` did not finish first. */
export async function within<T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  const giveUp = (): void => resolve(undefined);
  const timer = setTimeout(giveUp, Math.max(0, Math.min(ms, 2 ** 31 - 1)));
  if (signal?.aborted) giveUp();
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([work, promise]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
}

/** Returns early, without throwing, when `signal` aborts. */
export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await within(ms, new Promise(() => {}), signal);
}

/** Calls `listener` when `signal` aborts or has aborted, until the result is disposed. */
export function onAbort(signal: AbortSignal, listener: () => void): Disposable {
  if (signal.aborted) listener();
  signal.addEventListener("abort", listener);
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

/** Lets any number of waiters sleep until something next happens. */
export class Bell {
  readonly #waiters = new Set<(rang: true) => void>();

  ring(): void {
    for (const wake of this.#waiters) wake(true);
  }

  /** Whether it rang within `ms`. */
  async next(ms: number, signal?: AbortSignal): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<true>();
    this.#waiters.add(resolve);
    const rang = await within(ms, promise, signal);
    this.#waiters.delete(resolve);
    return rang ?? false;
  }

  /** Runs `look` now and after each ring, until it gives a truthy value or the time is up. */
  async until<T>(look: () => T | Promise<T>, ms: number, signal?: AbortSignal): Promise<T | undefined> {
    const deadline = performance.now() + ms;
    for (;;) {
      // Listening starts before the look, so that a ring during it is not missed.
      const { promise, resolve } = Promise.withResolvers<true>();
      this.#waiters.add(resolve);
      try {
        const found = await look();
        if (found) return found;
        const left = deadline - performance.now();
        if (left <= 0 || signal?.aborted || !await within(left, promise, signal)) return undefined;
      } finally {
        this.#waiters.delete(resolve);
      }
    }
  }
}

/** Calls `listener` on Ctrl-C, on a polite kill, and when the terminal goes away. */
export function onStopSignal(listener: () => void): Disposable {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) Deno.addSignalListener(signal, listener);
  return { [Symbol.dispose]: () => signals.forEach((signal) => Deno.removeSignalListener(signal, listener)) };
}

/** Lets one through at a time, in the order in which they came. */
export class Turnstile {
  #lastLeft: Promise<void> = Promise.resolve();

  async enter(): Promise<Disposable> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const before = this.#lastLeft;
    this.#lastLeft = promise;
    await before;
    return { [Symbol.dispose]: resolve };
  }
}
