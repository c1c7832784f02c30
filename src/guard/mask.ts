// Replaces secret-shaped text. Imports nothing, so that it can be audited alone.

const MASK = "[redacted]";
/** No match is longer than this, unless it is one unbroken word. */
const LONGEST_MATCH = 17_000;
const LONGEST_LABEL = 320;
const KEYS_KEPT = 1000;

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

interface Key {
  masked: string;
  namesASecret: boolean;
}

/** The start of a text that no later piece can change, and its secrets where they are already known. */
interface Settled {
  length: number;
  spans?: Span[];
}

/** A sieve is indexed by the low five bits of three characters in a row, in which case does not count. */
const SIEVE_SIZE = 1 << 15;
const [START, LABEL] = [1, 2];

/** Looks for the first letters of fixed words, which is quick, and tries a pattern only where they stand. */
export class Mask {
  readonly #sieve = new Uint8Array(SIEVE_SIZE);
  readonly #rests = new Map<string, RegExp>();
  readonly #keys = new Map<string, Key>();
  readonly #starts: RegExp;
  readonly #labels: RegExp;
  readonly #field: RegExp;

  constructor({ shapes, labels }: SecretShapes) {
    for (const [starts, rest] of Object.values(shapes.patterns)) {
      const pattern = new RegExp(rest as string, "y");
      for (const start of starts!) this.#rests.set(start, pattern);
    }
    this.#starts = this.#sought([...this.#rests.keys()], START, "y");
    this.#labels = this.#sought([...labels.names, ...Object.keys(INTRODUCED)], LABEL, "iy");
    this.#field = new RegExp(`(?:${anyOf(labels.names, "").source})$`, "i");
  }

  text(text: string): string {
    return covered(text, this.#spans(text));
  }

  /** Whether more characters could make this word a secret. */
  couldBegin(word: string): boolean {
    const bare = word.replace(/^\W/, "");
    return /[=:]./.test(word) || this.#rests.keys().some((start) => word.includes(start) || start.startsWith(bare));
  }

  /** A copy of a JSON value with every text masked. An image's bytes are not text. */
  value<Value>(value: Value): Value {
    return this.#value(value, false) as Value;
  }

  /** Masks text that arrives in pieces, by holding back whatever a later piece could complete. */
  stream(): { push(piece: string): string; pause(): string; end(): string } {
    let held = "";
    const release = ({ length, spans }: Settled): string => {
      const ready = held.slice(0, length);
      held = held.slice(length);
      return covered(ready, spans ?? this.#spans(ready));
    };
    return {
      push: (piece) => {
        held += piece;
        return piece.includes("\n") || held.length > 4 * LONGEST_MATCH ? release(this.#settled(held)) : "";
      },
      // All but a private key that has not ended.
      pause: () => release(this.#settled(`${held}\n`)),
      end: () => release({ length: held.length }),
    };
  }

  #value(value: unknown, isSecret: boolean): unknown {
    if (typeof value === "string") return value && isSecret ? MASK : this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#value(item, isSecret));
    if (typeof value !== "object" || value === null) return value;
    const isImage = "type" in value && value.type === "image";
    const entries = Object.entries(value);
    for (const entry of entries) {
      const { masked, namesASecret } = this.#key(entry[0]);
      if (!isImage || entry[0] !== "data") entry[1] = this.#value(entry[1], namesASecret);
      entry[0] = masked;
    }
    return Object.fromEntries(entries);
  }

  /** The same few keys come again and again. */
  #key(key: string): Key {
    let known = this.#keys.get(key);
    if (known) return known;
    known = { masked: this.text(key), namesASecret: this.#field.test(key) };
    if (this.#keys.size < KEYS_KEPT && key.length <= LONGEST_LABEL) this.#keys.set(key, known);
    return known;
  }

  /** Only a private key spans lines. A very long line is let go of in parts, and never between a label and its end. */
  #settled(held: string): Settled {
    const lineStart = held.lastIndexOf("\n") + 1;
    if (held.length - lineStart <= 4 * LONGEST_MATCH) {
      let cut = lineStart;
      // One key may start on the line where another ends.
      for (const [start, end] of held.includes("-----BEGIN ") ? this.#spans(held).reverse() : []) {
        if (start < cut && end >= cut) cut = held.lastIndexOf("\n", start) + 1;
      }
      return { length: cut };
    }
    const about = held.length - 2 * LONGEST_MATCH;
    let cut = Math.max(held.lastIndexOf(" ", about), about - LONGEST_LABEL);
    const spans = this.#spans(held);
    for (const [start, end] of spans) if (start < cut + LONGEST_LABEL && end >= cut) cut = end + 1;
    const length = cut - Number(/[\ud800-\udbff]/.test(held[cut - 1]!));
    return { length, spans: spans.filter(([start]) => start < length) };
  }

  #sought(words: string[], kind: number, flags: string): RegExp {
    for (const word of words) {
      const [first, second, third] = [...word].map((letter) => letter.charCodeAt(0) & 31);
      for (const last of third === undefined ? Array(32).keys() : [third]) {
        this.#sieve[first! << 10 | second! << 5 | last]! |= kind;
      }
    }
    return anyOf(words, flags);
  }

  #spans(text: string): Span[] {
    const spans: Span[] = [];
    let [startsFrom, labelsFrom] = [0, 0];
    for (const found of sift(text, this.#sieve)) {
      const [at, kinds] = [found >> 2, found & 3];
      const shaped = kinds & START && at >= startsFrom && this.#shapedSpan(text, at);
      if (shaped) {
        spans.push(shaped);
        startsFrom = shaped[1];
      }
      const label = kinds & LABEL && at >= labelsFrom && matchAt(this.#labels, text, at);
      const labelled = label && labelledSpan(text, label[0], at);
      if (labelled) {
        spans.push(labelled);
        labelsFrom = labelled[1];
      }
    }
    return spans.sort((a, b) => a[0] - b[0]);
  }

  #shapedSpan(text: string, at: number): Span | undefined {
    const start = matchAt(this.#starts, text, at)?.[0];
    if (!start) return undefined;
    const isInAWord = start.length <= SHORT_START && /^\w/.test(start) &&
      IN_A_WORD.test(text.slice(Math.max(0, at - 16), at));
    const rest = !isInAWord && matchAt(this.#rests.get(start)!, text, at + start.length);
    return rest ? [at, rest.index + rest[0].length] : undefined;
  }
}

/** Each place where a word may start, times four, plus its kinds. A loop this small is compiled well. */
function sift(text: string, sieve: Uint8Array): number[] {
  const found: number[] = [];
  for (let at = 0, index = 0, length = text.length; at < length; at++) {
    index = (index << 5 | text.charCodeAt(at) & 31) & 0x7fff;
    if (sieve[index] !== 0) found.push(at - 2 << 2 | sieve[index]!);
  }
  return found;
}

function covered(text: string, spans: Span[]): string {
  let masked = "";
  let done = 0;
  for (const [start, end] of spans) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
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
