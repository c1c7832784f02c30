// A tool in one line of a message, which is about half as long as its JSON schema.
import { isRecord } from "../base/shape.ts";
import { oneLine } from "../base/text.ts";
import type { JsonObject } from "../mcp/catalogue.ts";
import type { ToolSpec } from "../providers/provider.ts";

const SHORTEST_DESCRIPTION = 100;

export const HOW_TO_CALL = "Call these with call_tool. * marks a required argument.";

/** `length` is what the line should come to. The arguments are always all there, and descriptions make room. */
export function signatureOf({ name, description, schema }: ToolSpec, length: number): string {
  const required = Array.isArray(schema.required) ? schema.required : [];
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
  const noteLength = Math.max(20, Math.floor(length / 2 / Math.max(properties.length, 2)));
  const args = properties.map(([key, property]) => {
    const { description: note, ...rest } = isRecord(property) ? property : {} as JsonObject;
    const type = Object.keys(rest).join() === "type" ? String(rest.type) : JSON.stringify(rest);
    return `${key}${required.includes(key) ? "*" : ""}: ${type}${
      typeof note === "string" ? ` (${oneLine(note, noteLength)})` : ""
    }`;
  });
  const head = `${name} {${args.join(", ")}}`;
  return `${head} ${oneLine(description, Math.max(SHORTEST_DESCRIPTION, length - head.length))}`.trimEnd();
}
