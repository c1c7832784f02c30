// The forms in policy/risk.json, and whether a command fits one.
import risk from "../../../policy/risk.json" with { type: "json" };

export const RISK = risk;

/** Stands in a text where its value cannot be known. No argument can hold it. */
export const UNKNOWN = "\0";

export interface Argument {
  text: string;
  isPattern?: boolean;
  /** It stands for whatever `find` finds under `text`: everything, or what has one of `names`. */
  found?: { names?: string[] };
}

export interface Command {
  /** Without its folder, version or extension. */
  program: string;
  args: Argument[];
  /** What it reads on stdin, as far as that is known. */
  input: string;
  /** Every folder that it may run in. */
  folders: string[];
}

export interface Form {
  programs: string[];
  verbs?: string;
  with?: string;
  text?: string;
  unless?: string;
  deletes?: string;
}

const VERB_WORDS = 6;
const LONGEST_FLAG = 200;
const compiled = new Map<string, RegExp>();

/** A pattern is compiled only once a command needs it. */
export function pattern(source: string, flags = ""): RegExp {
  if (!compiled.has(source)) compiled.set(source, new RegExp(source, flags));
  return compiled.get(source)!;
}

export function isWhole(source: string | undefined, text: string): boolean {
  return source !== undefined && pattern(`^(?:${source})$`).test(text.slice(0, LONGEST_FLAG));
}

export function programOf(text: string): string {
  const name = text.slice(text.lastIndexOf("/") + 1).replace(/^npm:/, "").toLowerCase();
  return /^(?:python|mkfs|[^@]+(?=@))/.exec(name)?.[0] ?? name.replace(/\.(sh|bash|py|rb|[cm]?[jt]s)$/, "");
}

export function operandsOf(args: Argument[]): Argument[] {
  const end = args.findIndex(({ text }) => text === "--");
  return args.filter(({ text }, index) => (end >= 0 && index > end) || !text.startsWith("-"));
}

export function fits(form: Form, { program, args, input }: Command): boolean {
  if (!form.programs.includes(program)) return false;
  const texts = args.map(({ text }) => text);
  const isTakenBack = texts.some((text) => /^(--no-dry-run|--dry-run=false|false)$/.test(text));
  return (!form.verbs || hasVerbs(form.verbs, texts)) &&
    (!form.with || texts.some((text) => isWhole(form.with, text))) &&
    (!form.text || [...texts, input].some((text) => pattern(form.text!, "i").test(withoutValues(text)))) &&
    (isTakenBack || !texts.some((text) => isWhole(form.unless, text)));
}

/** An operand that follows an option may be that option's value, so the verbs are also sought without it. */
export function hasVerbs(verbs: string, texts: string[]): boolean {
  const operands = texts.map((text, index) => ({ text, mayBeValue: /^-[^=]+$/.test(texts[index - 1] ?? "") }))
    .filter(({ text }) => !/^[-+]/.test(text)).slice(0, 4 * VERB_WORDS);
  for (;;) {
    const words = operands.slice(0, VERB_WORDS).map(({ text }) => text.slice(0, LONGEST_FLAG));
    if (pattern(`^(?:${verbs})(?: |$)`).test(words.join(" "))) return true;
    const value = operands.findIndex(({ mayBeValue }) => mayBeValue);
    if (value < 0) return false;
    operands.splice(value, 1);
  }
}

/** A string that a query compares with is no statement. */
function withoutValues(text: string): string {
  return text.replace(/(=|like) ?'[^'\n;]{0,200}'/gi, "");
}
