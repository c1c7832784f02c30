// The terminal's themes: the built-in ones, and those in themes/ in Warrant's home.
import * as z from "zod/mini";
import { failure } from "../base/failure.ts";
import { namesIn } from "../base/files.ts";
import { inOurFormat } from "../base/format.ts";
import { homePath } from "../base/home.ts";
import { parseShape } from "../base/shape.ts";
import { readUserFile } from "../base/user_file.ts";
import { parseUserJson } from "../base/user_json.ts";
import { BUILT_IN_THEMES, type Theme } from "../faces/terminal/theme.ts";

const LARGEST_FILE = 16_384;

function ownNames(): string[] {
  return namesIn(`${homePath()}/themes`).filter((name) => name.endsWith(".json")).map((name) => name.slice(0, -5));
}

export function themeNames(): string[] {
  return [...new Set([...Object.keys(BUILT_IN_THEMES), ...ownNames()])];
}

export function loadTheme(name: string): Theme {
  if (!ownNames().includes(name)) {
    if (Object.hasOwn(BUILT_IN_THEMES, name)) return BUILT_IN_THEMES[name as keyof typeof BUILT_IN_THEMES];
    throw failure("theme.unknown", { name, names: themeNames().join(", ") });
  }
  const path = `${homePath()}/themes/${name}.json`;
  const colour = z.optional(
    z.union([z.string().check(z.regex(/^#[\da-f]{6}$/i)), z.int().check(z.gte(0), z.lte(255))]),
  );
  const shape = z.strictObject({
    base: z.optional(z.enum(["dark", "light"])),
    ...Object.fromEntries(Object.keys(BUILT_IN_THEMES.dark).map((role) => [role, colour])),
  });
  const given = inOurFormat(path, parseUserJson(readUserFile(path, LARGEST_FILE), path));
  const { base = "dark", ...colours } = parseShape(
    shape,
    given,
    (problem) => failure("theme.broken", { path, problem }),
  );
  return { ...BUILT_IN_THEMES[base], ...colours };
}
