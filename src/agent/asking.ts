// Who is asked: the person at the face, or those in the desktop's room.
import * as z from "zod/mini";
import { t } from "../base/language.ts";
import { jsonOrUndefined } from "../base/shape.ts";
import { within } from "../base/waiting.ts";
import type { Monitor } from "../base/worker_job.ts";
import type { JsonObject } from "../mcp/catalogue.ts";
import { type Outcome, textOf, textOutcome } from "../mcp/outcome.ts";
import type { Desk } from "./desk.ts";
import type { Answer } from "./events.ts";
import type { Call } from "./toolbox.ts";

const Answered = z.object({ answered: z.literal(true), answer: z.string() });

/** The whole call is shown, however long, since the yes is for exactly that. */
export function approvalQuestion(name: string, args: JsonObject): string {
  return t("ask.call", { call: `${JSON.stringify(name).slice(1, -1)} ${JSON.stringify(args, null, 2)}` });
}

export async function approvalFromRoom(desk: Desk | undefined, name: string, args: JsonObject): Promise<Answer> {
  const [yes, no] = [t("ask.yes"), t("ask.no")];
  const outcome = await desk?.askRoom({ question: approvalQuestion(name, args), options: [yes, no] });
  const answer = outcome && !outcome.denial &&
    Answered.safeParse(jsonOrUndefined(textOf(outcome.content))).data?.answer;
  if (typeof answer !== "string") return "nobody";
  return ["yes", yes.toLowerCase()].includes(answer.trim().toLowerCase()) ? "yes" : "no";
}

/** Answers `ask_human` in a desktop's words. */
export async function answerFromFace(monitor: Monitor, { agent: { run }, args }: Call): Promise<Outcome> {
  const asked = monitor.ask("question", { text: args.question, options: args.options ?? undefined });
  const answer = await within(Infinity, asked, run.signal);
  return typeof answer === "string"
    ? textOutcome(JSON.stringify({ answered: true, answer }))
    : textOutcome(JSON.stringify({ answered: false, reason: "the person gave no answer" }), "tool_error");
}
