import * as z from "zod";
import { fillForm } from "../accessibility/forms.ts";
import { lineOf, outline, summaryOf } from "../accessibility/lines.ts";
import { Operating } from "../accessibility/operating.ts";
import { MAX_TEXT, textInside, wholeText } from "../accessibility/reading.ts";
import { atMost, type Baseline, baselineOf, changesBetween, troubleIn } from "../accessibility/reports.ts";
import { windowAt } from "../accessibility/surfaces.ts";
import type { Query, Scope, View } from "../accessibility/view.ts";
import { flatten, takesText, type Widget } from "../accessibility/widget.ts";
import { type Call, type DesktopTool, INJECTS, READS, timeout, tool, ToolError } from "../tool.ts";
import { checkOnScreen } from "../x/mouse.ts";

const MAX_FIELDS = 50;
const MAX_LINES = 2000;
const SEARCHED_TEXT = 20_000;
const words = z.string().max(1000);
const value = z.string().max(MAX_TEXT).refine((text) => !text.includes("\0"), "A zero byte cannot be set");
const ref = z.string().max(100);
const app = words.optional().describe("Part of an application's name or a window's title");
const QUERY = {
  role: words.optional().describe("Such as button, entry, check box, menu item, cell, dialog"),
  name: words.optional().describe("Part of its name or label"),
  text: words.optional().describe("Part of what it shows"),
  app,
};
const baselines = new WeakMap<object, Baseline>();

/** What is scrolled out of view can be thousands of rows, so it is searched only when nothing in view matches. */
async function search(
  query: Query & Scope,
  { desktop: { accessibility }, signal }: Call,
): Promise<{ found: Widget[]; notes: string[] }> {
  const look = (scrolled: boolean): Promise<View> =>
    accessibility.look({ app: query.app, scrolled, textLimit: query.text ? SEARCHED_TEXT : undefined }, signal);
  const view = await look(false);
  const found = view.find(query);
  if (found.length > 0) return { found, notes: view.walk.hasScrolled ? ["More may be scrolled out of view."] : [] };
  const whole = view.walk.hasScrolled ? await look(true) : view;
  return { found: whole.find(query), notes: whole.gaps() };
}

