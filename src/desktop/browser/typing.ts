// Fills a field, and reads back what it then holds.
import * as z from "zod";
import { ToolError } from "../tool.ts";
import { quoted } from "../words.ts";
import { checkEnabled } from "./clicking.ts";
import type { Found } from "./finding.ts";
import { CHOOSE, PREFILL, SET_VALUE, TAKE_FOCUS, VALUE } from "./in_page.ts";
import { tellingInvalid } from "./validity.ts";
import type { Visit } from "./visit.ts";

const ONE_LINE = ["text", "search", "email", "url", "tel", "number", "password"];
const MANY_LINES = ["textarea", "editable"];
const PICKED = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** The time that Chromium takes to insert lines grows with the square of their number. */
const MAX_TYPED_LINES = 200;

const ENTER = { key: "Enter", code: "Enter", windowsVirtualKeyCode: 13, text: "\r" };
const BACKSPACE = { key: "Backspace", code: "Backspace", windowsVirtualKeyCode: 8 };

export async function type(visit: Visit, found: Found, text: string, submits = false): Promise<void> {
  const { element, name, kind } = found;
  if (![...ONE_LINE, ...MANY_LINES, ...PICKED, "select"].includes(kind)) {
    throw new ToolError(`${name} takes no text. Use ${kind === "file" ? "browser_upload" : "browser_click"}.`);
  }
  checkEnabled(found);
  if (found.isReadOnly) throw new ToolError(`${name} is read-only.`);
  if (!found.isShown) throw new ToolError(`${name} is not visible. It may be in a closed menu or section.`);
  if (kind === "select") {
    visit.deed = `Chose ${quoted(text)} in ${name}.`;
    if (!await element.run(CHOOSE, z.boolean(), text)) throw new ToolError(`The page undid the choice in ${name}.`);
  } else {
    if (PICKED.includes(kind)) await element.run(SET_VALUE, z.unknown(), text);
    else await enter(visit, found, text.replace(/\r\n?/g, "\n"));
    visit.deed = `${name} now holds the ${[...text].length} characters given.`;
  }
  if (!submits) return;
  await tellingInvalid(element, () => {
    visit.deed += " Pressed Enter.";
    return press(visit, ENTER);
  });
}

async function enter(visit: Visit, { element, name, kind }: Found, text: string): Promise<void> {
  if (ONE_LINE.includes(kind) && text.includes("\n")) {
    throw new ToolError(`${name} holds one line. To press Enter after the text, set submit.`);
  }
  const isLong = text.split("\n").length > MAX_TYPED_LINES;
  if (isLong && kind === "editable") {
    throw new ToolError(
      `An editor takes ${MAX_TYPED_LINES} lines this way. Click it, then use set_clipboard and ctrl+v.`,
    );
  }
  if (!await element.run(TAKE_FOCUS, z.boolean())) {
    throw new ToolError(`${name} takes no focus. A dialog may cover it.`);
  }
  const prefilled = isLong ? text.slice(0, text.lastIndexOf("\n")) : "";
  if (isLong) await element.run(PREFILL, z.unknown(), prefilled);
  await (text ? insert(visit, text.slice(prefilled.length)) : press(visit, BACKSPACE));

  const held = await element.run(VALUE, z.string());
  // An editor keeps spaces as ones that do not break, and a last empty line as two.
  const plain = (words: string): string =>
    kind === "editable" ? words.replaceAll("\u00a0", " ").replace(/\n+$/, "") : words;
  if (plain(held) === plain(text)) return;
  const shown = kind === "password" ? `${[...held].length} characters` : quoted(held, 300);
  throw new ToolError(
    `${name} did not take the text as it is: it now holds ${shown}. It may limit or reformat its input.`,
  );
}

/** The last character is a key of its own, for pages that act when a key comes up. */
async function insert(visit: Visit, text: string): Promise<void> {
  const last = /[ -~]$/.exec(text)?.[0] ?? "";
  const rest = text.slice(0, text.length - last.length);
  if (rest) await visit.ask("Input.insertText", { text: rest });
  if (last) await press(visit, { key: last, text: last, windowsVirtualKeyCode: keyCodeOf(last) });
}

/** The codes of other characters belong to keys such as Delete. */
function keyCodeOf(character: string): number {
  return /[a-z\d ]/i.test(character) ? character.toUpperCase().charCodeAt(0) : 0;
}

async function press(visit: Visit, key: object): Promise<void> {
  await Promise.all(["keyDown", "keyUp"].map((type) => visit.ask("Input.dispatchKeyEvent", { type, ...key })));
}
