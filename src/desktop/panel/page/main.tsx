// The panel's page, as the browser runs it.
import { render, type VNode } from "preact";
import { useReducer } from "preact/hooks";
import { Bar, SYSTEM_IS_DARK } from "./bar.tsx";
import { Chat } from "./chat.tsx";
import { connect } from "./link.ts";
import { Screen } from "./screen.tsx";
import { SheetView } from "./sheet.tsx";
import { change, drawWith, state } from "./state.ts";
import { showIn, t } from "./texts.ts";

function Page(): VNode {
  const [, redraw] = useReducer<number, void>((draws) => draws + 1, 0);
  drawWith(redraw);
  const { chosenLanguage, runtime, desktopLanguage, chosenTheme, room } = state;
  showIn(chosenLanguage || runtime?.language || desktopLanguage || navigator.language.slice(0, 2));
  document.documentElement.dataset.theme = chosenTheme ?? "system";
  // A tab that is out of sight still shows that the agent waits.
  document.title = room.prompt ? `${t("panel.page.waiting")} · Warrant` : "Warrant";
  return (
    <main data-controller={room.controller}>
      <Bar />
      <Screen />
      <Chat />
      <SheetView />
    </main>
  );
}

render(<Page />, document.body);
SYSTEM_IS_DARK.addEventListener("change", () => change({}));
connect();
