// Widgets as a model reads them: one short line each.
import { oneLine } from "../../base/text.ts";
import { MAX_WORDS, quoted } from "../words.ts";
import { centreOf } from "./areas.ts";
import type { Refs } from "./refs.ts";
import { FIELDS, SWITCHES } from "./vocabulary.ts";
import { flatten, isDisabled, isOn, labelOf, takesText, type Widget } from "./widget.ts";

/** Its role, words and states. */
export function summaryOf(widget: Widget, limit = MAX_WORDS): string {
  const { role, text, length, states, surface, parent } = widget;
  const label = labelOf(widget);
  const isValue = takesText(widget) || role === "combo box" ||
    (label && text && !oneLine(text, 300).startsWith(label.slice(0, 100)));
  const words = isValue ? label : text || label;
  return [
    role,
    words && quoted(words, limit),
    role === "password"
      ? length > 0 ? "filled" : "empty"
      : isValue && `= ${JSON.stringify(text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text)}`,
    role !== "password" && length > limit && `(${length} characters)`,
    states.has("mixed")
      ? "mixed"
      : isOn(widget) && SWITCHES.has(role)
      ? "checked"
      : role === "check box" && "unchecked",
    states.has("expanded") ? "expanded" : states.has("expandable") && role !== "combo box" && "collapsed",
    ...(["focused", "selected", "modal", "required", "invalid"] as const).filter((state) => states.has(state)),
    isDisabled(widget) && "disabled",
    !parent && widget.node === surface.node && `of ${surface.app}${states.has("active") ? ", active" : ""}`,
  ].filter(Boolean).join(" ");
}

export function lineOf(widget: Widget, refs: Refs): string {
  const centre = widget.inView && centreOf(widget.inView);
  const place = widget.surface.isPutAway
    ? "minimized or on another desktop"
    : centre
    ? `@${centre.x},${centre.y}`
    : widget.area
    ? "out of view"
    : "";
  return `${refs.of(widget)} ${summaryOf(widget)} ${place}`.trimEnd();
}

export interface Outlining {
  interactive?: boolean;
  depth: number;
  limit: number;
}

export function outline(windows: Widget[], refs: Refs, { interactive, depth, limit }: Outlining): string[] {
  const lines: string[] = [];
  const captions = new Set(flatten(windows).filter(({ role }) => FIELDS.has(role)).map(labelOf));
  let leftOut = 0;
  function add(widgets: Widget[], level: number): void {
    let previous: Widget | undefined;
    for (const widget of widgets) {
      const isCaption = widget.role === "label" && captions.has(widget.name || widget.text);
      const isListed = level === 0 || widget.isClickable || takesText(widget) || !(interactive || isCaption);
      if (isListed && (level > depth || lines.length >= limit)) leftOut++;
      else if (isListed && isSameRow(previous, widget)) {
        lines.push(`${lines.pop()} | ${refs.of(widget)} ${quoted(widget.name || widget.text)}`);
      } else if (isListed) {
        lines.push(
          `${"  ".repeat(level)}${lineOf(widget, refs)}${
            widget.isPartial ? `, part of its ${widget.childCount} items` : ""
          }`,
        );
      }
      previous = isListed ? widget : undefined;
      add(widget.children, isListed ? level + 1 : level);
    }
  }
  add(windows, 0);
  return leftOut > 0
    ? [...lines, `${leftOut} more left out. Narrow with app or interactive, or raise limit or depth.`]
    : lines;
}

function isSameRow(left: Widget | undefined, right: Widget): boolean {
  return [left, right].every((widget) => widget?.role === "cell" && widget.children.length === 0) &&
    left!.area !== undefined && right.area !== undefined &&
    Math.abs(centreOf(left!.area).y - centreOf(right.area).y) < 5;
}
