import { sleep } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import type { Display } from "./display.ts";
import { keysymNamed, keysymOfCharacter, parseChords } from "./keysyms.ts";

interface Key {
  keycode: number;
  isShifted: boolean;
}

const CAPS_LOCK_MASK = 2;
/** A cancellation is noticed between bursts. */
const BURST = 64;
/** A program looks a key up when it reads the event, so a borrowed key keeps its meaning for a while. */
const BORROW_MS = 200;

export class Keyboard {
  #keys = new Map<number, Key>();
  /** Keycodes that the layout leaves free, with when each was last pressed, least recent first. */
  readonly #spare = new Map<number, number>();

  constructor(private readonly display: Display) {}

  type(text: string, signal: AbortSignal): Promise<void> {
    return this.#play([...text.replace(/\r\n?/g, "\n")].map((character) => [keysymOfCharacter(character)]), signal);
  }

  press(keys: string, signal: AbortSignal): Promise<void> {
    return this.#play(parseChords(keys), signal);
  }

  #play(chords: number[][], signal: AbortSignal): Promise<void> {
    return this.display.inTurn(signal, async () => {
      const pointer = this.display.ask<{ keyMask: number }>("QueryPointer", this.display.root);
      await this.#readLayout();
      const capsLock = keysymNamed("Caps_Lock");
      const mustLiftCapsLock = (await pointer).keyMask & CAPS_LOCK_MASK && !chords.flat().includes(capsLock);
      if (mustLiftCapsLock) await this.#strike([capsLock]);
      for (const [index, chord] of chords.entries()) {
        if (index % BURST === BURST - 1) await this.display.sync();
        if (signal.aborted) break;
        await this.#strike(chord);
      }
      if (mustLiftCapsLock) await this.#strike([capsLock]);
    });
  }

  /** Every key goes down and up in one go, so none can be left down. */
  async #strike(chord: number[]): Promise<void> {
    const keycodes = new Set<number>();
    for (const keysym of chord) {
      const { keycode, isShifted } = this.#keys.get(keysym) ?? await this.#borrowKey(keysym);
      if (isShifted) keycodes.add(this.#keys.get(keysymNamed("Shift_L"))!.keycode);
      keycodes.add(keycode);
      if (this.#spare.delete(keycode)) this.#spare.set(keycode, performance.now());
    }
    for (const keycode of keycodes) this.display.fake("keyDown", keycode);
    for (const keycode of [...keycodes].reverse()) this.display.fake("keyUp", keycode);
  }

  async #readLayout(): Promise<void> {
    const { min_keycode: first, max_keycode: last } = this.display.setup;
    const rows = await this.display.ask<number[][]>("GetKeyboardMapping", first, last - first + 1);
    this.#keys = new Map();
    for (const level of [0, 1]) {
      rows.forEach((row, index) => {
        const keysym = row[level];
        if (keysym && !this.#keys.has(keysym)) {
          this.#keys.set(keysym, { keycode: first + index, isShifted: level === 1 });
        }
      });
    }
    // Toolkits ignore the lowest keycode.
    rows.forEach((row, index) => index > 0 && !row.some(Boolean) && this.#spare.set(first + index, -Infinity));
  }

  async #borrowKey(keysym: number): Promise<Key> {
    const [keycode, lastPressed] = this.#spare.entries().next().value ?? [];
    if (keycode === undefined) throw new ToolError("The keyboard layout has no free key for one of these characters.");
    const wait = lastPressed! + BORROW_MS - performance.now();
    if (wait > 0) await this.display.sync().then(() => sleep(wait));
    for (const [old, key] of this.#keys) if (key.keycode === keycode) this.#keys.delete(old);
    this.display.send("ChangeKeyboardMapping", keycode, 2, [keysym, keysym]);
    return this.#keys.set(keysym, { keycode, isShifted: false }).get(keysym)!;
  }
}
