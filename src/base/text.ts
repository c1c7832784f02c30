/** Keeps the start and the end of a long text, with `marker(omitted)` in place of the middle. */
export function clipMiddle(text: string, limit: number, marker: (omitted: number) => string, headShare = 0.7): string {
  if (text.length <= limit) return text;
  const head = Math.ceil(limit * headShare);
  return (text.slice(0, head) + marker(text.length - limit) + text.slice(text.length - limit + head)).toWellFormed();
}

/** The start of a text, on one line. */
export function oneLine(text: string, limit: number): string {
  const line = text.slice(0, limit * 8).replace(/\s+/g, " ").trim();
  return line.length > limit || text.length > limit * 8 ? `${line.slice(0, limit - 1).toWellFormed()}…` : line;
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}
