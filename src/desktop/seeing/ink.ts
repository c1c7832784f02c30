// Tesseract expects dark print on a white page. This finds a screen's lines of text, in any colours, and makes them that.
import { overlap } from "../accessibility/areas.ts";
import type { Area, Raster } from "../x/screen.ts";
import { around, grown } from "./areas.ts";
import { blank, boundsOf, WHITE } from "./raster.ts";

/** A pixel's background is the median this far around it. A median keeps the edge between two panels where it is. */
const REACH = { x: 20, y: 8 };
/** A stretch of a row that is surely background, and how many rows may lie between two of them. */
const PLAIN = { length: 16, band: 40, tolerance: 6, apart: 60 };
/** How far from its background a pixel must be to count as ink, out of 255. */
const FAINTEST = 36;
/** A straight stroke of this length is a border or an underline. */
const RULE = { across: 40, down: 20 };
const LINE_HEIGHT = { least: 6, large: 36, most: 90 };
/** How many times taller one may be than its neighbour in a line. More, and it is an icon. */
const UNEVENNESS = { letters: 2.6, parts: 1.7 };
const ICON_SIDE = 16;
const MAX_BLOTS = 20_000;

export interface Line {
  area: Area;
  /** Black on white. */
  print: Raster;
}

interface Ink {
  width: number;
  height: number;
  grey: Uint8Array;
  /** How far each pixel is from its background. */
  strength: Uint8Array;
}

export function linesOfText(raster: Raster): Line[] {
  const ink = inkOf(raster);
  eraseRules(ink);
  return joinIntoLines(blotsOf(ink)).map((tight) => {
    const area = overlap(grown(tight, 1), boundsOf(ink))!;
    return { area, print: printOf(ink, area) };
  });
}

function inkOf({ width, height, pixels }: Raster): Ink {
  const grey = new Uint8Array(pixels.length);
  for (let at = 0; at < grey.length; at++) {
    const pixel = pixels[at]!;
    grey[at] = (pixel >> 16 & 0xff) * 5 + (pixel >> 8 & 0xff) * 8 + (pixel & 0xff) * 3 >> 4;
  }
  const background = mediansOf(grey, width, height);
  mendEdges(background, grey, width);
  const strength = new Uint8Array(grey.length);
  for (let at = 0; at < grey.length; at++) strength[at] = Math.abs(grey[at]! - background[at]!);
  return { width, height, grey, strength };
}

function mediansOf(grey: Uint8Array, width: number, height: number): Uint8Array {
  const medians = new Uint8Array(grey.length);
  const counts = new Int32Array(256);
  for (let y = 0; y < height; y++) {
    const [top, bottom] = [Math.max(0, y - REACH.y) * width, Math.min(height, y + REACH.y + 1) * width];
    let [median, darker, total] = [0, 0, 0];
    counts.fill(0);
    const count = (x: number, change: number): void => {
      for (let at = top + x; at < bottom; at += 2 * width, total += change) {
        counts[grey[at]!]! += change;
        if (grey[at]! < median) darker += change;
      }
    };
    for (let x = -REACH.x; x < width; x++) {
      if (x + REACH.x < width) count(x + REACH.x, 1);
      if (x > REACH.x) count(x - REACH.x - 1, -1);
      if (x < 0) continue;
      while (darker > total >> 1) darker -= counts[--median]!;
      while (darker + counts[median]! <= total >> 1) darker += counts[median++]!;
      medians[y * width + x] = median;
    }
  }
  return medians;
}

/** At a panel's edge its letters tip the median to the colour next door. The plain rows above and below know better. */
function mendEdges(background: Uint8Array, grey: Uint8Array, width: number): void {
  const isLike = (a: number, b: number): boolean => Math.abs(a - b) <= PLAIN.tolerance;
  const lastPlain = new Int32Array(width).fill(-1);
  for (let start = 0, end = 1; start < grey.length; start = end++) {
    let agreeing = 0;
    for (; end % width !== 0 && isLike(grey[end]!, grey[start]!); end++) {
      if (isLike(grey[end]!, background[end]!)) agreeing++;
    }
    // A highlight may be too low to win the median, and is thicker than a rule.
    const isBand = end - start >= PLAIN.band &&
      [-width, width].some((side) =>
        isLike(grey[start + side]!, grey[start]!) && isLike(grey[end - 1 + side]!, grey[start]!)
      );
    if (agreeing < PLAIN.length && !isBand) continue;
    for (let at = start, x = start % width; at < end; lastPlain[x++] = at++) {
      const above = lastPlain[x]!;
      const isBetween = above >= 0 && at - above <= PLAIN.apart * width && isLike(grey[above]!, grey[at]!);
      for (let row = isBetween ? above + width : at; row <= at; row += width) background[row] = grey[at]!;
    }
  }
}

