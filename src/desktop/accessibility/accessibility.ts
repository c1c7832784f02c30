// The desktop's widgets, over AT-SPI.
import { Bell, sleep, within } from "../../base/waiting.ts";
import type { Sockets } from "../layout.ts";
import { programFor } from "../needs.ts";
import type { Programs } from "../programs.ts";
import { without } from "../seeing/areas.ts";
import { ToolError } from "../tool.ts";
import type { Area } from "../x/screen.ts";
import type { Windows } from "../x/windows.ts";
import { centreOf, overlap } from "./areas.ts";
import { Bus, BusLost } from "./bus.ts";
import { BusDaemon } from "./daemon.ts";
import { findFocus } from "./focus.ts";
import { Node } from "./node.ts";
import { matchesIn, SHOWN_TEXT, textInView } from "./reading.ts";
import { Refs } from "./refs.ts";
import { stackOf } from "./surfaces.ts";
import { type Scope, View } from "./view.ts";
import { FIELDS } from "./vocabulary.ts";
import { isDisabled, labelOf, type Widget } from "./widget.ts";

const FOCUS_MS = 300;
const RESTART_MS = 1000;
const MAX_PLACES = 20;

/** Events come in bursts, and one look after a burst is enough. */
const BURST_MS = 20;
const EVENTS = [
  "object:children-changed",
  "object:state-changed",
  "object:text-changed",
  "object:property-change",
  "window",
];
const EVENT_RULES = ["Object", "Window"].map((kind) => `type='signal',interface='org.a11y.atspi.Event.${kind}'`);

/** A widget that is on screen and not hidden behind another window. */
export interface ShownWidget {
  ref: string;
  role: string;
  name: string;
  /** What it shows, if that is more than its name. Never a password. */
  text?: string;
  area: Area;
  isClickable: boolean;
}

export class Accessibility {
  readonly refs: Refs = new Refs();
  readonly #changed = new Bell();
  readonly #waiters = new WeakMap<Bus, number>();
  #connecting?: Promise<Bus>;
  #bus?: Bus;

  constructor(
    programs: Programs,
    sockets: Sockets,
    private readonly windows: Windows,
    private readonly daemon: BusDaemon = new BusDaemon(programs, sockets),
  ) {}

  /** Called once, before any application starts. It does not hold up the desktop's start. */
  start(): void {
    void this.daemon.start();
  }

