/** These say what a tool does to its subject, and the subject is the family. */
const VERBS = new Set(
  "get set list read write create delete remove add update open close start stop run find search for is to".split(" "),
);

/** Groups tool names by the word that each shares with most others. Another server's tools are a family of their own. */
export function byFamily(names: string[]): Map<string, string[]> {
  const wordsOf = (name: string): string[] =>
    name.includes("__") ? [name.split("__")[0]!] : name.split(/[_-]|(?<=[a-z])(?=[A-Z])/)
      .map((word) => word.toLowerCase().replace(/(?<=..[^s])s$/, "")).filter((word) =>
        /\D/.test(word) && !VERBS.has(word)
      );
  const counts = new Map<string, number>();
  for (const word of names.flatMap(wordsOf)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const familyOf = (name: string): string =>
    wordsOf(name).sort((a, b) => counts.get(b)! - counts.get(a)!)[0] ?? "other";
  const families = Map.groupBy(names, familyOf);
  return Map.groupBy(names, (name) => families.get(familyOf(name))!.length > 1 ? familyOf(name) : "other");
}
