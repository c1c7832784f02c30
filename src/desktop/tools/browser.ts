import * as z from "zod";
import { act } from "../browser/acting.ts";
import { click } from "../browser/clicking.ts";
import { answerDialog } from "../browser/dialogs.ts";
import { evaluate } from "../browser/evaluating.ts";
import { findOne, type Found } from "../browser/finding.ts";
import { addressOf, destinationOf, go, revive } from "../browser/navigation.ts";
import { excerpt, outline, pageText } from "../browser/reading.ts";
import type { Tab } from "../browser/tab.ts";
import { describeTab } from "../browser/tabs.ts";
import { type } from "../browser/typing.ts";
import { upload } from "../browser/uploading.ts";
import { Visit } from "../browser/visit.ts";
import { waitFor } from "../browser/waiting.ts";
import { ARRANGES, type Call, type DesktopTool, INJECTS, LAUNCHES, READS, timeout, tool, ToolError } from "../tool.ts";
import { inSandbox } from "./files.ts";

const LOAD_MS = 30_000;
const MAX_CHARS = 200_000;
const MAX_TABS = 100;

const needs = "browser";
const url = z.string().min(1).max(100_000);
const selector = z.string().min(1).max(2000).describe("A ref from browser_outline, such as e12, or CSS");
const part = z.string().max(2000).optional().describe("A ref or CSS, for only that part");
const offset = z.int().min(0).default(0);

async function read(call: Call, look: (visit: Visit) => Promise<string>): Promise<string> {
  const { tabs } = call.desktop.browser;
  using visit = new Visit(tabs.devtools, await tabs.current(call.signal), call.signal);
  return await look(visit);
}

function actOn(selector: string, call: Call, perform: (visit: Visit, found: Found) => Promise<void>): Promise<string> {
  const { browser } = call.desktop;
  return act(browser, call.signal, {
    perform: async (visit) => perform(visit, await findOne(visit, browser.refs, selector)),
  });
}

function load(destination: string, ms: number, { desktop: { browser }, signal }: Call): Promise<string> {
  return act(browser, signal, {
    loadMs: ms,
    choose: async (tabs) => revive(tabs, await tabs.current(signal), signal),
    perform: (visit) => go(visit, destination, ms),
  });
}

/** A person may take longer over a host than a load waits. A step through the history is never taken twice. */
async function loadOnceAnswered(error: unknown, address: string | undefined, ms: number, call: Call): Promise<string> {
  if (!address || !URL.canParse(address) || !await call.room.hostSettled(call.signal)) throw error;
  return await load(address, ms, call);
}

