// What changed since a connection last asked, and what is reporting a failure.
import { summaryOf } from "./lines.ts";
import type { Refs } from "./refs.ts";
import type { View } from "./view.ts";
import { ALERTS, DIALOGS } from "./vocabulary.ts";
import { flatten, type Widget } from "./widget.ts";

const MAX_CHANGES = 100;
const MAX_REPORT = { alerts: 10, lines: 15, words: 600 };
const TROUBLE =
  /\b(errors?|fail(ed|ure)?|cannot|can[’']t|could ?n[o’']t|unable|denied|invalid|not found|warning|crashed|erro|fall[oó]|falh\w+)\b/i;

interface Seen {
  summary: string;
  text: string;
  peer: string;
}

export type Baseline = Map<string, Seen>;

export function baselineOf(view: View, refs: Refs, before?: Baseline): Baseline {
  // An application that does not answer has not lost its widgets.
  const unheard = [...before ?? []].filter(([, { peer }]) => view.silent.has(peer));
  const seen = view.all.map((
    widget,
  ): [string, Seen] => [refs.of(widget), { summary: summaryOf(widget), text: widget.text, peer: widget.node.peer }]);
  return new Map([...unheard, ...seen]);
}

export function changesBetween(before: Baseline, now: Baseline): string[] {
  const changes = [...now].flatMap(([ref, { summary, text }]) => {
    const old = before.get(ref);
    if (!old) return `+ ${ref} ${summary}`;
    if (old.summary !== summary) return `~ ${ref} ${summary} (was ${old.summary})`;
    return old.text === text ? [] : `~ ${ref} ${summary} (changed further on)`;
  });
  const gone = [...before].filter(([ref]) => !now.has(ref)).map(([ref, { summary }]) => `- ${ref} ${summary}`);
  return [...atMost(changes, MAX_CHANGES), ...atMost(gone, MAX_CHANGES / 5)];
}

export function atMost(lines: string[], limit: number): string[] {
  return lines.length > limit ? [...lines.slice(0, limit), `… and ${lines.length - limit} more`] : lines;
}

export function troubleIn(view: View, refs: Refs): string[] {
  const line = (widget: Widget): string => `${refs.of(widget)} ${summaryOf(widget, MAX_REPORT.words)}`;
  const alerts = view.all.filter(isAlert);
  const inner = new Set(alerts.flatMap(({ children }) => flatten(children)));
  const reports = alerts.filter((alert) => !inner.has(alert)).map((alert) =>
    [line(alert), ...atMost(flatten(alert.children).map(line), MAX_REPORT.lines)].join("\n  ")
  );
  const unread = view.blind.filter(({ title }) => TROUBLE.test(title)).map(({ id, title }) =>
    `window ${id} ${JSON.stringify(title)}`
  );
  return atMost([...reports, ...unread], MAX_REPORT.alerts);
}

function isAlert(widget: Widget): boolean {
  const { role, name, text, children, states } = widget;
  if (ALERTS.has(role)) return Boolean(name || text) || children.length > 0;
  if (!DIALOGS.has(role)) return states.has("invalid") && widget.isClickable;
  const inside = flatten(children);
  const words = inside.filter(({ isClickable }) => !isClickable);
  const isMessageBox = words.length > 0 &&
    inside.every(({ role, isClickable }) => role === "button" || !(isClickable || role === "progress bar"));
  return isMessageBox || [widget, ...words].some(({ name, text }) => TROUBLE.test(`${name} ${text}`));
}
