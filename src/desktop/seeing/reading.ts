import { clipMiddle } from "../../base/text.ts";
import type { ShownWidget } from "../accessibility/accessibility.ts";
import { centreOf, holds } from "../accessibility/areas.ts";
import { textOfLine } from "./ocr.ts";
import { type Sight, wordsOf } from "./sight.ts";

const MAX_TEXT = 20_000;

/** Under a heading for each source. */
export async function readText(sight: Sight): Promise<string> {
  const told = textOf(sight.widgets);
  // Where applications tell of no text, there may still be some in a picture or a title bar.
  const rows = await sight.read(told || !sight.uses("ocr") ? sight.blind : [sight.area]);
  const read = rows.map((row) => row.map(textOfLine).join("  ")).join("\n");
  const parts = [told && `From accessibility:\n${told}`, read && `From OCR, which can misread:\n${read}`];
  const text = clipMiddle(
    parts.filter(Boolean).join("\n") || "No text was seen there.",
    MAX_TEXT,
    (omitted) => `\n[${omitted} characters left out]\n`,
  );
  return [text, ...sight.notes].join("\n");
}

/** Widgets that stand side by side share a line. A button and the label inside it count once. */
function textOf(widgets: ShownWidget[]): string {
  let text = "";
  let last: ShownWidget | undefined;
  for (const widget of widgets) {
    const words = wordsOf(widget);
    const middle = centreOf(widget.area);
    if (!words || (last && wordsOf(last) === words && holds(last.area, middle))) continue;
    const isBeside = last && Math.abs(centreOf(last.area).y - middle.y) < 6 && middle.x > centreOf(last.area).x;
    text += (isBeside ? "  " : "\n") + words;
    last = widget;
  }
  return text.trim();
}
