// Deno's own timers are Node's, and the first one loads them, which costs a Worker 4 ms and 1 MB.

interface Timer {
  signal?: AbortSignal;
}

function schedule(timer: Timer, ms: number, fire: () => void): Timer {
  timer.signal = AbortSignal.timeout(Math.min(Math.max(Math.ceil(ms) || 0, 0), 2 ** 31 - 1));
  timer.signal.onabort = fire;
  return timer;
}

function cancel(timer?: Timer): void {
  if (timer?.signal) timer.signal.onabort = null;
}

function repeat(work: () => void, ms: number, timer: Timer = {}): Timer {
  return schedule(timer, ms, () => {
    repeat(work, ms, timer);
    work();
  });
}

/** Replaces this thread's timers. Only for one that is ended outright, and whose modules set none of Node's. */
export function useLightTimers(): void {
  const timers = {
    setTimeout: (work: () => void, ms = 0): Timer => schedule({}, ms, () => work()),
    setInterval: (work: () => void, ms = 0): Timer => repeat(work, ms),
    clearTimeout: cancel,
    clearInterval: cancel,
  };
  for (const [name, value] of Object.entries(timers)) Object.defineProperty(globalThis, name, { value });
}
