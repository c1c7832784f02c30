// Context and cost. What was measured and what is estimated stay apart, and an unknown window gives no percentage.
import type { VNode } from "preact";
import type { Meter } from "../../../base/dialogue.ts";
import { modelName } from "./models.tsx";
import { change, state } from "./state.ts";
import { count, t } from "./texts.ts";

function liveMeter(): Meter | undefined {
  const meter = state.runtime?.meter;
  return state.isAfresh || !meter?.models.length ? undefined : meter;
}

function percentFull({ measured, window }: Meter): number | undefined {
  return measured && window ? Math.round(100 * measured / window) : undefined;
}

export function UsageButton(): VNode | null {
  const meter = liveMeter();
  if (!meter) return null;
  const percent = percentFull(meter);
  const size = percent !== undefined
    ? t("panel.page.usage.percent", { percent })
    : meter.measured && t("panel.page.usage.size", { tokens: meter.measured });
  return (
    <button
      type="button"
      class="quiet chip usage"
      aria-haspopup="dialog"
      title={t("panel.page.usage")}
      onClick={() => change({ sheet: { kind: "usage" } })}
    >
      <span>{size ? <span class="share">{`${size} · `}</span> : null}{meter.cost}</span>
    </button>
  );
}

export function Usage(): VNode {
  const meter = liveMeter();
  if (!meter) return <p class="notice">{t("panel.page.usage.none")}</p>;
  const { measured, estimated, window, models, cost } = meter;
  const percent = percentFull(meter);
  return (
    <div class="figures">
      <h3>{t("panel.page.usage.context")}</h3>
      {percent !== undefined && <progress max={100} value={percent} aria-label={t("panel.page.usage.context")} />}
      <dl>
        <Figure name={t("panel.page.usage.measured")} value={measured === undefined ? "—" : count(measured)} />
        <Figure
          name={t("panel.page.usage.estimated")}
          value={`${estimated < 0 ? "−" : "+"}~${count(Math.abs(estimated))}`}
        />
        <Figure name={t("panel.page.usage.window")} value={window ? count(window) : t("panel.page.usage.unknown")} />
      </dl>
      {models.map((model, index) => (
        <section key={index}>
          <h3>{model.provider} · {modelName(model)}</h3>
          <dl>
            <Figure name={t("panel.page.usage.turns")} value={count(model.turns)} />
            {(["input", "cacheRead", "cacheWrite", "output"] as const).map((kind) => (
              <Figure key={kind} name={t(`panel.page.usage.${kind}`)} value={count(model.tokens[kind])} />
            ))}
            <Figure name={t("panel.page.usage.cost")} value={model.cost} />
          </dl>
        </section>
      ))}
      <dl class="total">
        <Figure name={t("panel.page.usage.total")} value={cost} />
      </dl>
    </div>
  );
}

function Figure({ name, value }: { name: string; value: string }): VNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </>
  );
}
