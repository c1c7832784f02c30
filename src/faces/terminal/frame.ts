// One whole screen. It is always exactly as high as the terminal.
import { CURSOR_MARKER } from "@earendil-works/pi-tui";
import type { State } from "../../base/dialogue.ts";
import { t } from "../../base/language.ts";
import { VERSION } from "../../base/version.ts";
import { type Block, blockOf } from "./block.ts";
import { footerRow, panelRows } from "./figures.ts";
import type { Size } from "./job.ts";
import { paint } from "./paint.ts";
import { duration, padded, spinner, spread, wrapped } from "./rows.ts";
import type { TranscriptView } from "./transcript_view.ts";

export const COLUMNS_FOR_PANEL = 100;
const PANEL_WIDTH = 30;
const ROWS_FOR_ADDRESS = 12;

export interface Scene {
  state: State;
  transcript: TranscriptView;
  /** The input, or the dialog in its place. */
  input(width: number, height: number): string[];
  hasDialog: boolean;
  /** A remark that goes with the next key. */
  hint?: string;
  busySince: number;
}

export function welcomeBlock(): Block {
  return blockOf((width) => [
    `${paint.bold(paint.accent("Warrant"))} ${paint.muted(VERSION)}`,
    ...wrapped(t("session.welcome"), width, paint.muted),
  ]);
}

function activity({ state, busySince }: Scene): string {
  if (state.question) return paint.warning(t("session.waitsForYou"));
  if (!state.isBusy) return "";
  return `${spinner()} ${t("session.working")} ${
    paint.muted(`${duration(Date.now() - busySince)} · ${t("session.cancel")}`)
  }`;
}

function noticeRows({ state: { whyNotReady, isBusy }, hint, hasDialog }: Scene, width: number): string[] {
  if (hint) return wrapped(hint, width, paint.warning);
  if (!whyNotReady || isBusy || hasDialog) return [];
  return [...wrapped(whyNotReady, width, paint.warning), ...wrapped(t("session.offerConnect"), width, paint.bold)];
}

function upperRows({ state, transcript }: Scene, width: number, height: number, hasPanel: boolean): string[] {
  if (!hasPanel) return transcript.render(width, height);
  const left = width - PANEL_WIDTH - 4;
  const panel = panelRows(state, PANEL_WIDTH);
  return transcript.render(left, height)
    .map((row, index) => `${padded(row, left)}\x1b[0m  ${paint.border("│")} ${panel[index] ?? ""}`);
}

export function frameRows(scene: Scene, { columns, rows }: Size): string[] {
  const { state, transcript } = scene;
  const width = Math.max(8, columns - 2);
  const address = state.panelAddress && rows >= ROWS_FOR_ADDRESS
    ? wrapped(t("session.watch", { address: state.panelAddress }), width, paint.muted)
    : [];
  const lower = [
    ...noticeRows(scene, width),
    ...scene.input(width, Math.max(5, Math.floor(rows * 0.7) - 2)),
    footerRow(state, width),
    ...address,
  ];
  const status = activity(scene);
  const gap = status && rows >= ROWS_FOR_ADDRESS ? [""] : [];
  const height = rows - lower.length - gap.length - 1;
  const hasPanel = Boolean(state.terminal.showsPanel) && columns >= COLUMNS_FOR_PANEL;
  const upper = height > 0 ? upperRows(scene, width, height, hasPanel) : [];
  const more = transcript.isFollowing ? "" : paint.accent(t("session.moreBelow"));
  const all = [...upper, ...gap, spread(status, more, width), ...lower];
  // In a very low window, the row that is being typed in stays.
  const cursor = all.findIndex((row) => row.includes(CURSOR_MARKER));
  const from = Math.max(0, Math.min(all.length - rows, cursor < 0 ? Infinity : cursor));
  return all.slice(from, from + rows).map((row) => ` ${row}`);
}
