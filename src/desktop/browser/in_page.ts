// The scripts that run in a frame's isolated world. What one throws is said to the model.

const ROOTS = `const roots = [document];
  for (const root of roots) for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);`;

const IS_SHOWN = `const isShown = (element) => getComputedStyle(element).display === "contents"
  ? [...element.children].some(isShown) || Boolean(element.innerText?.trim())
  : element.checkVisibility({ visibilityProperty: true }) &&
    [element, ...element.children].some((part) => part.getBoundingClientRect().width * part.getBoundingClientRect().height > 0);`;

const DESCRIBE = `const describe = (element) => {
  const words = element.ariaLabel || element.labels?.[0]?.innerText.split("\\n")[0] || element.innerText || element.placeholder ||
    (/^(submit|button|reset)$/.test(element.type) && element.value) || element.title || element.alt || "";
  const name = words.replace(/\\s+/g, " ").trim().slice(0, 60);
  return element.localName + (element.id ? "#" + element.id.slice(0, 40) : "") + (name ? " " + JSON.stringify(name) : "");
};`;

/** The visible ones first. */
export const MATCHES = `(selector, limit) => {
  ${ROOTS} ${IS_SHOWN}
  try {
    document.querySelector(selector);
  } catch {
    throw "That is neither a CSS selector nor a ref such as e12. browser_outline gives refs.";
  }
  const { true: shown = [], false: hidden = [] } =
    Object.groupBy(roots.flatMap((root) => [...root.querySelectorAll(selector)]), isShown);
  return [...shown, ...hidden].slice(0, limit);
}`;

export const FACTS = `function () {
  ${IS_SHOWN} ${DESCRIBE}
  const control = this.control ?? this;
  return {
    name: describe(this),
    isConnected: this.isConnected && this.ownerDocument === document,
    isShown: isShown(this),
    isDisabled: control.matches(":disabled") || Boolean(this.closest("[aria-disabled=true]")),
    isReadOnly: Boolean(this.readOnly),
    kind: this.localName === "input" ? this.type : this.isContentEditable ? "editable" : this.localName,
    takesMany: Boolean(this.multiple),
    checked: /^(checkbox|radio)$/.test(control.type) ? String(control.checked) : this.ariaChecked,
  };
}`;

/** Scrolls to it, and gives a point on it. A check box is often hidden behind its label, which then stands in. */
export const AIM = `function (attempt) {
  ${IS_SHOWN}
  const candidates = [this, ...this.labels ?? [], ...this.children].filter(isShown).slice(0, 2);
  const target = candidates[attempt % candidates.length];
  if (!target) return null;
  if (attempt === 0) target.scrollIntoViewIfNeeded();
  else target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const points = [...target.getClientRects()].flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) return [];
    return [[.5, .5], [.15, .5], [.85, .5], [.5, .15], [.5, .85]].map(([x, y]) => ({ x: left + x * width, y: top + y * height }));
  });
  return points.find(({ x, y }) => target.contains(target.getRootNode().elementFromPoint(x, y))) ?? points[0] ?? null;
}`;

/** On the element that holds a frame: where a point of that frame is in this one. */
export const OUTWARD = `function ({ x, y }) {
  const [box, style] = [this.getBoundingClientRect(), getComputedStyle(this)];
  return {
    x: box.left + (this.clientLeft + parseFloat(style.paddingLeft) + x) * (box.width / this.offsetWidth || 1),
    y: box.top + (this.clientTop + parseFloat(style.paddingTop) + y) * (box.height / this.offsetHeight || 1),
  };
}`;

export const COVER = `function ({ x, y }) {
  ${DESCRIBE}
  const hit = this.getRootNode().elementFromPoint(x, y);
  return hit && !this.contains(hit) ? describe(hit) : null;
}`;

/** In a page without a doctype, a bare \`:hover\` matches only links. */
export const IS_UNDER_POINTER = `function () { return this.matches(":not(_):hover"); }`;

/** Until COMPLAINTS is asked, notes each field of the element's form that the browser finds invalid. */
export const HEAR_COMPLAINTS = `function () {
  ${DESCRIBE}
  const form = this.form ?? this.closest("button")?.form;
  if (!form) return false;
  const [root, heard] = [form.getRootNode(), new Set()];
  const note = ({ target }) => target.form === form && heard.add(describe(target) + ": " + target.validationMessage);
  root.addEventListener("invalid", note, true);
  this.complaints = () => (root.removeEventListener("invalid", note, true), [...heard].slice(0, 10));
  return true;
}`;

