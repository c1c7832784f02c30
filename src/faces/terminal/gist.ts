// A call's JSON as a person would skim it. Ctrl+O and an approval show the JSON itself.
import { isRecord, jsonOrUndefined } from "../../base/shape.ts";

function pairsOf(fields: [string, unknown][]): string {
  return fields.map(([name, value]) => `${name}: ${typeof value === "string" && value ? value : JSON.stringify(value)}`)
    .join(" · ");
}

function isWords(value: unknown): value is string[] {
  return Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === "string");
}

/** A lone text or list of words, such as a command or a path, needs no name. */
export function argumentsGist(detail: string): string {
  const given = jsonOrUndefined(detail);
  if (!isRecord(given)) return detail;
  const [first, ...others] = Object.values(given);
  if (isWords(first) && others.length === 0) {
    return first.map((word) => /^[^\s"]+$/.test(word) ? word : JSON.stringify(word)).join(" ");
  }
  return typeof first === "string" && others.length === 0 ? first : pairsOf(Object.entries(given));
}

/** Leaves out what is empty, and what only repeats the call. */
export function resultGist(result: string, detail: string): string {
  const [value, given] = [result, detail].map(jsonOrUndefined);
  if (!isRecord(value)) return result;
  return pairsOf(
    Object.entries(value).filter(([name, field]) => field !== "" && !(isRecord(given) && given[name] === field)),
  );
}
