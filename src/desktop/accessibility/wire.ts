// As much of D-Bus's wire format as AT-SPI needs. A body is read only by the signature that its caller expects.

export const KIND = { call: 1, reply: 2, error: 3, signal: 4 };
export const FIXED_HEADER = 16;

const FIELD = { path: 1, interface: 2, member: 3, replyTo: 5, destination: 6, sender: 7, signature: 8 };
const LITTLE_ENDIAN = 0x6c;
const ALIGNMENT: Record<string, number> = { y: 1, g: 1, v: 1, n: 2, q: 2, d: 8, "(": 8, "{": 8 };
/** No variant that we read holds more, and this bounds what a peer can make of one. */
const PLAIN_VARIANT = /^[ybnqiudsog]$/;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export type Argument = ["s" | "o" | "g", string] | ["i" | "u" | "d", number] | ["v", Argument];

export interface Request {
  peer: string;
  path: string;
  interface: string;
  member: string;
  args: Argument[];
}

export interface Message {
  kind: number;
  sender: unknown;
  replyTo: unknown;
  /** Its one value, or a list of them. Throws unless the body has this signature. */
  body(signature: string): unknown;
}

const aligned = (offset: number, to: number): number => Math.ceil(offset / to) * to;

export function encodeCall(serial: number, { peer, path, interface: name, member, args }: Request): Uint8Array {
  const room = args.reduce((sum, [, value]) => sum + 32 + 3 * String(value).length, 128);
  const bytes = new Uint8Array(room + 3 * (peer + path + name + member).length);
  const view = new DataView(bytes.buffer);
  let at = FIXED_HEADER;

  function put([type, value]: Argument): void {
    at = aligned(at, ALIGNMENT[type] ?? 4);
    if (type === "v") return [["g", value[0]] satisfies Argument, value].forEach(put);
    if (typeof value === "number") {
      if (type === "d") view.setFloat64(at, value, true);
      else view.setInt32(at, value, true);
      at += type === "d" ? 8 : 4;
      return;
    }
    const start = at + (type === "g" ? 1 : 4);
    const { written } = encoder.encodeInto(value, bytes.subarray(start));
    if (type === "g") bytes[at] = written;
    else view.setUint32(at, written, true);
    at = start + written + 1;
  }

  function putField(code: number, value: Argument): void {
    at = aligned(at, 8);
    bytes[at++] = code;
    put(["v", value]);
  }

  bytes.set([LITTLE_ENDIAN, KIND.call, 0, 1]);
  view.setUint32(8, serial, true);
  putField(FIELD.path, ["o", path]);
  putField(FIELD.interface, ["s", name]);
  putField(FIELD.member, ["s", member]);
  putField(FIELD.destination, ["s", peer]);
  if (args.length > 0) putField(FIELD.signature, ["g", args.map(([type]) => type).join("")]);
  view.setUint32(12, at - FIXED_HEADER, true);
  const bodyStart = at = aligned(at, 8);
  args.forEach(put);
  view.setUint32(4, at - bodyStart, true);
  return bytes.subarray(0, at);
}

/** Of the message that `bytes` begins with, which must hold its fixed header. */
export function lengthOf(bytes: Uint8Array): number {
  const [body, , fields] = new Reader(bytes, 4).read("(uuu)", false) as [number, number, number];
  return aligned(FIXED_HEADER + fields, 8) + body;
}

export function decode(bytes: Uint8Array): Message {
  const reader = new Reader(bytes, 12);
  const fields = new Map(reader.read("a(yv)") as [number, unknown][]);
  return {
    kind: bytes[1]!,
    sender: fields.get(FIELD.sender),
    replyTo: fields.get(FIELD.replyTo),
    body(signature): unknown {
      if (!signature) return undefined;
      if (fields.get(FIELD.signature) !== signature) throw new RangeError("unexpected signature");
      const values = reader.read(`(${signature})`) as unknown[];
      return values.length > 1 ? values : values[0];
    },
  };
}

/** Reading past the end throws a RangeError. */
class Reader {
  readonly #view: DataView;
  readonly #isLittle: boolean;

  constructor(private readonly bytes: Uint8Array, private at: number) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#isLittle = bytes[0] === LITTLE_ENDIAN;
  }

  read(type: string, aligns = true): unknown {
    const code = type[0]!;
    if (aligns) this.at = aligned(this.at, ALIGNMENT[code] ?? 4);
    switch (code) {
      case "y":
        return this.#view.getUint8(this.#take(1));
      case "n":
      case "q":
        return this.#view.getInt16(this.#take(2), this.#isLittle);
      case "i":
        return this.#view.getInt32(this.#take(4), this.#isLittle);
      case "b":
      case "u":
        return this.#view.getUint32(this.#take(4), this.#isLittle);
      case "d":
        return this.#view.getFloat64(this.#take(8), this.#isLittle);
      case "s":
      case "o":
      case "g": {
        const start = this.#take(this.read(code === "g" ? "y" : "u") as number + 1);
        return decoder.decode(this.bytes.subarray(start, this.at - 1));
      }
      case "v": {
        const inner = this.read("g") as string;
        if (!PLAIN_VARIANT.test(inner)) throw new RangeError("unexpected variant");
        return this.read(inner);
      }
      case "a":
        return this.#array(type.slice(1));
      default:
        return membersOf(type).map((member) => this.read(member));
    }
  }

  #array(type: string): unknown[] {
    const length = this.read("u") as number;
    this.at = aligned(this.at, ALIGNMENT[type[0]!] ?? 4);
    const items = [];
    for (const end = this.at + length; this.at < end;) items.push(this.read(type));
    return items;
  }

  #take(count: number): number {
    if (this.at + count > this.bytes.length) throw new RangeError("message too short");
    return (this.at += count) - count;
  }
}

/** The whole types between the brackets of a structure or a dictionary's entry. */
function membersOf(type: string): string[] {
  const members = [];
  for (let at = 1, start = 1, depth = 0; at < type.length - 1; at++) {
    if ("({".includes(type[at]!)) depth++;
    if (")}".includes(type[at]!)) depth--;
    if (depth === 0 && type[at] !== "a") members.push(type.slice(start, start = at + 1));
  }
  return members;
}
