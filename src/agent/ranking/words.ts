// Text as plain words, and how to find one in a text without indexing it.

/** Lower case and without accents, as people type and as the vocabulary is written. */
export function folded(text: string): string {
  const lower = text.toLowerCase();
  return /[\x80-\uffff]/.test(lower) ? lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "") : lower;
}

export function wordsOf(text: string): string[] {
  return folded(text).replace(/['\u2019]/g, "").match(/[a-z0-9\xdf-\u1fff\u3040-\ud7ff]+/g) ?? [];
}

export function splitCamelCase(text: string): string {
  return text.replace(/([a-z0-9]|[A-Z](?=[A-Z][a-z]{2}))([A-Z])/g, "$1 $2");
}

/** Where the words that begin with `prefix` start in a folded text. */
export function wordStarts(text: string, prefix: string): number[] {
  const starts = [];
  for (let at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, at + prefix.length)) {
    const before = text.charCodeAt(at - 1);
    if (!(before >= 97 && before <= 122)) starts.push(at);
  }
  return starts;
}

/** The run of letters at `start`. */
export function lettersAt(text: string, start: number): string {
  let end = start;
  for (let code = text.charCodeAt(end); code >= 97 && code <= 122; code = text.charCodeAt(end)) end++;
  return text.slice(start, end);
}

export function sharedPrefixLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** One letter added, dropped or changed, or two swapped. */
function isOneSlipApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  const at = sharedPrefixLength(a, b);
  if (a.length !== b.length) return a.slice(at + 1) === b.slice(at) || a.slice(at) === b.slice(at + 1);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at];
  return a.slice(at + (isSwap ? 2 : 1)) === b.slice(at + (isSwap ? 2 : 1));
}

/** The words of a folded text that `typed`, all letters, may be a slip for. People seldom miss the first letter. */
export function corrections(text: string, typed: string): string[] {
  const start = `${typed[0]}[${typed.slice(1, 3)}]`;
  const similar = new RegExp(`\\b${start}[a-z]{${typed.length - 3},${typed.length - 1}}\\b`, "g");
  return [...new Set(text.match(similar))].filter((word) => isOneSlipApart(typed, word));
}
