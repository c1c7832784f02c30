// The page's words and figures, in the language that it is shown in.
import type { TextKey, TextValues } from "../../../base/language.ts";

/** Put in by scripts/page.ts. */
declare const PAGE_TEXTS: Record<string, Record<string, string>>;

export const LANGUAGE_CODES: string[] = Object.keys(PAGE_TEXTS);

let language = "en";

export function showIn(code: string): void {
  document.documentElement.lang = language = LANGUAGE_CODES.includes(code) ? code : "en";
}

export function shownLanguage(): string {
  return language;
}

/** For a key that is made from a runtime's word, and so may not exist. */
export function textIfAny(key: string): string | undefined {
  return PAGE_TEXTS[language]![key];
}

export function t(key: TextKey, values: TextValues = {}): string {
  return textIfAny(key)!.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name]!;
    return typeof value === "number" ? count(value) : value;
  });
}

export function count(amount: number): string {
  return amount.toLocaleString(language);
}

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return ms < 1000 ? `${ms} ms` : `${count(Math.round(ms / 100) / 10)} s`;
}

export function moment(at: string): string {
  const date = new Date(at);
  return isNaN(date.getTime()) ? "" : date.toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
}

/** Spells out the characters that could hide or reorder a part of a command. */
export function unhidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)!.toString(16)}}`);
}
