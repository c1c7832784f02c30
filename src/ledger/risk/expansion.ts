// What a word comes to once the shell has expanded it, as far as that can be known without running anything.
import type { Expansion, Word } from "../../base/shell_text.ts";
import { type Argument, RISK, UNKNOWN } from "./rules.ts";

/** Every value that an expansion may have. Undefined when that is not known. */
export type Values = (expansion: Expansion) => string[] | undefined;

/** Every text that the word may stand for, as in an assignment. What is unknown keeps its source, behind `UNKNOWN`. */
export function textsOf({ parts, text }: Word, valuesOf: Values, separator = " "): string[] {
  let texts = [""];
  for (const part of parts) {
    let values = typeof part === "string" ? [part] : valuesOf(part) ?? [UNKNOWN + part.source];
    if (typeof part !== "string" && !part.isQuoted) {
      values = values.map((value) => value.includes(UNKNOWN) ? value : value.replace(/[ \t\n]/g, separator));
    }
    texts = texts.flatMap((start) => values.map((value) => start + value));
    const size = texts.reduce((sum, { length }) => sum + length, 0);
    if (texts.length > RISK.limits.alternatives || size > text.length + 8192) return [UNKNOWN + text];
  }
  return texts;
}

/** Where a word may have several values, each is an argument. */
export function argumentsOf(word: Word, valuesOf: Values): Argument[] {
  const isSplit = word.parts.some((part) => typeof part !== "string" && !part.isQuoted);
  let texts = textsOf(word, valuesOf, "\x01");
  if (isSplit) texts = texts.flatMap((text) => text.split("\x01")).filter(Boolean);
  if (word.hasBraces) texts = texts.flatMap(withoutBraces);
  return texts.map((text) => ({ text, isPattern: (word.isPattern || isSplit) && /[*?[]/.test(text) }));
}

export function withoutBraces(text: string): string[] {
  const [done, open] = [[] as string[], [text]];
  for (let next; (next = open.shift()) !== undefined;) {
    const match = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!match) done.push(next);
    else if (done.length + open.length > RISK.limits.alternatives || text.length > 4096) return [UNKNOWN + text];
    else {
      const [start, end] = [next.slice(0, match.index), next.slice(match.index + match[0].length)];
      open.push(...match[1]!.split(",").map((choice) => start + choice + end));
    }
  }
  return done;
}
