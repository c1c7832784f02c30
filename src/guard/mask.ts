// Replaces secret-shaped text. Imports nothing, so that it can be audited alone.

const MASK = "[redacted]";
/** No match is longer than this, unless it is one unbroken word. */
const LONGEST_MATCH = 17_000;
const LONGEST_LABEL = 320;

/** The end of a word, unless that word is an escape: `\n` in JSON text, a colour, or `%20`. */
const IN_A_WORD = /(?<!\\|%[\dA-F]|\[[\d;]{0,12})[A-Za-z0-9]$/;
/** A start this short also occurs inside ordinary words, such as `task-runner`. */
const SHORT_START = 4;

const QUOTE = String.raw`\\?["']`;
const SPACE = String.raw`(?:[ \t]|\\t){0,40}`;
/** After a label: how a value is given, and then the value. In JSON text, a quote and a line break are escaped. */
const GIVEN = new RegExp(
  String.raw`((?:${QUOTE})?${SPACE}(?:=>|:=|[:=])${SPACE}|>| (?=[^ -]))` +
    String.raw`(?:(${QUOTE})((?:(?!\2)[^\n]){1,512})|((?:[^\s"'<\\]|\\[^nrt"]){1,4096}))`,
  "y",
);
/** A placeholder, a constant or a version. */
const STANDS_FOR_NOTHING =
  /^(\$[{(A-Z]|\{\{|%\w|\[redacted|\*+$|(true|false|null|none|\d{1,5})$|[\^~>=]*\d+\.\d+\.[\dx])/i;
/** What follows each of these is a credential, whatever it looks like. */
const INTRODUCED: Record<string, RegExp> = {
  "://": /([^\s:/@"']{0,128}:)[^\s/"']{1,256}(?=@)/y,
  authorization: /(\\?["']?[:=] {0,2}\\?["']?(?:bearer|basic|token) )[\w.~+/=-]{8,}/iy,
  bearer: /( )(?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{20,}/y,
  login: /( \S{1,128}\s{1,16}password )\S{4,256}/y,
  cookie: /(: )[\w.-]{1,64}=[^\n"'\\]{8,4096}/y,
  curl: /( (?:[^\n]{0,200}? )?(?:-u|--user) ["']?[^\s:]{1,64}:)[^\s"'$\\]{1,256}/y,
};

export interface SecretShapes {
  /** Each is the ways that a credential starts, and a regular expression for the rest. */
  shapes: { patterns: Record<string, (string | string[])[]> };
  labels: { names: string[] };
}

type Span = [start: number, end: number];

/** Looks for fixed words, which is quick, and tries a pattern only where one stands. */
export class Mask {
  readonly #rests = new Map<string, RegExp>();
  readonly #starts: RegExp;
  readonly #labels: RegExp;
  readonly #field: RegExp;

  constructor({ shapes, labels }: SecretShapes) {
    for (const [starts, rest] of Object.values(shapes.patterns)) {
      const pattern = new RegExp(rest as string, "y");
      for (const start of starts!) this.#rests.set(start, pattern);
    }
    this.#starts = anyOf([...this.#rests.keys()], "g");
    this.#labels = anyOf([...labels.names, ...Object.keys(INTRODUCED)], "gi");
    this.#field = new RegExp(`(?:${anyOf(labels.names, "").source})$`, "i");
  }

  text(text: string): string {
    let masked = "";
    let done = 0;
    for (const [start, end] of this.#spans(text)) {
      if (start >= done) masked += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }

  /** Whether more characters could make this word a secret. */
  couldBegin(word: string): boolean {
    const bare = word.replace(/^\W/, "");
    return /[=:]./.test(word) || this.#rests.keys().some((start) => word.includes(start) || start.startsWith(bare));
  }

  /** A copy of a JSON value with every text masked. An image's bytes are not text. */
  value<Value>(value: Value, field = ""): Value {
    if (typeof value === "string") return (value && this.#field.test(field) ? MASK : this.text(value)) as Value;
    if (Array.isArray(value)) return value.map((item) => this.value(item, field)) as Value;
    if (typeof value !== "object" || value === null) return value;
    const isImage = "type" in value && value.type === "image";
    const entries = Object.entries(value).map((
      [key, inner],
    ) => [this.text(key), isImage && key === "data" ? inner : this.value(inner, key)]);
    return Object.fromEntries(entries);
  }

  /** Masks text that arrives in pieces, by holding back whatever a later piece could complete. */
  stream(): { push(piece: string): string; pause(): string; end(): string } {
    let held = "";
    const release = (length: number): string => {
      const ready = held.slice(0, length);
      held = held.slice(length);
      return this.text(ready);
    };
    return {
      push: (piece) => {
        held += piece;
        return piece.includes("\n") || held.length > 4 * LONGEST_MATCH ? release(this.#settledLength(held)) : "";
      },
      // All but a private key that has not ended.
      pause: () => release(Math.min(held.length, this.#settledLength(`${held}\n`))),
      end: () => release(held.length),
    };
  }

  /** Only a private key spans lines. A very long line is let go of in parts, and never between a label and its end. */
  #settledLength(held: string): number {
    const lineStart = held.lastIndexOf("\n") + 1;
    if (held.length - lineStart <= 4 * LONGEST_MATCH) {
      let cut = lineStart;
      // One key may start on the line where another ends.
      for (const [start, end] of held.includes("-----BEGIN ") ? this.#spans(held).reverse() : []) {
        if (start < cut && end >= cut) cut = held.lastIndexOf("\n", start) + 1;
      }
      return cut;
    }
    const about = held.length - 2 * LONGEST_MATCH;
    let cut = Math.max(held.lastIndexOf(" ", about), about - LONGEST_LABEL);
    for (const [start, end] of this.#spans(held)) if (start < cut + LONGEST_LABEL && end >= cut) cut = end + 1;
    return cut - Number(/[\ud800-\udbff]/.test(held[cut - 1]!));
  }

  #spans(text: string): Span[] {
    const spans: Span[] = [];
    const search = (words: RegExp, spanAt: (word: string, at: number) => Span | undefined): void => {
      words.lastIndex = 0;
      for (let word; (word = words.exec(text));) {
        const span = spanAt(word[0], word.index);
        if (span) spans.push(span);
        words.lastIndex = span?.[1] ?? word.index + 1;
      }
    };
    search(this.#starts, (start, at) => {
      if (start.length <= SHORT_START && /^\w/.test(start) && IN_A_WORD.test(text.slice(Math.max(0, at - 16), at))) {
        return undefined;
      }
      const rest = matchAt(this.#rests.get(start)!, text, at + start.length);
      return rest ? [at, rest.index + rest[0].length] : undefined;
    });
    search(this.#labels, (label, at) => labelledSpan(text, label, at));
    return spans.sort((a, b) => a[0] - b[0]);
  }
}

function labelledSpan(text: string, label: string, at: number): Span | undefined {
  const after = at + label.length;
  const introduced = INTRODUCED[label.toLowerCase()];
  const match = matchAt(introduced ?? GIVEN, text, after);
  if (!match) return undefined;
  const [whole, lead = "", quote = "", quoted, bare] = match;
  const span: Span = [after + lead.length + quote.length, after + whole.length];
  if (introduced) return span;

  const value = quoted ?? bare!.replace(/[,;]$/, "");
  const before = text.slice(Math.max(0, at - 24), at);
  if (lead === " " ? !/--[\w-]*$/.test(before) : lead === ">" && !/<[\w-]*$/.test(before)) return undefined;
  if (value.length < 4 || STANDS_FOR_NOTHING.test(value) || (/token/i.test(label) && /^\d{1,9}$/.test(value))) {
    return undefined;
  }
  const isAssignedLikeAVariable = lead === "=" && label === label.toUpperCase();
  return quoted !== undefined || isAssignedLikeAVariable || lead === ">" || !isCode(label, lead, bare!)
    ? [span[0], span[0] + value.length]
    : undefined;
}

/** Code gives these names to variables, types, modules and calls. */
function isCode(label: string, lead: string, bare: string): boolean {
  const value = bare.slice(0, LONGEST_LABEL).replace(/[,;]$/, "");
  // A path in a module, or the number of a line in a file of that name.
  if (lead.includes("=>") || (lead === ":" && /^\d*:/.test(value))) return true;
  const name = /^[&*]?([A-Za-z_][\w.]*)[)\]]*$/.exec(value)?.[1];
  if (name && (/^\D+$|^(u?int|float)\d+(array)?$/i.test(name) || (lead.includes(" ") && name.startsWith(label)))) {
    return true;
  }
  return /^[A-Za-z_.?!]+$|^[{[(]/.test(value) ||
    (/^[A-Za-z_][\w.?]*[([]/.test(value) && !/^[A-Za-z]*\d\w*\(.*[^)]$/.test(value));
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Longest first, so that a word is never taken for one that it starts with. */
function anyOf(words: string[], flags: string): RegExp {
  return new RegExp(
    words.toSorted((a, b) => b.length - a.length).map((word) => word.replaceAll(".", "\\.")).join("|"),
    flags,
  );
}
