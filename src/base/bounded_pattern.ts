const PATTERN_MS = 1000;

/** A pattern can backtrack for years, and only a script's timeout interrupts one. */
export function withPattern<T>(
  source: string,
  flags: string,
  use: (pattern: RegExp) => T,
): T | "badPattern" | "slowPattern" {
  const search = (): T => use(new RegExp(source, flags));
  try {
    return process.getBuiltinModule("node:vm").runInNewContext("search()", { search }, { timeout: PATTERN_MS });
  } catch (error) {
    return error instanceof SyntaxError ? "badPattern" : "slowPattern";
  }
}
