// The native zlib takes a few milliseconds over a screen, where an encoder in JavaScript takes about fifty.
import { Buffer } from "node:buffer";
import { constants, crc32, deflateSync } from "node:zlib";
import type { Raster } from "./screen.ts";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const RGB_8_BITS = [8, 2, 0, 0, 0];
/** Each row starts with its filter. This one keeps each byte's difference from the pixel to its left. */
const SUB = 1;
/** With more of its pixels unlike their neighbour, it is a photograph. Looking for repeats in one is slow and finds few. */
const PHOTO_SHARE = 0.3;
const OUTPUT_CHUNK = 128 << 10;

export function encodePng({ pixels, width, height }: Raster): Uint8Array {
  const rows = new Uint8Array(height * (1 + width * 3));
  let changes = 0;
  for (let y = 0, from = 0, to = 0; y < height; y++) {
    rows[to++] = SUB;
    for (let left = 0, end = from + width; from < end; from++, to += 3) {
      const pixel = pixels[from]! & 0xffffff;
      if (pixel === left) continue;
      rows[to] = (pixel >> 16) - (left >> 16);
      rows[to + 1] = (pixel >> 8) - (left >> 8);
      rows[to + 2] = pixel - left;
      left = pixel;
      changes++;
    }
  }
  const header = Buffer.concat([uint32(width), uint32(height), Buffer.from(RGB_8_BITS)]);
  const strategy = changes > PHOTO_SHARE * pixels.length ? constants.Z_RLE : constants.Z_DEFAULT_STRATEGY;
  const body = deflateSync(rows, { level: 2, strategy, chunkSize: OUTPUT_CHUNK });
  return Buffer.concat([
    SIGNATURE,
    ...chunk("IHDR", header),
    ...chunk("IDAT", body),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer[] {
  return [uint32(data.length), Buffer.from(type), data, uint32(crc32(data, crc32(type)))];
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
