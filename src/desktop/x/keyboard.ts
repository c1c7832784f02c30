import { sleep } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import type { Display } from "./display.ts";
import { Keymap } from "./keymap.ts";
import { keysymNamed, keysymOfCharacter, parseChords } from "./keysyms.ts";
import type { Pacing } from "./pacing.ts";
import type { Windows } from "./windows.ts";
import { Xkb } from "./xkb.ts";

/** Keys that are sent together. The window must read them before it is sent more, so a cancel leaves little queued. */
interface Burst {
  chords: number[][];
  borrowed: Set<number>;
}

const BURST = 64;
const READ_MS = 10_000;
/** For a window that cannot say what it has read: how long a changed key keeps its meaning. */
const UNCONFIRMED_MS = 1000;
const NOT_READING = "The window is not reading its keys, and may still take them later.";
const MAX_DEPTH = 16;
const POINTER_ROOT = 1;
const RETURN = keysymNamed("Return");

export class Keyboard {
  readonly #display: Display;
  readonly #keymap: Keymap;
  /** Borrowed keys that were pressed, and may not have been read yet. */
  #unread?: { window: number; at: number };

  constructor(private readonly windows: Windows, private readonly pacing: Pacing) {
    this.#display = windows.display;
    this.#keymap = new Keymap(this.#display);
  }

  /** Resolves once the focused window has read all of it. Gives that window's title. */
  async type(text: string, signal: AbortSignal): Promise<string> {
    const chords = [...text.replace(/\r\n?/g, "\n")].map((character) => [keysymOfCharacter(character)]);
    return await this.#withoutLocks(signal, async () => {
      const target = await this.windows.active();
      if (!target) throw new ToolError("No window has the focus, so nothing was typed.");
      const window = Number(target.id);
      const { capacity } = this.#keymap;
      if (new Set(this.#keymap.lacking(chords.flat())).size > capacity && !await this.pacing.answers(window)) {
        throw new ToolError(
          `This window takes at most ${capacity} different characters from outside the keyboard's layout in one ` +
            "call. Nothing was typed. Type it in parts, or use set_clipboard and paste.",
        );
      }
      let sent = 0;
      const stopped = (why: string): ToolError =>
        new ToolError(`${why} ${sent} of ${chords.length} characters were sent. Look before typing again.`);
      for (const burst of this.#inBursts(chords)) {
        if (!await this.#borrow(burst, window, signal)) throw stopped(NOT_READING);
        if (!await this.#strikeIfFocused(burst, window)) throw stopped("The window lost the focus.");
        sent += burst.chords.length;
        const reading = await this.pacing.application(window, READ_MS, signal);
        if (reading === "read") this.#unread = undefined;
        if (reading === "busy") throw stopped(NOT_READING);
        // A last Return may well close a dialog.
        if (reading === "gone" && (sent < chords.length || !text.endsWith("\n"))) throw stopped("The window closed.");
      }
      return target.title;
    });
  }

  /** Needs no window, since the keys may be the window manager's. */
  async press(keys: string, signal: AbortSignal): Promise<void> {
    const chords = parseChords(keys);
    await this.#withoutLocks(signal, async (xkb) => {
      const window = await this.windows.activeId();
      const undo = await this.#keymap.overlay(xkb, chords.filter((chord) => chord.length > 1));
      try {
        if (undo && !await this.#learnsKeys(window, signal)) throw new ToolError(NOT_READING);
        for (const burst of this.#inBursts(chords)) {
          if (!await this.#borrow(burst, window, signal)) throw new ToolError(NOT_READING);
          this.#strike(burst, window);
        }
        if (undo && !await this.#reads(window, performance.now(), READ_MS, signal)) throw new ToolError(NOT_READING);
      } finally {
        undo?.();
      }
    });
  }

  /** Sets Caps Lock and a second layout aside meanwhile. */
  #withoutLocks<T>(signal: AbortSignal, act: (xkb: Xkb) => Promise<T>): Promise<T> {
    return this.#display.inTurn(signal, async () => {
      const [xkb] = await Promise.all([Xkb.of(this.#display), this.#keymap.read()]);
      const before = await xkb.state();
      if (before.baseMods) await this.#liftKeys(xkb);
      xkb.lock(0, 0);
      try {
        return await act(xkb);
      } finally {
        // The keys may themselves have been Caps Lock or a change of layout.
        const after = await xkb.state();
        xkb.lock(before.lockedMods ^ after.lockedMods, before.lockedGroup + after.lockedGroup);
      }
    });
  }

  async #liftKeys(xkb: Xkb): Promise<void> {
    const down = await this.#display.ask<Uint8Array>("QueryKeymap");
    for (let keycode = 0; keycode < 256; keycode++) {
      if (down[keycode >> 3]! & 1 << (keycode & 7)) this.#display.fake("keyUp", keycode);
    }
    if ((await xkb.state()).baseMods) throw new ToolError("Someone is holding a modifier key, so no key was pressed.");
  }

  #inBursts(chords: number[][]): Burst[] {
    const bursts: Burst[] = [];
    for (const chord of chords) {
      const lacking = new Set(this.#keymap.lacking(chord));
      const last = bursts.at(-1);
      const borrowed = last?.borrowed.union(lacking) ?? lacking;
      // What follows a Return may find another window.
      const isOpen = last && last.chords.length < BURST && !last.chords.at(-1)!.includes(RETURN);
      if (isOpen && borrowed.size <= this.#keymap.capacity) {
        last.borrowed = borrowed;
        last.chords.push(chord);
      } else bursts.push({ chords: [chord], borrowed: lacking });
    }
    return bursts;
  }

  /**
   * A program looks a key up only when it reads the event, so until then the key must keep its meaning. False when
   * the focused window does not catch up.
   */
  async #borrow({ borrowed }: Burst, focused: number, signal: AbortSignal): Promise<boolean> {
    if (this.#unread && this.#keymap.displaces(borrowed)) {
      const { window, at } = this.#unread;
      const isRead = await this.#reads(window, at, window === focused ? READ_MS : UNCONFIRMED_MS, signal);
      if (!isRead && window === focused) return false;
    }
    signal.throwIfAborted();
    const isReady = !this.#keymap.borrow(borrowed) || await this.#learnsKeys(focused, signal);
    signal.throwIfAborted();
    return isReady;
  }

