// The agent's questions, and the approvals that a call needs.
import type { Question } from "../../base/dialogue.ts";
import { isYes, t } from "../../base/language.ts";
import { type Dialog, Field, Picker } from "./dialogs.ts";
import { paint } from "./paint.ts";

const NO = /^(n|no|n[aã]o|)$/i;

/** A yes takes a word and Enter, so that no stray key can give one. */
function approvalDialog(): Dialog<string> {
  const field = new Field({
    title: t("ask.yesOrNo"),
    keys: t("session.keys.approve"),
    brush: paint.warning,
    accepts: (text) => isYes(text) || NO.test(text),
  });
  return {
    render: (width) => field.render(width),
    press: (key, close) => field.press(key, (text) => close(isYes(text) ? "yes" : "no")),
  };
}

export function answerDialog({ kind, options = [] }: Question): Dialog<string> {
  if (kind === "approval") return approvalDialog();
  const heading = { title: t("session.answer"), brush: paint.accent };
  if (options.length === 0) return new Field({ ...heading, keys: t("session.keys.answer") });
  return new Picker({
    ...heading,
    keys: t("session.keys.option"),
    placeholder: t("session.ownAnswer"),
    choices: options.map((option) => ({ value: option, label: option })),
    typed: (text) => options.includes(text) ? [] : [{ value: text, label: text }],
    prefersTyped: true,
  });
}
