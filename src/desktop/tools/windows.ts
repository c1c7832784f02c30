import * as z from "zod";
import { ARRANGES, type DesktopTool, READS, tool } from "../tool.ts";
import { Arranging, switchDesktop } from "../x/arranging.ts";
import type { Display } from "../x/display.ts";
import { windowId } from "../x/windows.ts";

const STATES = [
  ...["above", "below", "sticky", "shaded", "fullscreen", "maximized_vert", "maximized_horz"],
  ...["skip_taskbar", "skip_pager", "demands_attention"],
];
const MAX_TREE_NODES = 500;

const id = z.string().describe("From list_windows");
const action = z.enum(["add", "remove", "toggle"]).default("toggle");
const position = z.int().min(-10_000).max(10_000);
const length = z.int().min(1).max(10_000);

function arranging<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  input: Shape,
  act: (window: Arranging, args: z.output<z.ZodObject<Shape>>) => Promise<object>,
): DesktopTool {
  return tool<z.ZodRawShape>({
    name,
    nature: ARRANGES,
    description,
    input: { id, ...input },
    run: async (args, { desktop, signal }) =>
      act(await Arranging.of(desktop.windows, String(args.id), signal), args as z.output<z.ZodObject<Shape>>),
  });
}

async function treeOf(display: Display, window: number, budget: { nodes: number }): Promise<object> {
  const [{ children }, { xPos, yPos, width, height }, [name]] = await Promise.all([
    display.ask<{ children: number[] }>("QueryTree", window),
    display.ask<Record<string, number>>("GetGeometry", window),
    display.texts(window, "WM_NAME"),
  ]);
  const shown = children.filter(() => budget.nodes-- > 0);
  const below = await Promise.allSettled(shown.map((child) => treeOf(display, child, budget)));
  return {
    ...{ id: windowId(window), name, x: xPos, y: yPos, w: width, h: height },
    ...shown.length > 0 && { children: below.flatMap((child) => child.status === "fulfilled" ? [child.value] : []) },
    ...shown.length < children.length && { children_left_out: children.length - shown.length },
  };
}

export const WINDOW_TOOLS: DesktopTool[] = [
  tool({
    name: "list_windows",
    nature: READS,
    description: "Lists the open windows, with id, title, position and size.",
    run: (_, { desktop }) => desktop.windows.list(),
  }),
  tool({
    name: "get_active_window",
    nature: READS,
    description: "Gives the window that has the focus.",
    run: async (_, { desktop }) => await desktop.windows.active() ?? { active: null, note: "No window has the focus." },
  }),
  arranging("activate_window", "Brings a window to the front and gives it the focus.", {}, (w) => w.activate()),
  arranging(
    "close_window",
    "Closes a window, as its close button does.",
    {},
    (w) => w.close().then(() => ({ closed: true })),
  ),
  arranging("minimize_window", "Minimizes a window, which hides it.", {}, (w) => w.minimize()),
  arranging("maximize_window", "Maximizes a window.", {}, (w) => w.maximize()),
  arranging("restore_window", "Restores a minimized or maximized window to its ordinary size.", {}, (w) => w.restore()),
  arranging("move_window", "Moves a window.", { x: position, y: position }, (w, { x, y }) => w.move(x, y)),
  arranging(
    "resize_window",
    "Resizes a window.",
    { width: length, height: length },
    (w, a) => w.resize(a.width, a.height),
  ),
  arranging(
    "fullscreen_window",
    "Makes a window fill the screen, or undoes that.",
    { action },
    (w, a) => w.setStates(["fullscreen"], a.action),
  ),
  arranging(
    "window_set_state",
    "Sets a window's state, such as always on top.",
    { state: z.enum(STATES), action },
    (w, a) => w.setStates([a.state], a.action),
  ),
  arranging(
    "set_window_desktop",
    "Sends a window to another workspace.",
    { desktop: z.int().min(-1).max(99) },
    (w, a) => w.sendToDesktop(a.desktop),
  ),
  tool({
    name: "window_properties",
    nature: READS,
    description: "Gives a window's details: state, type, process and frame.",
    input: { id },
    async run({ id }, { desktop: { windows } }): Promise<object> {
      const window = await windows.existing(id);
      const names = ["_NET_WM_PID", "_NET_WM_WINDOW_TYPE", "_NET_FRAME_EXTENTS", "WM_TRANSIENT_FOR"];
      const [pid, types, frame, parent] = await Promise.all(names.map((name) => windows.display.numbers(window, name)));
      return {
        ...await windows.describe(window),
        pid: pid![0],
        types: await Promise.all(types!.map((atom) => windows.display.atomName(atom))),
        frame_extents: frame,
        transient_for: parent!.map(windowId)[0],
      };
    },
  }),
  tool({
    name: "window_hierarchy",
    nature: READS,
    description: "Gives the X window tree under a window, or under the root.",
    input: { id: id.optional() },
    async run({ id }, { desktop: { windows } }): Promise<object> {
      const top = id ? await windows.existing(id) : windows.display.root;
      return await treeOf(windows.display, top, { nodes: MAX_TREE_NODES });
    },
  }),
  tool({
    name: "list_desktops",
    nature: READS,
    description: "Lists the workspaces and says which is showing.",
    run: (_, { desktop }) => desktop.windows.desktops(),
  }),
  tool({
    name: "switch_desktop",
    nature: ARRANGES,
    description: "Switches to another workspace, counted from 0.",
    input: { desktop: z.int().min(0).max(99) },
    run: ({ desktop: index }, { desktop, signal }) =>
      switchDesktop(desktop.windows, index, signal).then(() => ({ current_desktop: index })),
  }),
];
