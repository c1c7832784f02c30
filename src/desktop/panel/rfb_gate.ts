// Reads what a viewer says in RFB (RFC 6143), and lets its input through only while it has the controls.
const VERSION = new TextEncoder().encode("RFB 003.008\n");
const NO_SECURITY = 1;
const SHARED = 1;
const MAX_MESSAGE = 256 << 10;

const TYPE = {
  pixelFormat: 0,
  encodings: 2,
  updateRequest: 3,
  key: 4,
  pointer: 5,
  clipboard: 6,
  continuousUpdates: 150,
  fence: 248,
  resize: 251,
  scancodeKey: 255,
};
const WATCHING = [TYPE.pixelFormat, TYPE.updateRequest, TYPE.continuousUpdates, TYPE.fence];
/** With this encoding some pointer messages are a byte longer, and the server would cut the stream elsewhere than we. */
const EXTENDED_BUTTONS = -316;
const MAX_HELD_KEYS = 256;

/** For each type, how many bytes tell its length, and that length. */
const LENGTHS: Record<number, [head: number, rest?: (head: DataView) => number]> = {
  [TYPE.pixelFormat]: [20],
  [TYPE.encodings]: [4, (head) => 4 * head.getUint16(2)],
  [TYPE.updateRequest]: [10],
  [TYPE.key]: [8],
  [TYPE.pointer]: [6],
  [TYPE.clipboard]: [8, (head) => Math.abs(head.getInt32(4))],
  [TYPE.continuousUpdates]: [10],
  [TYPE.fence]: [9, (head) => head.getUint8(8)],
  [TYPE.resize]: [8, (head) => 16 * head.getUint8(6)],
  [TYPE.scancodeKey]: [12, (head) => head.getUint8(1) === 0 ? 0 : Infinity],
};

export class RfbGate {
  #pending: Uint8Array = new Uint8Array();
  /** What is still to be said before the first message. Any ClientInit counts as shared, so that it evicts nobody. */
  readonly #handshake = [VERSION, Uint8Array.of(NO_SECURITY), Uint8Array.of(SHARED)];
  /** For each key or button that is down, the message that lets it go. */
  readonly #held = new Map<string, Uint8Array>();

  /** What the server may be sent of `chunk`. Throws at anything that it cannot follow. */
  pass(chunk: Uint8Array, hasControls: boolean): Uint8Array {
    this.#pending = joined([this.#pending, chunk]);
    const passed: Uint8Array[] = [];
    for (let length; (length = this.#nextLength()) <= this.#pending.length;) {
      const message = this.#pending.slice(0, length);
      this.#pending = this.#pending.subarray(length);
      if (this.#handshake.length > 0) passed.push(this.#greet(message));
      else if (message[0] === TYPE.encodings) passed.push(withoutExtendedButtons(message));
      else if (WATCHING.includes(message[0]!)) passed.push(message);
      else if (hasControls && message[0] !== TYPE.resize) passed.push(this.#noting(message));
    }
    return joined(passed);
  }

  /** The messages that let go of all that this viewer holds down. */
  letGo(): Uint8Array {
    const messages = joined([...this.#held.values()].reverse());
    this.#held.clear();
    return messages;
  }

  #nextLength(): number {
    const pending = this.#pending;
    if (this.#handshake.length > 0 || pending.length === 0) return this.#handshake[0]?.length ?? 1;
    const [head, rest] = LENGTHS[pending[0]!] ?? [Infinity];
    const length = head + (rest && pending.length >= head ? rest(viewOf(pending)) : 0);
    if (length > MAX_MESSAGE) throw new RangeError("an RFB message is unknown or too long");
    return length;
  }

  #greet(said: Uint8Array): Uint8Array {
    const expected = this.#handshake.shift()!;
    if (this.#handshake.length > 0 && said.join() !== expected.join()) throw new RangeError("not RFB 3.8");
    return expected;
  }

  #noting(message: Uint8Array): Uint8Array {
    if (message[0] === TYPE.clipboard) return message;
    const state = message[0] === TYPE.scancodeKey ? [2, 4] as const : [1, 2] as const;
    const name = message[0] === TYPE.pointer ? "buttons" : message.subarray(4).toHex();
    if (message.subarray(...state).some(Boolean)) this.#held.set(name, message.slice().fill(0, ...state));
    else this.#held.delete(name);
    if (this.#held.size > MAX_HELD_KEYS) throw new RangeError("too many keys are down");
    return message;
  }
}

function withoutExtendedButtons(message: Uint8Array): Uint8Array {
  const view = viewOf(message);
  const kept: Uint8Array[] = [];
  for (let at = 4; at < message.length; at += 4) {
    if (view.getInt32(at) !== EXTENDED_BUTTONS) kept.push(message.subarray(at, at + 4));
  }
  view.setUint16(2, kept.length);
  return joined([message.subarray(0, 4), ...kept]);
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function joined(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}
