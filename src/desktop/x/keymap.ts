// Which key gives which keysym. What the layout lacks is put on a key that it leaves free.
import { ToolError } from "../tool.ts";
import type { Display } from "./display.ts";
import { keysymNamed } from "./keysyms.ts";
import type { Xkb } from "./xkb.ts";

interface Key {
  keycode: number;
  isShifted: boolean;
}

const SHIFT = keysymNamed("Shift_L");
/** Each row of a US keyboard, by its first keycode. */
const US_ROWS = { 10: "1234567890-=", 24: "qwertyuiop[]", 38: "asdfghjkl;'`", 51: "\\zxcvbnm,./" };
const US_KEYCODES = new Map(
  Object.entries(US_ROWS).flatMap(([first, row]) => [...row].map((key, at) => [key.charCodeAt(0), Number(first) + at])),
);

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
    return chord.filter((keysym) => !this.#ownKey(keysym));
  }

  /** Whether borrowing these would take a key from another keysym. */
  displaces(keysyms: Set<number>): boolean {
    const given = [...this.#spare.values()];
    return keysyms.difference(new Set(given)).size > given.filter((keysym) => !keysym).length;
  }

  /** Whether any key changed its meaning. */
  borrow(keysyms: Set<number>): boolean {
    const given = new Map([...this.#spare].map(([keycode, keysym]) => [keysym, keycode]));
    const free = [...this.#spare].filter(([, keysym]) => !keysyms.has(keysym))
      .sort(([, a], [, b]) => Math.sign(a) - Math.sign(b));
    for (const keysym of keysyms) {
      const keycode = given.get(keysym) ?? free.shift()?.[0];
      if (!keycode) throw new ToolError("The keyboard layout has no free key. Use set_clipboard, and paste.");
      if (!given.has(keysym)) this.display.send("ChangeKeyboardMapping", keycode, 2, levelsOf(keysym));
      this.#spare.delete(keycode);
      this.#spare.set(keycode, keysym);
    }
    return !keysyms.isSubsetOf(given);
  }

  /**
   * Chromium knows a shortcut by its key's place, and GTK by its keysym. So a key that the layout lacks, or a digit that
   * it shifts, is put where a US keyboard has it. Gives what undoes that, if there was any.
   */
  async overlay(xkb: Xkb, shortcuts: number[][]): Promise<(() => void) | undefined> {
    const undoers: (() => void)[] = [];
    for (const keysym of new Set(shortcuts.flat())) {
      const [key, keycode] = [this.#own.get(keysym), US_KEYCODES.get(keysym)];
      if (!keycode || (key && !(key.isShifted && isBetween(keysym, "0", "9")))) continue;
      undoers.push(await xkb.replace(keycode, levelsOf(keysym)));
    }
    if (undoers.length === 0) return undefined;
    await this.read();
    return () => undoers.forEach((undo) => undo());
  }

  /** What to press, in order, once what it lacks has been borrowed. */
  keycodes(chord: number[]): number[] {
    const keycodes = chord.flatMap((keysym) => {
      const key = this.#ownKey(keysym);
      if (!key) return [...this.#spare].find(([, given]) => given === keysym)![0];
      return key.isShifted ? [this.#shift!, key.keycode] : key.keycode;
    });
    return [...new Set(keycodes)];
  }

  get #shift(): number | undefined {
    return this.#own.get(SHIFT)?.keycode;
  }

  #ownKey(keysym: number): Key | undefined {
    const key = this.#own.get(keysym);
    return key?.isShifted && !this.#shift ? undefined : key;
  }
}

function levelsOf(keysym: number): number[] {
  return [keysym, isBetween(keysym, "a", "z") ? keysym - 0x20 : keysym];
}

function isBetween(keysym: number, first: string, last: string): boolean {
  return keysym >= first.charCodeAt(0) && keysym <= last.charCodeAt(0);
}
