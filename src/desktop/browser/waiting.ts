// Waits for an element, looking again whenever a frame changes.
import * as z from "zod";
import { sleep, within } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import { plain, quoted } from "../words.ts";
import { unlessFleeting } from "./devtools.ts";
import { findAll, notFound } from "./finding.ts";
import { NEXT_CHANGE } from "./in_page.ts";
import { textOf } from "./lines.ts";
import { refIn, type Refs } from "./refs.ts";
import { nodeIn, snapshot } from "./snapshot.ts";
import type { Visit } from "./visit.ts";

/** Some changes announce nothing: those in a closed shadow tree, or that come of a style sheet alone. */
const UNANNOUNCED_MS = 1000;
/** Between looks at a page that changes without a pause. */
const BREATH_MS = 30;
/** However short the wait, the page gets this long to answer once. */
const FIRST_LOOK_MS = 2000;

export interface Wanted {
  selector: string;
  state: "visible" | "present" | "gone";
  text?: string;
  timeout_ms: number;
}

export async function waitFor(
  visit: Visit,
  refs: Refs,
  { selector, state, text, timeout_ms }: Wanted,
): Promise<string> {
  const subject = quoted(selector) + (text ? ` with the text ${quoted(text)}` : "");

  async function look(): Promise<string | undefined> {
    const all = await findAll(visit, refs, selector);
    if (all.length === 0 && refIn(selector) && state !== "gone") throw notFound(selector);
    let matches = all.filter(({ isShown }) => isShown || state === "present");
    if (text && matches.length > 0) {
      const page = await snapshot(visit);
      const nodes = await Promise.all(
        matches.map(async ({ element }) => nodeIn(page, element.frame, await element.number())),
      );
      matches = matches.filter((_, index) => nodes[index] && plain(textOf(nodes[index])).includes(plain(text)));
    }
    if (state === "gone") return matches.length === 0 ? `${subject} is gone.` : undefined;
    return matches[0] && `${subject} is ${state}: ${matches[0].name}`;
  }

  const deadline = performance.now() + timeout_ms;
  const left = (): number => deadline - performance.now();
  async function watchAndLook(): Promise<string | undefined> {
    const frames = await visit.frames();
    const changes = frames.map((frame) => frame.run(NEXT_CHANGE, z.unknown(), UNANNOUNCED_MS).catch(() => {}));
    const seen = await look();
    if (!seen) await within(Math.min(left(), UNANNOUNCED_MS), Promise.race(changes), visit.signal);
    return seen;
  }

  do {
    const seen = await within(Math.max(left(), FIRST_LOOK_MS), watchAndLook().catch(unlessFleeting));
    if (seen) return seen;
    await sleep(BREATH_MS, visit.signal);
    visit.signal.throwIfAborted();
  } while (left() > 0);
  throw new ToolError(`${subject} was not ${state} within ${timeout_ms} ms. browser_outline shows what is there.`);
}
