// What the window manager says of its windows, and when that changes.
import { Bell } from "../../base/waiting.ts";
import type { Publish } from "../room.ts";
import { ToolError } from "../tool.ts";
import { type Display, EVENT_MASK } from "./display.ts";

export interface WindowInfo {
  id: string;
  /** -1 for a window that is on every desktop. */
  desktop: number;
  x: number;
  y: number;
  w: number;
  h: number;
  class: string;
  title: string;
  /** Such as `hidden` or `fullscreen`. Absent when there is none. */
  states?: string[];
}

const MAX_TITLE = 300;

export function windowId(window: number): string {
  return `0x${window.toString(16).padStart(8, "0")}`;
}

export class Windows {
  /** Rings whenever any window may have changed. */
  readonly changed = new Bell();
  onEvent?: Publish;
  #watched = new Set<number>();

  private constructor(readonly display: Display) {}

  static async open(display: Display): Promise<Windows> {
    const windows = new Windows(display);
    const names = ["_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW", "_NET_CURRENT_DESKTOP"];
    const [list, active, desktop] = await Promise.all(names.map((name) => display.atom(name)));
    display.send("ChangeWindowAttributes", display.root, { eventMask: EVENT_MASK.PropertyChange });
    display.onEvent(({ name, wid, atom }) => {
      if (name !== "DamageNotify") windows.changed.ring();
      if (name !== "PropertyNotify" || wid !== display.root) return;
      if (atom === list) windows.onEvent?.("windows", { change: "window_list" });
      if (atom === desktop) windows.onEvent?.("desktop", { change: "current_desktop" });
      if (atom === active) windows.#announceFocus();
    });
    return windows;
  }

  /** Also starts listening to each window, before anything is read from it, so that no change goes unheard. */
  async ids(): Promise<number[]> {
    const ids = await this.display.numbers(this.display.root, "_NET_CLIENT_LIST");
    const eventMask = EVENT_MASK.PropertyChange! | EVENT_MASK.StructureNotify!;
    for (const id of ids) if (!this.#watched.has(id)) this.display.send("ChangeWindowAttributes", id, { eventMask });
    this.#watched = new Set(ids);
    return ids;
  }

  async list(): Promise<WindowInfo[]> {
    return (await Promise.all((await this.ids()).map((id) => this.describe(id)))).filter((info) => info !== undefined);
  }

  async active(): Promise<WindowInfo | undefined> {
    const [id] = await this.display.numbers(this.display.root, "_NET_ACTIVE_WINDOW");
    return id ? await this.describe(id) : undefined;
  }

  /** The number of an open window, from its id as `list_windows` gives it. */
  async existing(id: string): Promise<number> {
    if ((await this.ids()).includes(Number(id))) return Number(id);
    throw new ToolError(`No open window has the id ${JSON.stringify(id)}. list_windows gives the ids.`);
  }

  /** Undefined when the window has gone. */
  async describe(window: number): Promise<WindowInfo | undefined> {
    const { display } = this;
    try {
      const [size, origin, [desktop = 0], classes, [title], [oldTitle], states] = await Promise.all([
        display.ask<{ width: number; height: number }>("GetGeometry", window),
        display.ask<{ destX: number; destY: number }>("TranslateCoordinates", window, display.root, 0, 0),
        display.numbers(window, "_NET_WM_DESKTOP"),
        display.texts(window, "WM_CLASS"),
        display.texts(window, "_NET_WM_NAME"),
        display.texts(window, "WM_NAME"),
        display.numbers(window, "_NET_WM_STATE").then((atoms) => Promise.all(atoms.map((a) => display.atomName(a)))),
      ]);
      return {
        id: windowId(window),
        desktop: desktop | 0,
        x: origin.destX,
        y: origin.destY,
        w: size.width,
        h: size.height,
        class: classes.join(".").slice(0, MAX_TITLE),
        title: (title ?? oldTitle ?? "").slice(0, MAX_TITLE).toWellFormed(),
        ...states.length > 0 && { states: states.map((name) => name.replace("_NET_WM_STATE_", "").toLowerCase()) },
      };
    } catch {
      return undefined;
    }
  }

  waitFor(isWanted: (info: WindowInfo) => boolean, ms: number, signal: AbortSignal): Promise<WindowInfo | undefined> {
    return this.changed.until(async () => (await this.list()).find(isWanted), ms, signal);
  }

  async desktops(): Promise<{ desktops: { index: number; name: string }[]; current_desktop: number }> {
    const { display } = this;
    const [[count = 1], [current = 0], names] = await Promise.all([
      display.numbers(display.root, "_NET_NUMBER_OF_DESKTOPS"),
      display.numbers(display.root, "_NET_CURRENT_DESKTOP"),
      display.texts(display.root, "_NET_DESKTOP_NAMES"),
    ]);
    const desktops = Array.from({ length: Math.min(count, 100) }, (_, index) => ({ index, name: names[index] ?? "" }));
    return { desktops, current_desktop: current };
  }

  async #announceFocus(): Promise<void> {
    const info = await this.active();
    this.onEvent?.("focus", { change: "active_window", id: info?.id ?? null, class: info?.class, title: info?.title });
  }
}

export function matching(part: string): (info: WindowInfo) => boolean {
  return (info) => [info.title, info.class].some((text) => text.toLowerCase().includes(part.toLowerCase()));
}
