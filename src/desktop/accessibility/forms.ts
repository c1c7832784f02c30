// Filling a form by the labels that a person would read.
import { reasonOf } from "../../base/failure.ts";
import { type Call, ToolError } from "../tool.ts";
import { plain, quoted } from "../words.ts";
import { unlessRefused } from "./bus.ts";
import { around, Operating } from "./operating.ts";
import type { View } from "./view.ts";
import { FIELDS } from "./vocabulary.ts";
import { flatten, labelOf, type Surface, takesText, type Widget } from "./widget.ts";

const MAX_LISTED = 30;

type Match = (window: Widget, exactly: boolean) => Widget[];

export async function fillForm(
  fields: [string, string][],
  submit: string | undefined,
  app: string | undefined,
  call: Call,
): Promise<string> {
  const form = new Form(app, call);
  const done: string[] = [];
  async function attempt(what: string, step: () => Promise<string>): Promise<void> {
    try {
      done.push(await step());
    } catch (error) {
      const rest = submit ? "Nothing was submitted." : "The fields after it were left alone.";
      const before = done.length > 0 ? ["Filled before that:", ...done] : [];
      throw new ToolError([`${what} failed. ${reasonOf(error)} ${rest}`, ...before].join("\n"));
    }
  }
  for (const [label, value] of fields) await attempt(`The field ${quoted(label)}`, () => form.fill(label, value));
  if (submit) await attempt(`Pressing ${quoted(submit)}`, () => form.press(submit));
  return done.join("\n");
}

class Form {
  /** The top one. A label that fits better in a window behind it belongs to another form. */
  #window?: Widget;
  /** With what is scrolled out of view, which is slow to read on a long page. */
  #whole?: View;
  /** The look that found the latest widget, if it took in all that may cover that. */
  #seen?: View;

  constructor(private readonly app: string | undefined, private readonly call: Call) {}

  async fill(label: string, value: string): Promise<string> {
    const options = new Set<Widget>();
    const field = await this.#find(isField, (window, exactly) => {
      const own = labelled(flatten([window]).filter(isField), label, exactly);
      const option = optionOf(window, label, value, exactly);
      if (own.length > 0 || !option) return own;
      options.add(option);
      return [option];
    });
    return await (await this.#operate(field)).set(options.has(field) ? "true" : value);
  }

  async press(label: string): Promise<string> {
    const button = await this.#find(isButton, (window, exactly) => {
      const found = labelled(flatten([window]).filter(isButton), label, exactly);
      // A page often has a link named as its form's button is.
      return found.some(({ role }) => role === "button") ? found.filter(({ role }) => role === "button") : found;
    });
    return await (await this.#operate(button)).click();
  }

  /** Looks afresh each time, since one answer may bring up the next question. */
  async #find(isKind: (widget: Widget) => boolean, match: Match): Promise<Widget> {
    const { desktop: { accessibility }, signal } = this.call;
    const only = ({ node, isPutAway }: Surface): boolean =>
      this.#window ? node.id === this.#window.surface.node.id : !isPutAway;
    const known = this.#window?.surface;
    const scope = known ? { only: around(known) } : { app: this.app, only };
    const look = (scrolled: boolean): Promise<View> => accessibility.look({ ...scope, scrolled }, signal);
    const within = (view: View | undefined, exactly: boolean): Widget[] | undefined =>
      view?.windows.filter(({ surface }) => only(surface)).map((window) => match(window, exactly)).find(({ length }) =>
        length > 0
      );
    let view = await look(false);
    this.#window ??= view.windows.find(({ surface, children }) => surface.window && children.length > 0);
    let found = within(view, true);
    this.#seen = known && found && view;
    found ??= await stillThere(within(this.#whole, true));
    if (!found && view.walk.hasScrolled) view = this.#whole = await look(true);
    found ??= within(view, true) ?? within(view, false) ?? [];
    if (found.length === 1) return found[0]!;
    if (found.length > 1) throw new ToolError(`It could be any of: ${this.#list(found)}. Use one's ref.`);
    const others = this.#list(view.all.filter((widget) => only(widget.surface) && isKind(widget)));
    const where = this.#window ? `That is ${quoted(this.#window.name, 60)}: for another window, give app.` : "";
    throw new ToolError([`Nothing has that label. There are: ${others}.`, where, ...view.gaps()].join(" ").trim());
  }

  #operate(widget: Widget): Promise<Operating> {
    return Operating.on(this.call.desktop.accessibility.refs.of(widget), this.call, this.#seen);
  }

  #list(widgets: Widget[]): string {
    const { refs } = this.call.desktop.accessibility;
    return widgets.slice(0, MAX_LISTED).map((widget) => `${refs.of(widget)} ${quoted(labelOf(widget), 60)}`).join(
      ", ",
    ) || "none";
  }
}

async function stillThere(found: Widget[] | undefined): Promise<Widget[] | undefined> {
  const [widget] = found ?? [];
  return widget?.name && await widget.node.name().catch(unlessRefused) === widget.name ? found : undefined;
}

function isField(widget: Widget): boolean {
  // A combo box that can be typed into is filled through its entry.
  return (FIELDS.has(widget.role) || takesText(widget)) &&
    !(widget.role === "combo box" && widget.children.some(takesText));
}

function isButton({ role }: Widget): boolean {
  return role === "button" || role === "link";
}

/** The radio button named `value`, among those that follow the group or the words `label`. */
function optionOf(window: Widget, label: string, value: string, exactly: boolean): Widget | undefined {
  const all = flatten(window.children);
  const isRadio = ({ role }: Widget): boolean => role === "radio button";
  const [heading] = labelled(all.filter(({ isClickable }) => !isClickable), label, exactly);
  if (!heading) return undefined;
  const following = heading.children.some(isRadio) ? heading.children : all.slice(all.indexOf(heading) + 1);
  const end = following.findIndex((widget, index) =>
    !isRadio(widget) && (isField(widget) || following[index - 1]?.role === "radio button")
  );
  const options = labelled(following.slice(0, end < 0 ? undefined : end).filter(isRadio), value, exactly);
  return options.length === 1 ? options[0] : undefined;
}

/** Case, accents, punctuation and a remark in brackets aside. Unless `exactly`, some whole words of the label do. */
function labelled(widgets: Widget[], label: string, exactly: boolean): Widget[] {
  const wordsOf = (text: string): string[] =>
    plain(text).normalize("NFD").replace(/\p{M}/gu, "").match(/[\p{L}\p{N}]+/gu) ?? [];
  const wanted = wordsOf(label);
  const tests = [
    (own: string): boolean => own !== "" && plain(own) === plain(label),
    (own: string): boolean =>
      [own, own.replace(/\(.*\)/, "")].some((text) => wordsOf(text).join("") === (wanted.join("") || "?")),
    (own: string): boolean =>
      !exactly && wanted.length > 0 && ` ${wordsOf(own).join(" ")} `.includes(` ${wanted.join(" ")} `),
  ];
  const own = (widget: Widget): string => labelOf(widget) || (widget.isClickable ? "" : widget.text);
  return tests.map((test) => widgets.filter((widget) => test(own(widget)))).find(({ length }) => length > 0) ?? [];
}
