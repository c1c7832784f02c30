// The applications' top-level windows, matched with those that the window manager has.
import { oneLine } from "../../base/text.ts";
import type { Point } from "../x/mouse.ts";
import type { Area } from "../x/screen.ts";
import type { WindowInfo, Windows } from "../x/windows.ts";
import { holds } from "./areas.ts";
import { unlessRefused } from "./bus.ts";
import type { Node } from "./node.ts";
import type { Surface } from "./widget.ts";

const MAX_WINDOWS = 100;
/** A toolkit may count the window manager's frame in, so its edges differ from the window's by up to this in all. */
const FRAME_PIXELS = 120;
/** Outweighs any distance, since a window that is minimized or moving is not where its toolkit thinks. */
const SAME_TITLE = 100_000;

export interface StackedWindow extends WindowInfo {
  area: Area;
  /** With its title bar and borders. */
  frame: Area;
  isPutAway: boolean;
  pid?: number;
}

/** From the top down. */
export async function stackOf(windows: Windows): Promise<StackedWindow[]> {
  const { display } = windows;
  const [ids, [current]] = await Promise.all([
    display.numbers(display.root, "_NET_CLIENT_LIST_STACKING"),
    display.numbers(display.root, "_NET_CURRENT_DESKTOP"),
  ]);
  const stack = await Promise.all(
    ids.reverse().map(async (id) => {
      const numbers = (name: string): Promise<number[]> => display.numbers(id, name).catch(() => []);
      const [info, [left = 0, right = 0, top = 0, bottom = 0], [pid]] = await Promise.all([
        windows.describe(id),
        numbers("_NET_FRAME_EXTENTS"),
        numbers("_NET_WM_PID"),
      ]);
      if (!info) return [];
      const { x, y, w: width, h: height, states = [], desktop } = info;
      return {
        ...info,
        pid,
        area: { x, y, width, height },
        frame: { x: x - left, y: y - top, width: width + left + right, height: height + top + bottom },
        isPutAway: states.includes("hidden") || (desktop >= 0 && desktop !== current),
      };
    }),
  );
  return stack.flat();
}

export function windowAt(stack: StackedWindow[], point: Point): StackedWindow | undefined {
  return stack.find(({ frame, isPutAway }) => !isPutAway && holds(frame, point));
}

export async function surfacesOf(app: Node, stack: StackedWindow[]): Promise<Surface[]> {
  const [name, nodes, toolkit, version, pid] = await Promise.all([
    app.name(),
    app.children(),
    app.property("Application", "ToolkitName").catch(unlessRefused),
    app.property("Application", "Version").catch(unlessRefused),
    app.bus.processOf(app.peer),
  ]);
  const isGtk4 = /^gtk 4/i.test(`${toolkit} ${version}`);
  const tops = await Promise.all(
    nodes.slice(0, MAX_WINDOWS).map((node) =>
      Promise.all([node, node.states(), node.name(), node.area({ scale: 1 })]).catch(unlessRefused)
    ),
  );
  const shown = tops.filter((top) => top !== undefined).filter(([, states]) =>
    states.has("visible") || states.has("showing")
  );
  // Of twins in one place, the active one is on top.
  shown.sort(([, a], [, b]) => Number(b.has("active")) - Number(a.has("active")));
  // An application in a sandbox of its own knows itself by another number.
  const own = stack.filter((window) => window.pid === pid);
  const free = new Set(own.length > 0 ? own : stack);
  const surfaces = shown.flatMap(([node, states, title, area]): Surface[] => {
    if (!area) return [];
    const scaleIn = ({ w }: StackedWindow): number =>
      toolkit === "Chromium" ? 1 : Math.max(1, Math.round(w / area.width));
    function misfit(window: StackedWindow): number {
      const [x, y, width, height] = [area!.x, area!.y, area!.width, area!.height].map((each) =>
        each * scaleIn(window)
      ) as [number, number, number, number];
      const distance = isGtk4 ? 0 : Math.abs(x - window.x) + Math.abs(y - window.y);
      const isNamesake = own.length > 0 && title.startsWith(oneLine(window.title, 300) || "\0");
      return distance + Math.abs(width - window.w) + Math.abs(height - window.h) - (isNamesake ? SAME_TITLE : 0);
    }
    const [window] = [...free].filter((window) => misfit(window) < FRAME_PIXELS).sort((a, b) => misfit(a) - misfit(b));
    const surface = { app: oneLine(name, 60), node, isChromium: toolkit === "Chromium", isPutAway: false, scale: 1 };
    if (!window) return isGtk4 || !states.has("showing") ? [] : [surface];
    free.delete(window);
    const scale = scaleIn(window);
    const origin = {
      x: window.x + (window.w - scale * area.width >> 1),
      y: window.y + (window.h - scale * area.height >> 1),
    };
    return [{ ...surface, window, scale, isPutAway: window.isPutAway, ...isGtk4 && { origin } }];
  });
  // A popup has no window to be measured against.
  const scale = surfaces.find(({ window }) => window)?.scale ?? 1;
  return surfaces.map((surface) => surface.window ? surface : { ...surface, scale });
}
