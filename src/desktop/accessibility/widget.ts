// A widget as it was when we looked, and how one is read.

import type { Area } from "../x/screen.ts";
import type { WindowInfo } from "../x/windows.ts";
import { unlessRefused } from "./bus.ts";
import type { Geometry, Node } from "./node.ts";
import { COLLECTIONS, CONTROLS, FIELDS, MEASURES, roleOf, type State, TYPED_INTO } from "./vocabulary.ts";

/** Stands in a text for a child, such as a link in a paragraph. */
export const EMBEDDED = "\ufffc";

/** A top-level window, as its application and the window manager know it. */
export interface Surface extends Geometry {
  app: string;
  node: Node;
  /** Absent for a popup, which the window manager does not handle. */
  window?: WindowInfo;

  isChromium: boolean;
  /** Minimized, or on another desktop. */
  isPutAway: boolean;
}

export interface Widget {
  node: Node;
  surface: Surface;
  parent?: Widget;
  children: Widget[];
  role: string;
  name: string;
  /** The label beside a field that has no name of its own. */
  caption?: string;
  /** Its content or value. Never a password. */
  text: string;
  /** Of the whole text, of which `text` may be the start. */
  length: number;
  /** How its name or text began, before any tidying. */
  ownWords: string;
  states: Set<State>;
  interfaces: Set<string>;
  childCount: number;
  isClickable: boolean;
  area?: Area;
  /** The part of `area` that is not scrolled out of view. */
  inView?: Area;
  /** It is in an open menu, which lies over every window. */
  floats?: boolean;
  /** Some of its children were not read. */
  isPartial?: boolean;
}

export async function readWidget(
  node: Node,
  states: Set<State>,
  surface: Surface,
  textLimit: number,
  parent?: Widget,
): Promise<Widget> {
  const [code, name, childCount, interfaces, area] = await Promise.all([
    node.call<number>("Accessible.GetRole", "u"),
    node.name(),
    node.childCount(),
    node.interfaces(),
    node.area(surface),
  ]);
  const role = roleOf(code, states);
  const widget: Widget = {
    node,
    surface,
    parent,
    children: [],
    role,
    name: surface.origin ? gtk4Name(name) : name,
    text: "",
    length: 0,
    ownWords: "",
    states,
    interfaces,
    childCount,
    area,
    isClickable: CONTROLS.has(role) || states.has("selectable") || (role === "column header" && !surface.isChromium),
  };
  await Promise.all(
    [readContent(widget, textLimit), readName(widget), readAction(widget)].map((part) => part.catch(unlessRefused)),
  );
  widget.ownWords = widget.name || (role === "combo box" || MEASURES.has(role) ? "" : widget.text.slice(0, 100));
  // A button with only an icon is known by its tool tip.
  if (!widget.name && !widget.text && widget.isClickable && !takesText(widget)) {
    widget.name = await node.name("Description");
  }
  return widget;
}

/** Older GTK 4 gives a nameless widget its class's name, and a label twice, once with its mnemonic. */
function gtk4Name(name: string): string {
  const half = name.slice((name.length >> 1) + 1);
  return /^(Gtk|Adw)[A-Z]\w+$/.test(name) ? "" : name.replace("_", "") === `${half} ${half}` ? half : name;
}

async function readContent(widget: Widget, limit: number): Promise<void> {
  const { node, role, name, interfaces, surface } = widget;
  if (role === "combo box" && !widget.states.has("editable")) {
    widget.text = await chosenIn(widget);
    // GTK 3 names a combo box after its choice.
    if (!surface.isChromium && !surface.origin) widget.name = "";
  } else if (MEASURES.has(role) && interfaces.has("Value")) {
    widget.text = String(Number((await node.number("Value", "CurrentValue")).toPrecision(10)));
  } else if (interfaces.has("Text") && (!name || name.endsWith("…") || !CONTROLS.has(role) || takesText(widget))) {
    Object.assign(widget, await node.text(role === "password" ? 0 : limit));
  }
}

async function chosenIn({ node, surface }: Widget): Promise<string> {
  const list = surface.isChromium ? await node.child(0) : node;
  const chosen = await list?.related("Selection.GetSelectedChild", ["i", 0]);
  return await chosen?.name() ?? "";
}

async function readName(widget: Widget): Promise<void> {
  if (!FIELDS.has(widget.role) || (widget.name && widget.role !== "combo box")) return;
  const label = await widget.node.label();
  if (label) widget.caption = await label.name();
}

/** Only its action tells a check box in a list from an empty cell, or a page's home-made button from a box. */
async function readAction(widget: Widget): Promise<void> {
  const { node, role, name, interfaces, surface } = widget;
  const isInDoubt = surface.isChromium
    ? ["section", "image", "list item", "cell"].includes(role)
    : role === "cell" && !name;
  if (!isInDoubt || !interfaces.has("Action")) return;
  const action = await node.action(0);
  if (action === "toggle") widget.role = "check box";
  widget.isClickable ||= action === "toggle" || action === "click";
}

export function takesText({ role, states }: Widget): boolean {
  return TYPED_INTO.has(role) || states.has("editable");
}

export function isDisabled({ role, states, isClickable, surface }: Widget): boolean {
  // GTK never says that a tab is sensitive.
  return isClickable && !states.has("sensitive") && (role !== "tab" || surface.isChromium);
}

export function isOn({ states }: Widget): boolean {
  return states.has("checked") || states.has("pressed");
}

export function labelOf({ name, caption }: Widget): string {
  return name || caption || "";
}

export function isInCollection({ parent }: Widget): boolean {
  return parent !== undefined && (COLLECTIONS.has(parent.role) || isInCollection(parent));
}

/** These and all below them, in the order of the tree. */
export function flatten(widgets: Widget[]): Widget[] {
  return widgets.flatMap((widget) => [widget, ...flatten(widget.children)]);
}
