// Reads the text that an agent would hand to a shell. It never runs it, and says where it cannot be sure.

/** A `$NAME`, a substitution, or whatever else the shell would replace. */
export interface Expansion {
  source: string;
  isQuoted: boolean;
  /** A variable's name, or a `~` with its user. */
  name?: string;
  /** What a substitution runs, when that is one command. */
  piece?: Piece;
}

export interface Word {
  /** Without its quotes, and with each expansion as it was written. */
  text: string;
  parts: (string | Expansion)[];
  /** It holds a `*`, `?` or `[` that the shell would expand. */
  isPattern: boolean;
  hasBraces: boolean;
}

/** A subshell's `cd` and variables end with it. */
export interface Shell {
  parent?: Shell;
}

export interface Piece {
  /** The operator or keyword before it. Empty for the first. */
  after: string;
  shell: Shell;
  assignments: Word[];
  words: Word[];
  redirects: { word: Word; access: "read" | "write" }[];
  /** Its here-documents and here-strings. */
  documents: Word[];
  pipedFrom?: Piece;
}

export interface ShellText {
  /** In the order that they would start, so a substitution comes before the command that holds it. */
  pieces: Piece[];
  /** The first thing that is more than plain words joined by `&&`, `||`, `;`, `|` or a line break. */
  unclear?: string;
  /** Something is left open or nested too deeply, so the pieces may not be all. */
  isBroken?: boolean;
}

