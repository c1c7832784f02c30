// The short names by which a model points at widgets.
import { ToolError } from "../tool.ts";
import { unlessRefused } from "./bus.ts";
import type { Node } from "./node.ts";
import { ITEMS } from "./vocabulary.ts";
import { isInCollection, readWidget, type Surface, takesText, type Widget } from "./widget.ts";

const MAX_REFS = 20_000;
const LETTERS = "bcdghjkmnpqrstvz";

interface Known {
  ref: string;
  node: Node;
  surface: Surface;
  /** A list may show another item in the same object, so there the words are part of what a ref names. */
  words?: string;
  role: string;
  caption?: string;
  floats?: boolean;
}

export class Refs {
  /** So that a ref from an earlier desktop is unknown to this one. */
  readonly #prefix = Array.from(crypto.getRandomValues(new Uint8Array(2)), (byte) => LETTERS[byte % 16]).join("");
  /** By object, least recently seen first. */
  readonly #known = new Map<string, Known>();
  readonly #byRef = new Map<string, Known>();
  #count = 0;

  /** A new bus gives out the old one's names again. */
  forgetAll(): void {
    this.#known.clear();
    this.#byRef.clear();
  }

  of(widget: Widget): string {
    const { node, surface, role, floats, ownWords } = widget;
    const old = this.#known.get(node.id);
    if (old) this.#forget(old);
    const same = old && isSame(old, widget) ? old : undefined;
    const isItem = (ITEMS.has(role) || isInCollection(widget)) && !takesText(widget);
    const ref = same?.ref ?? `${this.#prefix}${++this.#count}`;
    const words = isItem ? ownWords : same?.words;
    const known = { ref, node, surface, words, role, caption: widget.caption ?? same?.caption, floats };
    this.#known.set(node.id, known);
    this.#byRef.set(ref, known);
    if (this.#known.size > MAX_REFS) this.#forget(this.#known.values().next().value!);
    return ref;
  }

  /** The widget as it is now. */
  async resolve(ref: string, textLimit: number): Promise<Widget> {
    const known = this.#byRef.get(ref);
    const reading = known?.node.states().then((states) => readWidget(known.node, states, known.surface, textLimit));
    const widget = await reading?.catch(unlessRefused);
    if (!known || !widget || !isSame(known, widget)) {
      throw new ToolError(
        `The widget ${JSON.stringify(ref)} has gone, or never was. ui_find gives the refs of those there now.`,
      );
    }
    return { ...widget, caption: widget.caption ?? known.caption, floats: known.floats };
  }

  #forget({ node, ref }: Known): void {
    this.#known.delete(node.id);
    this.#byRef.delete(ref);
  }
}

function isSame({ role, words }: Known, widget: Widget): boolean {
  return widget.role === role && (words ?? widget.ownWords) === widget.ownWords && !widget.states.has("defunct");
}
