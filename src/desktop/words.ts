// Words from the screen or a page, as they are shown to a model and as they are compared.
import { oneLine } from "../base/text.ts";

export const MAX_WORDS = 160;

export function quoted(text: string, limit: number = MAX_WORDS): string {
  return JSON.stringify(oneLine(text, limit));
}

export function plain(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
}
