// Takes a tab to an address, or through its history.
import * as z from "zod";
import { INSIDE } from "../layout.ts";
import { ToolError } from "../tool.ts";
import { quoted } from "../words.ts";
import { Unanswered, unlessFleeting } from "./devtools.ts";
import type { Tab } from "./tab.ts";
import type { Tabs } from "./tabs.ts";
import { Visit } from "./visit.ts";

/** Not `javascript:`, which would be browser_eval without its class of risk. */
const SCHEMES = ["http:", "https:", "file:", "about:", "data:", "chrome:"];
const STEPS = new Map([["back", -1], ["forward", 1], ["reload", 0]]);
const PROBE_MS = 2000;

const History = z.object({ currentIndex: z.number(), entries: z.array(z.object({ id: z.number() })) });

/** As an address bar would take it. */
export function addressOf(given: string): string {
  const text = given.trim().replace(/^~(?=\/)/, INSIDE.home);
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])([:/]|$)/.test(text);
  const hasScheme = /^[a-z][a-z\d+-]*:(?!\d+(\/|$))/i.test(text);
  const url = URL.parse(hasScheme ? text : `${text.startsWith("/") ? "file" : isLocal ? "http" : "https"}://${text}`);
  if (url && SCHEMES.includes(url.protocol)) return url.href;
  throw new ToolError(`${quoted(given)} is not an http, https or file address.`);
}

export function destinationOf(given: string): string {
  return STEPS.has(given) ? given : addressOf(given);
}

export async function go(visit: Visit, destination: string, ms: number): Promise<void> {
  const step = STEPS.get(destination);
  visit.deed = "";
  if (step === 0) return void await visit.ask("Page.reload");
  if (step === undefined) {
    // A failure is heard as an event, like that of a navigation which a click starts.
    return void await visit.ask("Page.navigate", { url: destination }, visit.tab.session, ms).catch(unlessFleeting);
  }
  const { currentIndex, entries } = History.parse(await visit.ask("Page.getNavigationHistory"));
  const entry = entries[currentIndex + step];
  if (!entry) throw new ToolError(`This tab has no page to go ${destination} to.`);
  await visit.ask("Page.navigateToHistoryEntry", { entryId: entry.id });
}

/** Frees a tab of an endless load or script, so that it can be left. If that fails, a blank tab takes its place. */
export async function revive(tabs: Tabs, tab: Tab, signal: AbortSignal): Promise<Tab> {
  if (tab.dialog) return tab;
  async function answers(): Promise<boolean> {
    using visit = new Visit(tabs.devtools, tab, signal, PROBE_MS);
    return await visit.ask("Page.getFrameTree").then(() => true, (error) => !(error instanceof Unanswered));
  }
  if (!tab.hasCrashed) {
    if (tab.loading === "document") tabs.devtools.tell("Page.stopLoading", {}, tab.session);
    if (await answers() && !tab.hasCrashed) return tab;
    tabs.devtools.tell("Runtime.terminateExecution", {}, tab.session);
    if (await answers() && !tab.hasCrashed) return tab;
  }
  const fresh = await tabs.create("about:blank", signal);
  await tabs.close(tab, signal);
  return fresh;
}
