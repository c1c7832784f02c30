import type { Point } from "../x/mouse.ts";
import type { Area } from "../x/screen.ts";

export function overlap(a: Area, b: Area): Area | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** In whole pixels, which is all that the pointer's tools take. */
export function centreOf({ x, y, width, height }: Area): Point {
  return { x: Math.floor(x + width / 2), y: Math.floor(y + height / 2) };
}

export function holds(area: Area | undefined, { x, y }: Point): boolean {
  return area !== undefined && x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;
}
