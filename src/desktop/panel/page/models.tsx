import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { RuntimeStatus } from "../messages.ts";
import { command } from "./actions.ts";
import { Icon } from "./icons.tsx";
import { Sentence } from "./markdown.tsx";
import { change, state } from "./state.ts";
import { t } from "./texts.ts";

type Model = RuntimeStatus["models"][number];

/** A script is named by its path, of which the end is enough. */
export function modelName({ provider, model }: { provider?: string; model?: string }): string | undefined {
  return (provider === "script" ? model?.split("/").at(-1) : model) || undefined;
}

export function Models(): VNode {
  const [sought, setSought] = useState("");
  const { models = [], providers = [] } = state.runtime ?? {};
  const found = models.filter(({ provider, id }) => `${provider}/${id}`.toLowerCase().includes(sought.toLowerCase()));
  const reachable = found.filter(({ provider }) => providers.includes(provider));
  const locked = found.filter(({ provider }) => !providers.includes(provider));
  return (
    <>
      <input
        type="search"
        autofocus
        aria-label={t("panel.page.search")}
        placeholder={t("panel.page.search")}
        value={sought}
        onInput={(event) => setSought(event.currentTarget.value)}
      />
      <div class="models">
        {reachable.length > 0 && <h3>{t("panel.page.models.reachable")}</h3>}
        {reachable.map((model) => <Choice key={`${model.provider}/${model.id}`} model={model} />)}
        {locked.length > 0 && <h3>{t("panel.page.models.locked")}</h3>}
        {(locked.length > 0 || models.length === 0) && (
          <p class="notice">
            <Sentence text={t("panel.page.addKey")} />
          </p>
        )}
        {locked.map((model) => <Choice key={`${model.provider}/${model.id}`} model={model} isLocked />)}
        {found.length === 0 && models.length > 0 && <p class="notice">{t("panel.page.noMatch")}</p>}
      </div>
      <p class="notice">{t("panel.page.models.note")}</p>
    </>
  );
}

function Choice({ model: { provider, id, note }, isLocked }: { model: Model; isLocked?: boolean }): VNode {
  const isCurrent = state.runtime?.provider === provider && state.runtime.model === id;
  function choose(): void {
    command(state.runtime?.commands.find(({ name }) => name === "/model")?.kind ?? "model", `${provider}/${id}`);
    change({ sheet: undefined });
  }
  return (
    <button type="button" class="quiet item" disabled={isLocked} aria-current={isCurrent} onClick={choose}>
      <span>
        <b>{id}</b>
        <small>{[provider, note].filter(Boolean).join(" · ")}</small>
      </span>
      {(isLocked || isCurrent) && <Icon name={isLocked ? "lock" : "check"} />}
    </button>
  );
}
