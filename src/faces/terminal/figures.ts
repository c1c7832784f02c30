// The footer and the side panel, which show the same meter.
import { visibleWidth } from "@earendil-works/pi-tui";
import type { Meter, State } from "../../base/dialogue.ts";
import { t } from "../../base/language.ts";
import { paint } from "./paint.ts";
import { amount, harmlessLine, spread, wrapped } from "./rows.ts";

const NEARLY_FULL = 0.8;

/** Only a measured size in a known window is a share of it. */
function shareOf({ measured, window }: Meter): number | undefined {
  return measured !== undefined && window ? measured / window : undefined;
}

function percentage(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** With nothing measured, the estimate is of the whole prompt. */
function estimatePhrase({ estimated, measured }: Meter): string {
  if (!estimated) return "";
  const size = `~${amount(Math.abs(estimated))}`;
  return measured === undefined ? size : t("session.thisTurn", { change: (estimated < 0 ? "-" : "+") + size });
}

/** A script is named by its path, of which the end says enough. */
function modelName(provider: string, model: string): string {
  return harmlessLine(`${provider} ${provider === "script" ? model.split("/").at(-1) : model}`);
}

export function footerRow({ provider, model, mode, meter }: State, width: number): string {
  const share = shareOf(meter);
  const dot = paint.border(" · ");
  const modeName = (mode === "ask" ? paint.warning : paint.muted)(t(`session.mode.${mode}`));
  const left = modeName + dot + paint.muted(provider && model ? modelName(provider, model) : t("session.noModel"));
  const { measured } = meter;
  const size = measured === undefined ? estimatePhrase(meter) : amount(measured);
  const context = size && t("session.context", { size }) + (share === undefined ? "" : ` (${percentage(share)})`);
  const since = measured === undefined ? "" : estimatePhrase(meter);
  const cost = meter.models.length > 0 ? harmlessLine(meter.cost) : "";
  const choices = [[context, since, cost], [context, cost], [cost]]
    .map((figures) => figures.filter(Boolean).map(paint.muted).join(dot));
  const room = width - Math.min(visibleWidth(left), width / 2) - 2;
  return spread(left, choices.find((choice) => visibleWidth(choice) <= room) ?? "", width);
}

function gauge(share: number, width: number): string {
  const full = Math.min(width, Math.ceil(share * width));
  return (share >= NEARLY_FULL ? paint.warning : paint.accent)("━".repeat(full)) +
    paint.border("─".repeat(width - full));
}

export function panelRows({ meter, language }: State, width: number): string[] {
  const pair = (name: string, value: string | number): string =>
    spread(paint.muted(name), typeof value === "number" ? value.toLocaleString(language) : harmlessLine(value), width);
  const share = shareOf(meter);
  return [
    spread(paint.bold(t("side.context")), share === undefined ? "" : percentage(share), width),
    ...share === undefined ? [] : [gauge(share, width)],
    pair(t("side.measured"), meter.measured ?? t("side.notYet")),
    ...meter.estimated ? [pair(t("side.estimated"), estimatePhrase(meter))] : [],
    pair(t("side.window"), meter.window ?? t("side.unknown")),
    "",
    spread(paint.bold(t("side.cost")), harmlessLine(meter.cost), width),
    ...meter.models.toReversed().flatMap(({ provider, model, turns, tokens, cost }) => [
      "",
      ...wrapped(modelName(provider, model), width, paint.accent),
      pair(t("side.turns"), turns),
      pair(t("side.input"), tokens.input),
      ...tokens.cacheRead ? [pair(t("side.cacheRead"), tokens.cacheRead)] : [],
      ...tokens.cacheWrite ? [pair(t("side.cacheWrite"), tokens.cacheWrite)] : [],
      pair(t("side.output"), tokens.output),
      pair(t("side.cost"), cost),
    ]),
  ];
}
