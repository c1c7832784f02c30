// What an action changed on the screen, added to its result so that no turn is spent on looking.
import { reasonOf } from "../base/failure.ts";
import { isRecord, jsonOrUndefined } from "../base/shape.ts";
import { Bell, within } from "../base/waiting.ts";
import type { Desktop } from "./desktop.ts";
import { adviceFor } from "./network/refusals.ts";
import { type Answer, type Call, type DesktopTool, Picture, ToolError, TYPES_COMMANDS } from "./tool.ts";
import type { XEvent } from "./x/display.ts";
import type { WindowInfo } from "./x/windows.ts";

const QUIET_MS = 50;
const LONGEST_MS = 2000;
const DIALOG_MS = 600;
const WIDGET_MS = 200;
const MAX_LISTED = 10;
const BOUNDING_BOX = 2;
/** A blinking caret is not an action's effect. */
const CARET_WIDTH = 3;
const SHOWS_WINDOWS = ["list_windows", "desktop_state", "wait_for_window", "ui_tree", "screenshot"];

interface Scene {
  windows: WindowInfo[];
  focus: number;
  menus: number[];
  workspace: number;
}

type Changed = Record<string, unknown>;

/** What each connection's last action left, until it has looked at the windows for itself. */
const lastScenes = new WeakMap<object, Scene>();

/** Runs a tool. If it reaches the screen, its result or its error gains `changed`. */
export async function runWatched(tool: DesktopTool, args: Record<string, unknown>, call: Call): Promise<Answer> {
  if (SHOWS_WINDOWS.includes(tool.name)) lastScenes.delete(call.connection);
  const isWatched = tool.nature.requiresControl && !tool.isUnwatched;
  let answer = await (isWatched ? watched(tool, args, call) : tool.run(args, call));
  if (tool.name === "wait" && lastScenes.has(call.connection)) {
    answer = withField(answer, "meanwhile", await meanwhile(await sceneOf(call.desktop), call));
  }
  const mayDial = tool.nature.risk === "danger" || (isWatched && tool.needs === "browser") || tool.name === "job_wait";
  return mayDial ? withField(answer, "network", refusedHosts(call)) : answer;
}

/** Of an https address, most programs say only "403". */
function refusedHosts({ room: { unattendedHosts } }: Call): string | undefined {
  const hosts = [...unattendedHosts].join(", ");
  unattendedHosts.clear();
  return hosts ? `${hosts}: ${adviceFor("unattended")}` : undefined;
}

/** The windows that came and went after the last action's result, which may be its late effects. */
async function meanwhile(now: Scene, { desktop, connection }: Call): Promise<Changed | undefined> {
  const last = lastScenes.get(connection) ?? now;
  lastScenes.set(connection, now);
  const { opened, closed } = await difference(desktop, last, now);
  return opened || closed ? { opened, closed } : undefined;
}

async function watched(tool: DesktopTool, args: Record<string, unknown>, call: Call): Promise<Answer> {
  const { desktop, signal } = call;
  // These wait for their own effect and describe it, so only what happened to windows is added.
  const tellsItsOwn = tool.needs === "browser" || tool.nature === TYPES_COMMANDS;
  const [before, widget] = await Promise.all([sceneOf(desktop), tellsItsOwn ? undefined : widgetOf(desktop)]);
  const late = await meanwhile(before, call);
  const told = (answer: Answer, changed?: Changed | "nothing"): Answer =>
    withField(withField(answer, "meanwhile", late), "changed", changed);
  using watch = tellsItsOwn ? undefined : await Watch.start(desktop);
  signal.throwIfAborted();
  const answer = await Promise.try(() => tool.run(args, call)).catch(async (error) => {
    await watch?.settle(signal);
    const after = await sceneOf(desktop);
    lastScenes.set(call.connection, after);
    const changed = await difference(desktop, before, after);
    const hasChanged = Object.keys(changed).length > 0;
    if (!(error instanceof ToolError) || !(hasChanged || late)) throw error;
    throw new ToolError(told(reasonOf(error), hasChanged ? changed : undefined), error.denial);
  });

  let isBusy = watch && !await watch.settle(signal);
  if (watch && !isBusy && await answersDialog(tool, args, before, desktop)) {
    if (await watch.windowsChange(before, signal)) isBusy = !await watch.settle(signal);
  }
  const [after, focused] = await Promise.all([sceneOf(desktop), watch && !isBusy ? widgetOf(desktop) : undefined]);
  lastScenes.set(call.connection, after);
  const changed = await difference(desktop, before, after);
  if (tool.needs === "browser") delete changed.retitled; // The result gives the page's title.
  if (focused && focused.ref !== widget?.ref) changed.widget = focused;
  if (watch?.redrawn && Object.keys(changed).length === 0) changed.redrawn = watch.redrawn;
  if (isBusy) changed.busy = "The focused window has not answered yet, so more may change.";
  return told(answer, Object.keys(changed).length > 0 ? changed : tellsItsOwn ? undefined : "nothing");
}

/** A dialog may go on answering while it works, as GTK's file chooser does before it saves. */
async function answersDialog(
  { name }: DesktopTool,
  { keys, text, submit }: Record<string, unknown>,
  before: Scene,
  { windows }: Desktop,
): Promise<boolean> {
  const entersOrClicks = name.endsWith("_click") || (name === "type_text" && String(text).endsWith("\n")) ||
    /(return|enter)$/i.test(String(keys)) || Boolean(submit);
  // A click may first have raised its dialog.
  const focus = entersOrClicks && await windows.activeId();
  return Boolean(focus) && before.windows.some(({ id }) => Number(id) === focus) &&
    await windows.isDialog(Number(focus)).catch(() => false);
}

