// The patterns of one gitignore file. No pattern can make a match take more than quadratic time.

/** One name of a path, or `**` for any number of them. */
type Step = RegExp | "**";

export interface Pattern {
  isNegated: boolean;
  isForFolders: boolean;
  /** Without a slash, it is matched against the last name alone. */
  isAnchored: boolean;
  steps: Step[];
}

/** A `[` that is never closed matches nothing, so it takes the rest with it, and no later one searches again. */
const TOKEN =
  /\\[^]|\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:\[:[a-z]*:\]|\\[^]|(?!\[:[a-z]*:\])[^\]\\])*\]|(\[)[^]*|\*+|[^]/g;
const MEMBER = /\[:([a-z]*):\]|(\\?[^])(?:-(\\?[^]))?/g;
const CLASSES = new Map(Object.entries({
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: " \\t\\n\\r",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
}));
const NOTHING = "(?!)";

/** One character a byte of UTF-8, as git counts them. */
export function asBytes(text: string): string {
  return /[^ -~]/.test(text)
    ? Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("")
    : text;
}

/** The lines that are rules. */
export function rulesIn(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r?\n|\r$/).filter((line) => !line.startsWith("#"))
    .map((line) => line.replace(/\\[^]| +/g, (found, at) => found[0] === " " && !line[at + found.length] ? "" : found))
    .filter(Boolean);
}

export function patternOf(rule: string): Pattern {
  const [isNegated, isForFolders] = [rule.startsWith("!"), rule.endsWith("/")];
  const glob = asBytes(rule.slice(isNegated ? 1 : 0, isForFolders ? -1 : undefined));
  const isAnchored = glob.includes("/");
  const names: string[][] = [[]];
  for (const match of glob.replace(/^\//, "").matchAll(TOKEN)) {
    const token = match[1] ?? match[0];
    if (token === "/" || token === "\\/") names.push([]);
    else names.at(-1)!.push(token);
  }
  const steps = names.map((tokens): Step =>
    isAnchored && tokens.length === 1 && tokens[0]!.startsWith("**") ? "**" : nameExpression(tokens)
  );
  // At the end it stands for what is inside a folder, and not for the folder.
  if (steps.at(-1) === "**") steps.push(/^/);
  return { isNegated, isForFolders, isAnchored, steps };
}

/** `names` lead from the pattern's folder to the entry, and went through `asBytes`. */
export function matches({ isForFolders, isAnchored, steps }: Pattern, names: string[], isFolder: boolean): boolean {
  if (isForFolders && !isFolder) return false;
  if (!isAnchored) return (steps[0] as RegExp).test(names[names.length - 1]!);
  let [step, name, lastGap, gapEnd] = [0, 0, -1, 0];
  while (name < names.length) {
    const next = steps[step];
    if (next === "**") [lastGap, gapEnd] = [step++, name];
    else if (next?.test(names[name]!)) [step, name] = [step + 1, name + 1];
    else if (lastGap < 0) return false;
    else [step, name] = [lastGap + 1, ++gapEnd];
  }
  return step === steps.length;
}

function nameExpression(tokens: string[]): RegExp {
  // No name is longer than 255 bytes, and a far longer expression would not compile.
  if (tokens.length > 1024) return new RegExp(NOTHING);
  const pieces = [""];
  for (const token of tokens) {
    if (token.startsWith("*")) pieces.push("");
    else pieces[pieces.length - 1] += characterExpression(token);
  }
  // The first place where a piece between two stars fits is as good as any, so a lookahead holds it there.
  const between = pieces.slice(1, -1).map((piece, index) => `(?=([^]*?${piece}))\\${index + 1}`).join("");
  return new RegExp(`^${pieces[0]}${pieces.length > 1 ? `${between}[^]*${pieces.at(-1)}` : ""}$`);
}

function characterExpression(token: string): string {
  if (token === "?") return "[^]";
  if (token === "[" || token === "\\") return NOTHING;
  if (!token.startsWith("[")) return literal(token);
  const isNegated = /^\[[!^]/.test(token);
  let members = "";
  for (const [, name, from, to] of token.slice(isNegated ? 2 : 1, -1).matchAll(MEMBER)) {
    if (name !== undefined && !CLASSES.has(name)) return NOTHING;
    if (name) members += CLASSES.get(name);
    else members += to && to.at(-1)! > from!.at(-1)! ? `${literal(from!)}-${literal(to)}` : literal(from!);
  }
  return `[${isNegated ? "^" : ""}${members}]`;
}

/** The last character, so that a backslash before it falls away. */
function literal(token: string): string {
  return `\\x${token.charCodeAt(token.length - 1).toString(16).padStart(2, "0")}`;
}
