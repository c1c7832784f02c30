// Where a person writes, with the list of slash commands above it and the model and figures below.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { byteLength } from "../../../base/text.ts";
import { MAX_PAGE_MESSAGE } from "../messages.ts";
import { type Command, commands, stop, submit } from "./actions.ts";
import { Icon, IconButton } from "./icons.tsx";
import { keep, kept } from "./kept.ts";
import { modelName } from "./models.tsx";
import { change, state } from "./state.ts";
import { t } from "./texts.ts";
import { UsageButton } from "./usage.tsx";

/** Leaves room for the rest of the message. */
const MAX_TEXT_BYTES = MAX_PAGE_MESSAGE - 1024;

export function Composer(): VNode {
  const { runtime, isBusy } = state;
  const input = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useState(() => kept("draft") ?? "");
  const [picked, setPicked] = useState(0);
  const [isListClosed, setListClosed] = useState(false);
  const line = draft.trim();
  const matches = /^\/\S*$/.test(draft) && !isListClosed ? commands().filter(({ name }) => name.startsWith(draft)) : [];
  const isTooLong = byteLength(JSON.stringify(line)) > MAX_TEXT_BYTES;
  const canSend = line !== "" && !isTooLong && (runtime?.ready || (runtime !== undefined && line.startsWith("/")));

  useLayoutEffect(() => input.current!.focus(), [state.isAfresh && state.chat]);
  useLayoutEffect(() => {
    const { style } = input.current!;
    style.height = "auto";
    style.height = `${input.current!.scrollHeight}px`;
  }, [draft]);
  useLayoutEffect(() => document.getElementById(`command-${picked}`)?.scrollIntoView({ block: "nearest" }), [picked]);

  function write(text: string): void {
    setDraft(text);
    setPicked(0);
    setListClosed(false);
    // A key may have been typed after a slash command.
    keep("draft", text.startsWith("/") ? undefined : text);
  }

  function sendLine(): void {
    if (!canSend) return;
    write("");
    input.current!.focus();
    submit(line);
  }

  function pick({ name, needsText }: Command): void {
    write(needsText ? `${name} ` : "");
    if (!needsText) submit(name);
  }

  function actionOf({ key, shiftKey }: KeyboardEvent): (() => void) | undefined {
    const chosen = matches[picked];
    if (shiftKey) return;
    if (key === "Enter") return chosen ? () => pick(chosen) : sendLine;
    if (!chosen) return;
    if (key === "Tab") return () => write(`${chosen.name} `);
    if (key === "Escape") return () => setListClosed(true);
    if (key === "ArrowDown") return () => setPicked((picked + 1) % matches.length);
    if (key === "ArrowUp") return () => setPicked((picked + matches.length - 1) % matches.length);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const action = event.isComposing ? undefined : actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <div class="composer">
      {matches.length > 0 && (
        <ul class="commands" id="commands" role="listbox" aria-label={t("panel.page.commands")}>
          {matches.map((match, index) => (
            <li
              key={match.name}
              id={`command-${index}`}
              role="option"
              aria-selected={index === picked}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => pick(match)}
            >
              <b>{match.name}</b> <span>{match.what}</span>
            </li>
          ))}
        </ul>
      )}
      <textarea
        ref={input}
        id="message"
        rows={1}
        value={draft}
        aria-label={t("panel.page.message")}
        aria-autocomplete="list"
        aria-controls={matches.length > 0 ? "commands" : undefined}
        aria-activedescendant={matches.length > 0 ? `command-${picked}` : undefined}
        placeholder={t(isBusy ? "panel.page.steer" : "panel.page.ask")}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {isTooLong && <p class="notice warning" role="alert">{t("panel.page.tooLong")}</p>}
      <div class="row">
        {runtime && (
          <button
            type="button"
            class="quiet chip model"
            aria-haspopup="dialog"
            title={t("panel.page.models")}
            onClick={() => change({ sheet: { kind: "models" } })}
          >
            <span>{modelName(runtime) ?? t("panel.page.models")}</span>
            <Icon name="chevron" />
          </button>
        )}
        <span class="gap" />
        <UsageButton />
        {isBusy && <IconButton icon="stop" look="stop" label={t("panel.page.stop")} onClick={stop} />}
        {(!isBusy || line) && (
          <IconButton icon="send" look="primary" label={t("panel.page.send")} disabled={!canSend} onClick={sendLine} />
        )}
      </div>
    </div>
  );
}
