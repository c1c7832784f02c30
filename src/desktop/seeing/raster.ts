// Pixels in memory, and the little drawing that captures need.
import { overlap } from "../accessibility/areas.ts";
import type { Point } from "../x/mouse.ts";
import type { Area, Raster } from "../x/screen.ts";

export const WHITE = 0xffffff;
export const DIGIT = { width: 8, height: 10 };
/** A byte for each row of each digit. They are drawn here, so that no font is needed. */
const DIGITS = [
  "386cc6c6c6c6c6c66c38",
  "1838781818181818187e",
  "7cc606060c183060c0fe",
  "7cc606063c060606c67c",
  "0c1c3c6cccccfe0c0c0c",
  "fec0c0fc06060606c67c",
  "3c60c0c0fcc6c6c6c67c",
  "fe06060c0c1818303030",
  "7cc6c6c67cc6c6c6c67c",
  "7cc6c6c6c67e06060c78",
].map((rows) => Uint8Array.fromHex(rows));

export function blank(width: number, height: number, colour: number): Raster {
  return { width, height, pixels: new Uint32Array(width * height).fill(colour) };
}

export function boundsOf({ width, height }: Pick<Raster, "width" | "height">): Area {
  return { x: 0, y: 0, width, height };
}

export function fill(raster: Raster, area: Area, colour: number): void {
  const { x = 0, y = 0, width = 0, height = 0 } = overlap(area, boundsOf(raster)) ?? {};
  for (let row = y; row < y + height; row++) {
    raster.pixels.fill(colour, row * raster.width + x, row * raster.width + x + width);
  }
}

export function outline(raster: Raster, area: Area, colour: number): void {
  for (const y of [area.y, area.y + area.height - 1]) fill(raster, { ...area, y, height: 1 }, colour);
  for (const x of [area.x, area.x + area.width - 1]) fill(raster, { ...area, x, width: 1 }, colour);
}

export function writeNumber(raster: Raster, { x, y }: Point, value: number, colour: number): void {
  [...String(value)].forEach((digit, place) =>
    DIGITS[Number(digit)]!.forEach((bits, row) => {
      for (let column = 0; column < DIGIT.width; column++) {
        const dot = { x: x + place * DIGIT.width + column, y: y + row, width: 1, height: 1 };
        if (bits & 0x80 >> column) fill(raster, dot, colour);
      }
    })
  );
}

/** Draws `source`, `scale` times its size, with its corner at `to`. Each new pixel is a blend of the nearest four. */
export function drawScaled(target: Raster, to: Point, source: Raster, scale: number): void {
  const steps = (length: number): { near: number; far: number; share: number }[] =>
    Array.from({ length: Math.floor(length * scale) }, (_, index) => {
      const at = Math.min(Math.max((index + 0.5) / scale - 0.5, 0), length - 1);
      return { near: Math.floor(at), far: Math.ceil(at), share: Math.round(at % 1 * 256) };
    });
  const { pixels, width } = source;
  const columns = steps(width);
  steps(source.height).forEach((row, y) => {
    const [upper, lower] = [row.near * width, row.far * width];
    let at = (to.y + y) * target.width + to.x;
    for (const { near, far, share } of columns) {
      const above = blend(pixels[upper + near]!, pixels[upper + far]!, share);
      target.pixels[at++] = blend(above, blend(pixels[lower + near]!, pixels[lower + far]!, share), row.share);
    }
  });
}

/** `share` is out of 256. Red and blue are far enough apart to be worked on together. */
function blend(a: number, b: number, share: number): number {
  const redAndBlue = Math.imul(a & 0xff00ff, 256 - share) + Math.imul(b & 0xff00ff, share) >>> 8 & 0xff00ff;
  return redAndBlue | (a & 0xff00) * (256 - share) + (b & 0xff00) * share >>> 8 & 0xff00;
}
