// Ways of knowing that another X client has caught up: each reads its events in order, so it is sent one to answer.
import { within } from "../../base/waiting.ts";
import { type Display, EVENT_MASK, type XEvent } from "./display.ts";

/** The X toolkit's programs, xterm among them, know no ping. They answer this by asking us for a command. */
const EDITRES = { message: "Editres", version: 5, selection: "_WARRANT_PACING" };

export type Reading = "read" | "gone" | "busy" | "unknown";

export class Pacing {
  #serial = 0;
  #window?: number;

  constructor(private readonly display: Display) {}

  /** The window manager is asked to move a window that is never shown. */
  async manager(ms: number, signal?: AbortSignal): Promise<void> {
    const [window, place] = [this.#ownWindow(), this.#next()];
    this.display.send("MoveWindow", window, place, 0);
    await this.#event(({ name, wid, x }) => name === "ConfigureNotify" && wid === window && x === place, ms, signal);
  }

  /** Whether `application` can tell anything of this window. */
  async answers(window: number): Promise<boolean> {
    return await this.#protocolOf(window) !== undefined;
  }

  /** Waits until the program behind a listed window has read all that it was sent. */
  async application(window: number, ms: number, signal: AbortSignal): Promise<Reading> {
    const { display } = this;
    const protocol = await this.#protocolOf(window);
    const [protocols, ping, editres, selection, state] = await display.atoms(
      ["WM_PROTOCOLS", "_NET_WM_PING", EDITRES.message, EDITRES.selection, "WM_STATE"],
    );
    if (!protocol) return await this.#isOpen(window) ? "unknown" : "gone";
    const serial = this.#next();
    if (protocol === "ping") display.tell(window, protocols!, [ping!, serial, window]);
    else {
      display.send("SetSelectionOwner", this.#ownWindow(), selection);
      display.tell(window, editres!, [serial, selection!, serial & 0xff, EDITRES.version]);
    }
    const isAnswer = ({ name, data, time, selection: asked }: XEvent): boolean =>
      name === "ClientMessage" ? data![0] === ping && data![1] === serial : asked === selection && time === serial;
    const isEnd = (event: XEvent): boolean =>
      event.wid === window && (event.name === "DestroyNotify" || (event.atom === state && event.state === 1));
    const ended = new AbortController();
    const heard = this.#event((event) => isAnswer(event) || isEnd(event), ms, AbortSignal.any([signal, ended.signal]));
    if (!await this.#isOpen(window)) ended.abort();
    const event = await heard;
    return event && isAnswer(event) ? "read" : event || ended.signal.aborted ? "gone" : "busy";
  }

  async #protocolOf(window: number): Promise<"ping" | "editres" | undefined> {
    const { display } = this;
    const [protocols, ping, classes] = await Promise.all([
      display.numbers(window, "WM_PROTOCOLS").catch((): number[] => []),
      display.atom("_NET_WM_PING"),
      display.texts(window, "WM_CLASS").catch((): string[] => []),
    ]);
    return protocols.includes(ping) ? "ping" : classes.some((name) => /^U?XTerm$/i.test(name)) ? "editres" : undefined;
  }

  #isOpen(window: number): Promise<boolean> {
    return this.display.numbers(window, "WM_STATE").then(([state]) => Boolean(state), () => false);
  }

  async #event(isWanted: (event: XEvent) => boolean, ms: number, signal?: AbortSignal): Promise<XEvent | undefined> {
    const { promise, resolve } = Promise.withResolvers<XEvent>();
    using _listening = this.display.onEvent((event) => isWanted(event) && resolve(event));
    return await within(ms, promise, signal);
  }

  #next(): number {
    return this.#serial = this.#serial % 30_000 + 1;
  }

  #ownWindow(): number {
    if (this.#window) return this.#window;
    this.display.onEvent((event) => {
      if (event.name === "SelectionRequest" && event.owner === this.#window) this.display.answerSelection(event, 0);
    });
    return this.#window = this.display.createWindow(EVENT_MASK.StructureNotify!);
  }
}
