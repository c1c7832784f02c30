// What takes the input's place for a moment: a list to pick from, a line to fill in, or a wait.
import { CURSOR_MARKER, Input, parseKey, visibleWidth } from "@earendil-works/pi-tui";
import { t } from "../../base/language.ts";
import { pasted, textOfPaste } from "./device.ts";
import { type Brush, paint } from "./paint.ts";
import { fit, harmlessLine, padded, rule, spinner, spread, wrapped } from "./rows.ts";

const MOST_LIST_ROWS = 14;

export interface Dialog<Result> {
  /** `height` is what it may take. */
  render(width: number, height: number): string[];
  /** Esc never comes here: it closes any dialog with no result. */
  press(key: string, close: (result: Result) => void): void;
  /** Whether Up, Down, Home and End are its own. */
  readonly hasList?: boolean;
}

interface Heading {
  title: string;
  note?: string;
  /** Why the last try failed. */
  problem?: string;
  keys?: string;
  brush?: Brush;
}

export interface Choice<Value> {
  value: Value;
  label: string;
  note?: string;
  /** The heading that it comes under. */
  group?: string;
  isCurrent?: boolean;
}

function framed(heading: Heading, keys: string, width: number, body: (taken: number) => string[]): string[] {
  const above = [
    ...heading.note ? wrapped(heading.note, width - 2, paint.muted) : [],
    ...heading.problem ? wrapped(heading.problem, width - 2, paint.error) : [],
  ].map((row) => `  ${row}`);
  return [
    rule(width, paint.bold(harmlessLine(heading.title)), heading.brush),
    ...above,
    ...body(above.length + 2),
    rule(width, paint.muted(heading.keys ?? keys), heading.brush),
  ];
}

class Line {
  readonly #input = new Input({ prompt: "" });

  constructor(text = "") {
    this.#input.focused = true;
    this.#input.handleInput(pasted(text));
  }

  get text(): string {
    return this.#input.getValue().trim();
  }

  press(key: string): void {
    const paste = textOfPaste(key);
    this.#input.handleInput(paste === undefined ? key : pasted(paste.replaceAll("\n", " ")));
  }

  render(width: number, placeholder = "", isHidden = false): string {
    const { length } = this.#input.getValue();
    const dots = (): string => "•".repeat(Math.max(0, Math.min(length, width - 3))) + CURSOR_MARKER;
    const typed = (): string => isHidden ? dots() : this.#input.render(Math.max(2, width - 2))[0]!;
    return paint.accent("› ") + (length > 0 ? typed() : CURSOR_MARKER + paint.muted(fit(placeholder, width - 2)));
  }
}

/** `limit` rows of a list, among them the selected one. */
export function listRows<Value>(choices: Choice<Value>[], selected: number, width: number, limit: number): string[] {
  const rows: (string | number)[] = choices.flatMap(({ group }, index) =>
    group && group !== choices[index - 1]?.group ? [group, index] : [index]
  );
  const from = Math.max(0, Math.min(rows.indexOf(selected) - (limit >> 1), rows.length - limit));
  const widest = choices.reduce((most, { label }) => Math.max(most, visibleWidth(harmlessLine(label))), 0);
  const column = Math.min(widest, Math.floor(width * 0.55));
  return rows.slice(from, from + limit).map((row) => {
    if (typeof row === "string") return `  ${paint.bold(paint.muted(harmlessLine(row)))}`;
    const { label, note, isCurrent } = choices[row]!;
    const name = note ? padded(harmlessLine(label), column) : harmlessLine(label);
    const start = row === selected ? paint.accent(`→ ${paint.bold(name)}`) : `  ${name}`;
    const remark = [isCurrent && paint.success(t("session.current")), note && paint.muted(harmlessLine(note))];
    return fit(`${start}  ${remark.filter(Boolean).join(paint.border(" · "))}`, width);
  });
}

interface PickerOptions<Value> extends Heading {
  choices: Choice<Value>[];
  placeholder?: string;
  /** As if it had been typed. */
  filter?: string;
  /** More choices, made of what was typed. */
  typed?(text: string): Choice<Value>[];
  /** Whether those come before the ones that match it. */
  prefersTyped?: boolean;
}

export class Picker<Value> implements Dialog<Value> {
  readonly hasList = true;
  readonly #filter = new Line();
  #shown: Choice<Value>[];
  #selected: number;

  constructor(private readonly options: PickerOptions<Value>) {
    this.#shown = options.choices;
    this.#selected = Math.max(0, options.choices.findIndex(({ isCurrent }) => isCurrent));
    if (options.filter) this.#type(pasted(options.filter));
  }

  press(key: string, close: (value: Value) => void): void {
    const { length } = this.#shown;
    const name = parseKey(key) ?? "";
    const moves: Record<string, number> = { up: -1, down: 1, tab: 1, home: -this.#selected, end: -1 - this.#selected };
    if (Object.hasOwn(moves, name)) this.#selected = (this.#selected + moves[name]! + length) % length || 0;
    else if (name !== "enter") this.#type(key);
    else if (length > 0) close(this.#shown[this.#selected]!.value);
  }

  #type(key: string): void {
    const before = this.#filter.text;
    this.#filter.press(key);
    const { text } = this.#filter;
    if (text === before) return;
    const { choices, typed, prefersTyped } = this.options;
    const words = text.toLowerCase().split(" ");
    const having = (textOf: (choice: Choice<Value>) => string): Choice<Value>[] =>
      choices.filter((choice) => words.every((word) => textOf(choice).toLowerCase().includes(word)));
    const named = having(({ label }) => label);
    const found = named.length > 0 ? named : having(({ label, note = "" }) => `${label} ${note}`);
    const made = text && typed?.(text) || [];
    this.#shown = prefersTyped ? [...made, ...found] : [...found, ...made];
    this.#selected = Math.max(0, this.#shown.findIndex(({ label }) => label.replace(/^\//, "") === text));
  }

  render(width: number, height: number): string[] {
    return framed(this.options, t("session.keys.pick"), width, (taken) => {
      const limit = Math.max(1, Math.min(MOST_LIST_ROWS, height - taken - 1));
      const { length } = this.#shown;
      const list = listRows(this.#shown, this.#selected, width, limit);
      const place = list.length >= limit && length > 1 ? paint.muted(`${this.#selected + 1}/${length}`) : "";
      const filter = this.#filter.render(width - 12, this.options.placeholder ?? t("session.filter"));
      return [spread(filter, place, width), ...length > 0 ? list : [`  ${paint.muted(t("session.noMatch"))}`]];
    });
  }
}

interface FieldOptions extends Heading {
  text?: string;
  placeholder?: string;
  isHidden?: boolean;
  /** By default, anything but nothing. */
  accepts?(text: string): boolean;
}

export class Field implements Dialog<string> {
  readonly #line: Line;

  constructor(private readonly options: FieldOptions) {
    this.#line = new Line(options.text);
  }

  press(key: string, close: (text: string) => void): void {
    if (parseKey(key) !== "enter") this.#line.press(key);
    else if ((this.options.accepts ?? Boolean)(this.#line.text)) close(this.#line.text);
  }

  render(width: number): string[] {
    const { placeholder, isHidden } = this.options;
    return framed(
      this.options,
      t("session.keys.field"),
      width,
      () => [this.#line.render(width, placeholder, isHidden)],
    );
  }
}

export function waitingDialog(title: string, text: string): Dialog<never> {
  return {
    press(): void {},
    render: (width) =>
      framed({ title }, t("session.keys.wait"), width, () => [fit(`${spinner()} ${harmlessLine(text)}`, width)]),
  };
}
