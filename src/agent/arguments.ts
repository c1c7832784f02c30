import { type SchemaDraft, Validator } from "@cfworker/json-schema";
import type { JsonObject, Tool } from "../mcp/catalogue.ts";
import { portableSchema, withLimitsDescribed } from "../providers/schema.ts";

const MAX_PROBLEMS = 5;
const validators = new WeakMap<Tool, Validator>();

/** What is wrong with `args` by the tool's own schema, if anything. Desktops do not check types or `required`. */
export function argumentProblem(tool: Tool, args: unknown): string | undefined {
  try {
    return problemsBy(validators.getOrInsertComputed(tool, () => validatorFor(tool.inputSchema)), args);
  } catch {
    // It has a pattern in another dialect, or a reference that leads nowhere. Its types and `required` still hold.
    validators.set(tool, validatorFor(withLimitsDescribed(portableSchema(tool.inputSchema) ?? {})));
    return problemsBy(validators.get(tool)!, args);
  }
}

function validatorFor(schema: JsonObject): Validator {
  const draft = /draft-0([47])/.exec(String(schema.$schema))?.[1] as SchemaDraft | undefined;
  return new Validator(schema, draft ?? "2020-12", false);
}

function problemsBy(validator: Validator, args: unknown): string | undefined {
  const { valid, errors } = validator.validate(args);
  if (valid) return undefined;
  const leaves = errors.filter(({ keyword }) => !["properties", "items", "$ref", "false"].includes(keyword));
  return (leaves.length > 0 ? leaves : errors).slice(0, MAX_PROBLEMS)
    .map(({ instanceLocation, error }) => `arguments${instanceLocation.slice(1)}: ${error}`).join("\n");
}
