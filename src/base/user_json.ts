import { createScanner, type Node, parse, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod/mini";
import { failure } from "./failure.ts";
import { inOurFormat } from "./format.ts";
import { t } from "./language.ts";
import { DEEPEST, parseShape } from "./shape.ts";
import { readUserFile } from "./user_file.ts";

/** Reads JSON as people type it, comments and trailing commas included. No error quotes the file: it may hold a key. */
export function readUserJson<T>(
  path: string,
  shape: z.ZodMiniType<T>,
  maxBytes: number,
  tidy = (value: unknown): unknown => value,
): T {
  const value = tidy(parseUserJson(readUserFile(path, maxBytes), path));
  return parseShape(
    shape,
    value,
    (problem) => failure(value === undefined ? "file.empty" : "file.wrongShape", { path, problem }),
  );
}

/** The same, for a file that has a format version. */
export function readStoredJson<T>(
  path: string,
  shape: z.ZodMiniType<T>,
  maxBytes: number,
  tidy = (value: unknown): unknown => value,
): T {
  return readUserJson(path, shape, maxBytes, (value) => tidy(inOurFormat(path, value)));
}

/** Undefined for an empty text. `path` says where it came from. */
export function parseUserJson(text: string, path: string): unknown {
  if (isTooDeep(text)) throw failure("file.tooDeep", { path, limit: DEEPEST });
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const tree = parseTree(text, errors, options);
  const repeated = tree && repeatedKey(tree);
  const offset = errors[0]?.offset ?? repeated?.offset;
  if (offset !== undefined) {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    const problem = errors[0] ? problemOf(errors[0], text) : t("file.repeatedKey");
    throw failure("file.notJson", { path, line: lines.length, column: lines.at(-1)!.length + 1, problem });
  }
  return parse(text, [], options);
}

/** What pasting leaves behind looks right on the screen, so it is named. */
function problemOf({ error, offset }: ParseError, text: string): string {
  if (text.startsWith("```", offset)) return t("file.fence");
  if (/[“”‘’']/.test(text[offset] ?? "")) return t("file.otherQuotes");
  if (/[\p{Zs}\p{Cf}\0]/u.test(text[offset] ?? "")) return t("file.unseen");
  return printParseErrorCode(error).replace(/\B[A-Z]/g, " $&").toLowerCase();
}

function isTooDeep(text: string): boolean {
  const scanner = createScanner(text, true);
  const open: string[] = [];
  while (scanner.getPosition() < text.length && open.length <= DEEPEST) {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === "[" || first === "{") open.push(first === "[" ? "]" : "}");
    else if (first === open.at(-1)) open.pop();
  }
  return open.length > DEEPEST;
}

/** JSON would keep the last of two, and whoever added the first meant that one. */
function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const keys = new Set<string>();
  for (const child of children) {
    const key: string = child.children?.[0]?.value;
    const repeated = type === "object" && keys.has(key) ? child : repeatedKey(child);
    if (repeated) return repeated;
    keys.add(key);
  }
}