export const COMPLAINTS = `function () { return this.complaints(); }`;

/** Gives whether it has the focus, with all that it holds selected. */
export const TAKE_FOCUS = `function () {
  let host = this;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  host.scrollIntoViewIfNeeded();
  host.focus();
  if (this.select) this.select();
  else getSelection().selectAllChildren(this);
  return host.getRootNode().activeElement === host;
}`;

export const PREFILL = `function (text) {
  this.value = text;
  this.setSelectionRange(text.length, text.length);
}`;

/** An editor's lines are blocks, of which an empty one holds a break. \`innerText\` would count that twice. */
export const VALUE = `function () {
  const isBlock = (node) => node?.nodeType === 1 && !getComputedStyle(node).display.startsWith("inline");
  const read = (parent) => [...parent.childNodes].map((node) => {
    const before = node.previousSibling && (isBlock(node) || isBlock(node.previousSibling)) ? "\\n" : "";
    if (node.localName === "br") return node.nextSibling && !isBlock(node.nextSibling) ? "\\n" : "";
    return before + (node.nodeType === 3 ? node.data : read(node));
  }).join("");
  return this.isContentEditable ? read(this) : this.value;
}`;

const ANNOUNCE =
  `for (const type of ["input", "change"]) this.dispatchEvent(new Event(type, { bubbles: true, composed: true }));`;

/** For dates, colours and sliders, whose keys depend on the locale. */
export const SET_VALUE = `function (text) {
  const before = this.value;
  this.value = text;
  if (this.value.toLowerCase() !== text.toLowerCase()) {
    this.value = before;
    throw "This " + this.type + " field does not take that. The forms are 2030-12-31, 23:59, 2030-12-31T23:59, #rrggbb or a number in range.";
  }
  this.focus();
  ${ANNOUNCE}
}`;

/** Gives whether the choice held. */
export const CHOOSE = `function (text) {
  const options = [...this.options];
  const plain = (words) => words.trim().toLowerCase();
  const chosen = (this.multiple ? text.split("\\n").filter(Boolean) : [text]).map((wanted) => {
    const option = options.find(({ label }) => label === wanted) ?? options.find(({ value }) => value === wanted) ??
      options.find(({ label }) => plain(label) === plain(wanted));
    if (!option) throw "It has no such option. It has: " + options.map(({ label }) => label).join(" | ");
    if (option.matches(":disabled")) throw "That option is disabled.";
    return option;
  });
  this.focus();
  for (const option of options) option.selected = chosen.includes(option);
  ${ANNOUNCE}
  return chosen.every(({ selected }) => selected);
}`;

/** Once the document is parsed and drawn. A tab that is out of sight draws nothing. */
export const DRAWN = `() => new Promise((resolve) => {
  const draw = () => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
    setTimeout(resolve, 150);
  };
  if (document.readyState === "loading") document.addEventListener("readystatechange", draw, { once: true });
  else draw();
})`;

export const NEXT_CHANGE = `(ms) => new Promise((resolve) => {
  ${ROOTS}
  const events = ["transitionend", "animationend", "input"];
  const end = () => {
    observer.disconnect();
    clearTimeout(timer);
    for (const type of events) removeEventListener(type, end, true);
    resolve();
  };
  const [observer, timer] = [new MutationObserver(end), setTimeout(end, ms)];
  for (const root of roots) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of events) addEventListener(type, end, true);
})`;

export const SHOWN_TEXT = `(limit) => {
  ${ROOTS}
  const tops = roots.flatMap((root) => [...root.children]).filter((top) => top.checkVisibility());
  return tops.map(({ innerText }) => innerText).join("\\n").slice(0, limit);
}`;

/** Runs in the page's own world, on what an expression gave. */
export const AS_TEXT = `async function (limit) {
  "use strict";
  const value = await this;
  const plain = (_, part) =>
    part instanceof Node ? part.outerHTML ?? part.textContent
    : part instanceof Map || part instanceof Set || part instanceof NodeList || part instanceof HTMLCollection ? [...part]
    : typeof part === "bigint" || part instanceof Error ? String(part) : part;
  let text;
  try {
    text = typeof value === "string" ? value : JSON.stringify(value, plain);
  } catch {}
  return (text ?? String(value)).slice(0, limit);
}`;
