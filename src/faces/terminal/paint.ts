// Colours and emphasis. Text must be harmless before it is painted.
import { BUILT_IN_THEMES, type Role, type Theme } from "./theme.ts";

export type Brush = (text: string) => string;

let theme: Theme | undefined = BUILT_IN_THEMES.dark;

/** With none, there is emphasis and no colour. */
export function useTheme(chosen: Theme | undefined): void {
  theme = chosen;
}

function codeOf(colour: string | number): string {
  if (typeof colour === "number") return `38;5;${colour}`;
  return `38;2;${colour.match(/\w\w/g)!.map((pair) => parseInt(pair, 16)).join(";")}`;
}

/** Where an inner brush ends, the outer one takes over again. */
function between(on: string, off: string, text: string): string {
  return `\x1b[${on}m${text.replaceAll(`\x1b[${off}m`, `\x1b[${on}m`)}\x1b[${off}m`;
}

const coloured = (role: Role): Brush => (text) => theme ? between(codeOf(theme[role]), "39", text) : text;
const emphasis = (on: string, off: string): Brush => (text) => between(on, off, text);

export const paint = {
  plain: (text: string): string => text,
  accent: coloured("accent"),
  muted: coloured("muted"),
  border: coloured("border"),
  success: coloured("success"),
  warning: coloured("warning"),
  error: coloured("error"),
  code: coloured("code"),
  link: coloured("link"),
  bold: emphasis("1", "22"),
  italic: emphasis("3", "23"),
  underline: emphasis("4", "24"),
  struck: emphasis("9", "29"),
};