/** Hears windows change, and the drawn part of the screen grow. An animation that stays in one place is quiet. */
class Watch implements Disposable {
  redrawn?: XEvent["area"];
  readonly #stirred = new Bell();
  readonly #cleanUp = new DisposableStack();

  private constructor(private readonly desktop: Desktop) {}

  static async start(desktop: Desktop): Promise<Watch> {
    const watch = new Watch(desktop);
    const { display } = desktop.windows;
    const damage = await display.extension("damage");
    const id = display.send("AllocID");
    damage.Create!(id, display.root, BOUNDING_BOX);
    // A new record starts with the whole screen in it.
    damage.Subtract!(id, 0, 0);
    watch.#cleanUp.defer(() => {
      damage.Destroy!(id);
      display.send("ReleaseID", id);
    });
    await display.sync();
    watch.#cleanUp.use(display.onEvent(({ name, damage, area }) => {
      const isDrawn = damage === id && area!.w > CARET_WIDTH;
      if (isDrawn) watch.redrawn = area;
      if (isDrawn || /^(Create|Map|Unmap|Destroy|Property)Notify$/.test(name)) watch.#stirred.ring();
    }));
    return watch;
  }

  /** Waits until the input has been read and a quiet moment has passed. False when the focused window is busy. */
  async settle(signal: AbortSignal): Promise<boolean> {
    const { pacing, windows } = this.desktop;
    const deadline = performance.now() + LONGEST_MS;
    const left = (): number => deadline - performance.now();
    for (let hasAnswered = false; left() > 0 && !signal.aborted; hasAnswered = true) {
      await pacing.manager(left(), signal);
      const focus = await windows.activeId();
      if (focus && await pacing.application(focus, left(), signal) === "busy") return hasAnswered;
      await pacing.manager(left(), signal);
      if (!await this.#stirred.next(QUIET_MS, signal)) break;
    }
    return true;
  }

  /** Whether a window or a menu has opened or closed since `before`, or soon does. */
  async windowsChange(before: Scene, signal: AbortSignal): Promise<boolean> {
    const shown = ({ windows, menus }: Scene): string => [...windows.map(({ id }) => id), ...menus].sort().join();
    const differs = async (): Promise<boolean> => shown(await sceneOf(this.desktop)) !== shown(before);
    return Boolean(await this.#stirred.until(differs, DIALOG_MS, signal));
  }

  [Symbol.dispose](): void {
    this.#cleanUp.dispose();
  }
}

async function sceneOf({ windows }: Desktop): Promise<Scene> {
  const [list, focus, menus, desktops] = await Promise.all(
    [windows.list(), windows.activeId(), windows.menus(), windows.desktops()],
  );
  return { windows: list, focus, menus, workspace: desktops.current_desktop };
}

async function widgetOf({ accessibility }: Desktop): Promise<{ ref: string } | undefined> {
  return await within(WIDGET_MS, accessibility.focused());
}

async function difference({ windows }: Desktop, before: Scene, after: Scene): Promise<Changed> {
  const earlier = ({ id }: WindowInfo): WindowInfo | undefined => before.windows.find((old) => old.id === id);
  const named = ({ id, title }: WindowInfo): object => ({ id, title });
  const place = ({ id, x, y, w, h, states }: WindowInfo): object => ({ id, x, y, w, h, states });
  const kept = after.windows.filter(earlier);
  const lists = {
    opened: await Promise.all(
      after.windows.filter((info) => !earlier(info)).map(async (info) => ({
        ...named(info),
        ...place(info),
        dialog: await windows.isDialog(Number(info.id)) || undefined,
      })),
    ),
    closed: before.windows.filter(({ id }) => !kept.some((info) => info.id === id)).map(named),
    retitled: kept.filter((info) => info.title !== earlier(info)!.title).map(named),
    moved: kept.filter((info) => JSON.stringify(place(info)) !== JSON.stringify(place(earlier(info)!))).map(place),
  };
  const changed: Changed = {};
  for (const [name, list] of Object.entries(lists)) {
    if (list.length > 0) changed[name] = list.slice(0, MAX_LISTED);
    if (list.length > MAX_LISTED) changed[`more_${name}`] = list.length - MAX_LISTED;
  }
  const focused = after.windows.find(({ id }) => Number(id) === after.focus);
  if (after.focus !== before.focus) changed.focus = focused ? named(focused) : null;
  if (after.workspace !== before.workspace) changed.desktop = after.workspace;
  if (after.menus.some((id) => !before.menus.includes(id))) changed.menu = "opened";
  else if (after.menus.length < before.menus.length) changed.menu = "closed";
  return changed;
}

/** JSON stays JSON, and other text gains a line. */
function withField(answer: Answer, name: string, field: Changed | string | undefined): Answer {
  if (!field) return answer;
  if (answer instanceof Picture) {
    const caption = withField(answer.caption, name, field);
    return new Picture(answer.png, typeof caption === "string" ? caption : JSON.stringify(caption));
  }
  const value = typeof answer === "string" && /^[[{]/.test(answer) ? jsonOrUndefined(answer) ?? answer : answer;
  if (typeof value === "string") return `${value}\n${name}: ${isRecord(field) ? JSON.stringify(field) : field}`;
  return { ...isRecord(value) ? value : { result: value }, [name]: field };
}
