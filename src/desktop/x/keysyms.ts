// From characters and key names to X keysyms.
import x11 from "x11";
import { ToolError } from "../tool.ts";

const UNICODE_BASE = 0x1000000;
/** The tables of key sequences would rewrite these. GTK looks only at the low 16 bits, and takes most for dead keys. */
const REWRITTEN = [[0x07ae], [0x17fb, 0x17ff], [0xfe50, 0xfe93], [0xfef5], [0xfef7], [0xfef9], [0xfefb], [0xff20]];

/** The names that people and models use, where X has another. */
const ALIASES = new Map(Object.entries({
  ctrl: "Control_L",
  control: "Control_L",
  shift: "Shift_L",
  alt: "Alt_L",
  super: "Super_L",
  meta: "Super_L",
  win: "Super_L",
  cmd: "Super_L",
  enter: "Return",
  esc: "Escape",
  del: "Delete",
  pageup: "Prior",
  pagedown: "Next",
}));

export function keysymOfCharacter(character: string): number {
  if (character === "\n") return keysymNamed("Return");
  if (character === "\t") return keysymNamed("Tab");
  const code = character.codePointAt(0)!;
  if (/[\p{Cc}\p{Cs}]/u.test(character)) {
    throw new ToolError(
      `U+${code.toString(16).padStart(4, "0")} is not text. Nothing was typed. Use key_combo for keys.`,
    );
  }
  if (REWRITTEN.some((range) => (code & 0xffff) >= range[0]! && (code & 0xffff) <= range.at(-1)!)) {
    throw new ToolError(`No key can type ${character} exactly. Nothing was typed. Use set_clipboard, and paste.`);
  }
  return code < 0x100 ? code : UNICODE_BASE + code;
}

/** An X name in any case, an alias, or a single character. */
export function keysymNamed(name: string): number {
  if ([...name].length === 1) return keysymOfCharacter(name);
  const table: Record<string, { code: number }> = x11.keySyms;
  const wanted = `XK_${ALIASES.get(name.toLowerCase()) ?? name}`;
  const found = table[wanted] ?? table[Object.keys(table).find((key) => key.toLowerCase() === wanted.toLowerCase())!];
  if (!found) {
    throw new ToolError(`No key is named ${JSON.stringify(name)}. Use X names, such as Return, Page_Down or F5.`);
  }
  return found.code;
}

/** `ctrl+s`, or several such with spaces between. `ctrl+S` means the same key; `ctrl++` is ctrl and plus. */
export function parseChords(keys: string): number[][] {
  return keys.trim().replace(/ \+ /g, "+").split(/\s+/).map((chord) => {
    const names = chord.split(/(?<=[^+])\+/);
    return names.map((name) => keysymNamed(names.length > 1 && /^[A-Z]$/.test(name) ? name.toLowerCase() : name));
  });
}
