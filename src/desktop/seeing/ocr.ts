// Reads a screen's text with tesseract. The lines go to it one under another on a clean sheet, at a size that suits it.
import { crc32 } from "node:zlib";
import { Turnstile } from "../../base/waiting.ts";
import type { Programs } from "../programs.ts";
import { ToolError } from "../tool.ts";
import { encodePng } from "../x/png.ts";
import type { Area, Raster } from "../x/screen.ts";
import { type Line, linesOfText } from "./ink.ts";
import { blank, drawScaled, WHITE } from "./raster.ts";

const SHEET = { lineHeight: 30, margin: 14, mostScale: 4, leastWork: 4000 };
const MAX_LINES = 400;
const MAX_PROCESSES = 4;
const REMEMBERED_LINES = 1000;
/** Out of 100, by the number of letters in a line. Under it, the line is taken for an icon or a picture. */
const LEAST_CONFIDENCE = [Infinity, 85, 70, 55, 45, 45];
/** Its own threads only slow it down. No line is light on dark, so it need not try each both ways. */
const TESSERACT = `for name in \${2//+/ }; do
    [ "$name" = eng ] || "$1" --list-langs | grep -qxF "$name" ||
      { echo "OCR has no language $name. It has:" $("$1" --list-langs | tail -n +2 | grep -vx osd) >&2; exit 1; }
  done
  base64 -d | OMP_THREAD_LIMIT=1 "$1" stdin stdout -l "$2" --psm 6 --dpi 300 -c tessedit_do_invert=0 tsv`;

export interface Word {
  text: string;
  area: Area;
  confidence: number;
}

export interface ReadLine {
  area: Area;
  words: Word[];
}

/** From and to where along its line a word lies. */
type Reading = { text: string; confidence: number; from: number; to: number }[];

export class Ocr {
  /** By a line's pixels, so that only what has changed is read again, even when it has scrolled. */
  readonly #known = new Map<string, Reading>();
  readonly #turns = new Turnstile();

  constructor(private readonly programs: Programs, private readonly tesseract: string) {}

  /** `isWanted` picks the lines to read. Areas are on the screen, where the raster's corner is at `origin`. */
  async read(
    raster: Raster,
    origin: Area,
    isWanted: (line: Area) => boolean,
    language: string,
    signal: AbortSignal,
  ): Promise<{ lines: ReadLine[]; isCut: boolean }> {
    using _turn = await this.#turns.enter();
    signal.throwIfAborted();
    const found = linesOfText(raster).map(({ area, print }) => ({
      area: { ...area, x: area.x + origin.x, y: area.y + origin.y },
      print,
      key: `${language} ${print.width} ${print.height} ${crc32(new Uint8Array(print.pixels.buffer))}`,
    })).filter(({ area }) => isWanted(area));
    const lines = found.sort((a, b) => b.area.width - a.area.width).slice(0, MAX_LINES);
    const unknown = new Map(lines.filter(({ key }) => !this.#known.has(key)).map((line) => [line.key, line]));
    await Promise.all(
      shares([...unknown.values()]).map(async (share) => {
        const readings = await this.#recognise(share, language, signal);
        share.forEach(({ key }, index) => this.#known.set(key, readings[index]!));
      }),
    );
    const read = lines.map(({ area, key }) => ({
      area,
      words: this.#known.get(key)!.map(({ from, to, ...word }) => ({
        ...word,
        area: { ...area, x: area.x + from, width: to - from },
      })),
    }));
    for (const key of this.#known.keys()) if (this.#known.size > REMEMBERED_LINES) this.#known.delete(key);
    return { lines: read.filter(isText), isCut: found.length > MAX_LINES };
  }

  async #recognise(lines: Line[], language: string, signal: AbortSignal): Promise<Reading[]> {
    const { margin, lineHeight } = SHEET;
    const pitch = lineHeight + margin;
    const width = Math.ceil(Math.max(...lines.map(workOf))) + 2 * margin;
    const sheet = blank(width, lines.length * pitch + margin, WHITE);
    lines.forEach((line, row) => drawScaled(sheet, { x: margin, y: margin + row * pitch }, line.print, scaleOf(line)));
    const input = encodePng(sheet).toBase64();
    const table = await this.programs.output(TESSERACT, { args: [this.tesseract, language], input, signal })
      .catch((error) => Promise.reject(signal.aborted ? error : new ToolError(`OCR failed. ${error.message}`)));
    const readings = lines.map((): Reading => []);
    for (const cells of table.split("\n").map((row) => row.split("\t"))) {
      const [left = NaN, top = NaN, across = NaN, down = NaN, confidence = NaN] = cells.slice(6, 11).map(Number);
      const row = Math.floor((top + down / 2 - margin / 2) / pitch);
      const [line, text] = [lines[row], cells[11]?.trim().slice(0, 300)];
      if (!line || !text || Number.isNaN(left + across + confidence)) continue;
      const along = (x: number): number =>
        Math.min(Math.max(Math.round((x - margin) / scaleOf(line)), 0), line.area.width);
      readings[row]!.push({ text, confidence: Math.round(confidence), from: along(left), to: along(left + across) });
    }
    return readings.map((words) => words.sort((a, b) => a.from - b.from));
  }
}

function scaleOf({ print }: Line): number {
  return Math.min(SHEET.lineHeight / print.height, SHEET.mostScale);
}

/** A line's length on the sheet, which is what tesseract's time goes by. */
function workOf(line: Line): number {
  return line.print.width * scaleOf(line);
}

/** One share for each processor, if there is enough to repay starting a process. */
function shares<Item extends Line>(lines: Item[]): Item[][] {
  const work = lines.reduce((sum, line) => sum + workOf(line), 0);
  const count = Math.min(Math.ceil(work / SHEET.leastWork), navigator.hardwareConcurrency, MAX_PROCESSES, lines.length);
  return Array.from({ length: count }, (_, share) => lines.filter((_, index) => index % count === share));
}

function isText({ words }: ReadLine): boolean {
  const letters = words.flatMap(({ text }) => text.match(/[\p{L}\p{N}]/gu) ?? []).length;
  return words.some(({ confidence }) => confidence >= (LEAST_CONFIDENCE[letters] ?? 0));
}

export function textOfLine({ words }: ReadLine): string {
  return words.map(({ text }) => text).join(" ");
}