export const BROWSER_TOOLS: DesktopTool[] = [
  tool({
    name: "browser_open",
    nature: ARRANGES,
    needs,
    description: "Starts the web browser, or brings it to the front. With a url, opens that page in a new tab.",
    input: { url: z.string().max(100_000).optional() },
    async run({ url }, call): Promise<string> {
      const { desktop: { browser }, signal } = call;
      const address = url && addressOf(url);
      await browser.start(signal);
      return await act(browser, signal, {
        loadMs: LOAD_MS,
        async choose(tabs): Promise<Tab> {
          const tab = await revive(tabs, await tabs.current(signal), signal);
          const isBlank = (await tabs.headings(signal)).get(tab)?.url.match(/^(about:blank)?$/) && !tab.dialog;
          return address && !isBlank ? await tabs.create("about:blank", signal) : tab;
        },
        perform: address ? (visit) => go(visit, address, LOAD_MS) : undefined,
      }).catch((error) => loadOnceAnswered(error, address, LOAD_MS, call));
    },
  }),
  tool({
    name: "browser_goto",
    nature: ARRANGES,
    needs,
    description: "Loads a web page in the browser's current tab, and waits for it.",
    input: { url: url.describe("An address, or back, forward or reload"), timeout_ms: timeout(LOAD_MS) },
    async run({ url, timeout_ms }, call): Promise<string> {
      const destination = destinationOf(url);
      await call.desktop.browser.start(call.signal);
      return await load(destination, timeout_ms, call)
        .catch((error) => loadOnceAnswered(error, destination, timeout_ms, call));
    },
  }),
  tool({
    name: "browser_tabs",
    nature: READS,
    needs,
    description: "Lists the browser's tabs: id, title and address.",
    async run(_, { desktop: { browser: { tabs } }, signal }): Promise<string> {
      const current = await tabs.current(signal);
      const all = [...await tabs.headings(signal)];
      const lines = all.slice(-MAX_TABS).sort(([a], [b]) => a.id.localeCompare(b.id, "en", { numeric: true }))
        .map(([tab, heading]) => {
          const states = [tab === current && "current", tab.dialog && "dialog open", tab.hasCrashed && "crashed"];
          return [describeTab(tab, heading), ...states.filter(Boolean).map((state) => `(${state})`)].join(" ");
        });
      return [...lines, ...all.length > MAX_TABS ? [`[${all.length - MAX_TABS} more.]`] : []].join("\n");
    },
  }),
  tool({
    name: "browser_tab",
    nature: ARRANGES,
    needs,
    description: "Switches to a browser tab, or closes it.",
    input: { id: z.string().describe("Such as t2"), close: z.boolean().optional() },
    run: ({ id, close }, { desktop: { browser }, signal }) =>
      act(browser, signal, {
        isTerse: true,
        async choose(tabs): Promise<Tab> {
          const tab = tabs.named(id);
          if (!close) return tab;
          if (tabs.all.length === 1) await tabs.create("about:blank", signal);
          await tabs.close(tab, signal);
          return tabs.all.at(-1) ?? tab;
        },
      }),
  }),
  tool({
    name: "browser_outline",
    nature: READS,
    needs,
    description: "Outlines the web page: its text in brief, and each link, button and field with a ref to act on.",
    input: {
      selector: part,
      find: z.string().max(200).optional().describe("Only lines with this text"),
      max_chars: z.int().min(1).max(MAX_CHARS).default(6000),
      offset,
    },
    run: (request, call) =>
      read(call, async (visit) => {
        const { tabs, refs } = call.desktop.browser;
        const lines = await outline(visit, refs, request);
        return `${describeTab(visit.tab, (await tabs.headings(call.signal)).get(visit.tab))}\n${lines}`;
      }),
  }),
  tool({
    name: "browser_text",
    nature: READS,
    needs,
    description: "Reads the visible text of the web page, or of the elements that match.",
    input: { selector: part, max_chars: z.int().min(1).max(MAX_CHARS).default(4000), offset },
    run: ({ selector, max_chars, offset }, call) =>
      read(
        call,
        async (visit) => excerpt(await pageText(visit, call.desktop.browser.refs, selector), offset, max_chars),
      ),
  }),
  tool({
    name: "browser_click",
    nature: INJECTS,
    needs,
    description: "Clicks a link, button or check box in the web page, and says what changed.",
    input: { selector, double: z.boolean().optional() },
    run: ({ selector, double }, call) => actOn(selector, call, (visit, found) => click(visit, found, double ? 2 : 1)),
  }),
  tool({
    name: "browser_type",
    nature: INJECTS,
    needs,
    description: "Replaces the text of a form field in the web page, or chooses a select box's option by its text.",
    input: { selector, text: z.string().max(100_000), submit: z.boolean().optional().describe("Then press Enter") },
    run: ({ selector, text, submit }, call) =>
      actOn(selector, call, (visit, found) => type(visit, found, text, submit)),
  }),
  tool({
    name: "browser_upload",
    nature: { ...INJECTS, risk: "danger" },
    needs,
    description: "Uploads files: attaches them to the web page's file input, or to the button that asks for them.",
    input: { selector, paths: z.array(z.string().min(1).max(4096)).min(1).max(50) },
    run: ({ selector, paths }, call) =>
      actOn(selector, call, (visit, found) => upload(call.desktop.browser, visit, found, paths.map(inSandbox))),
  }),
  tool({
    name: "browser_dialog",
    nature: INJECTS,
    needs,
    description: "Answers the web page's alert, confirm or prompt dialog.",
    input: { accept: z.boolean(), text: z.string().max(100_000).optional().describe("For a prompt") },
    run: ({ accept, text }, { desktop: { browser }, signal }) => answerDialog(browser, accept, text, signal),
  }),
  tool({
    name: "browser_wait_for",
    nature: READS,
    needs,
    description: "Waits until an element of the web page appears, shows some text, or is gone.",
    input: {
      selector: selector.default("body"),
      state: z.enum(["visible", "present", "gone"]).default("visible"),
      text: z.string().max(2000).optional(),
      timeout_ms: timeout(15_000),
    },
    run: (wanted, call) => read(call, (visit) => waitFor(visit, call.desktop.browser.refs, wanted)),
  }),
  tool({
    name: "browser_downloads",
    nature: READS,
    needs,
    description: "Waits for the browser's downloads to finish, and lists their files.",
    input: { timeout_ms: timeout(LOAD_MS) },
    async run({ timeout_ms }, { desktop: { browser: { downloads } }, signal }): Promise<string> {
      const isOver = await downloads.finish(0, timeout_ms, signal);
      const list = downloads.list().join("\n");
      if (!isOver) throw new ToolError(list || `No download began within ${timeout_ms} ms.`);
      return list;
    },
  }),
  tool({
    name: "browser_eval",
    nature: LAUNCHES,
    needs,
    description: "Runs JavaScript in the web page, and gives its value.",
    input: { expression: z.string().min(1).max(1 << 20) },
    run: ({ expression }, { desktop: { browser }, signal }) =>
      act(browser, signal, { isTerse: true, perform: (visit) => evaluate(visit, expression) }),
  }),
];
