// What the agent asks of the room. It never takes the focus, so a key meant for something else cannot answer it.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Prompt } from "../../owner_messages.ts";
import { send } from "./link.ts";
import { t, unhidden } from "./texts.ts";

/** Nor can a click that was already on its way. */
const DEAF_MS = 600;
const MAX_ANSWER = 4000;

/** Give it the prompt's id as its key, so that nothing of one prompt carries over to the next. */
export function PromptView({ prompt: { id, kind, text, options = [] } }: { prompt: Prompt }): VNode {
  const [isDeaf, setDeaf] = useState(true);
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setDeaf(false), DEAF_MS);
    return () => clearTimeout(timer);
  }, []);

  function answer(words: string): void {
    if (!isDeaf && words) send({ t: "answer", prompt: id, answer: words });
  }

  function onSubmit(event: Event): void {
    event.preventDefault();
    answer(typed.trim());
  }

  const choices = kind === "question"
    ? options.map((option) => [option, unhidden(option)])
    : [["no", t(`panel.page.prompt.${kind}.no`)], ["yes", t(`panel.page.prompt.${kind}.yes`)]];
  return (
    <section class="prompt" aria-labelledby="prompt-title">
      <div role="alert">
        <h3 id="prompt-title">{t(`panel.page.prompt.${kind}`)}</h3>
        {text && <p class={`asked ${kind}`}>{unhidden(text)}</p>}
      </div>
      <div class="choices">
        {choices.map(([words, label], index) => (
          <button
            key={index}
            type="button"
            class={kind !== "question" && words === "yes" ? "primary" : undefined}
            disabled={isDeaf}
            onClick={() => answer(words!)}
          >
            {label}
          </button>
        ))}
      </div>
      {kind === "question" && (
        <form class="row" onSubmit={onSubmit}>
          <input
            aria-label={t("panel.page.yourAnswer")}
            placeholder={t("panel.page.yourAnswer")}
            maxLength={MAX_ANSWER}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit" class="primary" disabled={isDeaf || !typed.trim()}>{t("panel.page.answer")}</button>
        </form>
      )}
    </section>
  );
}
