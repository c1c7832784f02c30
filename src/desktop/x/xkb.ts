// The few requests of the X Keyboard Extension that typing needs.
import { Buffer } from "node:buffer";
import type { Display, Extension } from "./display.ts";

export interface KeyboardState {
  baseMods: number;
  lockedMods: number;
  lockedGroup: number;
}

const CORE_KEYBOARD = 0x100;
const ALL_BUT_NUM_LOCK = 0xff & ~0x10;
const GET_MAP = { code: 8, length: 28, replyHead: 32 };
const SET_MAP = { code: 9, length: 36 };
const KEY_SYMS = 2;
/** Where a key's record says how many levels a group has and how many keysyms follow, and where they start. */
const KEY = { width: 5, count: 6, keysyms: 8 };

export class Xkb {
  private constructor(private readonly display: Display, private readonly extension: Extension) {}

  static async of(display: Display): Promise<Xkb> {
    return new Xkb(display, await display.extension("xkb"));
  }

  state(): Promise<KeyboardState> {
    return new Promise((resolve, reject) =>
      this.extension.GetState!(
        CORE_KEYBOARD,
        (error: unknown, state: KeyboardState) => error ? reject(error) : resolve(state),
      )
    );
  }

  /** Num Lock is left as it is. */
  lock(mods: number, group: number): void {
    const locked = mods & ALL_BUT_NUM_LOCK;
    this.extension.LatchLockState!(CORE_KEYBOARD, ALL_BUT_NUM_LOCK, locked, true, group, 0xff, 0, false, 0);
  }

  /** Changes a key's first levels, and gives what undoes that exactly, which the core protocol cannot. */
  async replace(keycode: number, levels: number[]): Promise<() => void> {
    const request = this.#request(GET_MAP.code, GET_MAP.length);
    request.writeUInt16LE(KEY_SYMS, 8);
    request.set([keycode, 1], 12);
    const original = Buffer.from((await this.display.askRaw(request)).subarray(GET_MAP.replyHead));
    const changed = Buffer.from(original);
    levels.slice(0, Math.min(original[KEY.width]!, original.readUInt16LE(KEY.count)))
      .forEach((keysym, level) => changed.writeUInt32LE(keysym, KEY.keysyms + 4 * level));
    this.#setKey(keycode, changed);
    return () => this.#setKey(keycode, original);
  }

  #setKey(keycode: number, record: Buffer): void {
    const request = this.#request(SET_MAP.code, SET_MAP.length + record.length);
    request.writeUInt16LE(KEY_SYMS, 6);
    request.set([this.display.setup.min_keycode, this.display.setup.max_keycode, 0, 0, keycode, 1], 10);
    request.writeUInt16LE(record.readUInt16LE(KEY.count), 16);
    request.set(record, SET_MAP.length);
    this.display.sendRaw(request);
  }

  #request(code: number, length: number): Buffer {
    const request = Buffer.alloc(length);
    request.set([Number(this.extension.majorOpcode), code]);
    request.writeUInt16LE(length / 4, 2);
    request.writeUInt16LE(CORE_KEYBOARD, 4);
    return request;
  }
}
