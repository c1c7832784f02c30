// The native zlib takes a few milliseconds over a screen, where an encoder in JavaScript takes about fifty.
import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const RGB_8_BITS = [8, 2, 0, 0, 0];

/** `pixels` are as X sends them: blue, green, red and one unused byte. */
export function encodePng(pixels: Uint8Array, width: number, height: number): Uint8Array {
  const rows = new Uint8Array(height * (1 + width * 3));
  for (let y = 0, from = 0, to = 0; y < height; y++) {
    to++; // Each row starts with its filter, and zero is none.
    for (let x = 0; x < width; x++, from += 4) {
      rows[to++] = pixels[from + 2]!;
      rows[to++] = pixels[from + 1]!;
      rows[to++] = pixels[from]!;
    }
  }
  const header = Buffer.concat([uint32(width), uint32(height), Buffer.from(RGB_8_BITS)]);
  const body = deflateSync(rows, { level: 2 });
  return Buffer.concat([
    SIGNATURE,
    ...chunk("IHDR", header),
    ...chunk("IDAT", body),
    ...chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer[] {
  return [uint32(data.length), Buffer.from(type), data, uint32(crc32(Buffer.concat([Buffer.from(type), data])))];
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
