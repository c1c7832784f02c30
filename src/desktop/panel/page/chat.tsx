// The column beside the screen: the live conversation, the list of past ones, or one of those.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { oneLine } from "../../../base/text.ts";
import { resume, showHistory, showLive, startAfresh } from "./actions.ts";
import { Composer } from "./composer.tsx";
import { Thread } from "./entries.tsx";
import { History } from "./history.tsx";
import { Icon, IconButton } from "./icons.tsx";
import { Sentence } from "./markdown.tsx";
import { PromptView } from "./prompt.tsx";
import { change, state } from "./state.ts";
import { t } from "./texts.ts";

const MAX_TITLE = 120;

export function Chat(): VNode {
  const { pane, room: { prompt }, aside, entries, isBusy, runtime } = state;
  // A prompt that is answered takes the focus away with it.
  useLayoutEffect(() => {
    if (!prompt && document.activeElement === document.body) document.getElementById("message")?.focus();
  }, [prompt?.id]);
  return (
    <section class="chat" aria-label={t("panel.page.chat")}>
      <Heading />
      {pane.kind === "live" && (
        <Thread entries={entries} isLive>
          {entries.length === 0 && runtime?.ready && !isBusy && <Welcome />}
          {isBusy && <p class="working">{t(prompt ? "panel.page.waiting" : "panel.page.working")}</p>}
        </Thread>
      )}
      {pane.kind === "history" && <History />}
      {pane.kind === "past" && <Thread entries={pane.entries ?? []} />}
      <footer>
        {aside && (
          <p class="notice" role="status">
            <Sentence text={aside} />
          </p>
        )}
        <Obstacle />
        {prompt && <PromptView key={prompt.id} prompt={prompt} />}
        {pane.kind === "live" && <Composer />}
        {pane.kind === "past" && (
          <button
            type="button"
            class="primary"
            disabled={isBusy || !runtime}
            onClick={() => resume(pane.conversation.id)}
          >
            {t(isBusy ? "panel.page.stopFirst" : "panel.page.continue")}
          </button>
        )}
      </footer>
    </section>
  );
}

function Heading(): VNode {
  const { pane, entries, runtime, isBusy } = state;
  const header = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (pane.kind === "past") header.current!.querySelector("button")!.focus();
  }, [pane.kind]);
  const goal = entries.find((entry) => entry.kind === "person")?.text;
  const titles = { live: goal ?? t("panel.page.new"), history: t("panel.page.history") };
  const session = pane.kind === "past" ? pane.conversation.id : 0;
  return (
    <header class="row" ref={header}>
      {pane.kind !== "live" && (
        <IconButton icon="back" label={t("panel.page.back")} onClick={session ? showHistory : showLive} />
      )}
      <h2>{oneLine(pane.kind === "past" ? pane.conversation.title : titles[pane.kind], MAX_TITLE)}</h2>
      {pane.kind !== "history" && (
        <IconButton
          icon="download"
          label={t("panel.page.export")}
          disabled={!runtime || !(session || goal)}
          onClick={() => change({ sheet: { kind: "export", session } })}
        />
      )}
      {pane.kind === "live" && (
        <IconButton icon="history" label={t("panel.page.history")} disabled={!runtime} onClick={showHistory} />
      )}
      <IconButton icon="plus" label={t("panel.page.new")} disabled={isBusy || !runtime} onClick={startAfresh} />
    </header>
  );
}

function Welcome(): VNode {
  return (
    <div class="blank">
      <Icon name="proven" />
      <b>{t("panel.page.welcome")}</b>
      <p>{t("panel.page.welcome.detail")}</p>
    </div>
  );
}

function obstacle(): string[] {
  const { desktop, runtime } = state;
  if (desktop === "gone") return [t("panel.page.gone"), t("panel.page.gone.remedy")];
  if (desktop === "connecting" || runtime?.ready) return [];
  if (!runtime) return [t("panel.page.noRuntime"), t("panel.page.noRuntime.remedy")];
  return [t(runtime.model ? "panel.page.notReady" : "panel.page.noModel"), runtime.why || t("panel.page.addKey")];
}

/** Why no message can be sent, and what to do about it. */
function Obstacle(): VNode | null {
  const [what, remedy] = obstacle();
  if (!what) return null;
  return (
    <div class="obstacle" role="status">
      <Icon name="warning" />
      <p>
        <b>{what}</b>
        <Sentence text={remedy!} />
      </p>
    </div>
  );
}
