import { centreOf, overlap } from "../accessibility/areas.ts";
import { SCREEN } from "../layout.ts";
import { ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";

export const WHOLE_SCREEN: Area = { x: 0, y: 0, ...SCREEN };

export function around(a: Area, b: Area): Area {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}

export function grown({ x, y, width, height }: Area, by: number): Area {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

/** What is left of `area`, as rectangles. */
export function without(area: Area, covers: Area[]): Area[] {
  return covers.reduce((parts, cover) =>
    parts.flatMap((part) => {
      const hole = overlap(part, cover);
      if (!hole) return [part];
      const [right, bottom] = [hole.x + hole.width, hole.y + hole.height];
      return [
        { ...part, height: hole.y - part.y },
        { ...hole, x: part.x, width: hole.x - part.x },
        { ...hole, x: right, width: part.x + part.width - right },
        { ...part, y: bottom, height: part.y + part.height - bottom },
      ].filter(({ width, height }) => width > 0 && height > 0);
    }), [area]);
}

export function describeArea({ x, y, width, height }: Area): string {
  return `${width}x${height} at (${x}, ${y})`;
}

/** The part of a requested region that is on the screen. Without a size it reaches to the screen's edge. */
export function onScreen({ x = 0, y = 0, width, height }: Partial<Area>): { area: Area; clipped?: string } {
  const asked = { x, y, width: width ?? SCREEN.width - x, height: height ?? SCREEN.height - y };
  const area = overlap(asked, WHOLE_SCREEN);
  if (!area) throw new ToolError(`The region at (${x}, ${y}) is outside the ${SCREEN.width}x${SCREEN.height} screen.`);
  if (area.width === asked.width && area.height === asked.height) return { area };
  return { area, clipped: `The region was clipped to the screen: ${describeArea(area)}.` };
}

/** Top to bottom, and each row from the left. */
export function inRows<Item extends { area: Area }>(items: Item[]): Item[][] {
  const rows: Item[][] = [];
  for (const item of items.toSorted((a, b) => centreOf(a.area).y - centreOf(b.area).y)) {
    const first = rows.at(-1)?.[0]?.area;
    const isBeside = first &&
      centreOf(item.area).y - centreOf(first).y <= Math.max(5, Math.min(first.height, item.area.height) / 2);
    if (isBeside) rows.at(-1)!.push(item);
    else rows.push([item]);
  }
  return rows.map((row) => row.sort((a, b) => a.area.x - b.area.x));
}