function eraseRules({ width, height, strength }: Ink): void {
  const before = strength.slice();
  const erase = (start: number, step: number, steps: number, beside: number, length: number): void => {
    for (let index = 0, run = 0, thin = 0; index <= steps; index++) {
      const at = start + index * step;
      if (index < steps && before[at]! >= FAINTEST) {
        run++;
        if (!(before[at - beside]! >= FAINTEST && before[at + beside]! >= FAINTEST)) thin++;
        continue;
      }
      // The stem of a large letter is as long, and thicker.
      if (run >= length && thin > run / 2 && !isThick(at - (run >> 1) * step, beside)) {
        for (; run > 0; run--) strength[at - run * step] = 0;
      }
      run = thin = 0;
    }
  };
  const isThick = (at: number, beside: number): boolean =>
    [-beside, beside].some((side) => before[at + side]! >= FAINTEST && before[at + 2 * side]! >= FAINTEST);
  for (let y = 0; y < height; y++) erase(y * width, 1, width, width, RULE.across);
  for (let x = 0; x < width; x++) erase(x, width, height, 1, RULE.down);
}

/** The bounds of each patch of ink that is small enough to be a letter or a word. */
function blotsOf({ width, strength }: Ink): Area[] {
  const left = strength.slice();
  const blots: Area[] = [];
  const steps = [-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1];
  for (let start = 0; start < left.length && blots.length < MAX_BLOTS; start++) {
    if (left[start]! < FAINTEST) continue;
    let [least, most, last] = [width, 0, start];
    left[start] = 0;
    for (const pending = [start]; pending.length > 0;) {
      const at = pending.pop()!;
      const x = at % width;
      least = Math.min(least, x);
      most = Math.max(most, x);
      last = Math.max(last, at);
      for (const step of steps) {
        if (!(left[at + step]! >= FAINTEST) || Math.abs((at + step) % width - x) > 1) continue;
        left[at + step] = 0;
        pending.push(at + step);
      }
    }
    const y = Math.floor(start / width);
    const height = Math.floor(last / width) - y + 1;
    if (height <= LINE_HEIGHT.most) blots.push({ x: least, y, width: most - least + 1, height });
  }
  return blots;
}

/** Letters join the line on their left. Dots, dashes and accents then join the line that they are nearest to. */
function joinIntoLines(blots: Area[]): Area[] {
  const lines: Area[] = [];
  const isLetter = ({ height }: Area): boolean => height >= LINE_HEIGHT.least - 1;
  const mayBeIcon = ({ width, height }: Area): boolean => height >= ICON_SIDE && Math.abs(width - height) <= height / 3;
  const gap = (a: Area, b: Area): number => Math.max(a.x - b.x - b.width, b.x - a.x - a.width);
  const level = (a: Area, b: Area): number => Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  const join = (into: Area[], next: Area, unevenness: number): Area[] => {
    const line = into.findLast((line) => {
      const [low, high] = [Math.min(line.height, next.height), Math.max(line.height, next.height)];
      if (level(line, next) < 0.6 * low) return false;
      return high <= (mayBeIcon(line.height > next.height ? line : next) ? UNEVENNESS.parts : unevenness) * low &&
        gap(line, next) <= 2 * line.height;
    });
    if (line) Object.assign(line, around(line, next));
    else into.push({ ...next });
    return into;
  };
  for (const letter of blots.sort((a, b) => a.x - b.x).filter(isLetter)) join(lines, letter, UNEVENNESS.letters);
  for (const speck of blots.filter((blot) => !isLetter(blot))) {
    const near = lines.filter((line) => level(line, speck) >= -2 && gap(line, speck) <= 1.5 * line.height);
    const line = near.sort((a, b) => level(b, speck) - level(a, speck))[0];
    if (line && (level(line, speck) > 0 || gap(line, speck) < 0 || speck.width > 3)) {
      Object.assign(line, around(line, speck));
    }
  }
  return lines.reduce((whole: Area[], part) => join(whole, part, UNEVENNESS.parts), []).filter(({ width, height }) =>
    height >= LINE_HEIGHT.least && width > 3
  );
}

function printOf({ width, grey, strength }: Ink, area: Area): Raster {
  const print = blank(area.width, area.height, WHITE);
  const rowOf = (plane: Uint8Array, row: number): Uint8Array =>
    plane.subarray((area.y + row) * width + area.x).subarray(0, area.width);
  // The strokes of a large letter pass for background, so its line is set against the row above it.
  const paper = area.height >= LINE_HEIGHT.large ? rowOf(grey, 0).toSorted()[area.width >> 1] : undefined;
  const rows = Array.from(
    { length: area.height },
    (_, row) => paper === undefined ? rowOf(strength, row) : rowOf(grey, row).map((value) => Math.abs(value - paper)),
  );
  const darkest = Math.max(1, ...rows.map((row) => Math.max(...row)));
  rows.forEach((row, y) =>
    row.forEach((value, x) => print.pixels[y * area.width + x] = WHITE - Math.round(255 * value / darkest) * 0x010101)
  );
  return print;
}
