// Does one thing to a tab, lets the page settle, and says what changed.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import { within } from "../../base/waiting.ts";
import { ToolError } from "../tool.ts";
import { quoted } from "../words.ts";
import type { Browser } from "./browser.ts";
import { PATIENCE_MS, unlessFleeting } from "./devtools.ts";
import { DRAWN, SHOWN_TEXT } from "./in_page.ts";
import { proxyReason, TUNNEL_FAILED } from "./proxy_reason.ts";
import { Activity, describeDialog, Interrupted, type Tab } from "./tab.ts";
import { describeTab, type Heading, type Tabs } from "./tabs.ts";
import { Visit } from "./visit.ts";

/** For what may never end: a page's pictures, its requests, a download, a window that was blocked. */
const LINGER_MS = 2000;
const MAX_COMPARED = 200_000;
const MAX_NEW_TEXT = 400;
const MAX_TABS_TOLD = 10;
const ABORTED = "net::ERR_ABORTED";

export interface Action {
  /** Without it, the current tab. */
  choose?(tabs: Tabs): Tab | Promise<Tab>;
  /** Runs before the page is asked anything. */
  unblock?(tab: Tab): Promise<void>;
  /** Sets `visit.deed`. */
  perform?(visit: Visit): Promise<void>;
  /** For an action that is there to load a page, and fails if it does not within this time. */
  loadMs?: number;
  /** Its result is a value, to which only weighty news is added. */
  isTerse?: boolean;
}

export async function act(browser: Browser, signal: AbortSignal, action: Action): Promise<string> {
  using _turn = await browser.actions.enter();
  const { tabs, downloads } = browser;
  const { begun } = downloads;
  const before = await tabs.headings(signal);
  const tab = await (action.choose?.(tabs) ?? tabs.current(signal));
  const known = new Set(tabs.all);
  const activity = new Activity();
  const deadline = performance.now() + (action.loadMs ?? PATIENCE_MS);
  await tabs.show(tab, signal);
  using _listening = listen(tabs, tab, activity);
  await action.unblock?.(tab);
  using visit = new Visit(tabs.devtools, tab, signal);
  let newText = "";
  try {
    if (action.perform && !action.loadMs && !action.isTerse) tab.lastShown = await shownLines(visit);
    const oldText = action.loadMs || action.isTerse ? undefined : tab.lastShown;
    await action.perform?.(visit);
    await settle(tabs, visit, activity, deadline);
    if (oldText && !activity.request && tab.loading !== "document") {
      newText = [...(await shownLines(visit).catch(unlessFleeting))?.difference(oldText) ?? []].join(" / ");
    }
  } catch (error) {
    if (!(error instanceof Interrupted) || (action.perform && visit.deed === undefined)) throw error;
  }
  await tabs.changed.until(() => !activity.windowsOpened || tabs.all.some((tab) => !known.has(tab)), LINGER_MS, signal);
  const opened = tabs.all.findLast((tab) => !known.has(tab));
  if (opened) await settleOpened(tabs, opened, signal);
  const { request } = activity;
  if (request?.failure === ABORTED || downloads.begun > begun) await downloads.finish(begun, LINGER_MS, signal);
  signal.throwIfAborted();

  const isStuck = tab.loading === "document" && !tab.obstacle;
  const failure = await failureOf(browser, activity, signal);
  if (action.loadMs && failure) throw new ToolError(failure);
  if (action.loadMs && isStuck) {
    tabs.devtools.tell("Page.stopLoading", {}, tab.session);
    throw new ToolError(`The page did not load within ${action.loadMs} ms, and was stopped.`);
  }
  const news = [
    ...await tabNews(tabs, before, tab, Boolean(action.loadMs || action.choose || request), signal),
    failure,
    request?.status && `The answer was HTTP ${request.status}.`,
    isStuck && "The page is still loading. browser_wait_for waits for it.",
    activity.chooser && "It asks for a file: call browser_upload with the same selector.",
    ...downloads.news(),
    newText && `New text: ${quoted(newText, MAX_NEW_TEXT)}`,
  ];
  return [visit.deed, ...news].filter(Boolean).join("\n");
}

