// The list of past conversations.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { showPast } from "./actions.ts";
import { IconButton } from "./icons.tsx";
import { send } from "./link.ts";
import { type Conversation, state } from "./state.ts";
import { moment, t } from "./texts.ts";

const MAX_TITLE = 200;

export function History(): VNode {
  const { conversations } = state;
  const search = useRef<HTMLInputElement>(null);
  const [sought, setSought] = useState("");
  const [isForgettingAll, setForgettingAll] = useState(false);
  const refocus = (): void => search.current!.focus();
  useLayoutEffect(refocus, []);
  const found = conversations?.filter(({ title }) => title.toLowerCase().includes(sought.toLowerCase()));

  function forgetAll(isSure: boolean): void {
    if (isSure) send({ t: "forget", all: true });
    setForgettingAll(false);
    refocus();
  }

  return (
    <div class="history">
      <input
        ref={search}
        type="search"
        aria-label={t("panel.page.search")}
        placeholder={t("panel.page.search")}
        value={sought}
        onInput={(event) => setSought(event.currentTarget.value)}
      />
      <ul>
        {found?.map((conversation) => <Row key={conversation.id} conversation={conversation} onGone={refocus} />)}
        {found?.length === 0 && <li class="notice">{t(sought ? "panel.page.noMatch" : "panel.page.history.none")}</li>}
      </ul>
      {isForgettingAll
        ? <Confirmation question={t("panel.page.forgetAll.sure")} onAnswer={forgetAll} />
        : conversations?.some(({ live }) => !live) && (
          <button
            type="button"
            class="quiet chip"
            onClick={() => setForgettingAll(true)}
          >
            {t("panel.page.forgetAll")}
          </button>
        )}
    </div>
  );
}

function Row({ conversation, onGone }: { conversation: Conversation; onGone(): void }): VNode {
  const { id, title, turns, at = "", live, cost } = conversation;
  const [doing, setDoing] = useState<"renaming" | "forgetting" | "done">();
  const row = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (doing === "renaming") row.current!.querySelector("input")!.select();
    if (doing && doing !== "forgetting") row.current!.querySelector<HTMLElement>("input, button")!.focus();
  }, [doing]);

  function rename(event: Event): void {
    event.preventDefault();
    send({ t: "rename", session: id, text: row.current!.querySelector("input")!.value.trim() || undefined });
    setDoing("done");
  }

  function forget(isSure: boolean): void {
    setDoing(isSure ? undefined : "done");
    if (!isSure) return;
    send({ t: "forget", session: id });
    onGone();
  }

  return (
    <li ref={row} class="row" onKeyDown={({ key }) => key === "Escape" && setDoing("done")}>
      {doing === "renaming"
        ? (
          <form class="row" onSubmit={rename}>
            <input aria-label={t("panel.page.title")} defaultValue={title} maxLength={MAX_TITLE} />
            <button type="submit" class="primary">{t("panel.page.save")}</button>
            <IconButton icon="close" label={t("panel.page.cancel")} onClick={() => setDoing("done")} />
          </form>
        )
        : doing === "forgetting"
        ? <Confirmation question={t("panel.page.forget.sure", { title })} onAnswer={forget} />
        : (
          <>
            <button type="button" class="quiet item" onClick={() => showPast(conversation)}>
              <span>
                <b>{title}</b>
                <small>
                  {live && <span class="tag">{t("panel.page.current")}</span>}{" "}
                  {[moment(at), t("panel.page.turns", { turns }), cost].filter(Boolean).join(" · ")}
                </small>
              </span>
            </button>
            <IconButton icon="pencil" label={t("panel.page.rename")} onClick={() => setDoing("renaming")} />
            <IconButton
              icon="trash"
              label={t("panel.page.forget")}
              disabled={live}
              onClick={() => setDoing("forgetting")}
            />
          </>
        )}
    </li>
  );
}

/** The focus starts on the answer that loses nothing. */
function Confirmation({ question, onAnswer }: { question: string; onAnswer(isSure: boolean): void }): VNode {
  const cancel = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => cancel.current!.focus(), []);
  return (
    <div class="confirmation" role="group" aria-label={question}>
      <p>{question}</p>
      <div class="choices">
        <button type="button" ref={cancel} onClick={() => onAnswer(false)}>{t("panel.page.cancel")}</button>
        <button type="button" class="danger" onClick={() => onAnswer(true)}>{t("panel.page.forget")}</button>
      </div>
    </div>
  );
}
