// A model's markdown, which may still be arriving.
import { Markdown, type MarkdownTheme } from "@earendil-works/pi-tui";
import { type Block, Part } from "./block.ts";
import { paint } from "./paint.ts";
import { closesFence, opensFence, type Piece, piecesOf } from "./pieces.ts";
import { hanging, harmless, harmlessLine, wrapped } from "./rows.ts";

const STYLE: MarkdownTheme = {
  heading: paint.accent,
  link: paint.link,
  linkUrl: paint.muted,
  code: paint.code,
  codeBlock: paint.code,
  codeBlockBorder: paint.border,
  quote: paint.muted,
  quoteBorder: paint.border,
  hr: paint.border,
  listBullet: paint.accent,
  bold: paint.bold,
  italic: paint.italic,
  strikethrough: paint.struck,
  underline: paint.underline,
};
/** Markdown would hide it, and the piece that refers to it cannot see it. */
const LINK_DEFINITION = /^\[(?=[^\]\n]+\]:)/gm;
/** The parser would turn these into the very characters that were just made harmless. */
const CHARACTER_REFERENCE = /&#(?:x([\da-f]+)|(\d+));/gi;

function harmlessReference(reference: string, hex?: string, decimal?: string): string {
  const character = String.fromCodePoint(Math.min(0x10ffff, hex ? parseInt(hex, 16) : Number(decimal)));
  return harmless(character) === character ? reference : harmless(character);
}

/** Code has no border, so that a selection of it can be pasted. */
function codeRows({ source, fence }: Piece, width: number): string[] {
  const lines = source.replace(/\n$/, "").split("\n");
  const opening = fence ? "" : lines.shift()!;
  const mark = fence ?? opensFence(opening)!;
  const end = lines.findIndex((line) => closesFence(line, mark));
  const language = harmlessLine(opening.slice(mark.length));
  const code = (end < 0 ? lines : lines.slice(0, end))
    .flatMap((line) => wrapped(line.replace(/\r$/, ""), width - 2, paint.code));
  return [...language ? [paint.muted(language)] : [], ...hanging("  ", code)];
}

function markdownRows({ source, head = "" }: Piece, width: number): readonly string[] {
  const text = harmless(head + source).replace(CHARACTER_REFERENCE, harmlessReference)
    .replace(LINK_DEFINITION, "\\[").trimEnd();
  try {
    return new Markdown(text, 0, 0, STYLE, undefined, { renderLatex: false }).render(Math.max(2, width))
      .map((row) => row.trimEnd());
  } catch {
    return wrapped(source, width); // It is nested too deeply for the parser.
  }
}

function partOf(piece: Piece, isFirst: boolean): Part {
  return new Part((width) => {
    const rows = (piece.fence || opensFence(piece.source.split("\n", 1)[0]!) ? codeRows : markdownRows)(
      piece,
      width - 2,
    );
    return [...piece.followsBlank ? [""] : [], ...hanging(isFirst ? "● " : "  ", rows)];
  });
}

export class Prose implements Block {
  readonly #pieces: Piece[] = [];
  readonly #parts: Part[] = [];
  #unread: string;

  constructor(text: string) {
    this.#unread = text;
  }

  append(text: string): void {
    this.#unread += text;
  }

  get parts(): Part[] {
    const unread = this.#pieces.length > 0 ? this.#unread : this.#unread.replace(/^\s*\n/, "");
    if (!unread) return this.#parts;
    // The last line may have been incomplete, so the cut before it is made again.
    const from = Math.max(0, this.#pieces.length - 2);
    const [old, oldParts] = [this.#pieces.splice(from), this.#parts.splice(from)];
    const source = old.map((piece) => piece.source).join("") + unread;
    piecesOf({ followsBlank: false, ...old[0], source }).forEach((piece, index) => {
      this.#pieces.push(piece);
      this.#parts.push(piece.source === old[index]?.source ? oldParts[index]! : partOf(piece, from + index === 0));
    });
    this.#unread = "";
    return this.#parts;
  }
}
