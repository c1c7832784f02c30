import { sleep } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import type { Display, Extension } from "./display.ts";
import { Keymap } from "./keymap.ts";
import { keysymNamed, keysymOfCharacter, parseChords } from "./keysyms.ts";
import type { Pacing } from "./pacing.ts";
import type { Windows } from "./windows.ts";

/** Keys that are sent together. The window must read them before it is sent more, so a cancel leaves little queued. */
interface Burst {
  chords: number[][];
  borrowed: Set<number>;
}

interface State {
  baseMods: number;
  lockedMods: number;
  lockedGroup: number;
}

const BURST = 64;
const READ_MS = 10_000;
/** For a window that cannot say what it has read: how long a borrowed key keeps its meaning. */
const UNCONFIRMED_MS = 1000;
const MAX_DEPTH = 16;
const POINTER_ROOT = 1;
const CORE_KEYBOARD = 0x100;
const ALL_BUT_NUM_LOCK = 0xff & ~0x10;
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
    return await this.#play(chords, signal, async (bursts) => {
      const target = await this.windows.active();
      if (!target) throw new ToolError("No window has the focus, so nothing was typed.");
      const window = Number(target.id);
      const foreign = new Set(bursts.flatMap(({ borrowed }) => [...borrowed]));
      if (foreign.size > this.#keymap.capacity && !await this.pacing.answers(window)) {
        throw new ToolError(
          `This window takes at most ${this.#keymap.capacity} different characters from outside the keyboard's ` +
            "layout in one call. Nothing was typed. Type it in parts, or use set_clipboard and paste.",
        );
      }
      let sent = 0;
      const stopped = (why: string): ToolError =>
        new ToolError(`${why} ${sent} of ${chords.length} characters were sent. Look before typing again.`);
      for (const burst of bursts) {
        await this.#makeRoom(burst, window, signal);
        // Other programs wait meanwhile, so the focus cannot move between the look and the keys.
        this.#display.send("GrabServer");
        try {
          if (!await this.#hasFocus(window)) throw stopped("The window lost the focus.");
          this.#strike(burst, window);
        } finally {
          this.#display.send("UngrabServer");
        }
        sent += burst.chords.length;
        const reading = await this.pacing.application(window, READ_MS, signal);
        if (reading === "read") this.#unread = undefined;
        if (reading === "busy") throw stopped("The window is not reading its keys, and may still take them later.");
        // A last Return may well close a dialog.
        if (reading === "gone" && (sent < chords.length || !text.endsWith("\n"))) throw stopped("The window closed.");
      }
      return target.title;
    });
  }

  /** Needs no window, and does not wait for one, since the keys may be the window manager's. */
  async press(keys: string, signal: AbortSignal): Promise<void> {
    await this.#play(parseChords(keys), signal, async (bursts) => {
      for (const burst of bursts) {
        const window = await this.windows.activeId();
        await this.#makeRoom(burst, window, signal);
        this.#strike(burst, window);
      }
    });
  }

  /** Sets Caps Lock and a second layout aside meanwhile. */
  #play<T>(chords: number[][], signal: AbortSignal, act: (bursts: Burst[]) => Promise<T>): Promise<T> {
    return this.#display.inTurn(signal, async () => {
      const [xkb] = await Promise.all([this.#display.extension("xkb"), this.#keymap.read()]);
      const lock = (mods: number, group: number): unknown =>
        xkb.LatchLockState!(CORE_KEYBOARD, ALL_BUT_NUM_LOCK, mods & ALL_BUT_NUM_LOCK, true, group, 0xff, 0, false, 0);
      const before = await stateOf(xkb);
      if (before.baseMods) await this.#liftKeys(xkb);
      lock(0, 0);
      try {
        return await act(this.#inBursts(chords));
      } finally {
        // The keys may themselves have been Caps Lock or a change of layout.
        const after = await stateOf(xkb);
        lock(before.lockedMods ^ after.lockedMods, before.lockedGroup + after.lockedGroup);
      }
    });
  }

  /** X's own word, which the window manager's follows a moment later. A toolkit may focus a part of its window. */
  async #hasFocus(window: number): Promise<boolean> {
    let { focus } = await this.#display.ask<{ focus: number }>("GetInputFocus");
    for (let depth = 0; depth < MAX_DEPTH && focus > POINTER_ROOT && focus !== window; depth++) {
      ({ parent: focus } = await this.#display.ask<{ parent: number }>("QueryTree", focus));
    }
    return focus === window;
  }

  async #liftKeys(xkb: Extension): Promise<void> {
    const down = await this.#display.ask<Uint8Array>("QueryKeymap");
    for (let keycode = 0; keycode < 256; keycode++) {
      if (down[keycode >> 3]! & 1 << (keycode & 7)) this.#display.fake("keyUp", keycode);
    }
    if ((await stateOf(xkb)).baseMods) throw new ToolError("Someone is holding a modifier key, so no key was pressed.");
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
        Object.assign(last, { borrowed }).chords.push(chord);
      } else bursts.push({ chords: [chord], borrowed: lacking });
    }
    return bursts;
  }

  /** Every key goes down and up in one go, so none can be left down. */
  #strike({ chords, borrowed }: Burst, window: number): void {
    this.#keymap.borrow(borrowed);
    for (const keycodes of chords.map((chord) => this.#keymap.keycodes(chord))) {
      for (const keycode of keycodes) this.#display.fake("keyDown", keycode);
      for (const keycode of keycodes.reverse()) this.#display.fake("keyUp", keycode);
    }
    if (borrowed.size > 0) this.#unread = { window, at: performance.now() };
  }

  /** A program looks a key up only when it reads the event, so until then the key must keep its meaning. */
  async #makeRoom({ borrowed }: Burst, focused: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (!this.#unread || !this.#keymap.displaces(borrowed)) return;
    const { window, at } = this.#unread;
    const reading = await this.pacing.application(window, window === focused ? READ_MS : UNCONFIRMED_MS, signal);
    if (reading === "busy" && window === focused) throw new ToolError("The window is not reading its keys.");
    if (reading === "unknown") await sleep(at + UNCONFIRMED_MS - performance.now(), signal);
    signal.throwIfAborted();
    this.#unread = undefined;
  }
}

function stateOf(xkb: Extension): Promise<State> {
  return new Promise((resolve, reject) =>
    xkb.GetState!(CORE_KEYBOARD, (error: unknown, state: State) => error ? reject(error) : resolve(state))
  );
}
