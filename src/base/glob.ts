/** Matches a name against a pattern that is either exact, or has a `*` at its start or its end. */
export function matchesName(pattern: string, name: string): boolean {
  if (pattern.endsWith("*")) return name.startsWith(pattern.slice(0, -1));
  return pattern.startsWith("*") ? name.endsWith(pattern.slice(1)) : name === pattern;
}

/** The same patterns as one expression, for many names. Letter case is ignored, as some file systems ignore it. */
export function anyOfNames(patterns: string[]): RegExp {
  const sources = patterns.map((pattern) => pattern.replaceAll(".", "\\.").replace("*", "[^]*"));
  const ends = sources.filter((source) => source.startsWith("[^]*")).map((source) => source.slice(4));
  const wholes = sources.filter((source) => !source.startsWith("[^]*"));
  return new RegExp(`^(?:${wholes.join("|")})$${ends.length > 0 ? `|(?:${ends.join("|")})$` : ""}`, "i");
}
