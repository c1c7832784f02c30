// What an agent means by stopping, told from its last message.
import { clipMiddle } from "../../base/text.ts";
import { HOOKS } from "./rules.ts";

export type Ending = "claim" | "pause" | "unstated";

/** Code, and words quoted within a sentence, are not the agent's own. */
const CODE = /```[^]*?```|`[^`\n]*`|(?<=\w )["“][^"”\n]{1,200}["”]/g;
const RHETORICAL = /^(why|por que)\b[^?\n]*\?(?=\s+\w)/gm;
/** How many sentences from the end a question may stand. The items of a list, its choices, are not counted. */
const CLOSING_SENTENCES = 3;

export function endingOf(message: string): Ending {
  const plain = clipMiddle(message, HOOKS.limits.readCharacters, () => "\n", 0.5).replace(CODE, "code").toLowerCase()
    .replace(/[\u00c0-\u00ff]/g, (letter) => letter.normalize("NFD")[0]!).replaceAll("’", "'").replace(/[*_]{2}/g, "");
  const sentences = plain.split(/(?<=[.!?;])\s+|\n+|(?=¿)/).map((text) => text.trim()).filter(Boolean);
  const isQuestion = (text: string): boolean => /[?？]["')*_]*$/.test(text);
  const statements = sentences.filter((text) => !isQuestion(text)).map((text) => text.replace(/^[^a-z0-9]+/, ""));
  const { unfinished, excuses, completion, hedges, reports, offers, pause } = HOOKS.stops;
  if (!statements.filter(saying(unfinished)).every(saying(excuses))) return "pause";
  if (!statements.filter(saying(completion)).every(saying(hedges))) return "claim";
  const closing = plain.replace(RHETORICAL, "").replace(/^\s*([-*•]|\w[.)])\s[^?\n]*$/gm, "").trim().split(
    /(?<=[.!?])\s+|\n+/,
  )
    .slice(-CLOSING_SENTENCES);
  const requests = [...closing.filter(isQuestion), ...closing.filter(saying(pause))];
  if (requests.length === 0) return "unstated";
  const hasReported = !statements.filter(saying(reports)).every(saying(hedges));
  return hasReported && requests.every(saying(offers)) ? "unstated" : "pause";
}

function saying(phrases: string[]): (text: string) => boolean {
  const pattern = new RegExp(`\\b(?:${phrases.join("|")})\\b`);
  return (text) => pattern.test(text);
}
