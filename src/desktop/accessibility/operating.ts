// Clicking, focusing and setting widgets, each checked against what the widget then says.
import { type Call, ToolError } from "../tool.ts";
import { plain, quoted } from "../words.ts";
import { Arranging } from "../x/arranging.ts";
import { centreOf } from "./areas.ts";
import { summaryOf } from "./lines.ts";
import { MAX_TEXT, wholeText } from "./reading.ts";
import type { View } from "./view.ts";
import { DIALOGS, MEASURES, SWITCHES } from "./vocabulary.ts";
import { isDisabled, isOn, labelOf, type Surface, takesText, type Widget } from "./widget.ts";

const EFFECT_MS = 3000;
const ENABLING_MS = 500;
const MAX_OPTIONS = 1000;
const SCROLL_ANYWHERE = 6;
const UNUSED_BUTTON = 10;
const POINTER: Record<string, [button: number, times: number]> = { click: [1, 1], double: [1, 2], right: [3, 1] };
const YES = /^(true|yes|on|checked|selected|1|x)$/;
const NO = /^(false|no|off|unchecked|0|)$/;

/** A window, and its application's popups, which may lie over it. */
export function around({ node: top }: Surface): (other: Surface) => boolean {
  return ({ node, window }) => node.peer === top.peer && (node.id === top.id || !window);
}

export class Operating {
  /** Stands in for the first look, unless something is done or waited for before that. */
  #seen?: View;

  private constructor(private readonly call: Call, readonly ref: string, private widget: Widget) {}

  /** `seen` is a view `around` its window, from a moment ago. */
  static async on(ref: string, call: Call, seen?: View): Promise<Operating> {
    const widget = await call.desktop.accessibility.refs.resolve(ref, MAX_TEXT);
    const operating = new Operating(call, ref, widget);
    if (!isDisabled(widget)) operating.#seen = seen;
    // A form enables its button a moment after the last field is filled.
    if (isDisabled(widget) && !await operating.#becomes((now) => !isDisabled(now), ENABLING_MS)) {
      throw operating.#error("is disabled");
    }
    return operating;
  }

