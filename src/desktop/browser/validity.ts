// A form that the browser will not send says why only in a bubble, which is no part of the page.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import { within } from "../../base/waiting.ts";
import { unlessFleeting } from "./devtools.ts";
import { COMPLAINTS, HEAR_COMPLAINTS } from "./in_page.ts";
import type { Element } from "./visit.ts";

/** A page that is being left does not answer. */
const ANSWER_MS = 1000;

/** Gives input that may send the element's form, and adds to the deed what the browser then found invalid. */
export async function tellingInvalid(element: Element, give: () => Promise<unknown>): Promise<void> {
  const isInForm = await element.run(HEAR_COMPLAINTS, z.boolean());
  await give();
  if (!isInForm) return;
  const complaints = await within(ANSWER_MS, element.run(COMPLAINTS, z.array(z.string())).catch(unlessFleeting));
  for (const complaint of complaints ?? []) element.frame.visit.deed += `\nInvalid: ${oneLine(complaint, 300)}`;
}
