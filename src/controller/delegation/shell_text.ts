// Reads the text that an agent would hand to a shell. It never runs it, and says where it cannot be sure.

export interface Word {
  text: string;
  /** It holds a `*` or `?` that the shell would expand. */
  isPattern: boolean;
}

export interface Piece {
  /** The operator before it. Empty for the first. */
  after: string;
  words: Word[];
  redirects: { path: string; access: "read" | "write" }[];
}

export interface ShellText {
  pieces: Piece[];
  /** The first thing that is more than plain words joined by `&&`, `||`, `;`, `|` or a line break. */
  unclear?: string;
}

const TOKEN = new RegExp(
  [
    String.raw`(?<space>[ \t]+)`,
    String.raw`(?<redirect>[\d&]?(?:>[>|&]?|<[<&>]*)(?!\())`,
    String.raw`(?<operator>&&|\|\||[;|\n&()${"`"}]|[$<>]\()`,
    String.raw`'(?<single>[^']*)'`,
    String.raw`"(?<double>(?:[^"\\]|\\[^])*)"`,
    String.raw`\\(?<escaped>[^])`,
    String.raw`(?<bare>[^])`,
  ].join("|"),
  "g",
);
const JOINS = ["&&", "||", ";", "|", "\n"];
const ORDINARY = /[\w@%+=:,./~^*?-]|[^\0-\x9f]/;
/** In these places, some shell gives them a meaning: `~user`, `a=~`, and zsh's `=program`. */
const SPECIAL_START = /^[~=^]$|[=:]~$/;
const ASSIGNMENT = /^\w+\+?=/;
/** They come before a command without being one. */
const KEYWORDS = ["!", "{", "}", "if", "then", "elif", "else", "while", "until", "do"];

export function readShellText(text: string): ShellText {
  const read: ShellText = { pieces: [] };
  const inner: Piece[] = [];
  let piece: Piece = { after: "", words: [], redirects: [] };
  let word: Word | undefined;
  let redirect = "";

  const doubt = (what: string): void => void (read.unclear ??= what);
  const extend = (more: string): Word => word = { isPattern: false, ...word, text: (word?.text ?? "") + more };
  const endWord = (): void => {
    if (!word) return;
    if (redirect) {
      const isFile = !redirect.startsWith("<<") && !(redirect.endsWith("&") && /^[\d-]$/.test(word.text));
      if (isFile) piece.redirects.push({ path: word.text, access: redirect.includes(">") ? "write" : "read" });
    } else if (piece.words.length === 0 && (ASSIGNMENT.test(word.text) || KEYWORDS.includes(word.text))) {
      doubt(word.text);
    } else piece.words.push(word);
    word = undefined;
    redirect = "";
  };
  const endPiece = (operator: string): void => {
    endWord();
    const isEmpty = piece.words.length + piece.redirects.length === 0;
    if (!isEmpty) read.pieces.push(piece);
    if (!isEmpty || operator !== "\n") piece = { after: operator, words: [], redirects: [] };
  };

  for (const { groups } of text.matchAll(TOKEN)) {
    const token = groups!;
    if (token.space) endWord();
    else if (token.redirect) {
      endWord();
      doubt(redirect = token.redirect);
    } else if (token.operator) {
      if (!JOINS.includes(token.operator)) doubt(token.operator);
      endPiece(token.operator);
    } else if (token.single !== undefined) extend(token.single);
    else if (token.double !== undefined) {
      const live = token.double.replace(/\\[^]/g, "");
      const expansion = /`|\$(?!$|[\s|)])/.exec(live);
      if (expansion) doubt(expansion[0]);
      for (const [, a, b] of live.matchAll(/\$\(([^()]*)|`([^`]*)`/g)) inner.push(...readShellText(a ?? b!).pieces);
      extend(token.double.replace(/\\([$`"\\])|\\\n/g, "$1"));
    } else if (token.escaped) {
      if (token.escaped !== "\n") extend(token.escaped);
    } else {
      const extended = extend(token.bare!);
      extended.isPattern ||= "*?".includes(token.bare!);
      const isSpecial = "~=^".includes(token.bare!) && SPECIAL_START.test(extended.text.slice(-2));
      if (isSpecial || !ORDINARY.test(token.bare!)) doubt(token.bare!);
    }
  }
  endPiece("");
  read.pieces.push(...inner.map((piece) => ({ ...piece, after: ";" })));
  return read;
}

export function quoted(argv: string[]): string {
  return argv.map((word) => /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
}
