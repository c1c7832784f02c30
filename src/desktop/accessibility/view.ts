// One look at the desktop's widgets, and what can be asked of it.
import { plain, quoted } from "../words.ts";
import type { Point } from "../x/mouse.ts";
import type { Windows } from "../x/windows.ts";
import { holds } from "./areas.ts";
import { type Bus, Silent, unlessRefused } from "./bus.ts";
import { Node } from "./node.ts";
import { type StackedWindow, stackOf, surfacesOf, windowAt } from "./surfaces.ts";
import { tidy } from "./tidying.ts";
import { ALERTS, DIALOGS } from "./vocabulary.ts";
import { type Reach, Walk } from "./walk.ts";
import { flatten, labelOf, type Surface, takesText, type Widget } from "./widget.ts";

const MAX_APPS = 100;
/** Other toolkits' and the web's names for our roles. */
const ALIASES: Record<string, string> = {
  "push button": "button",
  "page tab": "tab",
  "table cell": "cell",
  "password text": "password",
  "document web": "document",
  "static": "label",
  "frame": "window",
};

export interface Scope extends Reach {
  /** Part of an application's name, or of a window's class or title. */
  app?: string;
  only?(surface: Surface, stack: StackedWindow[]): boolean;
}

export interface Query {
  role?: string;
  name?: string;
  text?: string;
}

export class View {
  /** Every widget, window by window from the top down. */
  readonly all: Widget[];
  readonly #floating: Widget[];

  private constructor(
    readonly windows: Widget[],
    readonly stack: StackedWindow[],
    /** The windows in scope whose applications told nothing. */
    readonly blind: StackedWindow[],
    /** The applications that did not answer. */
    readonly silent: Set<string>,
    readonly walk: Walk,
  ) {
    this.all = flatten(windows);
    this.#floating = this.all.filter(({ floats }) => floats);
  }

  static async take(bus: Bus, windows: Windows, scope: Scope, signal: AbortSignal): Promise<View> {
    const [apps, stack] = await Promise.all([Node.root(bus).children(), stackOf(windows)]);
    const walk = new Walk(scope, signal);
    const silent = new Set<string>();
    const isNamed = (...names: (string | undefined)[]): boolean => names.some((name = "") => includes(name, scope.app));
    const passed = new Set<unknown>();
    async function read(surface: Surface): Promise<Widget | undefined> {
      const { app, window } = surface;
      if (isNamed(app, window?.class, window?.title) && (scope.only?.(surface, stack) ?? true)) {
        return await walk.read(surface);
      }
      passed.add(window);
    }
    const trees = await Promise.all(
      apps.slice(0, MAX_APPS).map((app) =>
        surfacesOf(app, stack).then((surfaces) => Promise.all(surfaces.map(read))).catch((error) =>
          error instanceof Silent ? void silent.add(app.peer) : unlessRefused(error)
        )
      ),
    );
    signal.throwIfAborted();
    const height = ({ surface }: Widget): number => stack.findIndex((window) => window === surface.window);
    const tops = trees.flat().filter((tree) => tree !== undefined).map(tidy).sort((a, b) => height(a) - height(b));
    for (const { surface, children } of tops) if (children.length > 0) passed.add(surface.window);
    const blind = stack.filter((window) =>
      !passed.has(window) && !window.isPutAway && isNamed(window.class, window.title)
    );
    return new View(
      tops.filter(({ surface, children }) => surface.window || children.length > 0),
      stack,
      blind,
      silent,
      walk,
    );
  }

  /** Those whose name is exactly the one asked for come first. */
  find({ role, name, text }: Query): Widget[] {
    const found = this.all.filter((widget) =>
      hasRole(widget, role) && includes(labelOf(widget) || (takesText(widget) ? "" : widget.text), name) &&
      (includes(widget.text, text) || includes(widget.name, text))
    );
    const rank = (widget: Widget): number =>
      name && plain(labelOf(widget)) === plain(name) ? widget.isClickable ? 0 : 1 : 2;
    return found.sort((a, b) => rank(a) - rank(b));
  }

  /** Whether nothing of another window, and no open menu, lies over the widget at this point of it. */
  isExposed(widget: Widget, point: Point): boolean {
    if (!holds(widget.inView, point)) return false;
    return widget.floats ||
      (windowAt(this.stack, point) === widget.surface.window &&
        !this.#floating.some(({ inView }) => holds(inView, point)));
  }

  /** What is drawn last lies on top. */
  at(point: Point): Widget | undefined {
    return this.all.findLast((widget) => this.isExposed(widget, point));
  }

  /** What the reader should know is missing. */
  gaps(): string[] {
    const titles = this.blind.filter(({ states }) => !states?.includes("skip_taskbar")).slice(0, 10).map(({ title }) =>
      quoted(title, 60)
    );
    return [
      titles.length > 0 && `No widgets are known of ${titles.join(", ")}: use read_screen_text or a screenshot.`,
      this.silent.size > 0 && `${this.silent.size} application(s) did not answer: busy or stopped.`,
      this.walk.isCut && "There was too much to read it all. Narrow with app, or scroll.",
    ].filter((note) => note !== false);
  }
}

function includes(text: string, part: string | undefined): boolean {
  return !part || plain(text).includes(plain(part));
}

function hasRole(widget: Widget, asked: string | undefined): boolean {
  if (!asked) return true;
  const role = (Object.hasOwn(ALIASES, plain(asked)) ? ALIASES[plain(asked)]! : plain(asked)).replace(/[ _-]/g, "");
  if (["text", "textbox", "textfield", "field", "input"].includes(role)) {
    return takesText(widget) || widget.role === "text";
  }
  if (role === "alert") return ALERTS.has(widget.role);
  if (role === "dialog") return DIALOGS.has(widget.role);
  if (role === "window") return !widget.parent;
  const own = widget.role.split(" ");
  return own.some((_, index) => own.slice(index).join("") === role) || own[0] === role;
}
