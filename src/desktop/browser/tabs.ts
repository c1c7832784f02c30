// The open tabs, and which of them the tools work on.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import { Bell } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import { quoted } from "../words.ts";
import { type DevTools, PATIENCE_MS } from "./devtools.ts";
import { followPages } from "./page_events.ts";
import { Tab } from "./tab.ts";
import { Visit } from "./visit.ts";

const GLANCE_MS = 500;

const Target = z.object({ targetId: z.string(), type: z.string(), title: z.string(), url: z.string() });
const Targets = z.object({ targetInfos: z.array(Target) });
const Attached = z.object({ sessionId: z.string(), targetInfo: Target });

export interface Heading {
  title: string;
  url: string;
}

/** Goes on across browsers, so that an old id closes no new tab. */
let tabsOpened = 0;

export class Tabs {
  readonly changed = new Bell();
  /** The one used last comes last. */
  all: Tab[] = [];

  constructor(readonly devtools: DevTools) {}

  async watch(): Promise<void> {
    const { devtools } = this;
    followPages(this);
    devtools.on("Target.attachedToTarget", Attached, (attached, parent) => this.#attach(attached, parent));
    devtools.on("Target.detachedFromTarget", z.object({ sessionId: z.string() }), ({ sessionId }) => {
      const tab = this.ofSession(sessionId);
      if (tab?.session === sessionId) this.#drop(tab);
      tab?.frameSessions.delete(sessionId);
      devtools.forget(sessionId);
    });
    // A new tab is held until it is listened to, or a dialog that it opens at once would go unheard.
    await devtools.ask("Target.setAutoAttach", attaching("page", true));
  }

  ofSession(session: string): Tab | undefined {
    return this.all.find((tab) => tab.session === session || tab.frameSessions.has(session));
  }

  named(id: string): Tab {
    const tab = this.all.find((tab) => tab.id === id);
    if (!tab) throw new ToolError(`There is no tab ${quoted(id)}. browser_tabs lists them.`);
    return tab;
  }

  /** The tab used last, unless a person or a key has since put another in front of it. */
  async current(signal: AbortSignal): Promise<Tab> {
    const last = this.all.at(-1);
    if (!last) throw new ToolError("The browser has no tab. Call browser_open.");
    if (this.all.length === 1 || await this.#isInFront(last, signal) !== false) return last;
    const others = this.all.slice(0, -1);
    const inFront = await Promise.all(others.map((tab) => this.#isInFront(tab, signal)));
    return this.#use(others[inFront.lastIndexOf(true)] ?? last);
  }

  async show(tab: Tab, signal: AbortSignal): Promise<void> {
    await this.devtools.ask("Target.activateTarget", { targetId: tab.target }, { signal });
    // This one also takes the keyboard from the address bar.
    this.devtools.tell("Page.bringToFront", {}, tab.session);
    this.#use(tab);
  }

  async create(url: string, signal: AbortSignal): Promise<Tab> {
    const { targetId } = Target.pick({ targetId: true })
      .parse(await this.devtools.ask("Target.createTarget", { url }, { signal }));
    const tab = await this.changed.until(() => this.all.find(({ target }) => target === targetId), PATIENCE_MS, signal);
    if (!tab) throw new ToolError("The new tab did not open.");
    return tab;
  }

  async close(tab: Tab, signal: AbortSignal): Promise<void> {
    await this.devtools.ask("Target.closeTarget", { targetId: tab.target }, { signal });
    if (!await this.changed.until(() => tab.isClosed, PATIENCE_MS, signal)) throw new ToolError("The tab stays open.");
  }

  /** From the browser itself, which answers whatever state a page is in. */
  async headings(signal: AbortSignal): Promise<Map<Tab, Heading>> {
    const { targetInfos } = Targets.parse(await this.devtools.ask("Target.getTargets", {}, { signal }));
    return new Map(this.all.map((tab) => {
      const { title = "", url = "" } = targetInfos.find(({ targetId }) => targetId === tab.target) ?? {};
      return [tab, { title: oneLine(title, 200), url: oneLine(url, 500) }];
    }));
  }

  closeAll(): void {
    for (const tab of this.all) this.#drop(tab);
  }

  #attach({ sessionId, targetInfo }: z.infer<typeof Attached>, parent: string): void {
    if (parent) this.ofSession(parent)?.frameSessions.add(sessionId);
    else this.all.push(new Tab(`t${++tabsOpened}`, targetInfo.targetId, sessionId));
    this.devtools.tell("Page.enable", {}, sessionId);
    this.devtools.tell("Target.setAutoAttach", attaching("iframe", false), sessionId);
    this.devtools.tell("Runtime.runIfWaitingForDebugger", {}, sessionId);
    this.changed.ring();
  }

  #drop(tab: Tab): void {
    this.all = this.all.filter((other) => other !== tab);
    tab.isClosed = true;
    tab.checkVisits();
    this.changed.ring();
  }

  #use(tab: Tab): Tab {
    if (!tab.isClosed) this.all = [...this.all.filter((other) => other !== tab), tab];
    return tab;
  }

  /** Undefined when it does not say. */
  async #isInFront(tab: Tab, signal: AbortSignal): Promise<boolean | undefined> {
    using visit = new Visit(this.devtools, tab, signal, GLANCE_MS);
    return await visit.top.run("() => !document.hidden", z.boolean()).catch(() => undefined);
  }
}

function attaching(type: string, waitForDebuggerOnStart: boolean): object {
  return { autoAttach: true, flatten: true, waitForDebuggerOnStart, filter: [{ type }] };
}

export function describeTab({ id }: Tab, { title, url }: Heading = { title: "", url: "" }): string {
  return `${id} ${JSON.stringify(title)} ${url}`;
}
