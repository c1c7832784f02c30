// Which key gives which keysym. What the layout lacks is put on a key that it leaves free.
import { ToolError } from "../tool.ts";
import type { Display } from "./display.ts";
import { keysymNamed } from "./keysyms.ts";

interface Key {
  keycode: number;
  isShifted: boolean;
}

/** Only the layout's first group is used, without and with Shift. Nothing then depends on dead keys or AltGr. */
export class Keymap {
  #own = new Map<number, Key>();
  /** The free keycodes and what each was last given, least recently used first. */
  readonly #spare = new Map<number, number>();

  constructor(private readonly display: Display) {}

  /** How many keysyms can be borrowed at a time. */
  get capacity(): number {
    return this.#spare.size;
  }

  /** Any program may have changed the layout since the last look. */
  async read(): Promise<void> {
    const { min_keycode: first, max_keycode: last } = this.display.setup;
    const rows = await this.display.ask<number[][]>("GetKeyboardMapping", first, last - first + 1);
    this.#own = new Map();
    for (const [index, row] of rows.entries()) {
      const keycode = first + index;
      if (index === 0) continue; // Toolkits ignore the lowest keycode.
      if (!row.some(Boolean)) this.#spare.set(keycode, 0);
      else if (this.#spare.get(keycode) !== row[0]) this.#spare.delete(keycode);
      if (this.#spare.has(keycode)) continue;
      row.slice(0, 2).forEach((keysym, level) => this.#own.getOrInsert(keysym, { keycode, isShifted: level === 1 }));
    }
  }

  /** The keysyms of a chord that need a free key. */
  lacking(chord: number[]): number[] {
    return chord.filter((keysym) => !this.#ownKey(keysym, chord));
  }

  /** Whether borrowing these would take a key from another keysym. */
  displaces(keysyms: Set<number>): boolean {
    const given = [...this.#spare.values()];
    return keysyms.difference(new Set(given)).size > given.filter((keysym) => !keysym).length;
  }

  borrow(keysyms: Set<number>): void {
    const given = new Map([...this.#spare].map(([keycode, keysym]) => [keysym, keycode]));
    const free = [...this.#spare].filter(([, keysym]) => !keysyms.has(keysym))
      .sort(([, a], [, b]) => Math.sign(a) - Math.sign(b));
    for (const keysym of keysyms) {
      const keycode = given.get(keysym) ?? free.shift()?.[0];
      if (!keycode) throw new ToolError("The keyboard layout has no free key. Use set_clipboard, and paste.");
      const shifted = isBetween(keysym, "a", "z") ? keysym - 0x20 : keysym;
      if (!given.has(keysym)) this.display.send("ChangeKeyboardMapping", keycode, 2, [keysym, shifted]);
      this.#spare.delete(keycode);
      this.#spare.set(keycode, keysym);
    }
  }

  /** What to press, in order, once what it lacks has been borrowed. */
  keycodes(chord: number[]): number[] {
    const keycodes = chord.flatMap((keysym) => {
      const key = this.#ownKey(keysym, chord);
      if (!key) return [...this.#spare].find(([, given]) => given === keysym)![0];
      return key.isShifted ? [this.#shift!, key.keycode] : key.keycode;
    });
    return [...new Set(keycodes)];
  }

  get #shift(): number | undefined {
    return this.#own.get(SHIFT)?.keycode;
  }

  #ownKey(keysym: number, chord: number[]): Key | undefined {
    const key = this.#own.get(keysym);
    // Where digits need Shift, ctrl+1 would otherwise arrive as ctrl+shift+1.
    const mayShift = this.#shift && !(chord.length > 1 && isBetween(keysym, "0", "9"));
    return key?.isShifted && !mayShift ? undefined : key;
  }
}

const SHIFT = keysymNamed("Shift_L");

function isBetween(keysym: number, first: string, last: string): boolean {
  return keysym >= first.charCodeAt(0) && keysym <= last.charCodeAt(0);
}
