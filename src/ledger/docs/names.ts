// Libraries' names and versions. Both end up in paths and addresses, so neither can hold a step upwards.
export type Ecosystem = "npm" | "cargo" | "pypi" | "go";

export interface Library {
  name: string;
  ecosystem?: Ecosystem;
  version?: string;
}

const NAME = /^@?\w[\w.~+-]*(\/\w[\w.~+-]*)*$/;
const VERSION = /^v?\d[\w!+-]*(\.[\w+-]+)*$/;
const PREFIXES: Record<string, Ecosystem> = { npm: "npm", jsr: "npm", cargo: "cargo", pypi: "pypi", go: "go" };

export function isName(text: string): boolean {
  return text.length <= 256 && NAME.test(text);
}

export function isVersion(text: string): boolean {
  return text.length <= 64 && VERSION.test(text);
}

/** Splits `name@rest`, where the name may start with a scope. */
export function splitAtVersion(text: string): [name: string, rest?: string] {
  const at = text.indexOf("@", 1);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/** Reads `[ecosystem:]name[@version]`. */
export function libraryOf(text: string): Library | undefined {
  const [, prefix = "", rest = text] = /^(npm|jsr|cargo|pypi|go):(.*)$/s.exec(text) ?? [];
  const [name, version] = splitAtVersion(rest);
  return isName(name) ? { name, ecosystem: PREFIXES[prefix], version } : undefined;
}

/** The spelling by which an ecosystem compares names. */
export function normalName(name: string, ecosystem: Ecosystem): string {
  if (ecosystem === "pypi") return name.toLowerCase().replace(/[-_.]+/g, "-");
  return ecosystem === "cargo" ? name.toLowerCase().replaceAll("_", "-") : name;
}

/** `4` and `v4.6` both mean 4.6.7. */
export function meansVersion(given: string, version: string): boolean {
  const [start, whole] = [given, version].map((text) => `${text.replace(/^v/, "")}.`);
  return whole!.startsWith(start!);
}
