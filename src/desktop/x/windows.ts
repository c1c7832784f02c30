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
/** The topmost windows, which is where a menu is. */
const MAX_POPUPS = 50;
const MENU_TYPES = ["MENU", "POPUP_MENU", "DROPDOWN_MENU", "COMBO"];
const VIEWABLE = 2;
const DRAWABLE = 1;

export function windowId(window: number): string {
  return `0x${window.toString(16).padStart(8, "0")}`;
}

export class Windows {
  /** Rings whenever any window may have changed. */
  readonly changed = new Bell();
  onEvent?: Publish;
  /** For each window that is listened to, whether it counts. A dock, such as the launcher, does not. */
  #watched = new Map<number, Promise<boolean>>();
  #announced = "";

  private constructor(readonly display: Display) {}

  static async open(display: Display): Promise<Windows> {
    const windows = new Windows(display);
    const names = ["_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW", "_NET_CURRENT_DESKTOP"];
    const [list, active, desktop] = await display.atoms(names);
    const eventMask = EVENT_MASK.PropertyChange! | EVENT_MASK.SubstructureNotify!;
    display.send("ChangeWindowAttributes", display.root, { eventMask });
    display.onEvent(({ name, wid, atom }) => {
      if (/^(Property|Configure|Map|Unmap|Destroy|Reparent)Notify$/.test(name)) windows.changed.ring();
      if (name !== "PropertyNotify" || wid !== display.root) return;
      if (atom === list) windows.#announceList();
      if (atom === desktop) windows.onEvent?.("desktop", { change: "current_desktop" });
      if (atom === active) windows.#announceFocus();
    });
    return windows;
  }

  /** Also starts listening to each window, before anything is read from it, so that no change goes unheard. */
  async ids(): Promise<number[]> {
    const ids = await this.display.numbers(this.display.root, "_NET_CLIENT_LIST");
    const eventMask = EVENT_MASK.PropertyChange! | EVENT_MASK.StructureNotify!;
    const watch = async (id: number): Promise<boolean> => {
      this.display.send("ChangeWindowAttributes", id, { eventMask });
      return !await this.#hasType(id, ["DOCK"]);
    };
    this.#watched = new Map(ids.map((id) => [id, this.#watched.get(id) ?? watch(id)]));
    const counts = await Promise.all(ids.map((id) => this.#watched.get(id)));
    return ids.filter((_, index) => counts[index]);
  }

  async list(): Promise<WindowInfo[]> {
    return (await Promise.all((await this.ids()).map((id) => this.describe(id)))).filter((info) => info !== undefined);
  }

  /** The menus and drop-down lists that are showing. The window manager knows nothing of them. */
  async menus(): Promise<number[]> {
    const { children } = await this.display.ask<{ children: number[] }>("QueryTree", this.display.root);
    const menus = await Promise.all(
      children.slice(-MAX_POPUPS).map(async (id) => {
        const { overrideRedirect, mapState, klass } = await this.display
          .ask<Record<string, number>>("GetWindowAttributes", id).catch((): Record<string, number> => ({}));
        const isPopup = overrideRedirect && mapState === VIEWABLE && klass === DRAWABLE;
        return isPopup && await this.#hasType(id, MENU_TYPES) ? [id] : [];
      }),
    );
    return menus.flat();
  }

  async isDialog(window: number): Promise<boolean> {
    const [parent] = await this.display.numbers(window, "WM_TRANSIENT_FOR").catch(() => []);
    return Boolean(parent) || await this.#hasType(window, ["DIALOG"]);
  }

  /** 0 when no window has the focus. */
  async activeId(): Promise<number> {
    return (await this.display.numbers(this.display.root, "_NET_ACTIVE_WINDOW"))[0] ?? 0;
  }

  async active(): Promise<WindowInfo | undefined> {
    const id = await this.activeId();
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

  async #hasType(window: number, types: string[]): Promise<boolean> {
    const [has, wanted] = await Promise.all([
      this.display.numbers(window, "_NET_WM_WINDOW_TYPE").catch((): number[] => []),
      this.display.atoms(types.map((type) => `_NET_WM_WINDOW_TYPE_${type}`)),
    ]);
    return wanted.some((type) => has.includes(type));
  }

  async #announceList(): Promise<void> {
    const list = (await this.ids()).join();
    if (list !== this.#announced) this.onEvent?.("windows", { change: "window_list" });
    this.#announced = list;
  }

  async #announceFocus(): Promise<void> {
    const info = await this.active();
    this.onEvent?.("focus", { change: "active_window", id: info?.id ?? null, class: info?.class, title: info?.title });
  }
}

export function matching(part: string): (info: WindowInfo) => boolean {
  return (info) => [info.title, info.class].some((text) => text.toLowerCase().includes(part.toLowerCase()));
}
