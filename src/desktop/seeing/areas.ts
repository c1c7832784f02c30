import { SCREEN } from "../layout.ts";
import { ToolError } from "../tool.ts";
import type { Point } from "../x/mouse.ts";
import type { Area } from "../x/screen.ts";

export const WHOLE_SCREEN: Area = { x: 0, y: 0, ...SCREEN };

export function overlap(a: Area, b: Area): Area | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

export function around(a: Area, b: Area): Area {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}

export function grown({ x, y, width, height }: Area, by: number): Area {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

export function centre({ x, y, width, height }: Area): Point {
  return { x: Math.floor(x + width / 2), y: Math.floor(y + height / 2) };
}

export function holds(area: Area, { x, y }: Point): boolean {
  return x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;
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
  for (const item of items.toSorted((a, b) => centre(a.area).y - centre(b.area).y)) {
    const first = rows.at(-1)?.[0]!.area;
    const isBeside = first &&
      centre(item.area).y - centre(first).y <= Math.max(5, Math.min(first.height, item.area.height) / 2);
    if (isBeside) rows.at(-1)!.push(item);
    else rows.push([item]);
  }
  return rows.map((row) => row.sort((a, b) => a.area.x - b.area.x));
}
