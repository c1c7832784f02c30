// Every write to the terminal. Text may come from a model or a tool, so it is made harmless here.
import { failure, reasonOf } from "./failure.ts";

// Control characters other than tab and line feed, and the marks that reorder text.
const UNSAFE = /[[\p{Cc}\u202a-\u202e\u2066-\u2069]--[\t\n]]/gv;
const STYLES = { plain: "", dim: "2", bold: "1", red: "31", yellow: "33" };
export type Style = keyof typeof STYLES;
type Stream = typeof Deno.stdout;

let hasReaderLeft = false;
let listener: ((text: string, style: Style) => boolean) | undefined;

/** The escape is also valid inside a JSON string, so a JSON line keeps its value. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n")
    .replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function writeLine(stream: Stream, text: string, style: Style, end = "\n"): void {
  const safe = printable(text);
  const styled = STYLES[style] && !Deno.noColor && stream.isTerminal() ? `\x1b[${STYLES[style]}m${safe}\x1b[0m` : safe;
  const bytes = new TextEncoder().encode(styled + end);
  try {
    for (let written = 0; written < bytes.length;) written += stream.writeSync(bytes.subarray(written));
  } catch (error) {
    if (stream === Deno.stderr) return; // Narration is never worth a run.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw failure("error.output", { reason: reasonOf(error) });
    hasReaderLeft = true;
  }
}

/** False once a reader such as `head` has left. */
export function isOutputRead(): boolean {
  return !hasReaderLeft;
}

/** A result, on stdout. */
export function print(text: string, style: Style = "plain"): void {
  writeLine(Deno.stdout, text, style);
}

/** Part of a result, with no line break added. */
export function printPart(text: string): void {
  writeLine(Deno.stdout, text, "plain", "");
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Narration, on stderr. */
export function narrate(text: string, style: Style = "plain"): void {
  if (style === "red" || !listener?.(text, style)) writeLine(Deno.stderr, text, style);
}

/** Until the result is disposed, narration that `takes` says yes to is not written. Red is the program's last word. */
export function divertNarration(takes: (text: string, style: Style) => boolean): Disposable {
  listener = takes;
  return { [Symbol.dispose]: () => listener = undefined };
}

/** Rows as aligned columns. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => widths[column] = Math.max(widths[column] ?? 0, cell.length));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ").trimEnd()).join("\n");
}
