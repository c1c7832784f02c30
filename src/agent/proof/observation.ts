// What a result shows of the world, apart from its wrapping and from what the call itself put there.
import policy from "../../../policy/tools.json" with { type: "json" };
import { REDACTED } from "../../base/secret.ts";
import { isRecord, jsonOrUndefined } from "../../base/shape.ts";
import { byteLength } from "../../base/text.ts";
import type { JsonObject } from "../../mcp/catalogue.ts";
import { hasFailed, type Outcome, textOf } from "../../mcp/outcome.ts";
import type { Problem } from "./check.ts";

const BARE_OK = /^\W*(?:(?:status|result)\W+)?(?:ok|okay|success)(?:\W+true)?\W*$/i;
/** The ways in which tools say that they gave only a part. */
const CUT = new RegExp(
  [
    /"truncated": ?true|truncated[\])]|\[Cut at \d+ |\d characters left out\]|Only the (?:first|last|newest) \d+ /,
    /\[\d+ more[ .]|\d more left out|\u2026 and \d+ more|, part of its \d+ items|More may be scrolled out of view/,
    /too much to read it all|application\(s\) did not answer|No widgets are known of/,
  ].map(({ source }) => source).join("|"),
);
const BETWEEN_WORDS = /\\+[nt]?|[\s"'`;&|<>(){}[\],:]/;

export interface Observation {
  text: string;
  /** `text`, with spaces wherever it only repeats the call. */
  news: string;
  isCommand: boolean;
  isClipped: boolean;
  /** A secret in it has been hidden. */
  isMasked: boolean;
  /** Why it can prove nothing. */
  problem?: Problem;
}

export function observationOf(tool: string, args: JsonObject, outcome: Outcome): Observation {
  const whole = textOf(outcome.content);
  const name = tool.replace(/^.*?__/, "");
  const isVerbatim = policy.proof.verbatim.names.includes(name);
  const value = isVerbatim ? undefined : jsonOrUndefined(whole);
  const fields = isRecord(value) ? value : {};
  const streams = [fields.output, fields.stdout, fields.stderr, tool === "terminal_read" && fields.text]
    .filter((stream) => typeof stream === "string");
  const isCommand = streams.length > 0 && ("command" in args || "argv" in args);
  const body = isCommand || tool === "terminal_read" && streams.length > 0 ? streams.join("\n").trimEnd() : whole;
  const text = body.replace(/^\uFEFF/, ""); // A byte order mark would keep `^` from the first word.

  let problem: Problem | undefined;
  if (outcome.denial) problem = policy.proof.neverRan.denials.includes(outcome.denial) ? "refused" : "failed";
  else if (isCommand ? fields.exit_code !== 0 || fields.timed_out : !isVerbatim && hasFailed(outcome)) {
    problem = "failed";
  } else if (!text.trim() || outcome.content.some(({ type }) => type === "image")) problem = "empty";
  else if (!isCommand && !isVerbatim && text.length < 100 && BARE_OK.test(text)) problem = "bareOk";

  // Not every tool says so when it stops at a limit that it was given.
  const isClipped = CUT.test(whole) || byteLength(whole) >= Number(args.max_bytes ?? args.max_chars) ||
    policy.proof.clipping.arguments.some((limit) => limit in args);
  const isMasked = name.startsWith("machine_") && text.includes(REDACTED);
  const given = { ...args, argv: Array.isArray(args.argv) ? args.argv.join(" ") : [], typed: fields.last_command };
  return { text, news: isVerbatim ? text : withoutEchoes(text, given), isCommand, isClipped, isMasked, problem };
}

/** An echo is a whole argument, or a line made only of the arguments' words. */
function withoutEchoes(text: string, args: JsonObject): string {
  const blank = (echo: string): string => " ".repeat(echo.length);
  const wordsOf = (line: string): string[] => line.split(BETWEEN_WORDS).filter(Boolean);
  const known = new Set(wordsOf(JSON.stringify(args)));
  const lines = text.replace(/.+/g, (line) => {
    const words = wordsOf(line);
    return words.length > 0 && words.every((word) => known.has(word)) ? blank(line) : line;
  });
  return stringsIn(args).flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .reduce((rest, echo) => rest.replaceAll(echo, blank), lines);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return value ? [value] : [];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}
