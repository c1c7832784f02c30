// The page's dialogs. The browser keeps the focus inside one, closes it on Esc, and gives the focus back.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon, IconButton } from "./icons.tsx";
import { send } from "./link.ts";
import { Models } from "./models.tsx";
import { change, type Sheet, state } from "./state.ts";
import { imageAddress } from "./step.tsx";
import { t } from "./texts.ts";
import { Usage } from "./usage.tsx";

const TITLES = {
  models: "panel.page.models",
  usage: "panel.page.usage",
  image: "panel.page.screenshot",
  export: "panel.page.export",
} as const;

const close = (): void => change({ sheet: undefined });

export function SheetView(): VNode {
  const { sheet } = state;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => sheet ? dialog.current!.showModal() : dialog.current!.close(), [sheet]);
  return (
    <dialog
      ref={dialog}
      class={sheet && `sheet-${sheet.kind}`}
      aria-labelledby="sheet-title"
      onCancel={close}
      onClick={(event) => event.target === dialog.current && close()}
    >
      {sheet && (
        <div class="sheet">
          <header class="row">
            <h2 id="sheet-title">{t(TITLES[sheet.kind])}</h2>
            <IconButton icon="close" label={t("panel.page.close")} onClick={close} />
          </header>
          {contentOf(sheet)}
        </div>
      )}
    </dialog>
  );
}

function contentOf(sheet: Sheet): VNode {
  switch (sheet.kind) {
    case "models":
      return <Models />;
    case "usage":
      return <Usage />;
    case "image":
      return <img src={imageAddress(sheet.digest)} alt={t("panel.page.screenshot")} />;
    case "export":
      return <Formats session={sheet.session} />;
  }
}

function Formats({ session }: { session: number }): VNode {
  function download(format: string): void {
    send({ t: "export", session, format });
    close();
  }
  return (
    <div>
      {Object.entries({ md: "Markdown", text: t("panel.page.plainText"), json: "JSON" }).map(([format, name]) => (
        <button
          key={format}
          type="button"
          class="quiet item"
          autofocus={format === "md"}
          onClick={() => download(format)}
        >
          <span>{name}</span>
          <Icon name="download" />
        </button>
      ))}
    </div>
  );
}
