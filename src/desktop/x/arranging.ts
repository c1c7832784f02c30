// Requests to the window manager. Each waits to see its effect, because the manager may ignore any of them.
import { ToolError } from "../tool.ts";
import type { WindowInfo, Windows } from "./windows.ts";

export type StateAction = "remove" | "add" | "toggle";

const EFFECT_MS = 2000;
const SETTLE_MS = 40;
/** Marks a request as a person's, which the window manager does not second-guess. */
const FROM_PAGER = 2;
const ICONIC = 3;
const FRAME_CORNER = 1;
const GIVEN = { position: 0b0011 << 8, size: 0b1100 << 8 };
const MAXIMIZED = ["maximized_vert", "maximized_horz"];

export class Arranging {
  private constructor(
    private readonly windows: Windows,
    private readonly window: number,
    private readonly signal: AbortSignal,
  ) {}

  static async of(windows: Windows, id: string, signal: AbortSignal): Promise<Arranging> {
    return new Arranging(windows, await windows.existing(id), signal);
  }

  /** The window manager will not leave the current desktop for a window, so we go to the window's first. */
  async activate(): Promise<WindowInfo> {
    const desktop = (await this.windows.describe(this.window))?.desktop ?? -1;
    if (desktop >= 0) await switchDesktop(this.windows, desktop, this.signal);
    return await this.#request(
      "_NET_ACTIVE_WINDOW",
      [FROM_PAGER],
      async (info) => !info.states?.includes("hidden") && (await this.windows.active())?.id === info.id,
    );
  }

  async close(): Promise<void> {
    await this.windows.display.message(this.window, "_NET_CLOSE_WINDOW", [0, FROM_PAGER]);
    const isGone = async (): Promise<boolean> => !(await this.windows.ids()).includes(this.window);
    if (await this.windows.changed.until(isGone, EFFECT_MS, this.signal)) return;
    throw new ToolError("The window was asked to close and is still open. It may be asking a question.");
  }

  minimize(): Promise<WindowInfo> {
    return this.#request("WM_CHANGE_STATE", [ICONIC], ({ states = [] }) => states.includes("hidden"));
  }

  async maximize(): Promise<WindowInfo> {
    await this.activate();
    return await this.setStates(MAXIMIZED, "add");
  }

  async restore(): Promise<WindowInfo> {
    await this.activate();
    await this.setStates(["fullscreen"], "remove");
    return await this.setStates(MAXIMIZED, "remove");
  }

  /** The position is that of the window's content, as `list_windows` gives it. */
  async move(x: number, y: number): Promise<WindowInfo> {
    const [left = 0, , top = 0] = await this.windows.display.numbers(this.window, "_NET_FRAME_EXTENTS");
    const data = [FRAME_CORNER | GIVEN.position | FROM_PAGER << 12, x - left >>> 0, y - top >>> 0];
    return await this.#request("_NET_MOVERESIZE_WINDOW", data, (info) => info.x === x && info.y === y);
  }

  /** A terminal takes only sizes that are whole characters, so near is good enough. */
  resize(width: number, height: number): Promise<WindowInfo> {
    const data = [GIVEN.size | FROM_PAGER << 12, 0, 0, width, height];
    return this.#request("_NET_MOVERESIZE_WINDOW", data, async ({ w, h }) => {
      const [stepW, stepH] = (await this.windows.display.numbers(this.window, "WM_NORMAL_HINTS")).slice(9);
      return Math.abs(w - width) < (stepW || 1) && Math.abs(h - height) < (stepH || 1);
    });
  }

  sendToDesktop(desktop: number): Promise<WindowInfo> {
    return this.#request("_NET_WM_DESKTOP", [desktop >>> 0, FROM_PAGER], (info) => info.desktop === desktop);
  }

  /** One or two states at once. */
  async setStates(names: string[], action: StateAction): Promise<WindowInfo> {
    const before = await this.windows.describe(this.window);
    const isWanted = action === "toggle" ? !before?.states?.includes(names[0]!) : action === "add";
    const isDone = ({ states = [] }: WindowInfo): boolean => names.every((name) => states.includes(name) === isWanted);
    if (before && isDone(before)) return before;
    const [first, second = 0] = await Promise.all(
      names.map((name) => this.windows.display.atom(`_NET_WM_STATE_${name.toUpperCase()}`)),
    );
    const data = [Number(isWanted), first!, second, FROM_PAGER];
    return await this.#request("_NET_WM_STATE", data, isDone);
  }

  async #request(
    name: string,
    data: number[],
    isDone: (info: WindowInfo) => boolean | Promise<boolean>,
  ): Promise<WindowInfo> {
    const { windows, window, signal } = this;
    signal.throwIfAborted();
    const deadline = performance.now() + EFFECT_MS;
    await windows.display.message(window, name, data);
    const look = async (): Promise<WindowInfo | undefined> => {
      const info = await windows.describe(window);
      return info && await isDone(info) ? info : undefined;
    };
    const done = await windows.changed.until(look, EFFECT_MS, signal);
    // A state is announced before the window is resized to suit it.
    if (done && name === "_NET_WM_STATE") {
      while (await windows.changed.next(SETTLE_MS, signal) && performance.now() < deadline);
    }
    if (done) return await windows.describe(window) ?? done;
    throw new ToolError({
      error: "The window did not end up as asked.",
      window: await windows.describe(window) ?? null,
    });
  }
}

export async function switchDesktop(windows: Windows, desktop: number, signal: AbortSignal): Promise<void> {
  await windows.display.message(windows.display.root, "_NET_CURRENT_DESKTOP", [desktop]);
  const isCurrent = async (): Promise<boolean> => (await windows.desktops()).current_desktop === desktop;
  if (await windows.changed.until(isCurrent, EFFECT_MS, signal)) return;
  throw new ToolError(`There is no desktop ${desktop}. list_desktops gives the numbers.`);
}
