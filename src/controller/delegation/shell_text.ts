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
const TO_NO_FILE = /^\d?>(&\d|\/dev\/null)$/;
const ASSIGNMENT = /^\w+\+?=/;
/** They come before a command without being one. */
const KEYWORDS = ["!", "{", "}", "if", "then", "elif", "else", "while", "until", "do"];

export function readShellText(text: string): ShellText {
  const read: ShellText = { pieces: [] };
  const inner: Piece[] = [];
  let piece: Piece = { after: "", words: [], redirects: [] };
  let word: Word | undefined;
  let redirect = "";
  let documents: { end: string; isLive: boolean }[] = [];
  let isQuoted = false;

  const doubt = (what: string): void => void (read.unclear ??= what);
  const extend = (more: string): Word => word = { isPattern: false, ...word, text: (word?.text ?? "") + more };
  const endWord = (): void => {
    if (!word) return;
    if (redirect) {
      if (!TO_NO_FILE.test(redirect + word.text)) doubt(redirect);
      if (redirect === "<<") documents.push({ end: word.text.replace(/^-/, ""), isLive: !isQuoted });
      const isFile = !redirect.startsWith("<<") && !(redirect.endsWith("&") && /^[\d-]$/.test(word.text));
      if (isFile) piece.redirects.push({ path: word.text, access: redirect.includes(">") ? "write" : "read" });
    } else if (piece.words.length === 0 && (ASSIGNMENT.test(word.text) || KEYWORDS.includes(word.text))) {
      doubt(word.text);
    } else piece.words.push(word);
    word = undefined;
    isQuoted = false;
    redirect = "";
  };
  const endPiece = (operator: string): void => {
    endWord();
    if (redirect) doubt(redirect);
    const isEmpty = piece.words.length + piece.redirects.length === 0;
    if (!isEmpty) read.pieces.push(piece);
    if (!isEmpty || operator !== "\n") piece = { after: operator, words: [], redirects: [] };
  };

  const readSubstitutions = (live: string): void => {
    for (const [, a, b] of live.matchAll(/\$\(([^()]*)|`([^`]*)`/g)) inner.push(...readShellText(a ?? b!).pieces);
  };
  const tokens = new RegExp(TOKEN);
  const restOfLine = (): string => {
    const end = (text.indexOf("\n", tokens.lastIndex) + 1 || text.length + 1) - 1;
    return text.slice(tokens.lastIndex, tokens.lastIndex = end);
  };
  // The lines of a here-document are text, and not commands.
  const passDocuments = (): void => {
    for (const { end, isLive } of documents) {
      while (tokens.lastIndex < text.length) {
        const line = restOfLine();
        tokens.lastIndex++;
        if (line.trim() === end) break;
        if (isLive) readSubstitutions(line);
      }
    }
    documents = [];
  };

  for (let match; (match = tokens.exec(text));) {
    const token = match.groups!;
    isQuoted ||= (token.single ?? token.double ?? token.escaped) !== undefined;
    if (token.space) endWord();
    else if (token.redirect) {
      if (word || redirect) doubt(token.redirect);
      endWord();
      redirect = token.redirect;
    } else if (token.operator) {
      if (!JOINS.includes(token.operator)) doubt(token.operator);
      endPiece(token.operator);
      if (token.operator === "\n") passDocuments();
    } else if (token.bare === "#" && !word) doubt(`#${restOfLine()}`);
    else if (token.single !== undefined) extend(token.single);
    else if (token.double !== undefined) {
      const live = token.double.replace(/\\[^]/g, "");
      const expansion = /`|\$(?!$|[\s|)])/.exec(live);
      if (expansion) doubt(expansion[0]);
      readSubstitutions(live);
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
