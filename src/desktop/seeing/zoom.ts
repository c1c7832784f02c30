// A region enlarged, with rulers from which a screen coordinate can be read without arithmetic.
import { SCREEN } from "../layout.ts";
import { ToolError } from "../tool.ts";
import type { Area, Raster } from "../x/screen.ts";
import { blank, DIGIT, drawScaled, fill, WHITE, writeNumber } from "./raster.ts";

/** Each is easy to divide by. */
const SCALES = [4, 3, 2, 1.5];
/** They lie below and to the right, so that the region's corner stays the picture's. */
const RULER = { width: 36, height: 20, tick: 6, colour: 0 };
const STEPS = [10, 20, 50];
const LABEL_ROOM = 40;

/** The enlarged region is never larger than the screen. */
export function zoomScale({ width, height }: Area): number {
  const scale = SCALES.find((scale) => width * scale <= SCREEN.width && height * scale <= SCREEN.height);
  if (scale) return scale;
  const largest = [SCREEN.width, SCREEN.height].map((side) => Math.floor(side / SCALES.at(-1)!)).join("x");
  throw new ToolError(`That region is too large to enlarge. Give at most ${largest}, or take a screenshot.`);
}

export function enlarged(source: Raster, area: Area, scale: number): Raster {
  const [width, height] = [Math.floor(area.width * scale), Math.floor(area.height * scale)];
  const picture = blank(width + RULER.width, height + RULER.height, WHITE);
  drawScaled(picture, { x: 0, y: 0 }, source, scale);
  const { tick, colour } = RULER;
  fill(picture, { x: 0, y: height, width, height: 1 }, colour);
  fill(picture, { x: width, y: 0, width: 1, height }, colour);
  for (const { value, at } of ticks(area.x, area.width, scale)) {
    fill(picture, { x: at, y: height, width: 1, height: tick }, colour);
    const x = at - String(value).length * DIGIT.width / 2;
    if (x >= 0) writeNumber(picture, { x, y: height + tick + 2 }, value, colour);
  }
  for (const { value, at } of ticks(area.y, area.height, scale)) {
    fill(picture, { x: width, y: at, width: tick, height: 1 }, colour);
    const y = at - DIGIT.height / 2;
    if (y >= 0) writeNumber(picture, { x: width + tick + 3, y }, value, colour);
  }
  return picture;
}

function* ticks(start: number, length: number, scale: number): Generator<{ value: number; at: number }> {
  const step = STEPS.find((step) => step * scale >= LABEL_ROOM)!;
  for (let value = Math.ceil(start / step) * step; value < start + length; value += step) {
    yield { value, at: Math.floor((value - start + 0.5) * scale) };
  }
}
