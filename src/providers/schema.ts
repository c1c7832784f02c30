// One schema that a provider dislikes fails the whole request, so each is cut down to what all accept.
// Arguments are still validated against the original.
import { isRecord } from "../base/shape.ts";
import type { JsonObject } from "../mcp/catalogue.ts";

const LIMITS = [
  ...["default", "const", "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["minLength", "maxLength", "minItems", "maxItems"],
];
const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const PROPERTY_NAME = /^[\w.-]{1,64}$/;
/** References can multiply a small schema without bound. */
const MAX_NODES = 2000;
const MAX_DEPTH = 24;

/** Undefined when no provider could take it. */
export function portableSchema(schema: JsonObject): JsonObject | undefined {
  const { properties, required } = mergeBranches(new Simplifier(schema).simplify(schema, []));
  if (!Object.keys(properties).every((name) => PROPERTY_NAME.test(name))) return undefined;
  return { type: "object", properties, ...required.length > 0 && { required } };
}

/** Ollama drops defaults and bounds from a property, so they go into its description. */
export function withLimitsDescribed(schema: JsonObject): JsonObject {
  const limits = LIMITS.filter((key) => key in schema).map((key) => `${key} ${JSON.stringify(schema[key])}`);
  const result = Object.fromEntries(Object.entries(schema).filter(([key]) => !LIMITS.includes(key)));
  if (limits.length > 0) result.description = `${schema.description ?? ""} (${limits.join(", ")})`.trim();
  if (isRecord(schema.items)) result.items = withLimitsDescribed(schema.items);
  if (isRecord(schema.properties)) {
    result.properties = mapValues(schema.properties, (property) => withLimitsDescribed(property as JsonObject));
  }
  return result;
}

class Simplifier {
  #nodes = 0;

  constructor(private readonly root: JsonObject) {}

  /** `parents` are the nodes above this one. A node that recurs, or lies too deep, becomes "anything". */
  simplify(node: unknown, parents: unknown[]): JsonObject {
    if (!isRecord(node) || parents.includes(node) || parents.length > MAX_DEPTH || ++this.#nodes > MAX_NODES) return {};
    const child = (value: unknown): JsonObject => this.simplify(value, [...parents, node]);
    const result = typeof node.$ref === "string" ? child(this.#resolve(node.$ref)) : {};

    const types = [node.type].flat();
    if (types.every((type) => TYPES.includes(type as string))) result.type = node.type;
    if (typeof node.description === "string") result.description = node.description;
    if (Array.isArray(node.enum)) result.enum = node.enum;
    for (const key of LIMITS) {
      // Draft 4 wrote the exclusive bounds as booleans.
      if (key in node && !(key.startsWith("exclusive") && typeof node[key] === "boolean")) result[key] = node[key];
    }
    if (isRecord(node.properties)) result.properties = mapValues(node.properties, child);
    if (Array.isArray(node.required)) result.required = node.required.filter((name) => typeof name === "string");
    if (isRecord(node.additionalProperties)) result.additionalProperties = child(node.additionalProperties);
    if (node.items !== undefined || types.includes("array")) result.items = child(node.items);
    const choices = node.anyOf ?? node.oneOf;
    if (Array.isArray(choices) && choices.length > 0) result.anyOf = choices.map(child);
    if (Array.isArray(node.allOf) && node.allOf.length > 0) result.allOf = node.allOf.map(child);
    return result;
  }

  #resolve(reference: string): unknown {
    if (!reference.startsWith("#")) return undefined;
    return reference.split("/").slice(1).reduce<unknown>(
      (node, key) => (node as JsonObject | undefined)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")],
      this.root,
    );
  }
}

/** A root may not be a union. It gets the properties of every branch, and requires what all of them require. */
function mergeBranches(node: JsonObject): { properties: JsonObject; required: string[] } {
  const all = ((node.allOf ?? []) as JsonObject[]).map(mergeBranches);
  const any = ((node.anyOf ?? []) as JsonObject[]).map(mergeBranches);
  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, schema] of [...all, ...any].flatMap(({ properties }) => Object.entries(properties))) {
    variants.set(name, (variants.get(name) ?? new Map()).set(JSON.stringify(schema), schema));
  }
  const merged = [...variants].map(([name, forms]) => {
    const anyOf = [...forms.values()];
    return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
  });
  const required = new Set([
    ...(node.required ?? []) as string[],
    ...all.flatMap((branch) => branch.required),
    ...any[0]?.required.filter((name) => any.every((branch) => branch.required.includes(name))) ?? [],
  ]);
  return { properties: { ...Object.fromEntries(merged), ...node.properties as JsonObject }, required: [...required] };
}

function mapValues(record: JsonObject, change: (value: unknown) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
