// Questions to the person at the terminal.
import type { Answer } from "../agent/events.ts";
import { isYes, t } from "../base/language.ts";
import { narrate } from "../base/output.ts";
import { sleep, Turnstile, within } from "../base/waiting.ts";

/** Long enough to read and throw away what was typed before the question was shown. */
const TYPE_AHEAD_MS = 60;

const questions = new Turnstile();
let listener: ((line: string | undefined) => void) | undefined;
let reading: Promise<void> | undefined;
let hasInputEnded = false;

/** Only a terminal counts: an answer piped in was given before its question. */
export async function askYesOrNo(question: string, withdrawn?: AbortSignal): Promise<Answer> {
  if (!Deno.stdin.isTerminal() || !Deno.stderr.isTerminal()) return "nobody";
  using _turn = await questions.enter();
  reading ??= readLines();
  await sleep(TYPE_AHEAD_MS);
  if (hasInputEnded || withdrawn?.aborted) return "nobody";
  narrate(`${question}\n${t("ask.yesOrNo")}`, "bold");
  const line = await within(Infinity, new Promise<string | undefined>((resolve) => listener = resolve), withdrawn);
  if (withdrawn?.aborted) narrate(t("ask.withdrawn"), "dim");
  return line === undefined ? "nobody" : isYes(line) ? "yes" : "no";
}

/** A terminal hands over one line at a time. */
async function readLines(): Promise<void> {
  try {
    for await (const line of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) listener?.(line);
  } catch {
    // The terminal has gone.
  }
  hasInputEnded = true;
  listener?.(undefined);
}
