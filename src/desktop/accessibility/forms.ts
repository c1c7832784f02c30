// Filling a form by the labels that a person would read.
import { reasonOf } from "../../base/failure.ts";
import { type Call, ToolError } from "../tool.ts";
import { quoted } from "./lines.ts";
import { Operating } from "./operating.ts";
import { plain } from "./view.ts";
import { FIELDS } from "./vocabulary.ts";
import { flatten, labelOf, takesText, type Widget } from "./widget.ts";

const MAX_LISTED = 30;

export async function fillForm(
  fields: [string, string][],
  submit: string | undefined,
  app: string | undefined,
  call: Call,
): Promise<string> {
  const { desktop: { accessibility }, signal } = call;
  const done: string[] = [];
  /** Once a field is found, the rest must be in its window. */
  let form: string | undefined;

  /** Looks afresh each time, since one answer may bring up the next question. */
  async function find(
    label: string,
    kind: string,
    match: (window: Widget) => Widget[],
    isKind: (widget: Widget) => boolean,
  ): Promise<Operating> {
    const only = ({ node, isPutAway }: Widget["surface"]): boolean =>
      form ? node.id === form : !isPutAway || Boolean(app);
    const { windows, all } = await accessibility.look({ app, only, scrolled: true }, signal);
    const [widget, ...others] = windows.map(match).find((found) => found.length > 0) ?? [];
    if (!widget) {
      throw new ToolError(`No ${kind} is labelled ${quoted(label)}. There are: ${listed(all.filter(isKind))}.`);
    }
    if (others.length > 0) throw new ToolError(`It could be any of: ${listed([widget, ...others])}. Use one's ref.`);
    form = widget.surface.node.id;
    return await Operating.on(accessibility.refs.of(widget), call);
  }

  function listed(widgets: Widget[]): string {
    const named = widgets.slice(0, MAX_LISTED).map((widget) =>
      `${accessibility.refs.of(widget)} ${quoted(labelOf(widget), 60)}`
    );
    return named.join(", ") || "none";
  }

  async function attempt(what: string, step: () => Promise<string>): Promise<void> {
    try {
      done.push(await step());
    } catch (error) {
      const rest = submit ? "Nothing was submitted." : "The fields after it were left alone.";
      throw new ToolError(
        [`${what} failed. ${reasonOf(error)} ${rest}`, ...done.length > 0 ? ["Filled before that:"] : [], ...done].join(
          "\n",
        ),
      );
    }
  }

  for (const [label, value] of fields) {
    await attempt(`The field ${quoted(label)}`, async () => {
      let isOption = false;
      const field = await find(label, "field", (window) => {
        const own = best(flatten([window]).filter(isField), label);
        isOption ||= own.length === 0 && optionsOf(window, label, value).length > 0;
        return own.length > 0 ? own : optionsOf(window, label, value);
      }, isField);
      return await field.set(isOption && field.role === "radio button" ? "true" : value);
    });
  }
  if (submit) {
    await attempt(`The button ${quoted(submit)}`, async () => {
      const button = await find(
        submit,
        "button",
        (window) => best(flatten([window]).filter(isButton), submit),
        isButton,
      );
      return await button.click();
    });
  }
  return done.join("\n");
}

function isField(widget: Widget): boolean {
  // A combo box that can be typed into is filled through its entry.
  return (FIELDS.has(widget.role) || takesText(widget)) && !widget.children.some(takesText);
}

function isButton({ role }: Widget): boolean {
  return role === "button" || role === "link";
}

/** The radio button named `value`, among those that follow the group or the words `label`. */
function optionsOf(window: Widget, label: string, value: string): Widget[] {
  const all = flatten(window.children);
  const isRadio = ({ role }: Widget): boolean => role === "radio button";
  const [heading] = best(all.filter(({ isClickable }) => !isClickable), label);
  if (!heading) return [];
  const following = all.slice(all.indexOf(heading) + 1);
  const end = following.findIndex((widget, index) =>
    !isRadio(widget) && (isField(widget) || (widget.children.some(isRadio) && index > 0))
  );
  return best(following.slice(0, end < 0 ? undefined : end).filter(isRadio), value).slice(0, 1);
}

/** Case, accents, colons, stars and hyphens aside. The whole label beats whole words of it. */
function best(widgets: Widget[], label: string): Widget[] {
  const wordsOf = (text: string): string[] =>
    plain(text).normalize("NFD").replace(/\p{M}|_/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];
  const wanted = wordsOf(label);
  const tests = [
    (own: string) => plain(own) === plain(label),
    (own: string) => wanted.length > 0 && wordsOf(own.replace(/\(.*\)/, "")).join("") === wanted.join(""),
    (own: string) => wanted.length > 0 && ` ${wordsOf(own).join(" ")} `.includes(` ${wanted.join(" ")} `),
  ];
  const labelled = (widget: Widget): string => labelOf(widget) || (widget.isClickable ? "" : widget.text);
  return tests.map((test) => widgets.filter((widget) => test(labelled(widget)))).find((found) => found.length > 0) ??
    [];
}