  async look(scope: Scope, signal: AbortSignal): Promise<View> {
    return await View.take(await this.#connection(), this.windows, scope, signal);
  }

  /** Runs `look` now and whenever a widget or a window changes, until it gives something or the time is up. */
  async until<T>(look: () => Promise<T | undefined>, ms: number, signal: AbortSignal): Promise<T | undefined> {
    const deadline = performance.now() + ms;
    const atOnce = await look();
    if (atOnce) return atOnce;
    const bus = await this.#connection();
    const done = new AbortController();
    try {
      await this.#countWaiter(bus, 1);
      // A new application's first window may be up before the application knows that anyone listens.
      void this.windows.changed.until(() => this.#changed.ring(), ms, done.signal);
      return await this.#changed.until(
        async () => {
          await sleep(BURST_MS, signal);
          if (bus.isClosed) throw new BusLost();
          return await look();
        },
        deadline - performance.now(),
        signal,
      );
    } finally {
      done.abort();
      this.#countWaiter(bus, -1).catch(() => {});
    }
  }

  /** In reading order. `blind` are the visible windows that tell nothing of their content, such as an xterm. */
  async shown(within: Area, signal: AbortSignal): Promise<{ widgets: ShownWidget[]; blind: Area[] }> {
    const only: Scope["only"] = ({ isPutAway }) => !isPutAway;
    const view = await this.look({ only, textLimit: SHOWN_TEXT }, signal).catch(() => void signal.throwIfAborted());
    const stack = (view?.stack ?? await stackOf(this.windows)).filter(({ isPutAway }) => !isPutAway);
    const blind = stack.flatMap((window, place) =>
      view && !view.walk.isCut && !view.blind.includes(window)
        ? []
        : without(window.area, stack.slice(0, place).map(({ frame }) => frame))
    );
    const exposed = view?.all.filter((widget) => {
      const area = widget.parent && widget.inView && overlap(widget.inView, within);
      return area && view.isExposed(widget, centreOf(area)) &&
        (widget.isClickable || widget.text || (widget.name && widget.children.length === 0));
    });
    const widgets = await Promise.all((exposed ?? []).map(async (widget) => {
      const { text } = await textInView(widget).catch(() => widget);
      const name = labelOf(widget);
      return {
        ref: this.refs.of(widget),
        role: widget.role,
        name,
        ...text && text !== name && { text },
        area: widget.inView!,
        isClickable: widget.isClickable && !isDisabled(widget),
      };
    }));
    return { widgets, blind: blind.flatMap((area) => overlap(area, within) ?? []) };
  }

  /** Where the matches of a global `pattern` in a widget's text can be seen. Undefined when it cannot tell. */
  async placesOf(ref: string, pattern: RegExp, signal: AbortSignal): Promise<Area[] | undefined> {
    const known = await this.refs.resolve(ref, SHOWN_TEXT);
    if (!known.interfaces.has("Text") || known.role === "password" || known.surface.origin) return undefined;
    const view = await this.look({ only: ({ node }) => node.peer === known.surface.node.peer }, signal);
    const widget = view.all.find(({ node }) => node.id === known.node.id);
    if (!widget?.inView) return [];
    const areas = await matchesIn({ ...known, inView: widget.inView }, pattern);
    return areas.filter((area) => view.isExposed(widget, centreOf(area))).slice(0, MAX_PLACES);
  }

  /** The widget with the keyboard's focus, if one is known. It is quick, and never throws. */
  async focused(): Promise<Pick<ShownWidget, "ref" | "role" | "name"> | undefined> {
    const finding = async (): Promise<Widget | undefined> => {
      const widget = await findFocus(await this.#connection(), this.windows, performance.now() + FOCUS_MS);
      if (!widget || labelOf(widget) || !FIELDS.has(widget.role)) return widget;
      // Its label is whichever stands beside it.
      const looking = this.look(
        { only: ({ node }) => node.id === widget.surface.node.id },
        AbortSignal.timeout(FOCUS_MS),
      );
      const view = await within(FOCUS_MS / 2, looking.catch(() => undefined));
      return view?.all.find(({ node }) => node.id === widget.node.id) ?? widget;
    };
    const widget = await within(FOCUS_MS, finding().catch(() => undefined));
    return widget && { ref: this.refs.of(widget), role: widget.role, name: labelOf(widget) };
  }

  #connection(): Promise<Bus> {
    if (!programFor("accessibility")) return Promise.reject(new ToolError("This machine has no accessibility bus."));
    if (this.#bus && !this.#bus.isClosed) return Promise.resolve(this.#bus);
    return this.#connecting ??= this.#connect().finally(() => this.#connecting = undefined);
  }

  async #connect(): Promise<Bus> {
    const dial = async (): Promise<Bus | undefined> => {
      const path = await this.daemon.start();
      return path ? await Bus.open(path, () => this.#changed.ring()).catch(() => undefined) : undefined;
    };
    // The news that a daemon has ended comes a moment after its socket closes.
    const bus = await dial() ?? (await this.daemon.ended.next(RESTART_MS) ? await dial() : undefined);
    if (!bus) throw new ToolError("The accessibility bus is not running. Try again, or use read_screen_text.");
    this.refs.forgetAll();
    return this.#bus = bus;
  }

  /** Applications send events only while someone has asked for them, so nobody pays while nobody waits. */
  async #countWaiter(bus: Bus, change: 1 | -1): Promise<void> {
    const count = (this.#waiters.get(bus) ?? 0) + change;
    this.#waiters.set(bus, count);
    const starts = change > 0;
    if (count !== (starts ? 1 : 0)) return;
    const registry = Node.root(bus, "/org/a11y/atspi/registry");
    await Promise.all([
      ...EVENT_RULES.map((rule) => bus.askDaemon(starts ? "AddMatch" : "RemoveMatch", "", ["s", rule])),
      ...EVENTS.map((event) => registry.call(`Registry.${starts ? "Register" : "Deregister"}Event`, "", ["s", event])),
    ]);
  }
}
