// From a selector, which is CSS or a ref, to elements.
import * as z from "zod";
import { ToolError } from "../tool.ts";
import { quoted } from "../words.ts";
import { Refused } from "./devtools.ts";
import { FACTS, MATCHES } from "./in_page.ts";
import { refIn, type Refs } from "./refs.ts";
import type { Element, Visit } from "./visit.ts";

const MAX_MATCHES = 100;
const MAX_SUGGESTED = 8;

const Facts = z.object({
  name: z.string().max(500),
  isConnected: z.boolean(),
  isShown: z.boolean(),
  isDisabled: z.boolean(),
  isReadOnly: z.boolean(),
  /** An input's type, `editable`, or the tag. */
  kind: z.string(),
  takesMany: z.boolean(),
  checked: z.string().nullish(),
});

export interface Found extends z.infer<typeof Facts> {
  element: Element;
}

export async function factsOf(element: Element): Promise<Found> {
  return { ...await element.run(FACTS, Facts), element };
}

/** In every frame. None for a dead ref. */
export async function findAll(visit: Visit, refs: Refs, selector: string): Promise<Found[]> {
  const ref = refIn(selector);
  if (ref) return await findRef(visit, refs, ref);
  const lists = await visit.inEachFrame(async (frame) =>
    Promise.all((await frame.elements(MATCHES, selector, MAX_MATCHES)).map(factsOf))
  );
  return lists.flat();
}

/** The only match, or the only visible one. Guessing among several could press the wrong Delete. */
export async function findOne(visit: Visit, refs: Refs, selector: string): Promise<Found> {
  const all = await findAll(visit, refs, selector);
  const shown = all.filter(({ isShown }) => isShown);
  const matches = shown.length > 0 ? shown : all;
  if (matches.length === 0) throw notFound(selector);
  if (matches.length === 1) return matches[0]!;
  const choices = await Promise.all(
    matches.slice(0, MAX_SUGGESTED).map(async ({ element, name }) => {
      const { id: frame, load } = element.frame;
      return `${refs.nameOf({ frame, load, node: await element.number() })} ${name}`;
    }),
  );
  throw new ToolError(`Several elements match. Give the ref of one, or see browser_outline:\n${choices.join("\n")}`);
}

export function notFound(selector: string): ToolError {
  const ref = refIn(selector);
  return new ToolError(
    ref
      ? `${ref} is gone, or is not in the current tab. browser_outline gives fresh refs.`
      : `Nothing matches ${quoted(selector)}. browser_outline shows what is there, and browser_wait_for waits.`,
  );
}

async function findRef(visit: Visit, refs: Refs, ref: string): Promise<Found[]> {
  const place = refs.placeOf(ref);
  const isItsFrame = ({ id, load }: { id: string; load: string }): boolean =>
    id === place?.frame && load === place.load;
  const frame = (await visit.frames()).find(isItsFrame);
  if (!place || !frame) return [];
  try {
    const found = await factsOf(await frame.element(place.node));
    // Asked again: had the frame moved to another process meanwhile, the number would be another element's.
    return found.isConnected && (await visit.framesOf(frame.session)).some(isItsFrame) ? [found] : [];
  } catch (error) {
    if (error instanceof Refused) return [];
    throw error;
  }
}
