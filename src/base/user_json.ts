import { type Node, parse, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod/mini";
import { failure } from "./failure.ts";
import { t } from "./language.ts";
import { parseShape } from "./shape.ts";
import { readUserFile } from "./user_file.ts";

/** Reads JSON as people type it, comments and trailing commas included. No error quotes the file: it may hold a key. */
export function readUserJson<T>(
  path: string,
  shape: z.ZodMiniType<T>,
  maxBytes: number,
  tidy = (value: unknown): unknown => value,
): T {
  const value = tidy(parseUserJson(readUserFile(path, maxBytes), path));
  return parseShape(shape, value, (problem) => failure("file.wrongShape", { path, problem }));
}

/** Undefined for an empty text. `path` says where it came from. */
export function parseUserJson(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const tree = parseTree(text, errors, options);
  const repeated = tree && repeatedKey(tree);
  const offset = errors[0]?.offset ?? repeated?.offset;
  if (offset !== undefined) {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    const problem = errors[0]
      ? printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase()
      : t("file.repeatedKey");
    throw failure("file.notJson", { path, line: lines.length, column: lines.at(-1)!.length + 1, problem });
  }
  return parse(text, [], options);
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
