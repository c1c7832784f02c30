// A provider shrinks a large image without saying so, and coordinates then miss. So we shrink it first, and say so.
import type { Content } from "../mcp/outcome.ts";

type Image = Content & { type: "image" };
type Size = { width: number; height: number };

/** What every current model sees at full size: pixels a side, and squares of 28 pixels. */
const LIMIT = { side: 1568, patches: 1568, patchSide: 28 };
const MAX_BASE64_LENGTH = 4 << 20;
const MAX_PIXELS = 50e6;
const PNG_START = "iVBORw0KGgo";

/** The image as a model can take it, with words on anything that changed. */
export async function fitImage(image: Image): Promise<Content[]> {
  try {
    const declared = pngSize(image.data);
    if (declared && declared.width * declared.height > MAX_PIXELS) throw new RangeError();
    const isLight = image.data.length <= MAX_BASE64_LENGTH;
    if (declared && isLight && fits(declared) && image.mimeType === "image/png") return [image];

    const whole = await createImageBitmap(new Blob([Uint8Array.fromBase64(image.data)]));
    const { width, height } = fitted(whole);
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(
      await createImageBitmap(whole, { resizeWidth: width, resizeHeight: height, resizeQuality: "medium" }),
    );
    const png = await encoded(canvas, "image/png");
    const result = declared && png.data.length <= MAX_BASE64_LENGTH ? png : await encoded(canvas, "image/jpeg");
    if (width === whole.width && height === whole.height) return [result];
    const text = `[This ${whole.width}x${whole.height} image is shown at ${width}x${height}. Multiply a position ` +
      `in it by ${(whole.width / width).toFixed(4)} to get the real one.]`;
    return [{ type: "text", text }, result];
  } catch {
    return [{ type: "text", text: "[An image was left out: it is damaged, too large or of an unknown format.]" }];
  }
}

/** From the header, because decoding each screenshot only to learn that it fits would cost more than a whole turn. */
function pngSize(base64: string): Size | undefined {
  if (!base64.startsWith(PNG_START)) return undefined;
  const header = new DataView(Uint8Array.fromBase64(base64.slice(0, 32)).buffer);
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

function fits({ width, height }: Size): boolean {
  const patches = Math.ceil(width / LIMIT.patchSide) * Math.ceil(height / LIMIT.patchSide);
  return Math.max(width, height) <= LIMIT.side && patches <= LIMIT.patches;
}

function fitted(whole: Size): Size {
  for (let scale = 1;; scale *= 0.99) {
    const size = { width: Math.ceil(whole.width * scale), height: Math.ceil(whole.height * scale) };
    if (fits(size)) return size;
  }
}

async function encoded(canvas: OffscreenCanvas, mimeType: string): Promise<Image> {
  const blob = await canvas.convertToBlob({ type: mimeType });
  return { type: "image", mimeType, data: (await blob.bytes()).toBase64() };
}
