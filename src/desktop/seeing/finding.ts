// Where on the screen a phrase is.
import { oneLine } from "../../base/text.ts";
import type { Accessibility, ShownWidget } from "../accessibility/accessibility.ts";
import { type Call, ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";
import { around, centre, holds, overlap } from "./areas.ts";
import { type ReadLine, textOfLine, type Word } from "./ocr.ts";
import { asOcrReads, exactly, nearest, unaccented } from "./phrase.ts";
import { type Sight, wordsOf } from "./sight.ts";

const MAX_MATCHES = 20;
const CONTEXT = 30;
/** Lower is better. */
const FIT = { whole: 0, words: 1, part: 2, lookAlike: 3 };

interface Match {
  text: string;
  area: Area;
  fit: number;
  about: { source: "accessibility"; role: string; ref: string } | { source: "ocr"; confidence: number };
}

export async function findText(phrase: string, sight: Sight, { desktop, signal }: Call): Promise<object> {
  let [told, rows] = await Promise.all([
    inWidgets(phrase, sight.widgets, desktop.accessibility, signal),
    sight.read(sight.blind),
  ]);
  told = told.flatMap((match) => {
    const area = overlap(match.area, sight.area);
    return area ? [{ ...match, area }] : [];
  });
  let found = [...told, ...inLines(phrase, rows.flat())];
  // It may be in a picture or a title bar, of which an application tells nothing.
  if (found.length === 0 && sight.uses("ocr")) found = inLines(phrase, (rows = await sight.read([sight.area])).flat());
  if (found.length === 0) throw new ToolError([notFound(phrase, rows.flat()), ...sight.notes].join(" "));

  const distinct = found.sort((a, b) => a.fit - b.fit).slice(0, 10 * MAX_MATCHES).filter((match, index, all) =>
    !all.slice(0, index).some(({ area }) => holds(area, centre(match.area)) && holds(match.area, centre(area)))
  );
  if (distinct.length > MAX_MATCHES) sight.notes.add(`Only the first ${MAX_MATCHES} entries. Give a region.`);
  return {
    matches: distinct.slice(0, MAX_MATCHES).map(({ text, area, about }) => ({ text, ...centre(area), ...about })),
    note: [...sight.notes].join(" ") || undefined,
  };
}

/** Texts as one, since a phrase may run from one into the next. */
class Joined<Item> {
  readonly text: string;
  readonly #pieces: { item: Item; text: string; start: number }[] = [];

  constructor(items: Item[], textOf: (item: Item) => string) {
    let start = 0;
    for (const item of items) {
      const text = textOf(item);
      if (text) this.#pieces.push({ item, text, start });
      if (text) start += text.length + 1;
    }
    this.text = this.#pieces.map(({ text }) => text).join(" ");
  }

  /** The pieces that a stretch touches, each with its own part of that stretch. */
  within(from: number, to: number): { item: Item; text: string; from: number; to: number }[] {
    return this.#pieces.filter(({ text, start }) => start < to && start + text.length > from).map((
      { item, text, start },
    ) => ({ item, text, from: Math.max(0, from - start), to: Math.min(text.length, to - start) }));
  }
}

async function inWidgets(
  phrase: string,
  widgets: ShownWidget[],
  accessibility: Accessibility,
  signal: AbortSignal,
): Promise<Match[]> {
  const joined = new Joined(widgets, wordsOf);
  const hits = joined.text.matchAll(exactly(phrase)).take(5 * MAX_MATCHES)
    .map(({ 0: { length }, index }) => joined.within(index, index + length)[0]!);
  const places = [...Map.groupBy(hits, ({ item }) => item)].map(async ([{ ref, role, name, area }, inIt]) => {
    const { text, from, to } = inIt[0]!;
    const pattern = exactly(text.slice(from, to));
    const exact = await (accessibility as { placesOf?(...args: unknown[]): Promise<Area[]> }).placesOf?.(
      ref,
      pattern,
      signal,
    ).catch(() => undefined);
    const areas = exact?.length ? exact : name.search(pattern) >= 0 ? [area] : [];
    return areas.map((area, index): Match => {
      const hit = inIt[areas.length === inIt.length ? index : 0]!;
      return { ...excerpt(hit.text, hit.from, hit.to), area, about: { source: "accessibility", role, ref } };
    });
  });
  return (await Promise.all(places)).flat();
}

function inLines(phrase: string, lines: ReadLine[]): Match[] {
  const joined = new Joined(lines, textOfLine);
  const hits = unaccented(joined.text).matchAll(asOcrReads(phrase)).take(5 * MAX_MATCHES);
  return hits.map(({ 0: seen, index }) => {
    const match = matchIn(joined, index, index + seen.length);
    return exactly(unaccented(phrase)).test(seen) ? match : { ...match, fit: match.fit + FIT.lookAlike };
  }).toArray();
}

/** Of a stretch that wraps, the part on its first line. */
function matchIn(lines: Joined<ReadLine>, start: number, end: number): Match {
  const line = lines.within(start, end)[0]!;
  const words = new Joined<Word>(line.item.words, ({ text }) => text).within(line.from, line.to);
  const areas = words.map(({ item: { area }, text: { length }, from, to }) => ({
    ...area,
    x: area.x + area.width * from / length,
    width: Math.max(1, area.width * (to - from) / length),
  }));
  const confidence = Math.min(...words.map(({ item }) => item.confidence));
  return {
    ...excerpt(line.text, line.from, line.to),
    area: areas.reduce(around),
    about: { source: "ocr", confidence },
  };
}

/** With some of its line on either side, so that the model can choose between matches. */
function excerpt(text: string, from: number, to: number): Pick<Match, "text" | "fit"> {
  const before = text.slice(Math.max(0, from - CONTEXT), from).split("\n").at(-1)!;
  const after = text.slice(to, to + CONTEXT).split("\n")[0]!;
  const isInWord = /[\p{L}\p{N}]$/u.test(before) || /^[\p{L}\p{N}]/u.test(after);
  return {
    text: oneLine(before + text.slice(from, to) + after, 160).toWellFormed(),
    fit: isInWord ? FIT.part : (before + after).trim() ? FIT.words : FIT.whole,
  };
}

/** A near miss is never a match, because it may be another file's name or another number. */
function notFound(phrase: string, lines: ReadLine[]): string {
  const joined = new Joined(lines, textOfLine);
  const near = nearest(phrase, joined.text);
  if (!near) return "That text was not found. It may be scrolled out of view, or behind a window.";
  const { x, y } = centre(matchIn(joined, near.from, near.to).area);
  const seen = JSON.stringify(joined.text.slice(near.from, near.to));
  return `That text was not found. The nearest that OCR read is ${seen} at (${x}, ${y}). Check it with zoom.`;
}
