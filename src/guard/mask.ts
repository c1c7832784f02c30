// Replaces secret-shaped text. Imports nothing, so that it can be audited alone.

const MASK = "[redacted]";

export interface SecretShapes {
  shapes: { patterns: Record<string, string> };
  labelled: { patterns: Record<string, string> };
  fields: { pattern: string };
}

export class Mask {
  readonly #shapes: RegExp;
  readonly #labelled: RegExp[];
  readonly #fields: RegExp;

  constructor({ shapes, labelled, fields }: SecretShapes) {
    // A shape starts a word, so `task-runner-…` holds no `sk-` key. In JSON text, a line starts after `\n`.
    this.#shapes = new RegExp(`(?<!(?<!\\\\)[A-Za-z0-9])(?:${Object.values(shapes.patterns).join("|")})`, "g");
    this.#labelled = Object.values(labelled.patterns).map((pattern) => new RegExp(pattern, "gi"));
    this.#fields = new RegExp(fields.pattern, "i");
  }

  text(text: string): string {
    return this.#labelled.reduce(
      (masked, pattern) => masked.replace(pattern, `$1${MASK}`),
      text.replace(this.#shapes, MASK),
    );
  }

  /** A copy of a JSON value with every text masked. An image's bytes are not text. */
  value<Value>(value: Value, field = ""): Value {
    if (typeof value === "string") return (value && this.#fields.test(field) ? MASK : this.text(value)) as Value;
    if (Array.isArray(value)) return value.map((item) => this.value(item, field)) as Value;
    if (typeof value !== "object" || value === null) return value;
    const isImage = "type" in value && value.type === "image";
    const entries = Object.entries(value).map((
      [key, inner],
    ) => [this.text(key), isImage && key === "data" ? inner : this.value(inner, key)]);
    return Object.fromEntries(entries);
  }
}
