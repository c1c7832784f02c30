import { decode, encode } from "fast-png";

/** A PNG in base64. Noise does not compress, so it makes a heavy one. */
export function png(width, height, { noise = false, shade = 200 } = {}) {
  const data = new Uint8Array(width * height * 3).fill(shade);
  for (let at = 0, seed = shade; noise && at < data.length; at++) {
    data[at] = (seed = Math.imul(seed, 1103515245) + 12345) >>> 16;
  }
  return encode({ width, height, data, channels: 3 }, { zlib: { level: 1 } }).toBase64();
}

export const imageResult = (data, rest = {}) => ({
  content: [{ type: "image", mimeType: "image/png", data }],
  ...rest,
});

/** Decoded by a library that the product does not use. */
export function picture(base64) {
  const { width, height, data, channels } = decode(Uint8Array.fromBase64(base64), { checkCrc: true });
  return { width, height, at: (x, y) => [...data.subarray((y * width + x) * channels).subarray(0, 3)] };
}
