// Where on the screen a phrase is.
import { oneLine } from "../../base/text.ts";
import { centreOf, holds } from "../accessibility/areas.ts";
import { type Call, ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";
import { around } from "./areas.ts";
import { type ReadLine, textOfLine, type Word } from "./ocr.ts";
import { asOcrReads, exactly, nearest, unaccented } from "./phrase.ts";
import { type Sight, wordsOf } from "./sight.ts";

const MAX_MATCHES = 20;
const MAX_HITS = 500;
const CONTEXT = 30;
/** A control this small, or with a name this short, is clicked in its middle. */
const CONTROL = { name: 40, height: 100 };
/** Lower is better. */
const FIT = { whole: 0, words: 1, part: 2, lookAlike: 3 };

interface Match {
  text: string;
  area: Area;
  fit: number;
  about: { source: "accessibility"; role: string; ref: string } | { source: "ocr"; confidence: number };
}

export async function findText(phrase: string, sight: Sight, call: Call): Promise<object> {
  let [told, rows] = await Promise.all([inWidgets(phrase, sight, call), sight.read(sight.blind)]);
  let found = [...told, ...inLines(phrase, rows.flat())];
  // It may be in a picture or a title bar, of which an application tells nothing.
  if (found.length === 0 && sight.uses("ocr")) found = inLines(phrase, (rows = await sight.read([sight.area])).flat());
  if (found.length === 0) throw new ToolError([notFound(phrase, rows.flat()), ...sight.notes].join(" "));

  const distinct = found.sort((a, b) => a.fit - b.fit).slice(0, MAX_HITS).filter((match, index, all) =>
    !all.slice(0, index).some(({ area }) => holds(area, centreOf(match.area)) && holds(match.area, centreOf(area)))
  );
  if (distinct.length > MAX_MATCHES) sight.notes.add(`Only the first ${MAX_MATCHES} entries. Give a region.`);
  return {
    matches: distinct.slice(0, MAX_MATCHES).map(({ text, area, about }) => ({ text, ...centreOf(area), ...about })),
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

async function inWidgets(phrase: string, sight: Sight, { desktop, signal }: Call): Promise<Match[]> {
  const joined = new Joined(sight.widgets, wordsOf);
  const hits = joined.text.matchAll(exactly(phrase)).take(MAX_HITS).map(({ 0: { length }, index }) => {
    // Of a phrase that runs through several widgets, the longest part is the surest to be placed.
    const { item, text, from, to } = joined.within(index, index + length)
      .reduce((a, b) => b.to - b.from > a.to - a.from ? b : a);
    return { widget: item, words: text.slice(from, to), ...excerpt(text, from, to) };
  }).toArray();
  const bestFit = (some: typeof hits): number => Math.min(...some.map(({ fit }) => fit));
  const byWidget = [...Map.groupBy(hits, ({ widget }) => widget).values()].sort((a, b) => bestFit(a) - bestFit(b));
  const matches = byWidget.slice(0, MAX_MATCHES + 1).map(async (inIt): Promise<Match[]> => {
    const { widget, words } = inIt[0]!;
    const { ref, role, name, area, isClickable } = widget;
    const at = (areas: Area[]): Match[] =>
      areas.map((area, index) => {
        const { text, fit } = inIt[areas.length === inIt.length ? index : 0]!;
        return { text, fit, area, about: { source: "accessibility", role, ref } };
      });
    const isInName = exactly(words).test(name);
    if (isInName && isClickable && name.length <= CONTROL.name && inIt.length === 1) return at([area]);
    const exact = await desktop.accessibility.placesOf(ref, exactly(words), signal).catch(() => undefined);
    if (exact?.length) return at(exact);
    if (wordsOf(widget).length === words.length && area.height <= CONTROL.height) return at([area]);
    // The application has the words, and will not say where.
    const seen = sight.uses("ocr") ? inLines(words, (await sight.read([area])).flat()) : [];
    return seen.length > 0 || !isInName ? seen : at([area]);
  });
  return (await Promise.all(matches)).flat().flatMap((match) => {
    const area = sight.clip(match.area);
    return area ? [{ ...match, area }] : [];
  });
}

function inLines(phrase: string, lines: ReadLine[]): Match[] {
  const joined = new Joined(lines, textOfLine);
  const hits = unaccented(joined.text).matchAll(asOcrReads(phrase)).take(MAX_HITS);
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
  const { x, y } = centreOf(matchIn(joined, near.from, near.to).area);
  const seen = JSON.stringify(joined.text.slice(near.from, near.to));
  return `That text was not found. The nearest that OCR read is ${seen} at (${x}, ${y}). Check it with zoom.`;
}
