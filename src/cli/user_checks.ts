import { Check, MAX_CHECKS } from "../agent/proof/check.ts";
import { jsonOrUndefined, parseShape } from "../base/shape.ts";
import { oneLine } from "../base/text.ts";
import { type CommandLine, usageError } from "./flags.ts";

/** Each `--check`. Whether its tool can observe is for the engine to say, which has the catalogue. */
export function checksFrom(line: CommandLine): Check[] {
  if (line.all("check").length > MAX_CHECKS) throw usageError("usage.tooManyChecks", { limit: MAX_CHECKS });
  return line.all("check").map((text) => {
    const check = oneLine(text, 80);
    const value = jsonOrUndefined(text);
    if (value === undefined) throw usageError("usage.checkNotJson", { check });
    return parseShape(Check, value, (problem) => usageError("usage.badCheck", { check, problem }));
  });
}
