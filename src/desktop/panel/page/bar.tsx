// The bar above the screen: who has the controls, the language and the theme.
import type { VNode } from "preact";
import { chooseLanguage } from "./actions.ts";
import { Icon, IconButton } from "./icons.tsx";
import { keep } from "./kept.ts";
import { send } from "./link.ts";
import { change, state } from "./state.ts";
import { LANGUAGE_CODES, shownLanguage, t } from "./texts.ts";

export const SYSTEM_IS_DARK: MediaQueryList = matchMedia("(prefers-color-scheme: dark)");

export function Bar(): VNode {
  const { desktop, room: { controller } } = state;
  const isMine = controller === "you";
  const absence = t(desktop === "gone" ? "panel.page.gone" : "panel.page.connecting");
  return (
    <header class="bar row">
      <h1>
        <Icon name="proven" /> <span>Warrant</span>
      </h1>
      <div class="controls row">
        <p class="holder" role="status">{desktop === "here" ? t(`panel.page.holder.${controller}`) : absence}</p>
        <button
          type="button"
          class={isMine ? "primary" : undefined}
          disabled={desktop !== "here"}
          onClick={() => send({ t: isMine ? "release" : "take" })}
        >
          {t(isMine ? "panel.page.release" : "panel.page.take")}
        </button>
      </div>
      <select
        aria-label={t("panel.page.language")}
        value={shownLanguage()}
        onChange={(event) => chooseLanguage(event.currentTarget.value)}
      >
        {LANGUAGE_CODES.map((code) => <option key={code} value={code} lang={code}>{ownName(code)}</option>)}
      </select>
      <ThemeButton />
    </header>
  );
}

function ownName(code: string): string {
  return new Intl.DisplayNames(code, { type: "language" }).of(code)!.replace(/^./, (first) => first.toUpperCase());
}

function ThemeButton(): VNode {
  const system = SYSTEM_IS_DARK.matches ? "dark" : "light";
  const other = (state.chosenTheme ?? system) === "dark" ? "light" : "dark";
  function toggle(): void {
    // Coming back to the system's theme is how one follows the system again.
    const chosenTheme = other === system ? undefined : other;
    keep("theme", chosenTheme);
    change({ chosenTheme });
  }
  return (
    <IconButton
      icon={other === "dark" ? "moon" : "sun"}
      label={t(`panel.page.theme.${other}`)}
      onClick={toggle}
    />
  );
}