const REDIRECT = /[\d&]?(?:>[>|&]?|<<-|<[<&>]*)(?![(<>])/y;
const OPERATOR = /&&|\|[|&]|[;|\n&()]/y;
const ARITHMETIC = /\$?\(\((?:[^()`]|(?<!\$)\([^()]*\)){0,200}\)\)/y;
const VARIABLE = /\$(?:([A-Za-z_]\w*|[\d@*#?$!-])|\{(\w+)(?:\}|:?[?=-][^{}`("']{0,200}\})|\{[^{}`("']{0,200}\})/y;
const ORDINARY = /[\w@%+,./\xa0-\uffff-]+/y;
const JOINS = ["&&", "||", ";", "|", "\n"];
/** In these places, some shell gives them a meaning: `~user`, `a=~`, and zsh's `=program`. */
const SPECIAL_START = /^[~=^]$|[=:]~$/;
const TO_NO_FILE = /^\d?>(&\d|\/dev\/null)$/;
const ASSIGNMENT = /^\w+\+?=/;
/** They come before a command without being one. */
const KEYWORDS = ["!", "{", "}", "if", "then", "elif", "else", "while", "until", "do"];
const DEEPEST = 24;

export function readShellText(text: string): ShellText {
  const read: ShellText = { pieces: [] };
  new Reader(text, read, 0).list({}, false);
  return read;
}

export function quoted(argv: string[]): string {
  return argv.map((word) => /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
}

function newWord(): Word {
  return { text: "", parts: [], isPattern: false, hasBraces: false };
}

function extend(word: Word, part: string | Expansion): void {
  word.text += typeof part === "string" ? part : part.source;
  word.parts.push(part);
}

/** The inside of `$'…'`. */
function unescaped(text: string): string {
  return text.replace(/\\(?:x([\da-f]{1,2})|u([\da-f]{1,4})|([0-7]{1,3})|([^]))/gi, (_, x, u, octal, other) => {
    if (other) return other === "n" ? "\n" : other === "t" ? "\t" : other;
    return String.fromCharCode(octal ? parseInt(octal, 8) : parseInt(x ?? u, 16));
  });
}

class Reader {
  #at = 0;
  /** Here-documents whose lines begin after this line. */
  #awaited: { piece: Piece; end: string; isLive: boolean; isIndented: boolean }[] = [];

  constructor(private readonly text: string, private readonly read: ShellText, private depth: number) {}

  /** Reads commands to the end of the text, or else to the `)` of a substitution. */
  list(outermost: Shell, isSubstitution: boolean): Piece[] {
    const own: Piece[] = [];
    let [shell, open, cases] = [outermost, 0, 0];
    const start = (after: string): Piece => {
      const pipedFrom = after[0] === "|" && after !== "||" ? own.at(-1) : undefined;
      return { after, shell, assignments: [], words: [], redirects: [], documents: [], pipedFrom };
    };
    let piece = start(isSubstitution ? ";" : "");
    const end = (operator: string): void => {
      const isEmpty = piece.words.length + piece.redirects.length + piece.assignments.length === 0;
      if (piece.words[0]?.text === "case") cases++;
      if (piece.words[0]?.text === "esac") cases--;
      if (!isEmpty) this.read.pieces.push(piece), own.push(piece);
      if (!isEmpty || !["\n", "("].includes(operator)) piece = start(operator);
    };

    for (let token; this.#skipSpace();) {
      const isFirst = piece.words.length === 0;
      if (this.text[this.#at] === "#") this.#doubt(this.#restOfLine());
      else if ((token = this.#take(REDIRECT))) this.#redirect(token[0], piece);
      else if (this.text[this.#at] === "(" && this.#take(ARITHMETIC)) this.#doubt("(");
      else if ((token = this.#take(OPERATOR))) {
        const [operator] = token;
        if (!JOINS.includes(operator)) this.#doubt(operator);
        const isLabel = operator === ")" && open === 0 && (cases > 0 || piece.words[0]?.text === "case");
        const isDefinition = operator === "(" && piece.words.length === 1 && this.text[this.#at] === ")";
        if ((isLabel && piece.words[0]?.text !== "case" && piece.words[0]?.text !== "esac") || isDefinition) {
          piece.words = [];
        }
        end(operator);
        if (operator === "\n") this.#documents();
        else if (operator === "(") {
          if (++open > DEEPEST) this.#giveUp();
          shell = { parent: shell };
        } else if (operator === ")" && open > 0) [shell, open] = [shell.parent!, open - 1];
        else if (operator === ")" && isSubstitution && cases <= 0) return own;
        piece.shell = shell;
      } else {
        const from = this.#at;
        const word = this.#word(shell);
        const source = this.text.slice(from, this.#at);
        if (isFirst && ASSIGNMENT.test(source)) piece.assignments.push(word);
        else if (isFirst && KEYWORDS.includes(source)) piece.after = source === "{" ? piece.after : source;
        else if (source === "{" && piece.words[0]?.text === "function") piece.words = [];
        else piece.words.push(word);
        if (isFirst && (ASSIGNMENT.test(word.text) || KEYWORDS.includes(word.text))) this.#doubt(word.text);
      }
    }
    end("");
    if (isSubstitution || open > 0) this.#giveUp();
    return own;
  }

  #redirect(operator: string, piece: Piece): void {
    if (/[^\s;|&]/.test(this.text[this.#at - operator.length - 1] ?? " ")) this.#doubt(operator);
    this.#skipSpace();
    const from = this.#at;
    const word = this.#word(piece.shell);
    if (!TO_NO_FILE.test(operator + word.text)) this.#doubt(operator);
    if (operator.endsWith("<<<")) piece.documents.push(word);
    else if (operator.includes("<<")) {
      const isLive = !/['"\\]/.test(this.text.slice(from, this.#at));
      this.#awaited.push({ piece, end: word.text, isLive, isIndented: operator.endsWith("-") });
    } else if (word.text && !(operator.endsWith("&") && /^[\d-]$/.test(word.text))) {
      piece.redirects.push({ word, access: operator.includes(">") ? "write" : "read" });
    }
  }

  /** The lines of a here-document are text, and not commands. */
  #documents(): void {
    for (const { piece, end, isLive, isIndented } of this.#awaited.splice(0)) {
      const start = this.#at;
      let stop = this.text.length;
      // Only a line that holds the word can be the last.
      while (this.#at < stop) {
        const found = this.text.indexOf(end, this.#at);
        if (found < 0) {
          this.#at = stop;
          break;
        }
        const from = this.#at = Math.max(this.#at, this.text.lastIndexOf("\n", found - 1) + 1);
        const line = this.#restOfLine();
        // Bash lets the `)` of a substitution follow the last line's word.
        if (this.depth > 0 && line.startsWith(`${end})`)) {
          [stop, this.#at] = [from, from + end.length];
          break;
        }
        this.#at++;
        if ((isIndented ? line.replace(/^\t+/, "") : line) === end) stop = from;
      }
      const body = this.text.slice(start, stop);
      const word = newWord();
      if (isLive) new Reader(body, this.read, this.depth + 1).#liveText(word, piece.shell, undefined);
      else extend(word, body);
      piece.documents.push(word);
    }
  }

  #word(shell: Shell): Word {
    const { text } = this;
    const word = newWord();
    for (let token, last = ""; this.#at < text.length;) {
      if ((token = this.#take(ORDINARY))) {
        extend(word, last = token[0]);
        continue;
      }
      const [character, next] = [text[this.#at]!, text[this.#at + 1]];
      const isArray = character === "(" && last === "=";
      if (isArray || (next === "(" && "<>".includes(character))) {
        this.#substitution(word, shell, isArray ? "(" : `${character}(`, false);
      } else if (" \t\n;|&()<>".includes(character)) {
        // Every caller but a redirect has ruled these out, unless `<` and `>` are piled up.
        if (word.parts.length === 0 && "<>".includes(character)) this.#giveUp();
        break;
      } else if (character === "'") extend(word, this.#upTo("'", false));
      else if (character === "$" && next === "'") {
        this.#doubt(text[this.#at++]!);
        extend(word, unescaped(this.#upTo("'", true)));
      } else if (character === '"' || (character === "$" && next === '"')) {
        if (character === "$") this.#doubt(text[this.#at++]!);
        this.#at++;
        this.#liveText(word, shell, '"');
      } else if (character === "\\" && next !== undefined) {
        if (next !== "\n") extend(word, next);
        this.#at += 2;
      } else if (!this.#expansion(word, shell, false)) {
        const before = last === "=" || last === ":" ? last : word.text && "x";
        const isSpecial = "~=^".includes(character) && SPECIAL_START.test(before + character);
        if (isSpecial || !"=:~^*?".includes(character)) this.#doubt(character);
        word.isPattern ||= "*?[".includes(character);
        word.hasBraces ||= character === "{";
        const tilde = isSpecial && this.#take(/~[\w.+-]*/y)?.[0];
        extend(word, tilde ? { source: tilde, name: tilde, isQuoted: true } : text[this.#at++]!);
      }
      if (character !== "\\" || next !== "\n") last = character;
    }
    return word;
  }

  /** What stands between double quotes, or in a here-document. */
  #liveText(word: Word, shell: Shell, closer: string | undefined): void {
    const { text } = this;
    extend(word, "");
    while (this.#at < text.length) {
      const [character, next = " "] = [text[this.#at]!, text[this.#at + 1]];
      if (character === closer) return void this.#at++;
      if (character === "\\" && (next === closer || "$`\\\n".includes(next))) {
        if (next !== "\n") extend(word, next);
        this.#at += 2;
      } else if (!this.#expansion(word, shell, true)) {
        if (character === "$" && !/[\s|)"]/.test(next)) this.#doubt("$");
        extend(word, this.#take(/[^][^"$`\\]*/y)![0]);
      }
    }
    if (closer) this.#giveUp(closer);
  }

  #expansion(word: Word, shell: Shell, isQuoted: boolean): boolean {
    const from = this.#at;
    if (this.text[from] === "`") {
      this.#doubt("`");
      const inner = this.#upTo("`", true).replace(/\\([$`\\])/g, "$1");
      const pieces = new Reader(inner, this.read, this.depth + 1).list({ parent: shell }, false);
      const piece = pieces.length === 1 ? pieces[0] : undefined;
      extend(word, { source: this.text.slice(from, this.#at), isQuoted, piece });
      return true;
    }
    if (this.text[from] !== "$") return false;
    const isNested = this.text[from + 1] === "(";
    const token = this.#take(isNested ? ARITHMETIC : VARIABLE) ?? this.#take(/\$\{/y);
    if (token) {
      this.#doubt("$");
      extend(word, { source: token[0], isQuoted, name: token[1] ?? token[2] });
    } else if (isNested) this.#substitution(word, shell, "$(", isQuoted);
    return Boolean(token) || isNested;
  }

  #substitution(word: Word, shell: Shell, opener: string, isQuoted: boolean): void {
    const from = this.#at;
    this.#doubt(opener);
    this.#at += opener.length;
    if (++this.depth > DEEPEST) this.#giveUp();
    const pieces = this.list({ parent: shell }, true);
    this.depth--;
    const piece = opener === "$(" && pieces.length === 1 ? pieces[0] : undefined;
    extend(word, { source: this.text.slice(from, this.#at), isQuoted, piece });
  }

  /** From an opening quote to its `closer`, without either. */
  #upTo(closer: string, hasEscapes: boolean): string {
    const from = ++this.#at;
    while (this.#at < this.text.length && this.text[this.#at] !== closer) {
      this.#at += hasEscapes && this.text[this.#at] === "\\" ? 2 : 1;
    }
    if (this.#at >= this.text.length) this.#giveUp(closer);
    return this.text.slice(from, this.#at++);
  }

  #restOfLine(): string {
    const end = this.text.indexOf("\n", this.#at);
    return this.text.slice(this.#at, this.#at = end < 0 ? this.text.length : end);
  }

  /** False at the end of the text. */
  #skipSpace(): boolean {
    for (const { text } = this;; this.#at++) {
      if (text.startsWith("\\\n", this.#at)) this.#at++;
      else if (text[this.#at] !== " " && text[this.#at] !== "\t") return this.#at < text.length;
    }
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  #doubt(what: string): void {
    this.read.unclear ??= what;
  }

  #giveUp(what = "("): void {
    this.#doubt(what);
    this.read.isBroken = true;
    this.#at = this.text.length;
  }
}
