import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import type * as z from "zod/mini";
import { failure } from "./failure.ts";
import { parseShape } from "./shape.ts";
import { readUserFile } from "./user_file.ts";

/** Reads JSON as people type it, comments and trailing commas included. No error quotes the file: it may hold a key. */
export function readUserJson<T>(
  path: string,
  shape: z.ZodMiniType<T>,
  maxBytes: number,
  tidy = (value: unknown): unknown => value,
): T {
  const text = readUserFile(path, maxBytes);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const lines = text.slice(0, errors[0].offset).split(/\r\n?|\n/);
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    throw failure("file.notJson", { path, line: lines.length, column: lines.at(-1)!.length + 1, problem });
  }
  return parseShape(shape, tidy(value), (problem) => failure("file.wrongShape", { path, problem }));
}
