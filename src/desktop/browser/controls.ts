// Which nodes of a page can be acted on, and what to call them.
import { oneLine } from "../../base/text.ts";
import { quoted } from "../words.ts";
import { descendants, fieldText, optionsOf, textOf } from "./lines.ts";
import type { Page, PageNode } from "./snapshot.ts";

const MAX_OPTIONS = 15;
const ROLES =
  /^(button|link|checkbox|radio|switch|tab|option|treeitem|menuitem\w*|combobox|textbox|searchbox|slider|spinbutton)$/;
const ROLE_OF_TAG = new Map([["button", "button"], ["summary", "button"], ["select", "select"], [
  "textarea",
  "textbox",
]]);
const STATES = ["checked", "selected", "pressed", "expanded", "invalid"];

export class Controls {
  /** Both by frame and id. */
  readonly #byId = new Map<string, PageNode>();
  readonly #labels = new Map<string, PageNode>();
  readonly #holders = new Set<PageNode>();
  readonly #usedLabels = new Set<PageNode | undefined>();

  constructor(page: Page) {
    const nodes = [...page.values()].flat();
    for (const node of nodes) {
      const { tag, attributes } = node;
      if (attributes.has("id")) this.#byId.set(scoped(node, attributes.get("id")), node);
      if (tag === "label" && attributes.has("for")) this.#labels.set(scoped(node, attributes.get("for")), node);
    }
    for (const node of nodes) {
      if (!this.#isShown(node) || !(declaredRole(node) || seemsClickable(node))) continue;
      if (!node.attributes.has("aria-label")) this.#usedLabels.add(this.#labelOf(node));
      for (let above = node.parent; above && !this.#holders.has(above); above = above.parent) this.#holders.add(above);
    }
  }

  /** A control that holds others, such as a card with a button on it, does not hide them. */
  keeps(node: PageNode): "whole" | "before" | undefined {
    if (!this.#isShown(node)) return undefined;
    const holdsOthers = this.#holders.has(node) && node.tag !== "select";
    if (declaredRole(node)) return holdsOthers ? "before" : "whole";
    if (!seemsClickable(node)) return undefined;
    // Without a hand cursor, a listener on a container most often only serves what is in it.
    if (holdsOthers) return node.hasHandCursor ? "before" : undefined;
    return textOf(node).length > 100 ? "before" : "whole";
  }

  describe(node: PageNode): string {
    const { attributes } = node;
    const role = declaredRole(node) ?? "clickable";
    const value = role === "button" ? "" : fieldText(node) ?? (role === "textbox" ? textOf(node) : "");
    const name = this.#nameOf(node, role);
    const options = node.tag === "select" ? optionsOf(node).map(({ label }) => oneLine(label, 40)) : [];
    const more = options.length > MAX_OPTIONS ? ` | ${options.length - MAX_OPTIONS} more` : "";
    return [
      role,
      name && quoted(name, 80),
      value && `= ${quoted(value)}`,
      options.length > 0 && `of ${options.slice(0, MAX_OPTIONS).join(" | ")}${more}`,
      !name && role === "link" && oneLine(attributes.get("href") ?? "", 60),
      node.isChosen && "checked",
      ...STATES.filter((state) => attributes.get(`aria-${state}`) === "true"),
      attributes.get("aria-expanded") === "false" && "collapsed",
      ...["required", "readonly", "multiple"].filter((state) => attributes.has(state)),
      isDisabled(node) && "disabled",
    ].filter(Boolean).join(" ");
  }

  /** Whether it is text that is already in the name of a control. */
  isLabelText(node: PageNode): boolean {
    const label = node.tag === "#text" && closest(node, ({ tag }) => tag === "label");
    return Boolean(label && this.#usedLabels.has(label));
  }

  #nameOf(node: PageNode, role: string): string {
    const { attributes } = node;
    const label = this.#labelOf(node);
    const isField = fieldText(node) !== undefined || role === "textbox";
    const named = (attributes.get("aria-labelledby")?.split(/\s+/) ?? []).flatMap((id) =>
      this.#byId.get(scoped(node, id)) ?? []
    );
    const sources = [
      () => named.map(textOf).join(" "),
      () => attributes.get("aria-label"),
      () => label && textOf(without(label, node)),
      () => isField && role !== "button" ? "" : textOf(node),
      ...["placeholder", "title", "alt"].map((name) => () => attributes.get(name)),
      () =>
        descendants(node).map(({ attributes }) => attributes.get("alt") ?? attributes.get("aria-label")).find(Boolean),
      ...["name", "id"].map((name) => () => attributes.get(name)),
      () => role === "button" ? attributes.get("type") : "",
    ];
    return sources.values().map((source) => source()?.trim()).find(Boolean) ?? "";
  }

  #labelOf(node: PageNode): PageNode | undefined {
    if (fieldText(node) === undefined) return undefined;
    return this.#labels.get(scoped(node, node.attributes.get("id"))) ?? closest(node, ({ tag }) => tag === "label");
  }

  /** Pages hide check boxes and file inputs, and style their labels. */
  #isShown(node: PageNode): boolean {
    if (node.isShown || node.tag !== "input") return Boolean(node.isShown) && !node.tag.startsWith("#");
    return /^(checkbox|radio|file)$/.test(node.attributes.get("type") ?? "") && Boolean(this.#labelOf(node)?.isShown);
  }
}

function declaredRole({ tag, attributes }: PageNode): string | undefined {
  if (tag === "input") {
    const type = attributes.get("type")?.toLowerCase() || "text";
    return /^(submit|reset|image)$/.test(type)
      ? "button"
      : /^(text|search)$/.test(type)
      ? "textbox"
      : oneLine(type, 20);
  }
  const role = attributes.get("role") ?? "";
  if (tag !== "select" && ROLES.test(role)) return oneLine(role, 20);
  if (/^(|true|plaintext-only)$/.test(attributes.get("contenteditable") ?? "false")) return "textbox";
  return tag === "a" && attributes.has("href") ? "link" : ROLE_OF_TAG.get(tag);
}

function seemsClickable(node: PageNode): boolean {
  if (/^(html|body|label|option|::.*)$/.test(node.tag)) return false;
  const above = node.parent && closest(node.parent, ({ display }) => Boolean(display));
  if (!node.hearsClicks && (!node.hasHandCursor || above?.hasHandCursor)) return false;
  return !closest(node, (other) => Boolean(declaredRole(other)));
}

function isDisabled(node: PageNode): boolean {
  const disables = (other: PageNode): boolean =>
    other.attributes.get("aria-disabled") === "true" ||
    (other.attributes.has("disabled") && (other === node || other.tag === "fieldset"));
  return Boolean(closest(node, disables));
}

function closest(node: PageNode | undefined, test: (node: PageNode) => boolean): PageNode | undefined {
  while (node && !test(node)) node = node.parent;
  return node;
}

function without(node: PageNode, left: PageNode): PageNode {
  return { ...node, children: node.children.filter((child) => child !== left).map((child) => without(child, left)) };
}

function scoped({ frame }: PageNode, id = ""): string {
  return `${frame.id} ${id}`;
}
