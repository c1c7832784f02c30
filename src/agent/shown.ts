// What the model is shown of a result. The trail keeps the whole.
import { restateCapture } from "../base/capture.ts";
import { clipMiddle } from "../base/text.ts";
import { adviceFor } from "../mcp/denials.ts";
import { type Content, type Outcome, textOf } from "../mcp/outcome.ts";
import type { Profile } from "../providers/provider.ts";
import { fitImage, type Fitted } from "./images.ts";

const MAX_IMAGES = 8;
export const LONGEST_TEXT = 30_000;

/** The most characters of one result that a model is shown. */
export function resultLimitFor({ window = Infinity }: Profile): number {
  return Math.min(LONGEST_TEXT, Math.floor(window / 2));
}

/** Undefined when the result can go as it is. */
export async function shownToModel({ content, denial }: Outcome, profile: Profile): Promise<Content[] | undefined> {
  const whole = textOf(content);
  const images = content.filter((block) => block.type === "image");
  const clipped = clipMiddle(
    whole.toWellFormed(),
    resultLimitFor(profile),
    (omitted) => `\n[Clipped: ${omitted} characters are left out here. Ask for a smaller part to see them.]\n`,
  );
  let text = denial ? `${adviceFor(denial)}\n${clipped}` : clipped.trim() || images.length ? clipped : "(no output)";

  const visible = profile.hasVision ? images.slice(0, MAX_IMAGES) : [];
  const fitted: Content[] = [];
  for (const image of visible) {
    const { block, shrunk } = await fitImage(image, profile);
    // A capture's own statement is corrected, so that the model never has two conversions to chain.
    const restated = shrunk && restateCapture(text, shrunk.from, shrunk.to);
    if (restated) text = restated;
    else if (shrunk) fitted.push({ type: "text", text: noteOn(shrunk) });
    fitted.push(block);
  }
  if (visible.length < images.length) {
    const why = profile.hasVision ? "" : " You cannot see images: use a tool that answers in text.";
    fitted.push({ type: "text", text: `[${images.length - visible.length} image(s) left out.${why}]` });
  }
  const isUnchanged = text === whole && fitted.every((block, index) => block === images[index]);
  return isUnchanged ? undefined : [...text ? [{ type: "text", text } as const] : [], ...fitted];
}

function noteOn({ from, to }: NonNullable<Fitted["shrunk"]>): string {
  return `[This ${from.width}x${from.height} image is shown at ${to.width}x${to.height}. Multiply a position ` +
    `in it by ${(from.width / to.width).toFixed(4)} to get the real one.]`;
}