  async click(action = "click"): Promise<string> {
    const { node, surface, role } = this.widget;
    const before = this.widget;
    const actions = await node.actions();
    const asked = plain(action);
    const index = asked === "click" ? actions.length > 0 ? 0 : -1 : actions.map(plain).indexOf(asked);
    // In GTK, a button's own action is a click, and a row's activation is a double click.
    const gesture = Object.hasOwn(POINTER, asked)
      ? asked
      : index < 0 || surface.isChromium
      ? undefined
      : asked === "activate" && !takesText(before)
      ? "double"
      : actions.length === 1
      ? "click"
      : undefined;
    if (!gesture && index < 0) {
      throw this.#error(
        `has no such action. It has: ${[...new Set([...Object.keys(POINTER), ...actions])].filter(Boolean).join(", ")}`,
      );
    }
    const shown = await this.#reveal();
    // GTK answers nothing while a dialog that an action opened is up, so there the pointer does it.
    const usesPointer = gesture && shown.inView && (!surface.isChromium || index < 0 || !before.isClickable);
    this.call.signal.throwIfAborted();
    if (usesPointer) {
      await this.#closePopups(shown);
      await this.call.desktop.mouse.click(centreOf(shown.inView!), ...POINTER[gesture]!, this.call.signal);
    } else if (index < 0 || !await node.does("Action.DoAction", ["i", index])) {
      throw this.#error("could not be clicked. Scroll it into view");
    }
    const flips = asked === "click" && (role === "check box" || (role === "radio button" && !isOn(before)));
    const after = flips ? await this.#becomes((widget) => isOn(widget) !== isOn(before)).catch(() => true) : true;
    if (!after) throw this.#error("was clicked and did not change");
    return `Clicked ${this.ref} ${flips ? summaryOf(this.widget) : this.#title}.`;
  }

  async focus(): Promise<string> {
    const { node, states, surface } = this.widget;
    const shown = await this.#reveal();
    if (node.id === surface.node.id) return `Activated ${this.ref} ${this.#title}.`;
    if (!states.has("focusable") && !takesText(shown)) throw this.#error("cannot take the focus");
    // Taking the focus again would select all that a field holds.
    if (!shown.states.has("focused") && !await node.does("Component.GrabFocus")) {
      if (!takesText(shown) || !shown.inView) throw this.#error("did not take the focus. Try ui_click");
      await this.call.desktop.mouse.click(centreOf(shown.inView), 1, 1, this.call.signal);
    }
    if (!await this.#becomes(({ states }) => states.has("focused"))) {
      throw this.#error("did not take the focus. Try ui_click");
    }
    return `Focused ${this.ref} ${this.#title}.`;
  }

  /** Gives a field of any kind the value that a person would write for it. */
  async set(value: string): Promise<string> {
    const { role, interfaces, states } = this.widget;
    if (states.has("readOnly") && takesText(this.widget)) throw this.#error("is read-only");
    if (SWITCHES.has(role)) await this.#switch(plain(value));
    else if (interfaces.has("Value") && (MEASURES.has(role) || interfaces.has("EditableText"))) {
      await this.#setNumber(value);
    } else if (takesText(this.widget)) await this.#write(value.replace(/\r\n?/g, "\n"));
    else if (role === "combo box") await this.#choose(value);
    else throw this.#error("takes no text. ui_find with role entry finds the fields");
    return `${this.ref} ${summaryOf(this.widget)}`;
  }

  async #switch(value: string): Promise<void> {
    if (!YES.test(value) && !NO.test(value)) throw this.#error("takes true or false");
    if (isOn(this.widget) === YES.test(value)) return;
    if (this.widget.role.startsWith("radio") && NO.test(value)) throw this.#error("goes off when another is chosen");
    await this.click();
    if (!await this.#becomes((widget) => isOn(widget) === YES.test(value))) throw this.#error("did not change");
  }

  async #setNumber(value: string): Promise<void> {
    const { node } = this.widget;
    const [least, most] = await Promise.all([
      node.number("Value", "MinimumValue"),
      node.number("Value", "MaximumValue"),
    ]);
    const number = value.trim() ? Number(value) : NaN;
    if (!(number >= least && number <= most)) throw this.#error(`takes a number from ${least} to ${most}`);
    await this.#reveal();
    await node.setValue(number);
    await this.#expect(({ text }) => Math.abs(parseFloat(text) - number) <= 1e-6 * Math.abs(number));
  }

  async #write(text: string): Promise<void> {
    const { node, role, interfaces, states } = this.widget;
    const { desktop: { keyboard }, signal } = this.call;
    if (text.includes("\n") && !states.has("multiLine")) throw this.#error("holds only one line");
    if (interfaces.has("EditableText")) {
      if (!states.has("editable")) throw this.#error("is read-only");
      await this.#reveal();
      await node.does("EditableText.SetTextContents", ["s", text]);
    } else {
      // Typed, a tab would move on and put the rest into another field.
      if (/[^\P{Cc}\n]/u.test(text)) {
        throw this.#error("must be typed into, so its text cannot hold tabs or control characters");
      }
      await this.focus();
      await keyboard.press("ctrl+a", signal);
      if (!text) await keyboard.press("BackSpace", signal);
      for (const [index, line] of text.split("\n").entries()) {
        // Return alone sends the message in many a page.
        if (index > 0) await keyboard.press("shift+Return", signal);
        if (line) await keyboard.type(line, signal);
      }
    }
    const same = (held: string): string =>
      interfaces.has("EditableText") ? held : held.replaceAll("\u00a0", " ").replace(/\n$/, "");
    await this.#expect(
      (widget) =>
        role === "password"
          ? [[...text].length, text.length].includes(widget.length)
          : same(widget.text) === same(text),
      text.length,
    );
  }

  async #choose(value: string): Promise<void> {
    const { node, surface } = this.widget;
    const list = await node.child(0);
    const nodes = (await list?.children() ?? []).slice(0, MAX_OPTIONS);
    const names = await Promise.all(nodes.map((option) => option.name()));
    const partial = names.filter((name) => plain(name).includes(plain(value)));
    const name = names.find((name) => plain(name) === plain(value)) ?? (partial.length === 1 ? partial[0] : undefined);
    if (name === undefined) {
      const options = names.slice(0, 30).map((name) => quoted(name, 40)).join(", ");
      throw this.#error(
        options ? `has no such option. It has: ${options}` : "lists its options only when open. Use ui_click",
      );
    }
    await this.#reveal();
    const index = names.indexOf(name);
    if (surface.isChromium) await nodes[index]!.does("Action.DoAction", ["i", 0]);
    else await node.does("Selection.SelectChild", ["i", index]);
    await this.#expect(({ text }) => plain(text) === plain(name));
  }

  /** Brings its window to the front and itself into view, and gives it as it then is on screen. */
  async #reveal(): Promise<Widget> {
    const { desktop: { accessibility, windows }, signal } = this.call;
    const { node, surface, surface: { window }, floats } = this.widget;
    // Activating a window would close its open menu.
    if (window && !floats && (await windows.active())?.id !== window.id) {
      this.#seen = undefined;
      await this.#checkModal();
      await (await Arranging.of(windows, window.id, signal)).activate();
    }
    const look = async (scrolled: boolean): Promise<Widget | undefined> => {
      const view = this.#seen ?? await accessibility.look({ scrolled, only: around(surface) }, signal);
      this.#seen = undefined;
      const found = view.all.find((widget) => widget.node.id === node.id);
      if (!found?.inView || view.isExposed(found, centreOf(found.inView)) || found.surface.isChromium) return found;
      if (view.at(centreOf(found.inView))?.floats) throw this.#error("is under an open menu. Press Escape first");
      return { ...found, inView: undefined };
    };
    const found = await look(false);
    if (found) return found;
    if (this.widget.surface.isChromium) await node.does("Component.ScrollTo", ["u", SCROLL_ANYWHERE]);
    else if (this.widget.states.has("focusable") && !floats) await node.does("Component.GrabFocus");
    const shown = await accessibility.until(() => look(false), floats ? 0 : EFFECT_MS / 3, signal) ?? await look(true);
    if (!shown) throw this.#error("is not on screen now. Open its menu, tab or dialog first");
    return shown;
  }

  /** An open list, such as a field's completions, holds the pointer. A click outside it would do no more than close it. */
  async #closePopups({ role, floats, states, inView }: Widget): Promise<void> {
    const { desktop: { mouse, windows, pacing }, signal } = this.call;
    const worksPopups = floats || (role === "menu" && states.has("selected")) || this.widget.surface.isChromium;
    if (worksPopups || (await windows.menus()).length === 0) return;
    // Should the list go by itself meanwhile, Escape would cancel the dialog, and a real button would click twice.
    await mouse.click(centreOf(inView!), UNUSED_BUTTON, 1, signal);
    await pacing.application(await windows.activeId(), EFFECT_MS, signal);
  }

  /** A person could not reach it either, and the application does not expect them to. */
  async #checkModal(): Promise<void> {
    const { node: top } = this.widget.surface;
    if ((await top.states()).has("modal")) return;
    const { desktop: { accessibility }, signal } = this.call;
    const { windows } = await accessibility.look(
      { only: ({ node }) => node.peer === top.peer && node.id !== top.id },
      signal,
    );
    const dialog = windows.find(({ states, role }) => states.has("modal") && DIALOGS.has(role));
    if (dialog) throw this.#error(`is behind the dialog ${quoted(dialog.name)}. Answer that first`);
  }

  async #expect(isRight: (widget: Widget) => boolean, typed = 0): Promise<void> {
    if (await this.#becomes(isRight, EFFECT_MS + 5 * typed)) return;
    const { role, text, length } = this.widget;
    throw this.#error(
      `did not take the value. It holds ${role === "password" ? `${length} characters` : quoted(text)}`,
    );
  }

  async #becomes(isRight: (widget: Widget) => boolean, ms = EFFECT_MS): Promise<boolean> {
    const { desktop: { accessibility }, signal } = this.call;
    const check = async (): Promise<boolean> => {
      this.widget = await accessibility.refs.resolve(this.ref, MAX_TEXT);
      return isRight(Object.assign(this.widget, { text: await wholeText(this.widget, signal) }));
    };
    // Not every change has an event, so there is one more look at the end.
    return await accessibility.until(check, ms, signal) ?? await check();
  }

  get #title(): string {
    const label = labelOf(this.widget) || (takesText(this.widget) ? "" : this.widget.text);
    return `${this.widget.role}${label && ` ${quoted(label, 80)}`}`;
  }

  #error(problem: string): ToolError {
    return new ToolError(`The ${this.#title} (${this.ref}) ${problem}.`);
  }
}
