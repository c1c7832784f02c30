// Numbered marks on what can be clicked.
import { centreOf, overlap } from "../accessibility/areas.ts";
import type { Area, Raster } from "../x/screen.ts";
import { grown } from "./areas.ts";
import { boundsOf, DIGIT, fill, outline, WHITE, writeNumber } from "./raster.ts";

/** Neighbours differ, so that a number is seen to belong to its frame. White is legible on each. */
const COLOURS = [0xd00000, 0x0040e0, 0x007a20, 0xa000b0, 0xa85000];
const PADDING = 2;
/** In pixels of detail hidden: what it costs to cover a pixel of another number, and to lie on another target. */
const COST = { onBadge: 20, onNeighbour: 0.1 };

/** Frames each of `targets`, which are in the picture's own pixels, and numbers them from 1. */
export function drawMarks(picture: Raster, targets: Area[]): void {
  const badges: Area[] = [];
  for (const target of targets) badges.push(placeBadge(picture, target, targets, badges));
  const colourOf = (index: number): number => COLOURS[index % COLOURS.length]!;
  targets.forEach((target, index) => outline(picture, target, colourOf(index)));
  badges.forEach((badge, index) => {
    fill(picture, badge, colourOf(index));
    writeNumber(picture, { x: badge.x + PADDING, y: badge.y + PADDING }, index + 1, WHITE);
  });
}

/** Of the places that touch the target's frame, the one that hides least. */
function placeBadge(picture: Raster, target: Area, targets: Area[], badges: Area[]): Area {
  const width = String(badges.length + 1).length * DIGIT.width + 2 * PADDING - 1;
  const height = DIGIT.height + 2 * PADDING;
  const [right, bottom] = [target.x + target.width, target.y + target.height];
  const [alongX, alongY] = [[target.x, right - width], [target.y, bottom - height]];
  const corners = [
    ...[...alongY, target.y - height, bottom].flatMap((y) => alongX.map((x) => ({ x, y }))),
    ...[target.x - width, right].flatMap((x) => alongY.map((y) => ({ x, y }))),
  ];
  const shared = (a: Area, others: Area[]): number =>
    others.map((other) => overlap(a, other)).reduce((sum, part) => sum + (part ? part.width * part.height : 0), 0);
  const neighbours = targets.filter((other) => other !== target && overlap(other, grown(target, width)));
  const middle = grown({ ...centreOf(target), width: 1, height: 1 }, 2);
  return corners.map(({ x, y }) => {
    const badge = {
      x: Math.max(0, Math.min(x, picture.width - width)),
      y: Math.max(0, Math.min(y, picture.height - height)),
      width,
      height,
    };
    const cost = detailIn(picture, badge) + COST.onBadge * shared(badge, [...badges, middle]) +
      COST.onNeighbour * shared(badge, neighbours);
    return { badge, cost };
  }).reduce((best, next) => next.cost < best.cost ? next : best).badge;
}

/** Counts the pixels that stand out from the one to their left, as those of text and icons do. */
function detailIn(picture: Raster, area: Area): number {
  const { x = 0, y = 0, width = 0, height = 0 } = overlap(area, boundsOf(picture)) ?? {};
  const green = (at: number): number => picture.pixels[at]! >> 8 & 0xff;
  let count = 0;
  for (let row = y; row < y + height; row++) {
    const start = row * picture.width + x;
    for (let at = start + 1; at < start + width; at++) if (Math.abs(green(at) - green(at - 1)) > 24) count++;
  }
  return count;
}
