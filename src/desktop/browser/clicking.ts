// Clicks with real pointer events, and only once the element itself has the pointer over it.
import * as z from "zod";
import { within } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import { unlessFleeting } from "./devtools.ts";
import { factsOf, type Found } from "./finding.ts";
import { AIM, COVER, DRAWN, IS_UNDER_POINTER, OUTWARD } from "./in_page.ts";
import { tellingInvalid } from "./validity.ts";
import type { Element, Visit } from "./visit.ts";

/** For a cover to fade, or a moving element to come to rest. */
const REACH_MS = 1500;
const MIN_ATTEMPTS = 4;
const DRAW_MS = 300;

const Point = z.object({ x: z.number(), y: z.number() });
type Point = z.infer<typeof Point>;

export async function click(visit: Visit, found: Found, times = 1): Promise<void> {
  const { element, name, kind } = found;
  if (kind === "select" || kind === "option") {
    throw new ToolError("To choose from a select box, call browser_type on it with the option's text.");
  }
  const point = await reach(visit, found);
  await tellingInvalid(element, () => {
    visit.deed = `Clicked ${name}.`;
    // All are sent at once, so that neither a dialog nor a cancellation can leave the button down.
    const events = [1, 2].slice(0, times).flatMap((clickCount) =>
      [{ type: "mousePressed", buttons: 1 }, { type: "mouseReleased" }]
        .map((event) => visit.ask("Input.dispatchMouseEvent", { ...event, ...point, button: "left", clickCount }))
    );
    return Promise.all(events);
  });
  if (!found.checked) return;
  const now = await within(REACH_MS, factsOf(element).catch(unlessFleeting));
  if (now) visit.deed += ` It is ${now.checked === "true" ? "" : "not "}checked.`;
}

export function checkEnabled({ name, isDisabled }: Found): void {
  if (isDisabled) throw new ToolError(`${name} is disabled. The page may want something else done first.`);
}

/** Brings the pointer over it, and gives that point of the tab. */
async function reach(visit: Visit, found: Found): Promise<Point> {
  checkEnabled(found);
  const { element, name } = found;
  const holders = await holdersOf(element);
  const deadline = performance.now() + REACH_MS;
  const drawn = (): Promise<unknown> => within(DRAW_MS, element.frame.run(DRAWN, z.unknown()));
  for (let attempt = 0;; attempt++) {
    const points = await aim(element, holders, attempt);
    if (points) {
      await visit.ask("Input.dispatchMouseEvent", { type: "mouseMoved", ...points.at(-1) });
      // A frame in another process hears late that something now lies over it.
      const covers = await Promise.all(holders.map((holder, at) => coverOf(holder, points[at + 1]!)));
      if (!covers.some(Boolean) && await element.run(IS_UNDER_POINTER, z.boolean())) return points.at(-1)!;
    }
    if (attempt < MIN_ATTEMPTS || performance.now() < deadline) {
      await drawn();
      continue;
    }
    if (!points) throw new ToolError(`${name} is not visible. It may be in a closed menu or section.`);
    const covers = await Promise.all(
      [element, ...holders].map((part, at) => coverOf(part, points[at]!)),
    );
    const cover = covers.findLast(Boolean);
    throw new ToolError(
      cover ? `${name} is covered by ${cover}. Close that first.` : `${name} is out of the pointer's reach.`,
    );
  }
}

function coverOf(element: Element, point: Point): Promise<string | null> {
  return element.run(COVER, z.string().max(500).nullable(), point);
}

/** One point, as each frame from the element's to the top one sees it. */
async function aim(element: Element, holders: Element[], attempt: number): Promise<Point[] | undefined> {
  const point = await element.run(AIM, Point.nullable(), attempt);
  if (!point) return undefined;
  const points = [point];
  for (const holder of holders) points.push(await holder.run(OUTWARD, Point, points.at(-1)));
  return points;
}

/** The frame elements around it, the innermost first. */
async function holdersOf({ frame }: Element): Promise<Element[]> {
  const frames = frame.parentId ? await frame.visit.frames() : [];
  const holders = [];
  while (frame.parentId) {
    const parent = frames.find(({ id }) => id === frame.parentId);
    if (!parent || holders.length > frames.length) throw new ToolError("Its frame has gone. Try again.");
    holders.push(await parent.element(await parent.ownerOf(frame)));
    frame = parent;
  }
  return holders;
}
