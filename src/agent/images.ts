// A provider shrinks a large image without saying so, and coordinates then miss. So we shrink it first, and say so.
import type { Content } from "../mcp/outcome.ts";
import { type Profile, SEES_ORIGINALS } from "../providers/provider.ts";

type Image = Content & { type: "image" };
type Size = { width: number; height: number };

/** What every current model sees at full size: pixels a side, and squares of 28 pixels. */
const LIMIT = { side: 1568, patches: 1568, patchSide: 28 };
/** OpenAI cuts an image's shorter side to this, unless the model takes originals, which only its own API offers. */
const TILED = { shorterSide: 768, models: /^(openai\/)?(chatgpt|gpt-\d|o\d)/ };
const MAX_BASE64_LENGTH = 4 << 20;
const MAX_PIXELS = 50e6;
const PNG_START = "iVBORw0KGgo";

export interface Fitted {
  block: Content;
  shrunk?: { from: Size; to: Size };
}

/** The image as a model can take it, or words in its place. */
export async function fitImage(image: Image, { model }: Profile): Promise<Fitted> {
  const shorterSide = TILED.models.test(model) && !SEES_ORIGINALS.test(model) ? TILED.shorterSide : Infinity;
  try {
    const declared = pngSize(image.data);
    if (declared && declared.width * declared.height > MAX_PIXELS) throw new RangeError();
    const isLight = image.data.length <= MAX_BASE64_LENGTH;
    if (declared && isLight && fits(declared, shorterSide) && image.mimeType === "image/png") return { block: image };

    const whole = await createImageBitmap(new Blob([Uint8Array.fromBase64(image.data)]));
    const { width, height } = fitted(whole, shorterSide);
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(
      await createImageBitmap(whole, { resizeWidth: width, resizeHeight: height, resizeQuality: "medium" }),
    );
    const png = await encoded(canvas, "image/png");
    const result = declared && png.data.length <= MAX_BASE64_LENGTH ? png : await encoded(canvas, "image/jpeg");
    if (width === whole.width && height === whole.height) return { block: result };
    return { block: result, shrunk: { from: { width: whole.width, height: whole.height }, to: { width, height } } };
  } catch {
    const text = "[An image was left out: it is damaged, too large or of an unknown format.]";
    return { block: { type: "text", text } };
  }
}

/** From the header, because decoding each screenshot only to learn that it fits would cost more than a whole turn. */
function pngSize(base64: string): Size | undefined {
  if (!base64.startsWith(PNG_START)) return undefined;
  const header = new DataView(Uint8Array.fromBase64(base64.slice(0, 32)).buffer);
  return { width: header.getUint32(16), height: header.getUint32(20) };
}

function fits({ width, height }: Size, shorterSide: number): boolean {
  const patches = Math.ceil(width / LIMIT.patchSide) * Math.ceil(height / LIMIT.patchSide);
  return Math.max(width, height) <= LIMIT.side && Math.min(width, height) <= shorterSide && patches <= LIMIT.patches;
}

function fitted(whole: Size, shorterSide: number): Size {
  for (let scale = Math.min(1, shorterSide / Math.min(whole.width, whole.height));; scale *= 0.99) {
    const side = (length: number): number => Math.max(1, Math.round(length * scale));
    const size = { width: side(whole.width), height: side(whole.height) };
    if (fits(size, shorterSide)) return size;
  }
}

async function encoded(canvas: OffscreenCanvas, mimeType: string): Promise<Image> {
  const blob = await canvas.convertToBlob({ type: mimeType });
  return { type: "image", mimeType, data: (await blob.bytes()).toBase64() };
}
