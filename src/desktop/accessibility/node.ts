// One object of an application, and the questions that AT-SPI lets us put to it.
import { oneLine } from "../../base/text.ts";
import type { Point } from "../x/mouse.ts";
import type { Area } from "../x/screen.ts";
import { type Bus, unlessRefused } from "./bus.ts";
import { type State, statesOf } from "./vocabulary.ts";
import type { Argument } from "./wire.ts";

const ATSPI = "org.a11y.atspi";
const PROPERTIES = "org.freedesktop.DBus.Properties";
const LABELLED_BY = 2;
const MAX_ACTIONS = 16;
/** The daemon drops a connection that sends a malformed name, and a unique name is never given out twice. */
const UNIQUE_NAME = /^:\d{1,10}\.\d{1,10}$/;
const MAX_PATH = 256;
const MAX_NAME = 300;

type Extents = [x: number, y: number, width: number, height: number];
type Address = [peer: string, path: string];

/** How a toolkit's positions relate to the screen's. */
export interface Geometry {
  /** The window's corner, for a toolkit that knows only positions within it. */
  origin?: Point;
  scale: number;
}

export class Node {
  constructor(readonly bus: Bus, readonly peer: string, readonly path: string) {}

  /** Its children are the applications. */
  static root(bus: Bus, path = "/org/a11y/atspi/accessible/root"): Node {
    return new Node(bus, `${ATSPI}.Registry`, path);
  }

  get id(): string {
    return this.peer + this.path;
  }

  /** `method` is such as `Text.GetText`, and `signature` is that of the reply. */
  call<Reply>(method: string, signature: string, ...args: Argument[]): Promise<Reply> {
    const [name, member] = method.split(".") as [string, string];
    const full = name === "Properties" ? PROPERTIES : `${ATSPI}.${name}`;
    return this.bus.call({ peer: this.peer, path: this.path, interface: full, member, args }, signature);
  }

  /** Whether the application says that it did it. */
  async does(method: string, ...args: Argument[]): Promise<boolean> {
    return Boolean(await this.call(method, "b", ...args).catch(unlessRefused));
  }

  property(name: string, property: string): Promise<unknown> {
    return this.call("Properties.Get", "v", ["s", `${ATSPI}.${name}`], ["s", property]);
  }

  async number(name: string, property: string): Promise<number> {
    return Number(await this.property(name, property)) || 0;
  }

  setValue(value: number): Promise<void> {
    return this.call("Properties.Set", "", ["s", `${ATSPI}.Value`], ["s", "CurrentValue"], ["v", ["d", value]]);
  }

  async name(property: "Name" | "Description" = "Name"): Promise<string> {
    return oneLine(String(await this.property("Accessible", property)), MAX_NAME);
  }

  childCount(): Promise<number> {
    return this.number("Accessible", "ChildCount");
  }

  async states(): Promise<Set<State>> {
    return statesOf(await this.call("Accessible.GetState", "au"));
  }

  async interfaces(): Promise<Set<string>> {
    const names = await this.call<string[]>("Accessible.GetInterfaces", "as");
    return new Set(names.slice(0, 32).map((name) => name.slice(ATSPI.length + 1, 64)));
  }

  async children(): Promise<Node[]> {
    return this.#nodes(await this.call("Accessible.GetChildren", "a(so)"));
  }

  child(index: number): Promise<Node | undefined> {
    return this.related("Accessible.GetChildAtIndex", ["i", index]);
  }

  childAt(point: Point, geometry: Geometry): Promise<Node | undefined> {
    return this.related("Component.GetAccessibleAtPoint", ...pointIn(geometry, point));
  }

  /** Of the character there. Negative when there is none. */
  async offsetAt(point: Point, geometry: Geometry): Promise<number> {
    return await this.call<number>("Text.GetOffsetAtPoint", "i", ...pointIn(geometry, point)).catch(unlessRefused) ??
      -1;
  }

  async related(method: string, ...args: Argument[]): Promise<Node | undefined> {
    const address = await this.call<Address>(method, "(so)", ...args).catch(unlessRefused);
    return address && this.#nodes([address])[0];
  }

  async label(): Promise<Node | undefined> {
    const relations = await this.call<[number, Address[]][]>("Accessible.GetRelationSet", "a(ua(so))");
    return this.#nodes(relations.find(([kind]) => kind === LABELLED_BY)?.[1] ?? [])[0];
  }

  /** Its own, or that of a range of its text. */
  async area({ origin, scale }: Geometry, range?: [start: number, end: number]): Promise<Area | undefined> {
    const frame: Argument = ["u", origin ? 1 : 0];
    const extents = range
      ? this.call<Extents>("Text.GetRangeExtents", "iiii", ["i", range[0]], ["i", range[1]], frame)
      : this.call<Extents>("Component.GetExtents", "(iiii)", frame);
    const [x = 0, y = 0, width = 0, height = 0] = (await extents.catch(unlessRefused) ?? []).map((each) =>
      each * scale
    );
    return width > 0 && height > 0 ? { x: x + (origin?.x ?? 0), y: y + (origin?.y ?? 0), width, height } : undefined;
  }

  /** At most `limit` characters from `start`, and how many there are in all. */
  async text(limit: number, start = 0): Promise<{ text: string; length: number }> {
    const length = await this.number("Text", "CharacterCount");
    const end = Math.min(length, start + limit);
    const text = end > start ? await this.call<string>("Text.GetText", "s", ["i", start], ["i", end]) : "";
    return { text: text.slice(0, 2 * limit), length };
  }

  async action(index: number): Promise<string> {
    return (await this.call<string>("Action.GetName", "s", ["i", index]).catch(unlessRefused) ?? "").slice(0, 40);
  }

  async actions(): Promise<string[]> {
    const count = await this.number("Action", "NActions").catch(unlessRefused) ?? 0;
    return await Promise.all(Array.from({ length: Math.min(count, MAX_ACTIONS) }, (_, index) => this.action(index)));
  }

  #nodes(addresses: Address[]): Node[] {
    return addresses.filter(([peer, path]) =>
      UNIQUE_NAME.test(peer) && path.length < MAX_PATH && !path.endsWith("/null")
    )
      .map(([peer, path]) => new Node(this.bus, peer, path));
  }
}

function pointIn({ origin, scale }: Geometry, { x, y }: Point): Argument[] {
  return [["i", (x - (origin?.x ?? 0)) / scale], ["i", (y - (origin?.y ?? 0)) / scale], ["u", origin ? 1 : 0]];
}
