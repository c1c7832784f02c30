// The input, with the commands that complete what is typed.
import { CURSOR_MARKER, Editor, parseKey, type TUI } from "@earendil-works/pi-tui";
import { pasted } from "./device.ts";
import { type Choice, listRows } from "./dialogs.ts";
import { paint } from "./paint.ts";
import { fit, hanging } from "./rows.ts";

/** Up and Down scroll, since the wheel sends them. With any of these they move in the input and its history. */
const MOVES = /^(?:shift|alt|ctrl)\+(up|down)$/;
const ARROWS = { up: "\x1b[A", down: "\x1b[B" };

export class Composer {
  readonly editor: Editor;
  #selected = 0;
  #isDismissed = false;

  constructor(
    tui: TUI,
    private readonly complete: (start: string) => Choice<string>[],
    onSubmit: (text: string) => void,
  ) {
    const { plain } = paint;
    const selectList = {
      selectedPrefix: plain,
      selectedText: plain,
      description: plain,
      scrollInfo: plain,
      noMatch: plain,
    };
    this.editor = new Editor(tui, { borderColor: paint.border, selectList });
    this.editor.focused = true;
    this.editor.onSubmit = onSubmit;
    this.editor.onChange = () => [this.#selected, this.#isDismissed] = [0, false];
  }

  get isEmpty(): boolean {
    return this.editor.getText() === "";
  }

  get hasList(): boolean {
    return this.#completions().length > 0;
  }

  #completions(): Choice<string>[] {
    const text = this.editor.getText();
    return !this.#isDismissed && /^\/\w*$/.test(text) ? this.complete(text.slice(1).toLowerCase()) : [];
  }

  /** As a paste, so that a long text stays one mark. */
  restore(text: string): void {
    this.editor.setText("");
    this.editor.handleInput(pasted(text));
  }

  press(key: string): void {
    const name = parseKey(key) ?? "";
    const completions = this.#completions();
    const chosen = completions[this.#selected];
    if (chosen && (name === "up" || name === "down")) {
      this.#selected = (this.#selected + (name === "up" ? -1 : 1) + completions.length) % completions.length;
    } else if (name === "escape") {
      this.#isDismissed = true;
    } else if (chosen && name === "tab") {
      this.editor.setText(`/${chosen.value} `);
    } else {
      if (chosen && name === "enter" && key !== "\n") this.editor.setText(`/${chosen.value}`);
      this.editor.handleInput(ARROWS[MOVES.exec(name)?.[1] as "up" | "down"] ?? key);
    }
  }

  render(width: number, height: number, placeholder: string): string[] {
    const [top, ...text] = this.editor.render(Math.max(4, width - 2));
    const bottom = text.pop();
    if (this.isEmpty) text[0] = CURSOR_MARKER + paint.muted(fit(placeholder, width - 2));
    const limit = Math.max(1, height - text.length - 2);
    return [
      ...listRows(this.#completions(), this.#selected, width, limit),
      paint.border("──") + top,
      ...hanging(paint.accent("› "), text),
      paint.border("──") + bottom,
    ];
  }
}
