// Cuts markdown into pieces that can each be laid out alone, so that the cost of a frame does not grow with an answer.

const LINES = 24;
/** A list item or a table is cut only when it gets this long. */
const MOST_LINES = 120;
const MOST_CHARACTERS = 4000;
const FENCE = /^(`{3,}(?!.*`)|~{3,})/;
const TABLE_RULE = /^[ |:]*-[ |:-]*\|[ |:-]*$/;

export interface Piece {
  /** The pieces' sources add up to the text. */
  source: string;
  /** The fence that is open where it starts. */
  fence?: string;
  /** The head of the table that it carries on. */
  head?: string;
  followsBlank: boolean;
}

export function opensFence(line: string): string | undefined {
  return FENCE.exec(line)?.[1];
}

export function closesFence(line: string, fence: string): boolean {
  const mark = line.replace(/^ {0,3}/, "").trimEnd();
  return mark.startsWith(fence) && !mark.replaceAll(fence[0]!, "");
}

/** Lines with their ends. One that is too long is cut, at a space if it has any. */
function* linesOf(text: string): Generator<string> {
  for (let [line] of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    while (line.length > MOST_CHARACTERS) {
      const cut = line.lastIndexOf(" ", MOST_CHARACTERS) + 1 ||
        MOST_CHARACTERS + Number(line.codePointAt(MOST_CHARACTERS - 1)! > 0xffff);
      yield line.slice(0, cut);
      line = line.slice(cut);
    }
    yield line;
  }
}

/** Cuts `whole` up. The first piece starts as it does. */
export function piecesOf(whole: Piece): Piece[] {
  let piece = { ...whole, source: "" };
  const pieces = [piece];
  let { fence, head } = whole;
  let [count, previous, hasClosed] = [0, "", false];
  for (const line of linesOf(whole.source)) {
    const isBlank = !line.trim();
    const followsBlank = !fence && count > 0 && (hasClosed || !previous.trim());
    const opened = fence ? undefined : opensFence(line);
    const isFull = count >= MOST_LINES || piece.source.length + line.length > MOST_CHARACTERS * 2 ||
      (count > 0 && !previous.endsWith("\n"));
    const startsAnew = fence
      ? count >= LINES
      : !isBlank && (hasClosed || (/^\S/.test(line) && (followsBlank || opened || (count >= LINES && !head))));
    if (isBlank || !line.includes("|")) head = undefined;
    if (count > 0 && (startsAnew || isFull)) {
      pieces.push(piece = { source: "", fence, head, followsBlank: followsBlank || Boolean(opened) });
      [count, hasClosed] = [0, false];
    }
    if (fence && closesFence(line, fence)) [fence, hasClosed] = [undefined, true];
    else if (opened) fence = opened;
    else if (!fence && line.length < 1000 && TABLE_RULE.test(line.trimEnd())) head = previous + line;
    piece.source += line;
    previous = line;
    count++;
  }
  return pieces;
}
