// The whole text of a widget, with that of the widgets inside it.
import type { Area } from "../x/screen.ts";
import { EMBEDDED, flatten, type Widget } from "./widget.ts";
import { Walk } from "./walk.ts";
import { tidy } from "./tidying.ts";

export const MAX_TEXT = 100_000;
export const SHOWN_TEXT = 12_000;
const MAX_MATCHES = 100;

/** Its own text, unless that only stands for its children's. */
export async function wholeText(widget: Widget, signal: AbortSignal): Promise<string> {
  return widget.text.includes(EMBEDDED) ? await textInside(widget, signal) : widget.text;
}

export async function textInside({ node, surface }: Widget, signal: AbortSignal): Promise<string> {
  const walk = new Walk({ scrolled: true, textLimit: MAX_TEXT }, signal);
  const tree = await walk.read({ ...surface, isPutAway: false }, node);
  const lines = flatten(tree ? tidy(tree).children : []).map(({ name, text }) => text || name).filter(Boolean);
  return [...lines, ...walk.isCut ? ["[There was too much to read it all.]"] : []].join("\n");
}

/** Of a text that scrolls, the lines that are in view, and the offset of the first. */
export async function textInView(
  { node, text, length, states, inView, surface }: Widget,
): Promise<{ text: string; start: number }> {
  const scrolls = states.has("multiLine") && states.has("focusable") && !surface.isChromium && !surface.origin;
  if (!text || !inView || !scrolls) return { text, start: 0 };
  const { x, y, width, height } = inView;
  const corners = [{ x, y }, { x: x + width - 1, y: y + height - 1 }];
  const [first = 0, last = 0] = await Promise.all(corners.map((corner) => node.offsetAt(corner, surface)));
  const start = Math.max(first, 0);
  return { ...await node.text(Math.min((last > start ? last + 1 : length) - start, SHOWN_TEXT), start), start };
}

/** For a match that wraps, the area is that of its first word. */
export async function matchesIn(widget: Widget, pattern: RegExp): Promise<Area[]> {
  const { text, start } = await textInView(widget);
  const areas = await Promise.all(
    text.matchAll(pattern).take(MAX_MATCHES).map(async ({ 0: match, index }) => {
      const from = start + [...text.slice(0, index)].length;
      const areaOf = (part: string): Promise<Area | undefined> =>
        widget.node.area(widget.surface, [from, from + [...part].length]);
      const [whole, word] = await Promise.all([areaOf(match), areaOf(match.split(/\s/)[0]!)]);
      return whole && word && whole.height > 1.5 * word.height ? word : whole;
    }),
  );
  return areas.filter((area) => area !== undefined);
}