  /** Chromium hears of a changed key on a second connection, which it has read by its second answer on the first. */
  async #learnsKeys(window: number, signal: AbortSignal): Promise<boolean> {
    const answers = async (): Promise<boolean> => await this.pacing.application(window, READ_MS, signal) !== "busy";
    return await answers() && await answers();
  }

  async #reads(window: number, pressedAt: number, ms: number, signal: AbortSignal): Promise<boolean> {
    const reading = await this.pacing.application(window, ms, signal);
    if (reading === "unknown") await sleep(pressedAt + UNCONFIRMED_MS - performance.now(), signal);
    return reading !== "busy";
  }

  /** Other programs wait meanwhile, so the focus cannot move between the look and the keys. */
  async #strikeIfFocused(burst: Burst, window: number): Promise<boolean> {
    this.#display.send("GrabServer");
    try {
      let { focus } = await this.#display.ask<{ focus: number }>("GetInputFocus");
      // A toolkit may give the focus to a part of its window.
      for (let depth = 0; depth < MAX_DEPTH && focus > POINTER_ROOT && focus !== window; depth++) {
        ({ parent: focus } = await this.#display.ask<{ parent: number }>("QueryTree", focus));
      }
      if (focus === window) this.#strike(burst, window);
      return focus === window;
    } finally {
      this.#display.send("UngrabServer");
    }
  }

  /** Every key goes down and up in one go, so none can be left down. */
  #strike({ chords, borrowed }: Burst, window: number): void {
    for (const keycodes of chords.map((chord) => this.#keymap.keycodes(chord))) {
      for (const keycode of keycodes) this.#display.fake("keyDown", keycode);
      for (const keycode of keycodes.reverse()) this.#display.fake("keyUp", keycode);
    }
    if (borrowed.size > 0) this.#unread = { window, at: performance.now() };
  }
}
