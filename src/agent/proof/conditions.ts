// Whether an observation meets a check's conditions.
import { withPattern } from "../../base/bounded_pattern.ts";
import { REDACTED } from "../../base/secret.ts";
import type { Check, Finding, Problem } from "./check.ts";
import type { Observation } from "./observation.ts";

const EXCERPT = { before: 80, length: 400 };

/** Why the conditions could prove nothing, whatever was observed. */
export function flawIn({ contains, absent, matches }: Check): Problem | undefined {
  const given = [contains, absent, matches].filter((condition) => condition !== undefined);
  if (given.length === 0 || given.some((condition) => !condition.trim())) return "noCondition";
  if (matches === undefined) return undefined;
  const matchesNothing = withPattern(matches, "gm", (pattern) => pattern.test(""));
  return matchesNothing === true ? "noCondition" : matchesNothing || undefined;
}

/** Every condition that is given must hold. The excerpt is taken from `quotable`, which is the text with its keys blanked. */
export function weigh(check: Check, seen: Observation, quotable: string): Pick<Finding, "problem" | "observed"> {
  const { text, news } = seen;
  const verdict = (problem: Problem | undefined, place = 0): Pick<Finding, "problem" | "observed"> => {
    const start = text.length <= EXCERPT.length ? 0 : Math.max(0, place - EXCERPT.before);
    const end = start + EXCERPT.length;
    return {
      problem,
      observed: `${start ? "…" : ""}${quotable.slice(start, end).toWellFormed()}${text[end] ? "…" : ""}`,
    };
  };
  const placeOf = (pattern: RegExp, notFound: Problem): number | Problem => {
    let otherwise = seen.isClipped ? "notInPart" : notFound;
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (seen.isMasked && /redacted/.test(found)) otherwise = "masked";
      else if (news.slice(index, index + found.length).trim()) return index;
      else if (found.trim()) otherwise = "echo";
    }
    return otherwise;
  };

  if (seen.problem) return verdict(seen.problem);
  if (!news.trim()) return verdict("echo");
  const { contains, absent, matches } = check;
  if (absent && text.includes(absent)) return verdict("present", text.indexOf(absent));
  if (absent && seen.isClipped) return verdict("clipped");
  if (absent && seen.isMasked) return verdict("masked", text.indexOf(REDACTED));
  const places = [
    ...contains ? [placeOf(new RegExp(RegExp.escape(contains), "g"), "missing")] : [],
    ...matches ? [withPattern(matches, "gm", (pattern) => placeOf(pattern, "unmatched"))] : [],
  ];
  return verdict(places.find((place) => typeof place === "string"), places.find((place) => typeof place === "number"));
}
