// Finds the owner's credentials in a text without holding them, so that a Worker can hide keys that it is not given.
import { REDACTED } from "./secret.ts";

/** A shorter one is a placeholder that a local server was given, and may be a common word. */
const SHORTEST_KEY = 20;
const START_LENGTH = 4;

/** Enough to know a key by, and far too little to rebuild it. */
export interface KeyPrint {
  start: string;
  length: number;
  checksum: number;
}

/** Longest first, so that a key which holds another goes whole. */
export function printsOf(keys: string[]): KeyPrint[] {
  // A result is often JSON, where a quote or a backslash in a password is escaped.
  const forms = keys.flatMap((key) => [key, JSON.stringify(key).slice(1, -1)]);
  return [...new Set(forms)].filter(({ length }) => length >= SHORTEST_KEY).sort((a, b) => b.length - a.length)
    .map((key) => ({
      start: key.slice(0, START_LENGTH),
      length: key.length,
      checksum: checksumOf(key, 0, key.length),
    }));
}

/** FNV-1a. */
function checksumOf(text: string, from: number, length: number): number {
  let sum = 0x811c9dc5;
  for (let at = from; at < from + length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum;
}

export class KeyFilter {
  constructor(private readonly prints: KeyPrint[]) {}

  text(text: string): string {
    return this.prints.reduce((rest, print) => replaced(rest, print, REDACTED), text);
  }

  /** With everything else in its old place, for a text that is about to be cut. Half a key would not be found. */
  inPlace(text: string): string {
    return this.prints.reduce((rest, print) => replaced(rest, print, REDACTED.padEnd(print.length)), text);
  }

  /** JSON data with no key in any text or name. The same data when it held none. */
  data<Data>(data: Data): Data {
    const holds = (part: unknown): boolean =>
      typeof part === "string"
        ? this.text(part) !== part
        : part instanceof Object && Object.entries(part).some(([name, inner]) => holds(name) || holds(inner));
    if (this.prints.length === 0 || !holds(data)) return data;
    return JSON.parse(JSON.stringify(data), (_, part) => {
      if (typeof part === "string") return this.text(part);
      if (!(part instanceof Object) || Array.isArray(part)) return part;
      return Object.fromEntries(Object.entries(part).map(([name, inner]) => [this.text(name), inner]));
    });
  }

  /** Cuts a text that is still arriving into what can be shown, and an end that a later piece could make a key. */
  split(arrived: string): [ready: string, held: string] {
    const text = this.text(arrived);
    const cut = Math.min(text.length, ...this.prints.map((print) => earliestBeginning(text, print)));
    return [text.slice(0, cut), text.slice(cut)];
  }
}

function replaced(text: string, { start, length, checksum }: KeyPrint, mark: string): string {
  let [kept, done] = ["", 0];
  for (
    let at = text.indexOf(start);
    at >= 0 && at + length <= text.length;
    at = text.indexOf(start, Math.max(at + 1, done))
  ) {
    if (checksumOf(text, at, length) !== checksum) continue;
    kept += text.slice(done, at) + mark;
    done = at + length;
  }
  return done ? kept + text.slice(done) : text;
}

function earliestBeginning(text: string, { start, length }: KeyPrint): number {
  let at = Math.max(0, text.length - length + 1);
  while (at < text.length && !start.startsWith(text.slice(at, at + START_LENGTH))) at++;
  return at;
}
