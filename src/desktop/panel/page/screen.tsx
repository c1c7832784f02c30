// The live screen. Until this page has the controls, a cover over it catches the click that takes them.
// @ts-types="./novnc.d.ts"
import RFB from "@novnc/novnc";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { NO_DESKTOP_MODE } from "../../../base/chat_protocol.ts";
import { SCREEN_PATH } from "../messages.ts";
import { Icon } from "./icons.tsx";
import { send, socketAddress } from "./link.ts";
import { Sentence } from "./markdown.tsx";
import { state } from "./state.ts";
import { t } from "./texts.ts";

/** Every other key goes to the desktop, Tab included. VNC viewers keep the same one for themselves. */
const LEAVING_KEY = "F8";
const RETRY_MS = 1000;
const BEST_QUALITY = 9;

/** Gives the viewer while it shows the screen. */
function useViewer(target: { current: HTMLElement | null }, seat: string | undefined): RFB | undefined {
  const [viewer, setViewer] = useState<RFB>();
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    if (!seat) return;
    const rfb = new RFB(target.current!, socketAddress(`${SCREEN_PATH}?seat=${encodeURIComponent(seat)}`));
    Object.assign(rfb, { viewOnly: true, scaleViewport: true, background: "none", qualityLevel: BEST_QUALITY });
    const listening = new AbortController();
    let retry: ReturnType<typeof setTimeout> | undefined;
    rfb.addEventListener("connect", () => setViewer(rfb), listening);
    rfb.addEventListener("disconnect", () => {
      setViewer(undefined);
      retry = setTimeout(() => setAttempt(attempt + 1), RETRY_MS);
    }, listening);
    return () => {
      listening.abort();
      setViewer(undefined);
      if (retry === undefined) rfb.disconnect();
      clearTimeout(retry);
    };
  }, [seat, attempt]);
  return viewer;
}

export function Screen(): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const target = useRef<HTMLDivElement>(null);
  const viewer = useViewer(target, state.seat);
  const [isTyping, setTyping] = useState(false);
  const wantsKeyboard = useRef(false);
  const isMine = state.room.controller === "you";

  useLayoutEffect(() => {
    if (!viewer) return;
    viewer.viewOnly = !isMine;
    if (isMine && wantsKeyboard.current) viewer.focus();
    wantsKeyboard.current = false;
  }, [viewer, isMine]);

  function enter(): void {
    if (isMine) return viewer?.focus();
    wantsKeyboard.current = true;
    send({ t: "take" });
  }

  function onKey(event: KeyboardEvent): void {
    const isLeaving = event.key === LEAVING_KEY && event.target !== frame.current;
    const isEntering = event.key === "Enter" && event.target === frame.current;
    if (!isLeaving && !isEntering) return;
    event.preventDefault();
    event.stopPropagation();
    if (isEntering) enter();
    else frame.current!.focus();
  }

  const hint = !isMine
    ? t(state.runtime?.mode === NO_DESKTOP_MODE ? "panel.page.hint.noDesktop" : "panel.page.hint.watching")
    : isTyping
    ? t("panel.page.hint.typing", { key: LEAVING_KEY })
    : t("panel.page.hint.holding");
  const canvas = target.current?.querySelector("canvas");
  return (
    <section class="stage" aria-label={t("panel.page.screen")}>
      <div class="fit">
        <div
          class="frame"
          ref={frame}
          style={viewer && canvas?.height ? { "--shape": canvas.width / canvas.height } : undefined}
          tabIndex={0}
          role="application"
          aria-label={t("panel.page.screen")}
          aria-describedby="screen-hint"
          onKeyDownCapture={onKey}
          onFocusIn={(event) => setTyping(event.target !== frame.current)}
          onFocusOut={() => setTyping(false)}
        >
          <div class="viewer" ref={target} />
          {viewer && !isMine && (
            <div class="cover" onClick={enter}>
              <span>
                <Icon name="pointer" /> {t("panel.page.take")}
              </span>
            </div>
          )}
          {!viewer && <NoScreen />}
        </div>
        <p class="hint" id="screen-hint">{viewer && hint}</p>
      </div>
    </section>
  );
}

function NoScreen(): VNode {
  const isGone = state.desktop === "gone";
  return (
    <div class="blank" role="status">
      <Icon name={isGone ? "screen" : "spinner"} />
      <b>{t(isGone ? "panel.page.gone" : "panel.page.connecting")}</b>
      {isGone && (
        <p>
          <Sentence text={t("panel.page.gone.remedy")} />
        </p>
      )}
    </div>
  );
}