export const WIDGET_TOOLS: DesktopTool[] = [
  tool({
    name: "ui_tree",
    nature: READS,
    needs: "accessibility",
    description:
      "Lists the widgets on screen (buttons, fields, menus, text) with refs, top window first. Cheaper and more exact than a screenshot.",
    input: {
      app,
      interactive: z.boolean().optional().describe("Only what can be clicked or typed into"),
      depth: z.int().min(0).default(12),
      limit: z.int().min(1).max(MAX_LINES).default(200),
    },
    async run({ app, ...outlining }, { desktop: { accessibility }, signal }): Promise<string> {
      const view = await accessibility.look({ app }, signal);
      return [...outline(view.windows, accessibility.refs, outlining), ...view.gaps()].join("\n") ||
        `No window is open${app ? " by that name. list_windows gives those that are" : ""}.`;
    },
  }),
  tool({
    name: "ui_find",
    nature: READS,
    needs: "accessibility",
    description: "Finds widgets by role, name or text, and gives their refs. A menu's items are there once it is open.",
    input: { ...QUERY, limit: z.int().min(1).max(MAX_LINES).default(20) },
    async run({ limit, ...query }, call): Promise<string> {
      const { found, notes } = await search(query, call);
      const lines = found.map((widget) => lineOf(widget, call.desktop.accessibility.refs));
      return [...found.length > 0 ? atMost(lines, limit) : ["No widget matches."], ...notes].join("\n");
    },
  }),
  tool({
    name: "ui_at_point",
    nature: READS,
    needs: "accessibility",
    description: "Gives the widget at a point on the screen, then those that hold it.",
    input: { x: z.int(), y: z.int() },
    async run(point, { desktop: { accessibility }, signal }): Promise<string> {
      checkOnScreen(point);
      const view = await accessibility.look({}, signal);
      const widget = view.at(point);
      const window = windowAt(view.stack, point);
      if (!widget) return window ? `No widget is known there, in window ${window.id}.` : "No window is there.";
      const holders = view.all.filter(({ children }) => flatten(children).includes(widget)).reverse();
      return [widget, ...holders].map((each) => lineOf(each, accessibility.refs)).join("\nin ");
    },
  }),
  tool({
    name: "ui_click",
    nature: INJECTS,
    needs: "accessibility",
    description: "Clicks a widget by its ref: presses a button, opens a menu, ticks a box, selects a row.",
    input: { ref, action: words.optional().describe("double (opens a row), right, or one of the widget's own") },
    run: async ({ ref, action }, call) => (await Operating.on(ref, call)).click(action || undefined),
  }),
  tool({
    name: "ui_set_text",
    nature: INJECTS,
    needs: "accessibility",
    description: "Replaces a field's text by its ref, and reads it back. Also sets a combo box, slider or check box.",
    input: { ref, text: value },
    run: async ({ ref, text }, call) => (await Operating.on(ref, call)).set(text),
  }),
  tool({
    name: "ui_get_text",
    nature: READS,
    needs: "accessibility",
    description: "Reads a widget's whole text by its ref, or all the text inside it.",
    input: { ref },
    async run({ ref }, { desktop: { accessibility }, signal }): Promise<string> {
      const widget = await accessibility.refs.resolve(ref, MAX_TEXT);
      if (widget.role === "password") return `${summaryOf(widget)}. A password is never shown.`;
      const own = await wholeText(widget, signal);
      const text = own || takesText(widget) ? own : await textInside(widget, signal) || widget.name;
      const length = Math.max(widget.length, [...text].length);
      return length > MAX_TEXT
        ? `${[...text].slice(0, MAX_TEXT).join("")}\n[${length - MAX_TEXT} characters left out]`
        : text;
    },
  }),
  tool({
    name: "ui_focus",
    nature: INJECTS,
    needs: "accessibility",
    description: "Gives a widget the keyboard's focus by its ref, so that typing goes there.",
    input: { ref },
    run: async ({ ref }, call) => (await Operating.on(ref, call)).focus(),
  }),
  tool({
    name: "ui_wait_for",
    nature: READS,
    needs: "accessibility",
    description: "Waits until a widget with some role, name or text appears, and gives its ref.",
    input: { ...QUERY, timeout_ms: timeout(15_000) },
    async run({ timeout_ms, ...query }, call): Promise<string> {
      if (!Object.values(query).some(Boolean)) throw new ToolError("Give a role, name, text or app.", "bad_arguments");
      const { accessibility } = call.desktop;
      let notes: string[] = [];
      const widget = await accessibility.until(
        async () => {
          const result = await search(query, call);
          notes = result.notes;
          return result.found[0];
        },
        timeout_ms,
        call.signal,
      );
      if (widget) return lineOf(widget, accessibility.refs);
      throw new ToolError(
        [`No widget matched within ${timeout_ms} ms. ui_tree shows what is there.`, ...notes].join("\n"),
      );
    },
  }),
  tool({
    name: "ui_diff",
    nature: READS,
    needs: "accessibility",
    description:
      "Lists the widgets that appeared (+), changed (~) or went (-) since its last call. The first call only takes note.",
    input: { reset: z.boolean().optional() },
    async run({ reset }, { desktop: { accessibility }, connection, signal }): Promise<string> {
      const view = await accessibility.look({ textLimit: SEARCHED_TEXT }, signal);
      const before = reset ? undefined : baselines.get(connection);
      const now = baselineOf(view, accessibility.refs, before);
      baselines.set(connection, now);
      const changes = before ? changesBetween(before, now) : [`Took note of ${now.size} widgets.`];
      return [changes.join("\n") || "Nothing changed.", ...view.gaps()].join("\n");
    },
  }),
  tool({
    name: "fill_form",
    nature: INJECTS,
    needs: "accessibility",
    description:
      "Fills the fields of the top dialog or page by their labels, then presses a button if all went well. A check box takes true or false, a choice its option's name.",
    input: {
      fields: z.record(z.string(), z.union([value, z.number(), z.boolean()])).describe("Label to value"),
      submit: words.optional().describe("The button to press"),
      app,
    },
    run({ fields, submit, app }, call): Promise<string> {
      const entries = Object.entries(fields).map(([label, held]): [string, string] => [label, String(held)]);
      if (entries.length > 0 && entries.length <= MAX_FIELDS) return fillForm(entries, submit, app, call);
      throw new ToolError(`Give from 1 to ${MAX_FIELDS} fields.`, "bad_arguments");
    },
  }),
  tool({
    name: "check_errors",
    nature: READS,
    needs: "accessibility",
    description:
      "Finds error dialogs, alerts, message boxes and invalid fields on screen, with their text and buttons.",
    async run(_, { desktop: { accessibility }, signal }): Promise<string> {
      let view = await accessibility.look({ textLimit: 1000 }, signal);
      // A page's complaint may be far from its button.
      if (
        view.walk.hasScrolled && view.windows.some(({ surface }) => surface.isChromium) &&
        troubleIn(view, accessibility.refs).length === 0
      ) {
        view = await accessibility.look({ textLimit: 1000, scrolled: true }, signal);
      }
      return [troubleIn(view, accessibility.refs).join("\n") || "Nothing on screen reports a problem.", ...view.gaps()]
        .join("\n");
    },
  }),
];
