// Making rows of text that fit.
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { printable } from "../../base/output.ts";
import { oneLine } from "../../base/text.ts";
import { type Brush, paint } from "./paint.ts";

export const SPINNER_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const WIDEST_ROW = 500;

export function harmless(text: string): string {
  return printable(text.toWellFormed()).replaceAll("\t", "    ");
}

export function harmlessLine(text: string): string {
  return harmless(oneLine(text, WIDEST_ROW));
}

/** Cuts a painted row. */
export function fit(row: string, width: number): string {
  return visibleWidth(row) <= width ? row : truncateToWidth(row, Math.max(0, width), "…");
}

export function padded(row: string, width: number): string {
  const cut = fit(row, width);
  return cut + " ".repeat(Math.max(0, width - visibleWidth(cut)));
}

/** `left` gives way to `right`. */
export function spread(left: string, right: string, width: number): string {
  return right ? `${padded(left, width - visibleWidth(right) - 2)}  ${right}` : fit(left, width);
}

/** Untrusted text, whole. */
export function wrapped(text: string, width: number, brush: Brush = paint.plain): string[] {
  return wrapTextWithAnsi(harmless(text), Math.max(2, width)).map(brush);
}

/** Puts `mark` before the first row, and lines the others up with it. */
export function hanging(mark: string, rows: readonly string[]): string[] {
  const indent = " ".repeat(visibleWidth(mark));
  return rows.map((row, index) => (index === 0 ? mark : indent) + row);
}

export function rule(width: number, title = "", brush: Brush = paint.border): string {
  const start = title ? `${brush("──")} ${fit(title, width - 4)} ` : "";
  return start + brush("─".repeat(Math.max(0, width - visibleWidth(start))));
}

export function spinner(): string {
  return paint.accent(SPINNER[Math.floor(Date.now() / SPINNER_MS) % SPINNER.length]!);
}

export function duration(ms: number): string {
  const seconds = Math.max(0, ms) / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  return `${Math.floor(seconds / 60)}m ${String(Math.floor(seconds % 60)).padStart(2, "0")}s`;
}

/** 950, 12.3k, 200k, 1M. */
export function amount(count: number): string {
  const [unit, suffix] = count >= 999_500 ? [1e6, "M"] : count >= 1000 ? [1e3, "k"] : [1, ""];
  return `${Number((count / unit).toFixed(count / unit < 100 ? 1 : 0))}${suffix}`;
}
