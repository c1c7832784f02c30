// The short names by which a model points at widgets.
import { ToolError } from "../tool.ts";
import { unlessRefused } from "./bus.ts";
import type { Node } from "./node.ts";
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
  /** By identity, least recently seen first. */
  readonly #known = new Map<string, Known>();
  readonly #byRef = new Map<string, Known>();
  #count = 0;

  /** A new bus gives out the old one's names again. */
  forgetAll(): void {
    this.#known.clear();
    this.#byRef.clear();
  }

  of(widget: Widget): string {
    const { node, surface, role, caption, floats } = widget;
    const isItem = (isInCollection(widget) || role === "icon") && !takesText(widget);
    const words = isItem ? widget.ownWords : undefined;
    const identity = `${node.id} ${role} ${words}`;
    const ref = this.#known.get(identity)?.ref ?? `${this.#prefix}${++this.#count}`;
    const known = { ref, node, surface, words, role, caption, floats };
    this.#known.delete(identity);
    this.#known.set(identity, known);
    this.#byRef.set(ref, known);
    if (this.#known.size > MAX_REFS) {
      const [oldest, { ref }] = this.#known.entries().next().value!;
      this.#known.delete(oldest);
      this.#byRef.delete(ref);
    }
    return ref;
  }

  /** The widget as it is now. */
  async resolve(ref: string, textLimit: number): Promise<Widget> {
    const known = this.#byRef.get(ref);
    if (!known) throw new ToolError(`No widget has the ref ${JSON.stringify(ref)}. ui_find and ui_tree give refs.`);
    const { node, surface, role, words, caption, floats } = known;
    const widget = await node.states().then((states) => readWidget(node, states, surface, textLimit)).catch(
      unlessRefused,
    );
    if (
      !widget || widget.states.has("defunct") || widget.role !== role || (words ?? widget.ownWords) !== widget.ownWords
    ) {
      throw new ToolError(`The ${role} ${ref} has gone. Find what is there now with ui_find.`);
    }
    return { ...widget, caption: widget.caption ?? caption, floats };
  }
}
