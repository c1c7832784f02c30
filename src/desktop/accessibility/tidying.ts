// Turns a toolkit's tree into what a person would say is there.
import { centreOf } from "./areas.ts";
import { DIALOGS, FIELDS, FRAMES } from "./vocabulary.ts";
import { EMBEDDED, flatten, labelOf, takesText, type Widget } from "./widget.ts";

const LABELS = ["label", "paragraph", "section", "cell", "row header", "term"];
/** How far a label may be from its field, in pixels. */
const NEAR = { left: 400, above: 40, right: 30 };

export function tidy(window: Widget): Widget {
  kept(window);
  const all = flatten(window.children);
  const labels = all.filter((widget) => LABELS.includes(widget.role) && widget.area && wordsOf(widget));
  for (const widget of all) {
    if (FIELDS.has(widget.role) && !labelOf(widget)) widget.caption = captionOf(widget, labels);
  }
  return window;
}

export function wordsOf({ name, text }: Widget): string {
  return name || text;
}

/** The widget, or in place of one that only holds others, those others. */
function kept(widget: Widget): Widget[] {
  if (!takesText(widget) && (widget.text.includes(EMBEDDED) || !widget.text.trim())) {
    Object.assign(widget, { text: "", length: 0 });
  }
  const said = `${widget.name}\n${widget.text}`.replace(/\s+/g, " ");
  const repeats = ({ role, name, children, isClickable }: Widget): boolean =>
    ["label", "image", "icon"].includes(role) && !isClickable && children.length === 0 && !DIALOGS.has(widget.role) &&
    widget.parent !== undefined && said.includes(name.replace(/…$/, ""));
  const children = widget.children = widget.children.flatMap(kept).filter((child) => !repeats(child));
  if (widget.role === "tab" && !widget.area) return children;
  if (widget.role === "panel" && children.length === 1 && !widget.isClickable && labelOf(children[0]!)) return children;
  if (wordsOf(widget) || takesText(widget) || widget.isPartial) return [widget];
  if (widget.role === "cell" && !widget.surface.isChromium) return children;
  if (widget.isClickable && children.length === 1 && children[0]!.role === "label") {
    widget.name = wordsOf(children.pop()!);
  }
  return widget.isClickable || (FRAMES.has(widget.role) && children.length > 0) ? [widget] : children;
}

/** Many forms do not say which label belongs to which field. A person goes by where it stands, and so do we. */
function captionOf({ area: field, role, parent }: Widget, labels: Widget[]): string | undefined {
  if (!field) return undefined;
  if (parent?.role === "combo box" && parent.caption) return parent.caption;
  const isTicked = role === "check box" || role === "radio button";
  function distance({ area }: Widget): number {
    const { x, y, width, height } = area!;
    const isLevel = Math.abs(centreOf(area!).y - centreOf(field!).y) < Math.min(field!.height / 2, 20);
    const [left, right, above] = [field!.x - x - width, x - field!.x - field!.width, field!.y - y - height];
    if (isLevel && isTicked && right > -5 && right < NEAR.right) return 0;
    if (isLevel && left > -5 && left < NEAR.left) return 10 + left;
    const isOver = x < field!.x + field!.width && field!.x < x + width && above > -5 && above < NEAR.above;
    return isOver && !isTicked ? 10 + NEAR.left + above : Infinity;
  }
  const nearest = labels.reduce<Widget | undefined>(
    (best, label) => distance(label) < (best ? distance(best) : Infinity) ? label : best,
    undefined,
  );
  return nearest && wordsOf(nearest).slice(0, 300).trim();
}