async function failureOf(
  { programs }: Browser,
  { request }: Activity,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!request?.failure || request.failure === ABORTED || request.status) return undefined;
  const reason = request.failure === TUNNEL_FAILED ? await proxyReason(programs, request.url, signal) : request.failure;
  return `${oneLine(request.url, 200)} did not load. ${reason}`;
}

/** Only during an action: an idle page's requests cost nothing, and a person gets the real file chooser. */
function listen({ devtools }: Tabs, tab: Tab, activity: Activity): Disposable {
  function turn(enabled: boolean): void {
    tab.activity = enabled ? activity : undefined;
    const unbuffered = { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 };
    for (const session of tab.sessions) {
      devtools.tell(enabled ? "Network.enable" : "Network.disable", unbuffered, session);
      devtools.tell("Page.setInterceptFileChooserDialog", { enabled }, session);
    }
  }
  turn(true);
  return { [Symbol.dispose]: () => turn(false) };
}

async function shownLines(visit: Visit): Promise<Set<string>> {
  const texts = await visit.inEachFrame((frame) => frame.run(SHOWN_TEXT, z.string(), MAX_COMPARED));
  return new Set(texts.flatMap((text) => text.split("\n")).map((line) => line.trim()).filter(Boolean));
}

async function settle({ changed }: Tabs, visit: Visit, activity: Activity, deadline: number): Promise<void> {
  const { tab, signal } = visit;
  const left = (): number => Math.max(deadline - performance.now(), 0);
  // A page answers nothing while another is on its way to replace it.
  const drawn = (): Promise<unknown> =>
    within(Math.max(left(), LINGER_MS), visit.top.run(DRAWN, z.unknown()).catch(unlessFleeting).then(() => true));
  // Again after each load or request, since its end may start the next.
  for (let round = 0; round < 3; round++) {
    if (!await drawn() && !tab.loading) {
      throw new ToolError(`${visit.deed ?? ""} The page has stopped responding. browser_goto leaves it.`.trim());
    }
    const isLoading = (): boolean => activity.navigations > 0 && Boolean(tab.loading);
    if (!isLoading() && activity.requests.size === 0) break;
    await changed.until(() => tab.loading !== "document", left(), signal);
    const isQuiet = await changed.until(() => !isLoading() && activity.requests.size === 0, LINGER_MS, signal);
    signal.throwIfAborted();
    if (!isQuiet) break;
  }
}

async function settleOpened(tabs: Tabs, tab: Tab, signal: AbortSignal): Promise<void> {
  using visit = new Visit(tabs.devtools, tab, signal);
  const activity = Object.assign(new Activity(), { navigations: 1 });
  // Whatever becomes of it is told as news of the tab.
  await settle(tabs, visit, activity, performance.now() + PATIENCE_MS).catch(() => {});
}

async function tabNews(
  tabs: Tabs,
  before: Map<Tab, Heading>,
  actedOn: Tab,
  namesCurrent: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const closed = [...before.keys()].filter(({ isClosed }) => isClosed).map(({ id }) => `Tab ${id} closed.`);
  if (tabs.all.length === 0) return [...closed, "The browser has closed."];
  const current = await tabs.current(signal);
  const after = await tabs.headings(signal);
  const lines = [...after].flatMap(([tab, heading]) => {
    const now = describeTab(tab, heading);
    if (!before.has(tab)) return `New tab${tab === current ? ", now the current one" : ""}: ${now}`;
    const hasChanged = namesCurrent || tab !== actedOn || now !== describeTab(tab, before.get(tab));
    // While it asks whether to leave, a tab already shows the address that it may never go to.
    return tab === current && hasChanged && tab.dialog?.type !== "beforeunload" ? `Now at ${now}` : [];
  });
  const dialogs = tabs.all.flatMap((tab) =>
    tab.dialog ? `${tab === current ? "" : `In ${tab.id}: `}${describeDialog(tab.dialog)}` : []
  );
  return [closed, lines, dialogs].flatMap((told) => told.slice(-MAX_TABS_TOLD));
}
