/** Matches a name against a pattern that is either exact, or has a `*` at its start or its end. */
export function matchesName(pattern: string, name: string): boolean {
  if (pattern.endsWith("*")) return name.startsWith(pattern.slice(0, -1));
  return pattern.startsWith("*") ? name.endsWith(pattern.slice(1)) : name === pattern;
}

/** The same patterns, for many names. Letter case is ignored, as some file systems ignore it. */
export function anyOfNames(patterns: string[]): Pick<RegExp, "test"> {
  const either = (some: string[]): string => some.join("|").replaceAll(".", "\\.").replaceAll("*", "[^]*") || "(?!)";
  // Apart, neither has to search through the name.
  const whole = new RegExp(`^(?:${either(patterns.filter((pattern) => !pattern.startsWith("*")))})$`, "i");
  const ends = patterns.filter((pattern) => pattern.startsWith("*")).map((pattern) => pattern.slice(1));
  const end = new RegExp(`(?:${either(ends)})$`, "i");
  return { test: (name) => whole.test(name) || end.test(name) };
}
