// Reads a window's widgets afresh, many at a time, within a budget.
import { WHOLE_SCREEN } from "../seeing/areas.ts";
import type { Area } from "../x/screen.ts";
import { centreOf, overlap } from "./areas.ts";
import { unlessRefused } from "./bus.ts";
import type { Node } from "./node.ts";
import { DECORATION, MENU_ITEMS, SCROLLERS, type State } from "./vocabulary.ts";
import { EMBEDDED, readWidget, type Surface, takesText, type Widget } from "./widget.ts";

const BUDGET = { widgets: 5000, ms: 4000, depth: 100 };
/** An application answers in order, so a longer queue would only make it look hung. */
const AT_ONCE = 48;
/** With more children than this, only those around the ones in view are read. */
export const MANY = 200;
const BATCH = 40;

export interface Reach {
  /** Also what is scrolled out of view. */
  scrolled?: boolean;
  textLimit?: number;
}

interface Place {
  surface: Surface;
  parent?: Widget;
  clip?: Area;
  scrolls: boolean;
  depth: number;
}

export class Walk {
  /** The budget ran out. */
  isCut = false;
  /** Something was passed over for being out of view. */
  hasScrolled = false;
  readonly #deadline = performance.now() + BUDGET.ms;
  readonly #seen = new Set<string>();
  readonly #queue: (() => void)[] = [];
  #reading = 0;
  #count = 0;

  constructor(private readonly reach: Reach, private readonly signal: AbortSignal) {}

  read(surface: Surface, from = surface.node): Promise<Widget | undefined> {
    return this.#visit(from, { surface, clip: WHOLE_SCREEN, scrolls: from !== surface.node, depth: 0 });
  }

  get #isSpent(): boolean {
    return this.isCut ||= this.#count >= BUDGET.widgets || performance.now() > this.#deadline || this.signal.aborted;
  }

  async #visit(node: Node | undefined, place: Place): Promise<Widget | undefined> {
    if (!node || this.#seen.has(node.id) || place.depth > BUDGET.depth) return undefined;
    this.#seen.add(node.id);
    const widget = await this.#inTurn(() => this.#read(node, place)).catch(unlessRefused);
    if (!widget || !isOpen(widget)) return widget;
    const isScroller = SCROLLERS.has(widget.role);
    const inner = {
      surface: place.surface,
      parent: widget,
      clip: MENU_ITEMS.has(widget.role) || widget.role === "combo box"
        ? WHOLE_SCREEN
        : isScroller && widget.area
        ? widget.inView
        : place.clip,
      scrolls: (isScroller || place.scrolls) && !["menu", "combo box", "tab"].includes(widget.role),
      depth: place.depth + 1,
    };
    const children = await this.#children(widget, inner).catch(unlessRefused) ?? [];
    widget.children = children.filter((child) => child !== undefined);
    return widget;
  }

  async #read(node: Node, { surface, parent, clip, scrolls }: Place): Promise<Widget | undefined> {
    const states = await node.states();
    if (parent && !states.has("visible")) return undefined;
    const isShowing = !parent || showing(states, surface);
    // What a scroll pane itself hides is its scroll bars.
    if (!isShowing && !(scrolls && parent?.role !== "scroll pane" && this.#takesScrolled())) return undefined;
    this.#count++;
    const widget = await readWidget(node, states, surface, this.reach.textLimit ?? 300, parent);
    if (DECORATION.has(widget.role)) return undefined;
    widget.floats = parent?.floats || parent?.role === "menu" || (!surface.window && !parent);
    if (isShowing && !surface.isPutAway) widget.inView = widget.area && clip && overlap(widget.area, clip);
    const isOutside = parent && !widget.inView && (widget.area || widget.childCount === 0);
    return isOutside && !(scrolls && widget.area && this.#takesScrolled()) ? undefined : widget;
  }

  #takesScrolled(): boolean {
    this.hasScrolled = true;
    return this.reach.scrolled ?? false;
  }

  async #children(widget: Widget, place: Place): Promise<(Widget | undefined)[]> {
    const { node, childCount } = widget;
    if (childCount <= MANY) {
      return await Promise.all((await node.children()).slice(0, MANY).map((child) => this.#visit(child, place)));
    }
    const batches = new Map<number, (Widget | undefined)[]>();
    const read = async (batch: number): Promise<boolean> => {
      const start = batch * BATCH;
      if (start < 0 || start >= childCount || this.#isSpent) return false;
      const visit = async (_: unknown, offset: number): Promise<Widget | undefined> =>
        this.#visit(await node.child(start + offset), place);
      if (!batches.has(batch)) {
        batches.set(batch, await Promise.all(Array.from({ length: Math.min(BATCH, childCount - start) }, visit)));
      }
      return this.reach.scrolled || batches.get(batch)!.some(Boolean);
    };
    const anchor = Math.floor(await indexInView(widget, place.clip) / BATCH);
    // A table's headers come first, and a page's fixed parts first or last.
    for (const batch of [anchor, 0, Math.ceil(childCount / BATCH) - 1]) await read(batch);
    await Promise.all([-1, 1].map(async (step) => {
      for (let batch = anchor + step; await read(batch);) batch += step;
    }));
    widget.isPartial = batches.size * BATCH < childCount;
    this.hasScrolled ||= widget.isPartial;
    return [...batches].sort(([a], [b]) => a - b).flatMap(([, widgets]) => widgets);
  }

  async #inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.#reading < AT_ONCE) this.#reading++;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));
    try {
      return this.#isSpent ? undefined : await work();
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#reading--;
    }
  }
}

/** Whether there is anything to see inside it. The children of a field or a plain paragraph are its text over again. */
function isOpen(widget: Widget): boolean {
  const { childCount, surface, role, parent, states, text, length } = widget;
  if (childCount === 0 || surface.isPutAway) return false;
  if (role === "menu" && parent?.role === "menu bar" && !surface.isChromium) return states.has("selected");
  const isOnlyText = takesText(widget) || (surface.isChromium && text.length >= length);
  return !isOnlyText || length === 0 || text.includes(EMBEDDED);
}

/** GTK 4, which is also the toolkit that gives no positions on screen, says "showing" of windows only. */
export function showing(states: Set<State>, { origin }: Surface): boolean {
  return states.has(origin ? "visible" : "showing");
}

/** The index of a child that is in view, without asking each of thousands. */
async function indexInView({ node, childCount, inView, surface }: Widget, clip?: Area): Promise<number> {
  const view = inView ?? clip;
  if (!view) return 0;
  const middle = centreOf(view);
  // GTK 3 gives no position for a row that is out of view, and Chromium answers for a point only later.
  const child = surface.isChromium || surface.origin ? undefined : await node.childAt(middle, surface);
  if (child) return await child.call<number>("Accessible.GetIndexInParent", "i");
  let [low, high] = [0, Math.min(childCount, 2 ** 30) - 1];
  while (low < high) {
    const index = (low + high) >> 1;
    const area = await (await node.child(index))?.area(surface);
    if (area && area.y + area.height <= middle.y) low = index + 1;
    else high = index;
  }
  return low;
}
